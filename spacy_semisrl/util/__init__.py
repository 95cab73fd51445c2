"""Errors, diagnostics, progress and other helpers that know nothing of roles or trees."""
