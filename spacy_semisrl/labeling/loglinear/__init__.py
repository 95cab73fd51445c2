"""Targets, frames and roles from a whole corpus: log-linear models over compiled candidates."""
