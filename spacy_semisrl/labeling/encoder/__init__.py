"""Preset `accurate`: a second opinion from a pretrained encoder. It needs torch."""
