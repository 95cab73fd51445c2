"""Searching trees with the patterns of Tregex (Levy and Andrew 2006)."""
