"""The version, apart from __init__.py, which imports the modules that need it."""

__version__ = "0.1.0"
