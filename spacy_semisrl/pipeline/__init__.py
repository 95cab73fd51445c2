"""The spaCy components and registered functions: thin, with no algorithm of their own."""
