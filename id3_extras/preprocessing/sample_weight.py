"""Sample weights and class weights.

A column holds the weights only if it is passed as ``weights``, by name or as a Series. Other
weights may have been computed from a column, which would then leak them into the tree.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..utils.core import TIE_TOLERANCE
from ..utils.datetimes import to_numeric_column
from ..utils.scalars import infer_column_type
from ..utils.segments import sum_by_segment
from ..utils.type_aliases import FloatArray, IntArray, Weights
from ..utils.validation import check_column_names, check_weights
from .encoding import encode_column, encode_floats


class SampleWeightInfo(NamedTuple):
    """The resolved ``weights`` argument."""

    values: FloatArray  # (row_count,)
    source_column: Hashable = None  # the column that was passed as the weights
    leaking_column: Hashable = None  # a column that the weights may have been computed from

    @property
    def are_frequencies(self) -> bool:
        """Return whether the weights are row counts, which requires a column of integers."""
        return self.source_column is not None and not (self.values % 1).any()


def resolve_sample_weight(data: pd.DataFrame, weights: Weights) -> SampleWeightInfo:
    """Return one weight per row, scaled to a mean of at least 1, and the related column."""
    if weights is None:
        return SampleWeightInfo(np.ones(len(data)))
    series = align_weights(data, weights)
    values = to_numeric_column(series.rename("weights")).values
    check_weights(values, len(data))
    mean = values[values > 0].mean()
    scaled = values / mean if mean < 1 - TIE_TOLERANCE else values
    name = series.name if series.name in data else data.columns[-1]
    if name == series.name and series.astype(object).equals(data[name].astype(object)):
        return SampleWeightInfo(scaled, source_column=name)
    if is_rank_correlated(values, data[name]):
        return SampleWeightInfo(scaled, leaking_column=name)
    return SampleWeightInfo(scaled)


def align_weights(data: pd.DataFrame, weights: Any) -> pd.Series:
    """Return ``weights`` in the row order of ``data``. A Series or a dict is aligned by index."""
    if not pd.api.types.is_list_like(weights):
        check_column_names([weights], data.columns)
        weights = data[weights]
    series: pd.Series = pd.Series(weights)
    if not isinstance(weights, (pd.Series, Mapping)) or series.index.equals(data.index):
        return series
    if not (series.index.is_unique and data.index.isin(series.index).all()):
        raise ValueError(
            "the index of weights must be unique and cover the index of data; "
            "pass a list to match by position"
        )
    return series.reindex(data.index)


def is_rank_correlated(weights: FloatArray, column: pd.Series) -> bool:
    """Return whether ``weights`` are a strictly monotonic function of a numeric ``column``.

    A 0/1 column does not count, because weights that depend on it are class weights.
    """
    if infer_column_type(column) != "numeric" or column.isin([0, 1]).all():
        return False
    ranks = encode_column(column).codes
    return any(np.array_equal(ranks, encode_floats(signed)[0]) for signed in (weights, -weights))


def factor_out_class_weight(weights: FloatArray, y: IntArray) -> tuple[FloatArray, FloatArray]:
    """Factor ``weights`` into (row_count,) sample weights and (class_count,) class weights.

    The sample weights have mean 1 in each class, and the products have mean 1 overall, so the
    result does not depend on the scale of ``weights``.

    >>> by_row, by_class = factor_out_class_weight(np.array([2.0, 6, 16]), y=np.array([0, 0, 1]))
    >>> by_row.tolist(), by_class.tolist()
    ([0.5, 1.5, 1.0], [0.5, 2.0])
    """
    class_means = sum_by_segment(y, weights) / np.bincount(y)
    sample_weight = weights / class_means.take(y)
    class_weight = class_means / weights.mean()
    return round_to_ones(sample_weight), round_to_ones(class_weight)


def round_to_ones(weights: FloatArray) -> FloatArray:
    """Return exact ones if all ``weights`` are 1 up to rounding error, else ``weights``."""
    are_ones = np.allclose(weights, 1, rtol=TIE_TOLERANCE, atol=0)
    return np.ones(len(weights)) if are_ones else weights
