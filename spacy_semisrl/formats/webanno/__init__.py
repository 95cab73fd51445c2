"""WebAnno TSV 3, as INCEpTION exports and imports it."""
