"""Search for the best binary split of categorical attributes.

The categories are sorted by the proportion of one class, and that order is searched for a
threshold. For two classes and no min_rows, this finds the best of all subsets (Breiman and
others, 1984). For more classes, one order is tried for each of the most frequent. An entry is a
nonzero (candidate, bin, class) cell of the sparse histogram.

The MDL criterion smooths the proportions toward those of the node, so that rare categories sort to
the middle, and penalizes each threshold by the bits that identify its subset.
"""

from __future__ import annotations

import numpy as np

from ..preprocessing.parameters import TreeParams
from ..utils.segments import (
    divide_or_zero,
    find_segment_bounds,
    get_segment_lengths,
    sum_by_segment,
    take_records,
)
from ..utils.type_aliases import IntArray
from .criterion import compute_subset_bits
from .histogram import (
    LEFT,
    RIGHT,
    HistogramShape,
    SparseHistogram,
    aggregate_by_branch,
    aggregate_by_class,
    build_histogram,
    find_bin_starts,
    recode_keys,
)
from .splits import CategorySubsets, SplitParameters, make_default_parameters
from .thresholds import (
    BestThresholds,
    assign_branches,
    is_better_threshold,
    make_empty_thresholds,
    select_best_entries,
)

MAX_CATEGORY_ORDERINGS = 4  # category orders that are tried for a multiclass target
PROPORTION_DECIMALS = 12  # proportions that agree to this many decimals tie
CATEGORY_SMOOTHING = 10  # pseudo-counts that the MDL criterion adds to each category


def split_into_subsets(
    histogram: SparseHistogram, shape: HistogramShape, attributes: list[int], params: TreeParams
) -> tuple[SparseHistogram, SplitParameters]:
    """Find each candidate's best two subsets. Return the histogram by branch, and the split.

    ``attributes`` are the attribute indices of the batch.
    """
    split = make_default_parameters(shape.candidate_count)
    if not len(histogram.weight):
        return histogram, split
    branches = find_best_subsets(histogram, shape, params)
    category_starts = find_bin_starts(histogram)
    candidates = histogram.candidate.take(category_starts)
    batch_indices, nodes = np.divmod(candidates, shape.candidate_count // len(attributes))
    subsets = CategorySubsets(
        attribute=np.take(attributes, batch_indices),
        node=nodes,
        code=histogram.code.take(category_starts),
        branch=branches.take(category_starts),
        weight=np.add.reduceat(histogram.weight, category_starts),
    )
    split = split._replace(subsets=subsets)
    if params.is_mdl:
        category_counts = np.bincount(candidates, minlength=shape.candidate_count)
        right_candidates = candidates[subsets.branch == RIGHT]
        subset_sizes = np.bincount(right_candidates, minlength=shape.candidate_count)
        split = split._replace(description_bits=compute_subset_bits(category_counts, subset_sizes))
    return aggregate_by_branch(histogram, branches, shape), split


def find_best_subsets(
    histogram: SparseHistogram, shape: HistogramShape, params: TreeParams
) -> IntArray:
    """Return the (entry_count,) branches. Each candidate's first category goes LEFT."""
    order_count = 1 if shape.class_count <= 2 else min(shape.class_count, MAX_CATEGORY_ORDERINGS)
    smoothing = CATEGORY_SMOOTHING if params.is_mdl else 0
    branches = np.full(len(histogram.weight), LEFT)
    best = make_empty_thresholds(shape.candidate_count)
    for sort_key_classes in find_most_frequent_classes(histogram, shape, order_count):
        ranks = rank_categories(histogram, sort_key_classes, smoothing)
        thresholds = find_rank_thresholds(histogram, ranks, shape, params)
        is_better = is_better_threshold(thresholds, best)
        best = best._replace(impurity=np.where(is_better, thresholds.impurity, best.impurity))
        new_branches = assign_branches(ranks, thresholds.low_code.take(histogram.candidate))
        branches = np.where(is_better.take(histogram.candidate), new_branches, branches)
    first_entries, _ = find_segment_bounds(histogram.candidate)
    return np.where(branches == branches.take(first_entries), LEFT, RIGHT)


def find_most_frequent_classes(
    histogram: SparseHistogram, shape: HistogramShape, order_count: int
) -> IntArray:
    """Return (order_count, candidate_count) class indices, the most frequent class first."""
    by_class = aggregate_by_class(histogram, shape)
    by_class = take_records(by_class, np.lexsort((-by_class.weight, by_class.candidate)))
    starts = by_class.candidate.searchsorted(np.arange(shape.candidate_count))
    return by_class.y.take(starts + np.arange(order_count)[:, None], mode="clip")


def rank_categories(
    histogram: SparseHistogram, sort_key_classes: IntArray, smoothing: float
) -> IntArray:
    """Return the (entry_count,) rank, from 1, of each entry's category within its candidate.

    The sort key is the proportion of the class in the (candidate_count,) ``sort_key_classes``.
    """
    starts = find_bin_starts(histogram)
    candidates = histogram.candidate.take(starts)
    class_weights = histogram.weight * (histogram.y == sort_key_classes.take(histogram.candidate))
    node_proportions = divide_or_zero(
        sum_by_segment(histogram.candidate, class_weights),
        sum_by_segment(histogram.candidate, histogram.weight),
    )
    pseudo_counts = smoothing * node_proportions.take(candidates)
    smoothed_weights = np.add.reduceat(class_weights, starts) + pseudo_counts
    proportions = smoothed_weights / (np.add.reduceat(histogram.weight, starts) + smoothing)
    order = np.lexsort((proportions.round(PROPORTION_DECIMALS), candidates))
    ranks = np.empty(len(starts), np.intp)
    ranks[order] = np.arange(len(starts))
    first_categories, _ = find_segment_bounds(candidates)
    ranks += 1 - first_categories
    return ranks.repeat(get_segment_lengths(starts, len(histogram.weight)))


def find_rank_thresholds(
    histogram: SparseHistogram, ranks: IntArray, shape: HistogramShape, params: TreeParams
) -> BestThresholds:
    """Return each candidate's best threshold on the (entry_count,) ``ranks``, without high_code."""
    shape = shape._replace(bin_count=shape.bin_count + 1)  # a missing value may have a rank too
    ranked = build_histogram(recode_keys(histogram, ranks, shape), shape)
    penalty = None
    if params.is_mdl:
        _, last_entries = find_segment_bounds(ranked.candidate)
        penalty = compute_subset_bits(ranked.code.take(last_entries), ranked.code - 1)
    best_entries, impurity = select_best_entries(ranked, params, penalty)
    candidates = ranked.candidate.take(best_entries)
    thresholds = make_empty_thresholds(shape.candidate_count)
    thresholds.low_code[candidates] = ranked.code.take(best_entries) - 1
    thresholds.impurity[candidates] = impurity
    return thresholds
