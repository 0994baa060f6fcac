"""Validation of arguments. Each error names the parameter, the constraint and the value."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .core import to_series
from .messages import Message, Parameter, format_list
from .scalars import to_python_scalar
from .type_aliases import FloatArray


def check_frame(data: object) -> None:
    """Raise unless ``data`` is a DataFrame with unique column names."""
    if not isinstance(data, pd.DataFrame):
        type_name = f"{type(data).__module__}.{type(data).__name__}".removeprefix("builtins.")
        if hasattr(data, "to_pandas"):
            hint = "convert it with .to_pandas()"
        elif pd.api.types.is_list_like(data):
            hint = "use pd.DataFrame(rows, columns=[...]), or pd.DataFrame({'x': x, 'y': y})"
        else:
            hint = "see read_table"
        raise TypeError(f"data must be a pandas DataFrame, got {type_name}; {hint}")
    if not data.columns.is_unique:
        duplicates = data.columns[data.columns.duplicated()]
        raise ValueError(f"column names must be unique, got duplicate {format_list(duplicates)}")


def check_nonempty_frame(data: pd.DataFrame) -> None:
    """Raise unless ``data`` is a DataFrame with at least one row and one column."""
    check_frame(data)
    if 0 in data.shape:
        raise ValueError(f"data must have rows and columns, got shape {data.shape}")


def check_row(row: object) -> None:
    """Raise TypeError unless ``row`` maps column names to values."""
    if hasattr(row, "to_pandas"):
        check_frame(row)
    if not hasattr(row, "keys"):
        raise TypeError(f"data must be a dict, a Series or a DataFrame, got {type(row).__name__}")


def check_column_names(names: Iterable[object], columns: Collection[Any]) -> None:
    """Raise KeyError if one of ``names`` is not in ``columns``."""
    for name in names:
        if not isinstance(name, Hashable):
            raise TypeError(
                f"expected a column name, got {type(name).__name__}; put separate X and y in one "
                "frame with pd.DataFrame(X).assign(label=y)"
            )
        if name not in columns:
            raise KeyError(f"column must be one of {format_list(columns)}, got {name!r}")


def check_choice(parameter: str, value: object, choices: Collection[object]) -> None:
    """Raise ValueError unless ``value`` is one of ``choices``."""
    if not isinstance(value, Hashable) or value not in choices:
        constraint = f" must be one of {format_list(choices)}, got {value!r}"
        raise ValueError(Message(Parameter(parameter), constraint))


def check_number(parameter: str, value: Any, minimum: int = 0) -> None:
    """Raise ValueError unless ``value`` is a number that is at least ``minimum``."""
    if not is_real_number(value) or value < minimum:
        constraint = f" must be a number >= {minimum}, got {value!r}"
        raise ValueError(Message(Parameter(parameter), constraint))


def check_integer(parameter: str, value: float, minimum: int = 0) -> None:
    """Raise ValueError unless ``value`` is an integral number that is at least ``minimum``."""
    if not is_real_number(value) or value < minimum or value % 1 != 0:
        constraint = f" must be an integer >= {minimum}, got {value!r}"
        raise ValueError(Message(Parameter(parameter), constraint))


def is_real_number(value: object) -> bool:
    """Return whether ``value`` is a Python or NumPy number other than NaN or a boolean."""
    return type(to_python_scalar(value)) in (int, float)


def check_weights(weights: FloatArray, row_count: int) -> None:
    """Raise ValueError unless there is one finite, non-negative weight per row, not all zero."""
    if len(weights) != row_count:
        raise ValueError(f"weights must have one value per row ({row_count}), got {len(weights)}")
    invalid_indices = np.flatnonzero(~np.isfinite(weights) | (weights < 0))
    if len(invalid_indices):
        index = invalid_indices[0]
        raise ValueError(
            f"weights must be finite and non-negative, got weights[{index}]={weights[index]:g}"
        )
    if not weights.any():
        raise ValueError("weights must include a positive value, got all zeros")


# The argument of entropy --------------------------------------------------------------------------


def to_labels_or_counts(data: Iterable[Hashable]) -> pd.DataFrame | dict[Hashable, float]:
    """Return labels as a frame, and counts as a dict. Raise ValueError if they could be either."""
    if not pd.api.types.is_list_like(data):
        raise TypeError(f"data must be a DataFrame, labels or counts, got {type(data).__name__}")
    values = to_series(data)
    if not are_numbers(values.dropna()):
        return values.to_frame()
    if values.name in ("count", "proportion"):  # the result of value_counts
        return dict(enumerate(values))
    if are_labels(values.dropna().astype(float)):
        return values.to_frame()
    raise ValueError(
        "numeric data could be labels or counts: for labels use entropy(Counter(numbers)), "
        "and for counts or probabilities entropy(dict(enumerate(numbers)))"
    )


def are_numbers(values: pd.Series) -> bool:
    """Return whether all ``values`` are numbers, and not booleans or categoricals."""
    if values.dtype != object:
        return values.dtype.kind in "iuf"
    value_types = set(map(type, values))
    are_real = all(issubclass(value_type, (Real, Decimal)) for value_type in value_types)
    return are_real and bool not in value_types


def are_labels(numbers: pd.Series) -> bool:
    """Return whether ``numbers`` are a column of a frame, or class indices that start at 0."""
    if (numbers < 0).any():
        return True
    class_count = max(numbers.nunique(), 2)
    has_repeats = len(numbers) > 2 * class_count
    are_class_indices = bool(numbers.isin(range(class_count if has_repeats else 2)).all())
    has_integer_index = numbers.index.dtype.kind == "i"
    is_named = isinstance(numbers.name, str) or (numbers.name is not None and has_integer_index)
    if numbers.index.names == [None] and (is_named or has_integer_index):
        return is_named or are_class_indices
    # The index may list classes, as in a row of a crosstab. Then few of the numbers would repeat.
    if has_repeats:
        return are_class_indices or bool(numbers.all())
    return are_class_indices and has_integer_index


def check_counts(counts: Mapping[Any, float]) -> None:
    """Raise ValueError if a count is negative, or if all are 0."""
    if not (all(count >= 0 for count in counts.values()) and any(counts.values())):
        received = format_list(counts.values()) or "no counts"
        raise ValueError(f"counts must be non-negative and not all 0, got {received}")


def check_not_crosstab(data: pd.DataFrame) -> None:
    """Raise ValueError for a contingency table, whose last column would be read as labels."""
    if data.columns.name and all(are_numbers(data[name]) for name in data):
        raise ValueError(
            "data looks like a crosstab: pass one of its rows, as entropy(dict(row)), "
            "or pass target= if it holds samples"
        )
