"""Conversion of a long column of plain numbers, without creating a string for each cell."""

import csv
import io
import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..tree.formats import DEFAULT_NA_VALUES, NA_TOKENS
from ..utils.type_aliases import FloatArray
from .inference import TYPE_SAMPLE_SIZE
from .number_parser import infer_decimal

MAX_INTEGER = 10**15 - 1  # a longer integer is an identifier
LEADING_ZERO = re.compile(rb"[-+]?0\d")
NA_SPELLINGS = DEFAULT_NA_VALUES | NA_TOKENS | set(map(str.upper, NA_TOKENS)) | {"NaN"}
# pandas 3.1 deprecates this option, since its default is now exact.
HAS_EXACT_FLOATS = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
FLOAT_OPTIONS: dict[str, Any] = {} if HAS_EXACT_FLOATS else {"float_precision": "round_trip"}


def parse_plain_numbers(column: pd.Series, na_values: Collection[str]) -> pd.Series | None:
    """Convert a column of bytes to numbers. Return None if a rule of type inference may apply.

    >>> parse_plain_numbers(pd.Series([b"0,5", b"NA", b"-2"]), na_values=()).tolist()
    [0.5, nan, -2.0]
    >>> [parse_plain_numbers(pd.Series([b"7", cell]), ()) for cell in (b"01", b"1.234", b"5%")]
    [None, None, None]
    """
    cells = np.array(column, bytes)
    cells[np.isin(cells, [value.encode() for value in na_values])] = b""
    decimal = infer_decimal(map(bytes.decode, cells[:TYPE_SAMPLE_SIZE]))
    matrix = cells.view(np.uint8).reshape(len(cells), -1)
    line_breaks = np.full((len(cells), 1), ord("\n"), np.uint8)
    lines = b"_\n" + np.hstack([matrix, line_breaks]).tobytes().translate(None, b"\0")
    prefixes = pd.unique(cells.astype("S4").view(np.uint32)).view("S4")  # integers hash faster
    if b" " in lines or b"\t" in lines or any(map(LEADING_ZERO.match, prefixes)):
        return None
    numbers: pd.Series = pd.read_csv(
        io.BytesIO(lines),
        sep="\t",
        decimal=decimal or ".",
        quoting=csv.QUOTE_NONE,
        na_values=list(NA_SPELLINGS),
        keep_default_na=False,
        skip_blank_lines=False,
        low_memory=False,
        dtype_backend="numpy_nullable",
        **FLOAT_OPTIONS,
    )["_"]
    is_float = numbers.dtype == "Float64" and decimal is not None
    if len(numbers) != len(cells) or not (is_float or numbers.dtype == "Int64"):
        return None
    values = numbers.to_numpy(float, na_value=np.nan)
    if (np.abs(values) > MAX_INTEGER).any():
        return None
    if is_float and b"0\n" in lines and has_two_spellings(cells, values):
        return None
    if is_float:
        return pd.Series(values)
    return numbers if numbers.hasnans else numbers.astype(np.int64)


def has_two_spellings(cells: NDArray[np.bytes_], values: FloatArray) -> bool:
    """Return whether equal non-integer ``values`` have different ``cells``, as 3.1 and 3.10 do."""
    rows = np.flatnonzero(values > np.floor(values))
    codes, distinct_values = pd.factorize(values.take(rows))
    last_rows = np.empty(len(distinct_values), np.intp)
    last_rows[codes] = rows
    return bool((cells.take(rows) != cells.take(last_rows.take(codes))).any())
