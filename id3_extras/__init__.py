"""The backend of id3.py, and the features beyond the book's chapter, such as ``id3.explain``.

Each public name is imported on first use, so that only the required libraries are loaded.

A layer imports only those before it: utils, tree, preprocessing, training, prediction, export, io,
backend, explanation, estimator and verification, cli.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .cli.main import main
    from .estimator import ID3Classifier as ID3Classifier
    from .explanation import explain
    from .export import plot
    from .export.paths import decision_path
    from .export.sql import to_sql
    from .export.text import rules, to_text
    from .io import read_table
    from .tree.serialization import from_json, to_json
    from .verification import check_tree

# Without ID3Classifier, so that import * needs no scikit-learn.
__all__ = [
    "check_tree",
    "decision_path",
    "explain",
    "from_json",
    "main",
    "plot",
    "read_table",
    "rules",
    "to_json",
    "to_sql",
    "to_text",
]

MODULE_BY_NAME = {
    "ID3Classifier": ".estimator",
    "check_tree": ".verification",
    "decision_path": ".export.paths",
    "explain": ".explanation",
    "from_json": ".tree.serialization",
    "main": ".cli",
    "plot": ".export",
    "read_table": ".io",
    "rules": ".export.text",
    "to_json": ".tree.serialization",
    "to_sql": ".export.sql",
    "to_text": ".export.text",
}


def __getattr__(name: str) -> object:
    """Import a public name from the module that defines it."""
    if name not in MODULE_BY_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(MODULE_BY_NAME[name], __name__), name)
