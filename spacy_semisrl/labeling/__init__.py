"""Applying a pipeline to records."""
