"""The version, apart from __init__.py, which imports the modules that need it."""

__version__ = "0.2.0"
