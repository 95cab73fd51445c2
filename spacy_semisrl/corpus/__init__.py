"""The base pipeline, parsed annotations and raw text, workers, and the disk cache."""
