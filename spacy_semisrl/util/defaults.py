"""Defaults that the command line, the functions and the factories share."""

DEFAULT_BASE = "en_core_web_md"
# The k of Fürstenau and Lapata (2009), Table 2.
NEIGHBOURS = 2
BACKGROUND_SIZE = 20_000
SUGGESTIONS = 5
FOLDS = 5
DRAWN_SENTENCES = 50
DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# A, B and a, and the word space, of Fürstenau and Lapata (2009), section 4.
SIMILARITY = 1.76, 0.41, 0.67
WORD_SPACE_WINDOW, WORD_SPACE_DIMENSIONS = 5, 2000
