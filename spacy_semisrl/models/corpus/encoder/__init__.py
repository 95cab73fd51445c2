"""The fine-tuned encoder that joins the ensembles of the method "corpus"."""
