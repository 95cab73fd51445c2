"""The log-linear scorer, and the features and candidates that the models built on it share."""
