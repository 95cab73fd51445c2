"""The data that all parts share: frames on a Doc, records, and definitions."""
