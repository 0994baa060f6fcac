"""Search for the best threshold of ordered attributes.

A candidate's histogram is sorted by value, so prefix sums give the class counts on both sides of
every threshold. Only boundary points can be optimal (Fayyad and Irani, 1992): for the classes
a a a b b, only the threshold between a and b. So adjacent values of one class are first merged
into one histogram entry.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..preprocessing.encoding import MISSING_CODE
from ..preprocessing.parameters import TreeParams
from ..utils.core import TIE_TOLERANCE
from ..utils.segments import (
    argmax_by_segment,
    cumsum_by_segment,
    find_segment_starts,
    mark_segment_starts,
)
from ..utils.type_aliases import BoolArray, CountArray, FloatArray, IntArray
from .criterion import EPSILON, compute_square, compute_threshold_bits, select_n_log_n
from .histogram import (
    BINARY_BIN_COUNT,
    LEFT,
    RIGHT,
    HistogramShape,
    SortedKeys,
    SparseHistogram,
    aggregate_by_branch,
    build_histogram,
    decode_keys,
    drop_missing,
    merge_key_segments,
    recode_keys,
)
from .splits import NO_SUBSETS, SplitParameters, make_default_parameters


class BestThresholds(NamedTuple):
    """The best threshold of each candidate. Each field is (candidate_count,)."""

    low_code: IntArray  # largest code left of the threshold; 0 if there is no valid threshold
    high_code: IntArray  # smallest code right of the threshold
    impurity: FloatArray  # total impurity of the children, up to a constant for each candidate


def split_at_thresholds(
    keys: SortedKeys, shape: HistogramShape, params: TreeParams
) -> tuple[SparseHistogram, SplitParameters]:
    """Split each candidate at its best threshold. Return the histogram by branch, and the split."""
    if params.is_mdl and mark_candidates_with_missing(keys, shape).any():
        return split_with_missing_branch(keys, shape, params)
    split = make_default_parameters(shape.candidate_count)
    if shape.bin_count <= BINARY_BIN_COUNT:  # there is only one threshold
        return drop_missing(build_histogram(keys, shape)), split
    thresholds, histogram = find_best_thresholds(keys, shape, params)
    split = split._replace(low_code=thresholds.low_code, high_code=thresholds.high_code)
    if params.is_mdl:
        bits = compute_threshold_bits(count_distinct_values(keys, shape), has_missing=False)
        split = split._replace(description_bits=bits)
    branches = assign_branches(histogram.code, thresholds.low_code.take(histogram.candidate))
    return aggregate_by_branch(histogram, branches, shape), split


def split_with_missing_branch(
    keys: SortedKeys, shape: HistogramShape, params: TreeParams
) -> tuple[SparseHistogram, SplitParameters]:
    """Search twice, with missing values as the lowest and as the highest value. Keep the better."""
    histogram = build_histogram(keys, shape)
    is_missing = histogram.code == MISSING_CODE
    padded_shape = shape._replace(bin_count=shape.bin_count + 2)
    codes = histogram.code + 1  # missing values get code 1, so the search treats them as known
    left_keys = recode_keys(histogram, codes, padded_shape)
    missing_left, _ = find_best_thresholds(left_keys, padded_shape, params)
    codes = np.where(is_missing, shape.bin_count + 1, codes)
    right_keys = recode_keys(histogram, codes, padded_shape)
    missing_right, _ = find_best_thresholds(right_keys, padded_shape, params)

    has_missing = mark_candidates_with_missing(keys, shape)
    has_known_on_right = missing_right.high_code <= shape.bin_count
    goes_right = has_missing & has_known_on_right & is_better_threshold(missing_right, missing_left)
    low_code = np.where(goes_right, missing_right.low_code, missing_left.low_code) - 1
    high_code = np.where(goes_right, missing_right.high_code, missing_left.high_code) - 1
    missing_branch = np.where(goes_right, RIGHT, LEFT * has_missing)
    branches = assign_branches(histogram.code, low_code.take(histogram.candidate))
    branches[is_missing & goes_right.take(histogram.candidate)] = RIGHT
    bits = compute_threshold_bits(count_distinct_values(keys, shape), has_missing)
    split = SplitParameters(low_code, high_code, missing_branch, bits, NO_SUBSETS)
    return aggregate_by_branch(histogram, branches, shape), split


def find_best_thresholds(
    keys: SortedKeys, shape: HistogramShape, params: TreeParams
) -> tuple[BestThresholds, SparseHistogram]:
    """Return the best thresholds, and the known rows' histogram, merged between boundary points."""
    starts = find_boundary_points(keys, shape, params.min_rows)
    histogram = merge_key_segments(keys, starts, shape)
    if not histogram.code.all():
        starts = starts[histogram.code > MISSING_CODE]
        histogram = drop_missing(histogram)
    thresholds = make_empty_thresholds(shape.candidate_count)
    if len(starts):
        best_entries, impurity = select_best_entries(histogram, params)
        last_left = decode_keys(keys.key.take(starts.take(best_entries) - 1), impurity, shape)
        thresholds.low_code[last_left.candidate] = last_left.code
        thresholds.high_code[last_left.candidate] = histogram.code.take(best_entries)
        thresholds.impurity[last_left.candidate] = impurity
    return thresholds, histogram


def select_best_entries(
    histogram: SparseHistogram, params: TreeParams, penalty: FloatArray | None = None
) -> tuple[IntArray, FloatArray]:
    """Return the index of the first entry right of each best threshold, and that split's impurity.

    A candidate with no valid threshold is omitted. ``penalty`` is (entry_count,), and is added to
    the impurity of the threshold before each entry.
    """
    starts = find_segment_starts(histogram.candidate)
    left_weights, right_weights = cumsum_by_segment(histogram.weight, starts)
    impurity = sweep_impurity(histogram, starts, left_weights, right_weights, params.criterion)
    if penalty is not None:
        impurity += penalty
    is_valid = mark_segment_starts(histogram.code)  # a threshold cannot separate equal values
    is_valid[starts] = False
    if params.min_rows:
        is_valid &= np.minimum(left_weights, right_weights) >= params.min_rows * (1 - TIE_TOLERANCE)
    scores = np.where(is_valid, -impurity, -np.inf)
    best_entries = argmax_by_segment(scores, starts, TIE_TOLERANCE * right_weights.take(starts))
    best_entries = best_entries[is_valid.take(best_entries)]
    return best_entries, impurity.take(best_entries)


def sweep_impurity(
    histogram: SparseHistogram,
    starts: IntArray,
    left_weights: FloatArray,
    right_weights: FloatArray,
    criterion: str,
) -> FloatArray:
    """Return the children's total impurity, up to a constant, for a threshold before each entry.

    Moving the threshold past an entry changes the count of one class only. So each sum over the
    classes is a cumulative sum of such changes, whatever the number of classes. ``starts`` holds
    the first entry of each candidate; the other arrays are (entry_count,).
    """
    n_log_n = select_n_log_n(right_weights)
    term: Callable[[CountArray], FloatArray] = compute_square if criterion == "gini" else n_log_n
    class_left, class_right = cumsum_by_class(histogram)
    left_increase = term(class_left + histogram.weight) - term(class_left)
    right_decrease = term(class_right) - term(class_right - histogram.weight)
    if criterion == "gini":
        left_squares, _ = cumsum_by_segment(left_increase, starts)
        _, right_squares = cumsum_by_segment(right_decrease, starts)
        return -left_squares / (left_weights + EPSILON) - right_squares / right_weights
    class_terms, _ = cumsum_by_segment(left_increase - right_decrease, starts)
    return n_log_n(left_weights) + n_log_n(right_weights) - class_terms


def cumsum_by_class(histogram: SparseHistogram) -> tuple[FloatArray, FloatArray]:
    """Return cumsum_by_segment of the weights, with one segment per (candidate, class) pair."""
    y = histogram.y.astype(np.min_scalar_type(histogram.y.max()))  # a narrow dtype gets radix sort
    order = y.argsort(kind="stable")
    is_start = mark_segment_starts(histogram.y.take(order))
    is_start |= mark_segment_starts(histogram.candidate.take(order))
    prefix_sums = np.empty_like(histogram.weight)
    suffix_sums = np.empty_like(histogram.weight)
    sums = cumsum_by_segment(histogram.weight.take(order), is_start.nonzero()[0])
    prefix_sums[order], suffix_sums[order] = sums
    return prefix_sums, suffix_sums


def find_boundary_points(keys: SortedKeys, shape: HistogramShape, min_rows: float) -> IntArray:
    """Return the key indices at which the class changes, or an unmergeable bin starts or ends.

    >>> codes, y = np.array([1, 2, 3, 3, 4, 5]), np.array([0, 0, 0, 1, 1, 1])
    >>> keys = SortedKeys(codes * 2 + y, None)
    >>> find_boundary_points(keys, HistogramShape(1, 6, 2), min_rows=0).tolist()
    [0, 2, 3, 4]
    """
    bin_keys = keys.key // shape.class_count
    is_class_change = mark_segment_starts(keys.key - bin_keys * shape.class_count)
    mixed_bins = bin_keys[is_class_change & ~mark_segment_starts(bin_keys)]  # of several classes
    missing_bins = np.arange(shape.candidate_count, dtype=bin_keys.dtype) * shape.bin_count
    unmergeable = [mixed_bins[mark_segment_starts(mixed_bins)], missing_bins]
    if min_rows:  # the first and the last valid threshold need not be boundary points
        limits = find_min_rows_limits(keys, *find_known_ranges(bin_keys, shape), min_rows)
        unmergeable.append(bin_keys.take(limits, mode="clip"))
    unmergeable_bins = np.concatenate(unmergeable)
    is_boundary = np.append(is_class_change, False)
    is_boundary[bin_keys.searchsorted(unmergeable_bins, "left")] = True
    is_boundary[bin_keys.searchsorted(unmergeable_bins, "right")] = True
    return is_boundary[:-1].nonzero()[0]


def find_known_ranges(bin_keys: IntArray, shape: HistogramShape) -> tuple[IntArray, IntArray]:
    """Return the (candidate_count,) start and end indices of the known values in ``bin_keys``.

    A bin key is candidate * bin_count + code.
    """
    missing_bins = np.arange(shape.candidate_count, dtype=bin_keys.dtype) * shape.bin_count
    starts = bin_keys.searchsorted(missing_bins, "right")
    return starts, bin_keys.searchsorted(missing_bins + shape.bin_count)


def find_min_rows_limits(
    keys: SortedKeys, starts: IntArray, ends: IntArray, min_rows: float
) -> IntArray:
    """Return the key indices at which the weight from each start, then each end, reaches min_rows.

    >>> keys = SortedKeys(np.arange(10), None)
    >>> find_min_rows_limits(keys, starts=np.array([0]), ends=np.array([10]), min_rows=3).tolist()
    [2, 7]
    """
    min_weight = min_rows * (1 - TIE_TOLERANCE)
    if keys.weight is None:
        return np.concatenate((starts + min_weight, ends - min_weight)).astype(np.intp)
    prefix_sums = np.concatenate(([0.0], keys.weight.cumsum()))
    lower_limits = prefix_sums.take(starts) + min_weight
    upper_limits = prefix_sums.take(ends) - min_weight
    return prefix_sums.searchsorted(np.concatenate((lower_limits, upper_limits))) - 1


def mark_candidates_with_missing(keys: SortedKeys, shape: HistogramShape) -> BoolArray:
    """Return a (candidate_count,) mask of the candidates that have a missing value."""
    keys_per_candidate = shape.bin_count * shape.class_count
    offsets = np.arange(shape.candidate_count, dtype=keys.key.dtype) * keys_per_candidate
    first_keys = keys.key.take(keys.key.searchsorted(offsets))
    return first_keys - offsets < shape.class_count


def count_distinct_values(keys: SortedKeys, shape: HistogramShape) -> IntArray:
    """Return the (candidate_count,) number of distinct known values."""
    bin_keys = keys.key // shape.class_count
    starts, ends = find_known_ranges(bin_keys[mark_segment_starts(bin_keys)], shape)
    return ends - starts


def make_empty_thresholds(candidate_count: int) -> BestThresholds:
    """Return the result for candidates that have no valid threshold."""
    low_code, high_code = np.zeros((2, candidate_count), np.intp)
    return BestThresholds(low_code, high_code, impurity=np.full(candidate_count, np.inf))


def is_better_threshold(thresholds: BestThresholds, others: BestThresholds) -> BoolArray:
    """Return a mask of the candidates for which ``thresholds`` beat ``others`` without a tie."""
    return thresholds.impurity < others.impurity - TIE_TOLERANCE


def assign_branches(codes: IntArray, low_codes: IntArray) -> IntArray:
    """Return LEFT where codes <= low_codes, and RIGHT elsewhere."""
    return LEFT + (codes > low_codes)
