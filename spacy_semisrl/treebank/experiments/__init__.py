"""Parsing the variants of a treebank, and comparing the results."""
