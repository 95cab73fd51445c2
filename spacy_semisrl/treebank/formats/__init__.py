"""Reading and writing treebank files: a module for each format, and a registry of the formats."""
