"""Training sets, example weights, calibration, and `fit`, which is the only way to train."""
