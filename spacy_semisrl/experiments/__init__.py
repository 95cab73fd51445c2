"""The protocols by which the project is measured."""
