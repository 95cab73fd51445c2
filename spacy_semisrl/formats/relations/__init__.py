"""Prodigy, Label Studio and doccano: a frame is a labelled span, and its roles are relations."""
