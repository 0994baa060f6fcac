"""Exact thresholds for binned attributes. The rest of this layer treats a bin as one value.

The bins of an attribute only shortlist a split. If that split is the best of its node, the values
in the two bins next to it, its window, are searched exactly, and the best split is selected again.
"""

from __future__ import annotations

import numpy as np

from ..preprocessing.dataset import Dataset
from ..preprocessing.encoding import MISSING_CODE, compute_numeric_threshold
from ..preprocessing.parameters import TreeParams
from ..utils.segments import filter_records, take_records
from ..utils.type_aliases import BoolArray, FloatArray, IntArray
from .criterion import compute_split_statistics, compute_threshold_bits
from .frontier import Frontier, Instances, gather_codes, select_nodes
from .histogram import HistogramShape, get_key_dtype, sort_keys
from .splits import BestSplits
from .splitter import CandidateScores, SplitCandidates, collect_scores, mark_best_candidates
from .thresholds import split_at_thresholds

BELOW_WINDOW_RANK = 1
FEW_BINS_BITS = 2  # a node has few bins if they give at most 4 thresholds, and its rows over 16


def refine_candidates(
    dataset: Dataset, candidates: SplitCandidates, params: TreeParams
) -> SplitCandidates:
    """Return ``candidates``, with each binned one exact if it is a node's best or has few bins."""
    is_binned = np.array([column.is_binned for column in dataset.columns], bool)
    if not (is_binned.any() and candidates.frontier.node_count):
        return candidates
    refined = candidates._replace(scores=score_bin_edges(dataset, candidates))
    has_few_bins = (candidates.scores.description_bits <= FEW_BINS_BITS) & (
        refined.scores.description_bits > 2 * FEW_BINS_BITS
    )
    is_coarse = np.tile(is_binned[:, None], candidates.frontier.node_count)
    while (is_pending := is_coarse & (has_few_bins | mark_best_candidates(refined, params))).any():
        nodes = np.flatnonzero(is_pending.any(axis=0))
        attributes = is_pending[:, nodes].argmax(axis=0)
        index = (attributes, nodes)
        first_bins = np.where(has_few_bins[index], 1, refined.scores.low_code[index].clip(min=1))
        last_bins = np.where(
            has_few_bins[index], np.iinfo(np.uint8).max, refined.scores.high_code[index]
        )
        frontier = select_nodes(candidates.frontier, nodes)
        exact = search_windows(dataset, frontier, attributes, first_bins, last_bins, params)
        for field, values in zip(refined.scores, exact):
            field[index] = values
        is_coarse[index] = False
    return refined


def score_bin_edges(dataset: Dataset, candidates: SplitCandidates) -> CandidateScores:
    """Return a copy of the scores, with each binned split at a bin edge and fully penalized."""
    scores = CandidateScores._make(field.copy() for field in candidates.scores)
    for attribute, column in enumerate(dataset.columns):
        if column.is_binned:
            scores.threshold[attribute] = np.take(column.values, scores.low_code[attribute])
            scores.description_bits[attribute] = compute_exact_bits(
                candidates.frontier, scores.missing_branch[attribute]
            )
    return scores


def compute_exact_bits(frontier: Frontier, missing_branches: IntArray) -> FloatArray:
    """Return the (node_count,) penalties for a threshold among as many values as there are rows."""
    return compute_threshold_bits(frontier.node_weights, has_missing=missing_branches > 0)


def search_windows(
    dataset: Dataset,
    frontier: Frontier,
    attributes: IntArray,
    first_bins: IntArray,
    last_bins: IntArray,
    params: TreeParams,
) -> CandidateScores:
    """Return the exact split of one attribute at each node. All arrays are (node_count,)."""
    instances = frontier.instances
    ranks, values = rank_window_values(dataset, instances, attributes, first_bins, last_bins)
    shape = HistogramShape(frontier.node_count, len(values), len(dataset.classes))
    keys = instances.node.astype(get_key_dtype(shape)) * shape.bin_count
    keys += ranks
    keys *= shape.class_count
    keys += dataset.y.take(instances.row)
    weights = None if frontier.has_unit_weights else instances.weight
    histogram, split = split_at_thresholds(sort_keys(keys, weights, shape), shape, params)
    statistics = compute_split_statistics(histogram, shape, frontier.node_weights, params)

    thresholds = np.full(frontier.node_count, np.nan)
    low_bins, high_bins = np.zeros((2, frontier.node_count), np.intp)
    for node in np.flatnonzero(split.low_code > MISSING_CODE).tolist():
        upper_edges = np.asarray(dataset.columns[attributes[node]].values)
        low, high = values[[split.low_code[node], split.high_code[node]]].tolist()
        thresholds[node] = compute_numeric_threshold(low, high, upper_edges.dtype)
        low_bins[node], high_bins[node] = 1 + upper_edges[1:].searchsorted([low, high])
    return collect_scores(statistics, split, True, params)._replace(
        description_bits=compute_exact_bits(frontier, split.missing_branch),
        low_code=low_bins,
        high_code=high_bins,
        threshold=thresholds,
    )


def rank_window_values(
    dataset: Dataset,
    instances: Instances,
    attributes: IntArray,
    first_bins: IntArray,
    last_bins: IntArray,
) -> tuple[IntArray, FloatArray]:
    """Return the (instance_count,) rank of each value, and the value of each rank.

    A value in its node's window has its own rank. All lower values share one, as do all higher.
    """
    bins = gather_codes(dataset, attributes, instances)
    is_above = bins > last_bins.astype(bins.dtype).take(instances.node)
    is_inside = ~is_above & (bins >= first_bins.astype(bins.dtype).take(instances.node))
    inside = filter_records(instances, is_inside)
    values, inverse = np.unique(gather_numbers(dataset, attributes, inside), return_inverse=True)
    values = np.concatenate(([np.nan, -np.inf], values, [np.inf]))
    is_known: BoolArray = bins > MISSING_CODE  # True is BELOW_WINDOW_RANK
    ranks = np.maximum(is_above * np.int32(len(values) - 1), is_known)
    ranks[is_inside] = BELOW_WINDOW_RANK + 1 + inverse
    return ranks, values


def gather_numbers(dataset: Dataset, attributes: IntArray, instances: Instances) -> FloatArray:
    """Return each instance's exact value, like gather_codes, for binned ``attributes``."""
    instance_attributes = attributes.take(instances.node)
    numbers = np.empty(len(instances.row))
    for attribute, column in enumerate(dataset.columns):
        if column.numbers is not None and attribute in attributes:
            is_selected = instance_attributes == attribute
            numbers[is_selected] = column.numbers.take(instances.row[is_selected])
    return numbers


def gather_split_codes(dataset: Dataset, splits: BestSplits, instances: Instances) -> IntArray:
    """Return gather_codes for ``splits``, plus 1 above a threshold that divides the row's bin."""
    codes = gather_codes(dataset, splits.attribute, instances)
    is_refined = ~np.isnan(splits.threshold)
    if is_refined.any():
        indices = np.flatnonzero(codes == splits.low_code.astype(codes.dtype).take(instances.node))
        indices = indices[is_refined.take(instances.node.take(indices))]
        in_bin = take_records(instances, indices)
        numbers = gather_numbers(dataset, splits.attribute, in_bin)
        codes[indices] += numbers > splits.threshold.take(in_bin.node)
    return codes
