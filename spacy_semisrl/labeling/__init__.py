"""Candidates, features, classifiers, decoding and frame identification."""
