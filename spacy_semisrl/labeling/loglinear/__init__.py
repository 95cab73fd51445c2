"""Log-linear models of targets, frames and roles, whose weights all words share."""
