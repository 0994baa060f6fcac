"""Conversion of values to the scalars that a tree stores, and inference of column types."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from itertools import chain
from typing import Any, cast

import numpy as np
import pandas as pd

from .core import NUMERIC_TYPES, TEMPORAL_TYPES
from .type_aliases import BranchKey, Scalar

SCALAR_TYPES = (str, int, float, bool)
THRESHOLD_KEYS = ("<=", ">")  # the branch keys of a threshold split
CATEGORICAL_DTYPES = (pd.CategoricalDtype, pd.StringDtype)


def to_python_scalar(value: object) -> Scalar | None:
    """Return ``value`` as a tree stores it: a str, int, float or bool, or None if it is missing.

    >>> to_python_scalar(np.int8(3)), to_python_scalar(pd.NA), to_python_scalar(pd.Interval(0, 5))
    (3, None, '(0, 5]')
    """
    if type(value) in SCALAR_TYPES:
        return cast(Scalar, value) if value == value else None  # NaN differs from itself
    if isinstance(value, np.floating):
        return to_python_scalar(float(value))
    if isinstance(value, np.generic) and value.dtype.kind in "biu":
        return to_python_scalar(value.item())
    return None if pd.isna(cast(Any, value)) is True else str(value)


def get_branch_categories(key: BranchKey) -> tuple[Scalar, ...]:
    """Return the categories in a branch key.

    >>> get_branch_categories("青绿"), get_branch_categories(("青绿", "乌黑"))
    (('青绿',), ('青绿', '乌黑'))
    """
    if key is None:
        return ()
    return key if isinstance(key, tuple) else (key,)


def to_canonical_text(value: object) -> str:
    """Return one string for a boolean or a date, which Excel, pandas and CSV format differently.

    A leading apostrophe, with which a scored file escapes text such as +ve, is removed.

    >>> [to_canonical_text(value) for value in (True, "true", "2026-03-01 00:00:00")]
    ['TRUE', 'TRUE', '2026-03-01']
    """
    text = str(value).strip().removeprefix("'").removesuffix(" 00:00:00")
    return text.upper() if text.upper() in ("TRUE", "FALSE") else text


def match_value(value: Any, known_values: Collection[Any]) -> Any:
    """Return the known value that is ``value`` up to the spelling of a number or a boolean.

    If there is none, return ``value``.

    >>> match_value("true", [False, True]), match_value(0, ["0.0", "1.0"]), match_value("x", [])
    (True, '0.0', 'x')
    """

    def parse_text(item: Any) -> Any:
        text = str(item).strip()
        with suppress(ValueError):
            return float({"true": "1", "false": "0"}.get(text.lower(), text))
        return text

    matches = (known for known in known_values if known == value)
    spellings = (known for known in known_values if parse_text(known) == parse_text(value))
    return next(chain(matches, spellings), value)


def infer_column_type(column: pd.Series) -> str:
    """Return "numeric", "temporal" (dates or durations) or "categorical"."""
    if column.dtype.kind in "iuf":
        return "numeric"
    if column.dtype.kind in "mM":
        return "temporal" if column.count() else "categorical"
    holds_objects = column.dtype.kind == "O" and not isinstance(column.dtype, CATEGORICAL_DTYPES)
    if not holds_objects or type(column.array[0]) is str:
        return "categorical"
    inferred_type = pd.api.types.infer_dtype(column.dropna().astype(object))
    if inferred_type in NUMERIC_TYPES:
        return "numeric"
    return "temporal" if inferred_type in TEMPORAL_TYPES else "categorical"
