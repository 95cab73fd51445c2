"""Several events on one word: lists, gapping and "respectively"."""
