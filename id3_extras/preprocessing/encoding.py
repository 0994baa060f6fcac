"""Ordinal encoding of columns.

Each value is replaced by an integer code. A missing value has code 0, and known values count from
1, so 青绿, 乌黑, None, 青绿 becomes 1, 2, 0, 1. Numbers and times are encoded in ascending order,
so that a threshold between two codes is a threshold between two values.
"""

from __future__ import annotations

from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from ..utils.core import compute_midpoint, sort_values
from ..utils.datetimes import (
    Time,
    compute_time_midpoint,
    is_iso_date,
    threshold_to_float,
    to_numeric_column,
    to_time,
)
from ..utils.scalars import THRESHOLD_KEYS, infer_column_type, to_python_scalar
from ..utils.type_aliases import FloatArray, IntArray, Scalar, Threshold

MISSING_CODE = 0
CARDINALITY_SAMPLE_SIZE = 200  # rows that are used to estimate whether a column has few values
FLOAT32_DIGITS = 6  # decimal precision
FLOAT32_EPSILON = 2**-23


class EncodedColumn(NamedTuple):
    """A column as integer codes, with the value of each code."""

    codes: IntArray  # (row_count,)
    values: list[Any] | FloatArray  # (bin_count,) indexed by code; floats if is_ordered
    is_ordered: bool = False  # the column is split at a threshold
    reference_time: Time | None = None  # a temporal column's first value: gives type and time zone
    ordered_categories: list[Any] | None = None  # of an ordinal column; values are indices into it
    is_binary: bool = False  # the column holds only 0 and 1; set for the MDL criterion only
    numbers: FloatArray | None = None  # (row_count,) of a binned column; values are its upper edges

    @property
    def is_binned(self) -> bool:
        """Return whether a code stands for a range of numbers."""
        return self.numbers is not None

    @property
    def bin_count(self) -> int:
        """Return the number of codes, including MISSING_CODE."""
        return len(self.values)


def encode_column(column: pd.Series) -> EncodedColumn:
    """Encode an attribute: numbers and times in ascending order, anything else as categories."""
    column_type = infer_column_type(column)
    if column_type == "categorical":
        return encode_categorical(column)
    reference_time = None if column_type == "numeric" else to_time(column.dropna().iloc[0])
    return encode_ordered(column, reference_time)


def encode_categorical(column: pd.Series, keep_order: bool = True) -> EncodedColumn:
    """Encode in order of appearance. With ``keep_order``, an ordered categorical keeps its order.

    >>> encoded = encode_categorical(pd.Series(["b", "a", None, "b"]))
    >>> encoded.codes.tolist(), encoded.values
    ([1, 2, 0, 1], [None, 'b', 'a'])
    """
    array: Any = column.array
    if isinstance(array, pd.arrays.NumpyExtensionArray):  # twice as fast without the wrapper
        array = np.asarray(array)
    elif isinstance(column.dtype, pd.ArrowDtype) and column.dtype.name.startswith("dictionary"):
        # pandas cannot factorize unsigned indices with nulls, as polars writes them.
        array = array.astype(pd.ArrowDtype(column.dtype.pyarrow_dtype.value_type))
    try:
        codes, uniques = pd.factorize(array, sort=keep_order and getattr(array, "ordered", False))
    except (TypeError, NotImplementedError):
        raise TypeError(f"column {column.name!r} must hold scalars, got nested values") from None
    values = [None, *map(to_python_scalar, uniques.tolist())]
    if len(set(values)) < len(values):  # such as a date, and the same date as text
        return encode_categorical(column.astype(object).map(to_python_scalar))
    return EncodedColumn(shift_codes(codes, len(values)), values)


def sort_categories(column: EncodedColumn) -> EncodedColumn:
    """Renumber the categories in ascending order, which does not depend on the order of the rows.

    >>> encoded = sort_categories(encode_categorical(pd.Series(["b", "a", None, "b"])))
    >>> encoded.codes.tolist(), encoded.values
    ([2, 1, 0, 2], [None, 'a', 'b'])
    """
    values = [None, *sort_values(column.values[1:])]
    code_by_value = {value: code for code, value in enumerate(values)}
    new_codes = np.array([code_by_value[value] for value in column.values], column.codes.dtype)
    return EncodedColumn(new_codes.take(column.codes), values)


def encode_ordered(column: pd.Series, reference_time: Time | None) -> EncodedColumn:
    """Encode times of the same type as ``reference_time`` or, if that is None, numbers."""
    numeric_column = to_numeric_column(column, 0.0 if reference_time is None else reference_time)
    codes, values = encode_floats(numeric_column.values)
    if column.dtype == np.float32:  # the dtype tells compute_threshold the precision
        values = values.astype(np.float32)
    return EncodedColumn(codes, values, is_ordered=True, reference_time=reference_time)


def encode_ordinal(column: pd.Series) -> EncodedColumn:
    """Encode an ordered categorical for threshold splits, by the index of each category."""
    codes, category_indices = encode_floats(np.where(column.isna(), np.nan, column.cat.codes))
    categories = list(map(to_python_scalar, column.cat.categories))
    return EncodedColumn(codes, category_indices, is_ordered=True, ordered_categories=categories)


def encode_floats(numbers: FloatArray) -> tuple[IntArray, FloatArray]:
    """Return the (row_count,) dense ranks of ``numbers``, and the (bin_count,) value of each rank.

    >>> codes, values = encode_floats(np.array([5, np.nan, 2, 5]))
    >>> codes.tolist(), values.tolist()
    ([2, 0, 1, 2], [nan, 2.0, 5.0])
    """
    sample = numbers[:CARDINALITY_SAMPLE_SIZE]
    if len(pd.unique(sample)) < CARDINALITY_SAMPLE_SIZE // 2:  # hashing beats sorting
        codes, uniques = pd.factorize(numbers, sort=True)
    else:
        is_known = ~np.isnan(numbers)
        codes = np.full(len(numbers), -1)
        uniques, codes[is_known] = np.unique(numbers[is_known], return_inverse=True)
    values = np.concatenate(([np.nan], uniques))
    return shift_codes(codes, len(values)), values


def shift_codes(codes: IntArray, bin_count: int) -> IntArray:
    """Add 1 to pandas' codes, in which -1 is a missing value, using the narrowest dtype."""
    shifted = codes.astype(np.min_scalar_type(bin_count))
    shifted += 1  # the dtype is unsigned, so -1 wraps around to MISSING_CODE
    return shifted


def reencode_for_mdl(column: pd.Series, encoded: EncodedColumn, two_way: bool) -> EncodedColumn:
    """Mark a 0/1 column as binary, and encode ISO date text and ordinal categories as ordered."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return encode_ordinal(column) if column.dtype.ordered and two_way else encoded
    known_values = encoded.values[1:]
    if encoded.is_ordered:
        is_binary = encoded.reference_time is None and np.array_equal(known_values, [0, 1])
        return encoded._replace(is_binary=is_binary)
    if not known_values or not all(map(is_iso_date, known_values)):
        return encoded
    try:
        return encode_ordered(column, reference_time=to_time(known_values[0]))
    except ValueError:  # such as month 13
        return encoded


def compute_threshold(column: EncodedColumn, low_code: int, high_code: int) -> Threshold:
    """Return the threshold between the values of two codes."""
    values = cast(FloatArray, column.values)
    low = values.item(low_code)
    high = values.item(high_code)
    if column.reference_time is not None:
        return compute_time_midpoint(int(low), int(high), column.reference_time)
    return compute_numeric_threshold(low, high, values.dtype)


def compute_numeric_threshold(low: float, high: float, dtype: np.dtype[Any]) -> float:
    """Return the midpoint of two numbers that have the precision of ``dtype``."""
    if dtype == np.float32:
        return compute_midpoint(low, high, FLOAT32_DIGITS, FLOAT32_EPSILON)
    return compute_midpoint(low, high)


def group_row_indices(column: pd.Series, threshold: object) -> dict[Scalar | None, IntArray]:
    """Return the row indices of each category, or of each side of ``threshold``, as split does."""
    if threshold is None:
        codes, keys, *_ = encode_categorical(column)
    else:
        values, is_utc = to_numeric_column(column, threshold)
        float_threshold = threshold_to_float(threshold, is_utc)
        codes = np.select([values <= float_threshold, values > float_threshold], [1, 2])
        keys = [None, *THRESHOLD_KEYS]
    group_ends = np.bincount(codes, minlength=len(keys)).cumsum()
    missing_indices, *known_indices = np.split(codes.argsort(kind="stable"), group_ends[:-1])
    indices_by_key = dict(zip(keys[1:], known_indices))
    return indices_by_key | {None: missing_indices} if len(missing_indices) else indices_by_key
