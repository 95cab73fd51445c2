"""PropBank: its columns of spans, its release for the English Web Treebank, and its frame files."""
