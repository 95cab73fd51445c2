"""Scores for targets, frames and roles."""
