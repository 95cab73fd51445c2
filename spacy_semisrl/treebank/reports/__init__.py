"""The pages and tables of the treebank commands."""
