"""Error analysis: what a parser gets wrong, and how two parses of the same sentences differ."""
