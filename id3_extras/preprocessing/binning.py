"""Quantile bins for the MDL criterion, so that a long column of floats has few codes."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..utils.core import is_high_cardinality
from ..utils.datetimes import to_numeric_column
from ..utils.type_aliases import FloatArray, IntArray
from .encoding import MISSING_CODE, EncodedColumn, encode_column

MIN_BINNED_ROW_COUNT = 50_000
SAMPLE_SIZE = 10_000  # evenly spaced order statistics, from which the edges are chosen
MAX_EDGE_COUNT = 128
# From 0 to 1, and closer together at both ends, where a rare class is often found.
EDGE_QUANTILES = (1 - np.cos(np.linspace(0, np.pi, MAX_EDGE_COUNT))) / 2
GRID_CELL_COUNT = 2**14


def encode_with_bins(column: pd.Series) -> EncodedColumn:
    """Bin a long column of mostly distinct floats. Encode any other column exactly."""
    if len(column) < MIN_BINNED_ROW_COUNT or column.dtype.kind != "f":
        return encode_column(column)
    numbers = to_numeric_column(column).values
    sample = np.sort(numbers).take(np.linspace(0, len(numbers) - 1, SAMPLE_SIZE).astype(int))
    sample_values = np.unique(sample[np.isfinite(sample)])
    # Integers are encoded exactly, because identifier detection counts their distinct values.
    has_fractions = (sample_values != sample_values.round()).any()
    if not (has_fractions and is_high_cardinality(len(sample_values), SAMPLE_SIZE)):
        return encode_column(column)
    edges = np.unique(sample_values.take((EDGE_QUANTILES * (len(sample_values) - 1)).astype(int)))
    dtype = np.float32 if column.dtype == np.float32 else float  # as in encode_ordered
    upper_edges = np.array([np.nan, *edges, np.inf], dtype)
    return EncodedColumn(assign_bins(numbers, edges), upper_edges, is_ordered=True, numbers=numbers)


def assign_bins(numbers: FloatArray, edges: FloatArray) -> IntArray:
    """Return 1 + edges.searchsorted(numbers), or MISSING_CODE for NaN.

    A uniform grid makes this several times faster: only a cell with an edge in it is searched.

    >>> assign_bins(np.array([0.5, 1, 1.5, 9, np.nan]), edges=np.array([1.0, 2])).tolist()
    [1, 1, 2, 3, 0]
    """
    outer_count = len(edges) // 20  # these are left out of the grid, since they may be outliers
    low, high = edges[outer_count], edges[-1 - outer_count]

    def find_cells(values: FloatArray) -> IntArray:
        """Return cell indices that never decrease with the value. NaN has the first edge's."""
        with np.errstate(all="ignore"):
            positions = values - low
            positions *= GRID_CELL_COUNT / (high - low)
        np.fmax(positions, 0, out=positions)  # unlike clip, this also replaces NaN
        np.minimum(positions, GRID_CELL_COUNT, out=positions)
        return np.asarray(positions, np.intp)

    edge_counts = np.bincount(find_cells(edges), minlength=GRID_CELL_COUNT + 1)
    cell_codes = np.where(edge_counts > 0, MISSING_CODE, 1 + edge_counts.cumsum())
    codes: IntArray = cell_codes.astype(np.min_scalar_type(len(edges) + 1)).take(
        find_cells(numbers)
    )
    rows = np.flatnonzero(codes == MISSING_CODE)
    rows = rows[~np.isnan(numbers.take(rows))]
    codes[rows] = 1 + edges.searchsorted(numbers.take(rows))
    return codes
