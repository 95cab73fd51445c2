"""The steps that undo markup and layout. `normalization.py` applies them in order."""
