"""Defaults that the command line, the functions and the factories share."""

DEFAULT_BASE = "en_core_web_md"
# The k of Fürstenau and Lapata (2009), Table 2.
NEIGHBOURS = 2
BACKGROUND_SIZE = 20_000
SUGGESTIONS = 5
IDENTIFIER_C = 0.1
DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
