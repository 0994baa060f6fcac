"""Helpers that every other layer may import."""
