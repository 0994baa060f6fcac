"""Vectorized operations on segmented arrays.

A Python loop over thousands of nodes is slow, so the elements of all nodes are concatenated into
one array, with one contiguous segment per node. Segments are described by their start indices
([0, 2]), their lengths ([2, 1]), or a segment ID for each element ([0, 0, 1]). All arrays are 1-D.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from .type_aliases import BoolArray, CountArray, FloatArray, IntArray

Record = TypeVar("Record", bound=tuple[Any, ...])  # a NamedTuple of arrays of equal length
MAX_BINS_PER_KEY = 4  # with more possible keys per given key, sorting is faster than bincount
FREE_BIN_COUNT = 4096  # this many bins take negligible time


def mark_segment_starts(keys: IntArray) -> BoolArray:
    """Return a mask of the keys that differ from their predecessor.

    >>> mark_segment_starts(np.array([7, 7, 2])).tolist()
    [True, False, True]
    """
    is_start = np.empty(len(keys), bool)
    is_start[:1] = True
    np.not_equal(keys[1:], keys[:-1], out=is_start[1:])
    return is_start


def find_segment_starts(keys: IntArray) -> IntArray:
    """Return the indices of the keys that differ from their predecessor."""
    return mark_segment_starts(keys).nonzero()[0]


def get_segment_lengths(starts: IntArray, total_length: int) -> IntArray:
    """Convert the start indices of segments to their lengths.

    >>> get_segment_lengths(np.array([0, 2]), 3).tolist()
    [2, 1]
    """
    return np.concatenate((starts[1:], [total_length])) - starts


def get_segment_ids(lengths: IntArray) -> IntArray:
    """Convert the lengths of segments to a segment ID for each element.

    >>> get_segment_ids(np.array([2, 0, 1])).tolist()
    [0, 0, 2]
    """
    return np.arange(len(lengths)).repeat(lengths)


def find_segment_bounds(keys: IntArray) -> tuple[IntArray, IntArray]:
    """Return, for each key, the first and the last index of its segment of equal keys.

    >>> first, last = find_segment_bounds(np.array([7, 7, 2]))
    >>> first.tolist(), last.tolist()
    ([0, 0, 2], [1, 1, 2])
    """
    starts = find_segment_starts(keys)
    lengths = get_segment_lengths(starts, len(keys))
    return starts.repeat(lengths), (starts + lengths - 1).repeat(lengths)


def concatenate_ranges(starts: IntArray, lengths: IntArray) -> IntArray:
    """Return the concatenation of range(start, start + length) for each start and length.

    >>> concatenate_ranges(np.array([5, 20]), np.array([2, 1])).tolist()
    [5, 6, 20]
    """
    output_starts = lengths.cumsum() - lengths
    offsets = (starts - output_starts).repeat(lengths)
    indices: IntArray = offsets + np.arange(len(offsets))
    return indices


def take_records(record: Record, indices: IntArray) -> Record:
    """Take the same ``indices`` from each array of ``record``."""
    return type(record)(*[array.take(indices) for array in record])


def filter_records(record: Record, mask: BoolArray) -> Record:
    """Apply the same boolean ``mask`` to each array of ``record``."""
    return take_records(record, mask.nonzero()[0])


def concatenate_records(records: Sequence[Record]) -> Record:
    """Concatenate the corresponding arrays of ``records``."""
    if len(records) == 1:
        return records[0]
    return type(records[0])(*map(np.concatenate, zip(*records)))


def argmax_by_segment(scores: FloatArray, starts: IntArray, tolerances: FloatArray) -> IntArray:
    """Return the index of the first score in each segment that ties with the segment's maximum.

    ``starts``, ``tolerances`` and the result have shape (segment_count,).

    >>> scores = np.array([1, 3, 3.01, 5, 2])
    >>> argmax_by_segment(scores, starts=np.array([0, 3]), tolerances=np.full(2, 0.1)).tolist()
    [1, 3]
    """
    min_scores = np.maximum.reduceat(scores, starts) - tolerances
    is_best = scores >= min_scores.repeat(get_segment_lengths(starts, len(scores)))
    best_indices = is_best.nonzero()[0]
    return best_indices.take(best_indices.searchsorted(starts))


def sum_by_segment(segment_ids: IntArray, values: CountArray, segment_count: int = 0) -> FloatArray:
    """Return the sum of the values of each segment ID. The IDs need not be sorted.

    >>> sum_by_segment(np.array([0, 0, 1]), np.array([8.0, 2, 5])).tolist()
    [10.0, 5.0]
    """
    return np.bincount(segment_ids, values, segment_count).astype(float, copy=False)


def cumsum_by_segment(values: CountArray, starts: IntArray) -> tuple[CountArray, CountArray]:
    """Return each element's exclusive prefix sum and inclusive suffix sum within its segment.

    >>> prefix_sums, suffix_sums = cumsum_by_segment(np.array([1.0, 2, 4]), starts=np.array([0, 2]))
    >>> prefix_sums.tolist(), suffix_sums.tolist()
    ([0.0, 1.0, 0.0], [3.0, 2.0, 4.0])
    """
    lengths = get_segment_lengths(starts, len(values))
    totals = np.add.reduceat(values, starts)
    increments = values.copy()
    increments[starts[1:]] -= totals[:-1]  # restart from 0 in each segment, to limit rounding error
    prefix_sums = increments.cumsum() - values
    prefix_sums -= prefix_sums.take(starts).repeat(lengths)
    return prefix_sums, totals.repeat(lengths) - prefix_sums


def factorize_keys(keys: IntArray) -> tuple[IntArray, IntArray]:
    """Return np.unique(keys, return_inverse=True), without sorting if the keys are small.

    >>> uniques, inverse = factorize_keys(np.array([5, 2, 5]))
    >>> uniques.tolist(), inverse.tolist()
    ([2, 5], [1, 0, 1])
    """
    if not should_use_bincount(int(keys.max()) + 1, len(keys)):
        return np.unique(keys, return_inverse=True)
    is_present = np.bincount(keys) > 0
    return is_present.nonzero()[0], (is_present.cumsum() - 1).take(keys)


def should_use_bincount(bin_count: int, key_count: int) -> bool:
    """Return whether counting into ``bin_count`` bins is faster than sorting ``key_count`` keys."""
    return bin_count <= MAX_BINS_PER_KEY * key_count + FREE_BIN_COUNT


def divide_or_zero(numerator: FloatArray, denominator: CountArray) -> FloatArray:
    """Divide elementwise, giving 0 where ``denominator`` is 0."""
    return numerator / np.where(denominator > 0, denominator, np.inf)
