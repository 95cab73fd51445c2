"""Similarity, the alignment kernel, projecting roles, and mining a corpus."""
