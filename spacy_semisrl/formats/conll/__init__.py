"""CoNLL-2009, CoNLL-U, and the relatives that put roles on it (see docs/formats.md)."""
