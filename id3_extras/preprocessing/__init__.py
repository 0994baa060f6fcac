"""Conversion of a frame and the training options to an encoded Dataset and TreeParams."""
