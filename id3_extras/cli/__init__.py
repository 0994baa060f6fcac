"""The command-line interface, ``python -m id3``."""

from .main import main

__all__ = ["main"]
