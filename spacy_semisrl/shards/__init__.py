"""Work in pieces: doing them side by side, and keeping those that are done."""
