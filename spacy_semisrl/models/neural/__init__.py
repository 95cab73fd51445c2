"""A pretrained encoder as a member of the ensembles. It needs torch."""
