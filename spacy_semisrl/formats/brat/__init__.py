"""The standoff format of brat: a text, its events, and the configuration of their folder."""
