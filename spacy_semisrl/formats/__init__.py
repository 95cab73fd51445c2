"""One module per annotation format, and one table of them."""
