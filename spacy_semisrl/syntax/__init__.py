"""Predicate-argument structures, and what dependency labels mean."""
