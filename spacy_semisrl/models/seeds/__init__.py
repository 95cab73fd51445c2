"""The method "seeds": log-linear models over word vectors, which learn from few annotations."""
