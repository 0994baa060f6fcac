"""Sparse class histograms.

All candidates of a batch are counted in one pass. Each (row, attribute) pair gives the key
    (candidate * bin_count + code) * class_count + class index
and the distinct keys, in ascending order, are the nonzero entries of every candidate's contingency
table. Zero entries are not stored, so the cost does not grow with bin_count × class_count.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from ..preprocessing.encoding import MISSING_CODE
from ..utils.segments import (
    filter_records,
    get_segment_lengths,
    mark_segment_starts,
    should_use_bincount,
)
from ..utils.type_aliases import CountArray, IntArray

LEFT = 1  # the code of the first branch of a binary split
RIGHT = 2
BINARY_BIN_COUNT = 3  # MISSING_CODE, LEFT and RIGHT
MAX_INT32 = 2**31 - 1


class HistogramShape(NamedTuple):
    """The shape of the dense array into which a key is a flat index."""

    candidate_count: int
    bin_count: int
    class_count: int


class SortedKeys(NamedTuple):
    """Histogram keys in ascending order. A key may repeat."""

    key: IntArray  # (key_count,)
    weight: CountArray | None  # (key_count,) or None if all weights are 1


class SparseHistogram(NamedTuple):
    """The nonzero entries, sorted by candidate, code and class. Each field is (entry_count,)."""

    candidate: IntArray
    code: IntArray
    y: IntArray  # class index
    weight: CountArray  # weighted row count


def sort_keys(keys: IntArray, weight: CountArray | None, shape: HistogramShape) -> SortedKeys:
    """Sort ``keys``, possibly in place. A small key space is counted instead, merging duplicates.

    >>> sorted_keys = sort_keys(np.array([5, 2, 5]), None, HistogramShape(1, 3, 2))
    >>> sorted_keys.key.tolist(), sorted_keys.weight.tolist()
    ([2, 5], [1, 2])
    """
    if should_use_bincount(math.prod(shape), len(keys)):
        counts = np.bincount(keys, weight)
        uniques = (counts > 0).nonzero()[0]
        dtype = np.intp if weight is None else weight.dtype  # integer counts stay integers
        return SortedKeys(
            uniques.astype(keys.dtype), counts.take(uniques).astype(dtype, copy=False)
        )
    if weight is None:
        keys.sort()
        return SortedKeys(keys, None)
    keys, order = sort_with_indices(keys)
    return SortedKeys(keys, weight.take(order))


def sort_with_indices(keys: IntArray) -> tuple[IntArray, IntArray]:
    """Return np.sort and np.argsort of ``keys``. Packing key and index into an int64 is faster.

    >>> keys, order = sort_with_indices(np.array([5, 2, 5], np.int32))
    >>> keys.tolist(), order.tolist()
    ([2, 5, 5], [1, 0, 2])
    """
    if keys.dtype != np.int32:
        order = keys.argsort()
        return keys.take(order), order
    packed = np.left_shift(keys, 32, dtype=np.int64)
    packed += np.arange(len(keys))
    packed.sort()
    return (packed >> 32).astype(keys.dtype), packed & (2**32 - 1)


def get_key_dtype(shape: HistogramShape) -> type[np.signedinteger[Any]]:
    """Return int32 if it can hold every key, since it is twice as fast, and otherwise int64."""
    return np.int32 if math.prod(shape) <= MAX_INT32 else np.int64


def decode_keys(keys: IntArray, weight: CountArray, shape: HistogramShape) -> SparseHistogram:
    """Return one histogram entry for each of ``keys``.

    >>> histogram = decode_keys(np.array([11]), np.ones(1), HistogramShape(2, 3, 2))
    >>> histogram.candidate.item(), histogram.code.item(), histogram.y.item()
    (1, 2, 1)
    """
    bin_keys = keys // shape.class_count
    candidate = bin_keys // shape.bin_count
    code = bin_keys - candidate * shape.bin_count
    y = keys - bin_keys * shape.class_count
    return SparseHistogram(candidate, code, y, weight)


def merge_key_segments(
    keys: SortedKeys, starts: IntArray, shape: HistogramShape
) -> SparseHistogram:
    """Return one entry for each segment of ``keys``, with its first key and its total weight."""
    if keys.weight is None:
        weight = get_segment_lengths(starts, len(keys.key))
    else:
        weight = np.add.reduceat(keys.weight, starts)
    return decode_keys(keys.key.take(starts), weight, shape)


def build_histogram(keys: SortedKeys, shape: HistogramShape) -> SparseHistogram:
    """Return one entry for each distinct key."""
    is_start = mark_segment_starts(keys.key)
    if keys.weight is not None and is_start.all():
        return decode_keys(keys.key, keys.weight, shape)
    return merge_key_segments(keys, is_start.nonzero()[0], shape)


def drop_missing(histogram: SparseHistogram) -> SparseHistogram:
    """Return the entries of known values."""
    if histogram.code.all():
        return histogram
    return filter_records(histogram, histogram.code > MISSING_CODE)


def recode_keys(histogram: SparseHistogram, codes: IntArray, shape: HistogramShape) -> SortedKeys:
    """Return the keys of ``histogram`` with its codes replaced by the (entry_count,) ``codes``."""
    bin_keys = histogram.candidate.astype(get_key_dtype(shape)) * shape.bin_count
    bin_keys += codes
    return sort_keys(bin_keys * shape.class_count + histogram.y, histogram.weight, shape)


def find_bin_starts(histogram: SparseHistogram) -> IntArray:
    """Return the index of the first entry of each (candidate, code) pair."""
    is_start = mark_segment_starts(histogram.candidate) | mark_segment_starts(histogram.code)
    return is_start.nonzero()[0]


def aggregate_by_class(histogram: SparseHistogram, shape: HistogramShape) -> SparseHistogram:
    """Sum over the codes, which leaves one entry per candidate and class."""
    shape = shape._replace(bin_count=1)
    keys = histogram.candidate * shape.class_count + histogram.y
    return build_histogram(sort_keys(keys, histogram.weight, shape), shape)


def aggregate_by_branch(
    histogram: SparseHistogram, branches: IntArray, shape: HistogramShape
) -> SparseHistogram:
    """Sum the codes of each branch. ``branches`` is (entry_count,) and holds LEFT or RIGHT."""
    shape = shape._replace(bin_count=BINARY_BIN_COUNT)
    return build_histogram(recode_keys(histogram, branches, shape), shape)
