"""The split criteria of id3.py for many candidates at once, and the MDL penalty.

With n the row count of each class, |D| Ent(D) = |D| log |D| - Σ n log n, and
|D| Gini(D) = |D| - Σ n² / |D|. These are the total entropy and the total Gini impurity.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..preprocessing.parameters import TreeParams
from ..utils.core import ROUNDING_ERROR, TIE_TOLERANCE
from ..utils.segments import divide_or_zero, sum_by_segment
from ..utils.type_aliases import BoolArray, CountArray, FloatArray, IntArray
from .histogram import HistogramShape, SparseHistogram, aggregate_by_class, find_bin_starts

MAX_TABLE_SIZE_PER_LOOKUP = 4  # a larger lookup table takes longer to fill than it saves
EPSILON = 1e-99  # replaces 0 in a logarithm or a divisor


class SplitStatistics(NamedTuple):
    """The statistics of each candidate's known rows. Each field is (candidate_count,)."""

    children_impurity: FloatArray  # conditional entropy, or Gini index
    gain: FloatArray  # impurity decrease, times the fraction of the node's rows that are known
    split_information: FloatArray  # entropy of the branch sizes, the book's IV
    branch_count: IntArray
    large_branch_count: FloatArray  # branches with at least min_rows
    class_count: IntArray


def compute_split_statistics(
    histogram: SparseHistogram, shape: HistogramShape, node_weights: FloatArray, params: TreeParams
) -> SplitStatistics:
    """Evaluate splits with one branch per code. ``node_weights`` is (candidate_count,)."""

    def sum_by_candidate(candidates: IntArray, values: CountArray) -> FloatArray:
        return sum_by_segment(candidates, values, shape.candidate_count)

    branch_starts = find_bin_starts(histogram)
    branch_candidates = histogram.candidate.take(branch_starts).astype(np.intp)
    branch_weights = np.add.reduceat(histogram.weight, branch_starts)
    known_weights = sum_by_candidate(branch_candidates, branch_weights).astype(branch_weights.dtype)
    by_class = aggregate_by_class(histogram, shape)
    n_log_n = select_n_log_n(known_weights)  # no count exceeds these
    known_terms = n_log_n(known_weights)
    branch_terms = sum_by_candidate(branch_candidates, n_log_n(branch_weights))
    # The total impurity of the known rows, before and after the split.
    if params.criterion == "gini":
        class_squares = sum_by_candidate(by_class.candidate, compute_square(by_class.weight))
        node_total = known_weights - divide_or_zero(class_squares, known_weights)
        branch_squares = np.add.reduceat(compute_square(histogram.weight), branch_starts)
        branch_purities = branch_squares / branch_weights
        children_total = known_weights - sum_by_candidate(branch_candidates, branch_purities)
    else:
        node_total = known_terms - sum_by_candidate(by_class.candidate, n_log_n(by_class.weight))
        entry_terms = sum_by_candidate(histogram.candidate, n_log_n(histogram.weight))
        children_total = branch_terms - entry_terms
    gain = (node_total - children_total) / node_weights
    is_large_branch = branch_weights > params.min_rows * (1 - TIE_TOLERANCE)
    return SplitStatistics(
        children_impurity=divide_or_zero(children_total, known_weights),
        gain=np.where(gain > ROUNDING_ERROR, gain, 0.0),
        split_information=divide_or_zero(known_terms - branch_terms, known_weights),
        branch_count=np.bincount(branch_candidates, minlength=shape.candidate_count),
        large_branch_count=sum_by_candidate(branch_candidates, is_large_branch),
        class_count=np.bincount(by_class.candidate, minlength=shape.candidate_count),
    )


def compute_total_entropies(nodes: IntArray, counts: CountArray, node_count: int) -> FloatArray:
    """Return the (node_count,) total entropies, given the node of each class count.

    >>> compute_total_entropies(np.array([0, 0, 1]), np.array([4, 4, 5]), node_count=2).tolist()
    [8.0, 0.0]
    """
    node_terms = compute_n_log_n(sum_by_segment(nodes, counts, node_count))
    return node_terms - sum_by_segment(nodes, compute_n_log_n(counts), node_count)


def compute_impurities(counts: FloatArray, criterion: str) -> FloatArray:
    """Return the Gini impurity or else the entropy of dense ``counts``, along their last axis.

    >>> compute_impurities(np.array([[4, 4], [5, 0]]), "gini").tolist()
    [0.5, 0.0]
    """
    proportions = divide_or_zero(counts, counts.sum(axis=-1, keepdims=True))
    if criterion == "gini":
        return np.asarray(1 - np.square(proportions).sum(axis=-1))
    return np.asarray(-compute_n_log_n(proportions).sum(axis=-1))


def compute_n_log_n(counts: CountArray) -> FloatArray:
    """Return n log2 n elementwise, which is 0 for n = 0."""
    return counts * np.log2(np.maximum(counts, EPSILON))


def select_n_log_n(counts: CountArray) -> Callable[[CountArray], FloatArray]:
    """Return compute_n_log_n, or a faster table lookup for integers up to ``counts.max()``.

    >>> counts = np.array([0, 4, 4])
    >>> select_n_log_n(counts)(counts).tolist() == compute_n_log_n(counts).tolist() == [0, 8, 8]
    True
    """
    if counts.dtype.kind == "f" or counts.max(initial=1) > MAX_TABLE_SIZE_PER_LOOKUP * len(counts):
        return compute_n_log_n
    return compute_n_log_n(np.arange(counts.max() + 1.0)).take


def compute_square(counts: CountArray) -> FloatArray:
    """Return n² elementwise, as floats to avoid overflow."""
    return np.square(counts, dtype=float)


# The MDL penalty ----------------------------------------------------------------------------------
# The description length of a split is the bits that identify it among all possible splits, plus the
# bits for the free parameters that it adds: (class_count - 1) × (branch_count - 1) probabilities.
# The functions below work elementwise.

BITS_PER_PARAMETER = 2  # on random labels, one parameter saves about 0.7 bits
FIRST_PARAMETER_BITS = 1  # lower, so that weak signals between two classes are kept


def compute_threshold_bits(value_counts: CountArray, has_missing: BoolArray | bool) -> FloatArray:
    """Return the bits that identify a threshold among distinct values (Quinlan, 1996).

    Missing values can go left or right of each threshold, or be split from all known values.

    >>> compute_threshold_bits(np.array([9, 2, 1]), np.array([False, True, True])).round(3).tolist()
    [3.0, 1.585, 0.0]
    """
    threshold_counts = value_counts - 1
    split_counts = np.where(has_missing, 2 * threshold_counts + 1, threshold_counts)
    bits: FloatArray = np.log2(np.maximum(split_counts, 1))
    return bits


def compute_subset_bits(category_counts: IntArray, subset_sizes: IntArray) -> FloatArray:
    """Return the bits that give the size of the smaller category subset, and its categories.

    >>> compute_subset_bits(np.array([2, 3, 128]), np.array([1, 1, 1])).round(3).tolist()
    [0.0, 1.585, 13.0]
    """
    max_count = max(int(category_counts.max(initial=0)), 1)
    log_factorial = np.append(0, np.log2(np.arange(1, max_count + 1)).cumsum())
    log_binomial = log_factorial[category_counts] - log_factorial[subset_sizes]
    log_binomial -= log_factorial[category_counts - subset_sizes]
    log_binomial -= 2 * subset_sizes == category_counts  # either half identifies the same split
    size_bits = np.log2(np.maximum(category_counts // 2, 1))
    bits: FloatArray = size_bits + log_binomial
    return bits


def compute_extra_branch_bits(branch_counts: IntArray, class_counts: IntArray) -> IntArray:
    """Return the bits for the parameters of all branches after the second."""
    parameter_counts: IntArray = np.maximum(branch_counts - 2, 0) * (class_counts - 1)
    return BITS_PER_PARAMETER * parameter_counts


def compute_node_bits(class_counts: IntArray, attribute_counts: IntArray) -> FloatArray:
    """Return the bits that every split of a node needs: its attribute, and a second branch.

    >>> compute_node_bits(np.array([2, 3]), attribute_counts=np.array([1, 4])).tolist()
    [1.0, 5.0]
    """
    attribute_bits = np.log2(attribute_counts)
    bits: FloatArray = (
        attribute_bits + FIRST_PARAMETER_BITS + BITS_PER_PARAMETER * (class_counts - 2)
    )
    return bits
