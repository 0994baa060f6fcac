"""Evaluation of every candidate of a frontier, and selection of each node's best split.

A candidate is one attribute at one node.
Similar attributes are evaluated together, in batches that fit in the CPU cache. Each candidate is
counted into a histogram, reduced to two branches if its split is binary, and then scored.
"""

from __future__ import annotations

import math
from functools import reduce
from typing import NamedTuple

import numpy as np
from toolz import concat, groupby

from ..preprocessing.dataset import Dataset
from ..preprocessing.parameters import TreeParams
from ..utils.core import TIE_TOLERANCE
from ..utils.runtime import map_in_threads
from ..utils.segments import concatenate_records, divide_or_zero, filter_records
from ..utils.type_aliases import BoolArray, FloatArray, IntArray
from .criterion import (
    SplitStatistics,
    compute_extra_branch_bits,
    compute_node_bits,
    compute_split_statistics,
)
from .frontier import Frontier, NodeStatistics, select_nodes
from .histogram import (
    MAX_INT32,
    HistogramShape,
    SortedKeys,
    build_histogram,
    drop_missing,
    get_key_dtype,
    sort_keys,
)
from .splits import (
    NO_SUBSETS,
    BestSplits,
    CategorySubsets,
    SplitParameters,
    make_default_parameters,
)
from .subsets import split_into_subsets
from .thresholds import split_at_thresholds

# A batch has the bin_count of its largest attribute, so attributes with more bins are kept apart.
MAX_LOW_CARDINALITY = 100
MAX_BATCH_KEYS = 2**20
MAX_HIGH_CARDINALITY_BATCH_KEYS = 2**19  # lower, because these keys are usually sorted


class CandidateScores(NamedTuple):
    """The best split of some candidates. All fields have the same shape."""

    is_valid: BoolArray  # the split has two branches with at least min_rows
    gain: FloatArray  # impurity decrease
    split_information: FloatArray
    description_bits: FloatArray  # MDL penalty; 0 for other criteria
    low_code: IntArray  # as in SplitParameters
    high_code: IntArray
    missing_branch: IntArray
    threshold: FloatArray  # as in BestSplits


class SplitCandidates(NamedTuple):
    """The best split of each attribute at each node."""

    frontier: Frontier  # only the nodes that were evaluated
    nodes: IntArray  # (node_count,) their indices in the complete frontier
    scores: CandidateScores  # each field is (attribute_count, node_count)
    subsets: CategorySubsets


NO_SCORES = CandidateScores(
    np.zeros(0, bool), *np.zeros((len(CandidateScores._fields) - 1, 0), np.intp)
)


def evaluate_candidates(
    dataset: Dataset, frontier: Frontier, stop_masks: dict[str, BoolArray], params: TreeParams
) -> SplitCandidates:
    """Evaluate every attribute at each node that weighs enough for two branches of min_rows.

    Nodes in one of the (node_count,) ``stop_masks`` are skipped.
    """
    is_too_small = frontier.node_weights < 2 * params.min_rows * (1 - TIE_TOLERANCE)
    nodes = np.flatnonzero(~reduce(np.logical_or, stop_masks.values(), is_too_small))
    frontier = select_nodes(frontier, nodes)

    def score_batch(batch: list[int]) -> tuple[CandidateScores, CategorySubsets]:
        statistics, split = evaluate_batch(dataset, frontier, batch, params)
        is_binary = params.two_way or dataset.columns[batch[0]].is_ordered
        return collect_scores(statistics, split, is_binary, params), split.subsets

    batches = make_batches(dataset, frontier)
    element_count = len(frontier.instances.row) * len(dataset.attributes)
    results = map_in_threads(score_batch, batches, element_count) or [(NO_SCORES, NO_SUBSETS)]
    scores, subsets = map(concatenate_records, zip(*results))
    shape = (len(dataset.attributes), frontier.node_count)
    batch_order = np.argsort(list(concat(batches))) if batches else slice(None)
    scores = CandidateScores(*(field.reshape(shape)[batch_order] for field in scores))
    return SplitCandidates(frontier, nodes, scores, subsets)


def collect_scores(
    statistics: SplitStatistics, split: SplitParameters, is_binary: bool, params: TreeParams
) -> CandidateScores:
    """Return the (candidate_count,) scores of the results of evaluate_batch."""
    is_valid = statistics.large_branch_count > 1
    if is_binary:  # with one class among the known rows, every split has zero gain
        is_valid &= statistics.class_count > 1
    bits = split.description_bits
    if params.is_mdl:
        bits = bits + compute_extra_branch_bits(statistics.branch_count, statistics.class_count)
    return CandidateScores(
        is_valid=is_valid,
        gain=statistics.gain,
        split_information=statistics.split_information,
        description_bits=bits,
        low_code=split.low_code,
        high_code=split.high_code,
        missing_branch=split.missing_branch,
        threshold=np.full(len(bits), np.nan),
    )


def make_batches(dataset: Dataset, frontier: Frontier) -> list[list[int]]:
    """Group the attribute indices by type and cardinality, and limit the keys of each batch."""
    if not frontier.node_count:
        return []
    bin_counts = [column.bin_count for column in dataset.columns]

    def get_group_key(attribute: int) -> tuple[bool, bool]:
        column = dataset.columns[attribute]
        return column.is_ordered, bin_counts[attribute] > MAX_LOW_CARDINALITY

    batches = []
    groups = groupby(get_group_key, range(len(bin_counts)))
    for (_, is_high_cardinality), attributes in groups.items():
        bin_count = max(bin_counts[attribute] for attribute in attributes)
        max_keys = MAX_HIGH_CARDINALITY_BATCH_KEYS if is_high_cardinality else MAX_BATCH_KEYS
        cache_limit = max_keys // len(frontier.instances.row)
        int32_limit = MAX_INT32 // (frontier.node_count * bin_count * len(dataset.classes))
        max_batch_size = max(1, min(cache_limit, int32_limit))
        batch_count = math.ceil(len(attributes) / max_batch_size)
        batches += [attributes[offset::batch_count] for offset in range(batch_count)]
    return batches


def evaluate_batch(
    dataset: Dataset, frontier: Frontier, batch: list[int], params: TreeParams
) -> tuple[SplitStatistics, SplitParameters]:
    """Find and evaluate the best split of each attribute in ``batch`` at each node.

    Candidate ``i * node_count + j`` is attribute ``batch[i]`` at node ``j``. The book's criteria
    evaluate only the known rows. For the MDL criterion, a missing value is one more value.
    """
    bin_count = max(dataset.columns[attribute].bin_count for attribute in batch)
    shape = HistogramShape(len(batch) * frontier.node_count, bin_count, len(dataset.classes))
    keys = compute_batch_keys(dataset, frontier, batch, shape)
    if dataset.columns[batch[0]].is_ordered:
        histogram, split = split_at_thresholds(keys, shape, params)
    else:
        histogram = build_histogram(keys, shape)
        if not params.is_mdl:
            histogram = drop_missing(histogram)
        if params.two_way:
            histogram, split = split_into_subsets(histogram, shape, batch, params)
        else:
            split = make_default_parameters(shape.candidate_count)
    node_weights = np.tile(frontier.node_weights, len(batch))
    return compute_split_statistics(histogram, shape, node_weights, params), split


def compute_batch_keys(
    dataset: Dataset, frontier: Frontier, batch: list[int], shape: HistogramShape
) -> SortedKeys:
    """Return the histogram key of each instance for each attribute in ``batch``."""
    instances = frontier.instances
    dtype = get_key_dtype(shape)
    keys_per_candidate = shape.bin_count * shape.class_count
    node_offsets = instances.node.astype(dtype) * keys_per_candidate
    keys_per_attribute = frontier.node_count * keys_per_candidate
    attribute_offsets = np.arange(len(batch), dtype=dtype) * keys_per_attribute
    joint_codes = dataset.joint_codes[batch].take(instances.row, axis=1)
    keys = np.add(joint_codes, node_offsets, dtype=dtype, casting="unsafe")
    keys += attribute_offsets[:, None]
    weights = None if frontier.has_unit_weights else np.tile(instances.weight, len(batch))
    return sort_keys(keys.ravel(), weights, shape)


def compute_criterion(candidates: SplitCandidates, params: TreeParams) -> FloatArray:
    """Return what each node maximizes: the gain ratio, or the gain minus any MDL penalty."""
    scores = candidates.scores
    if params.uses_gain_ratio:
        return divide_or_zero(scores.gain, scores.split_information)
    return scores.gain - scores.description_bits / candidates.frontier.node_weights


def mark_best_candidates(candidates: SplitCandidates, params: TreeParams) -> BoolArray:
    """Return an (attribute_count, node_count) mask of the highest-scoring splits of each node.

    A column is all False if no valid split reaches ``params.min_gain``: that node is a leaf.
    """
    is_eligible, gain, *_ = candidates.scores
    should_split = np.any(is_eligible & (gain >= params.min_gain - TIE_TOLERANCE), axis=0)
    if params.uses_gain_ratio:  # only attributes of at least average gain (section 4.2.2)
        average_gain = divide_or_zero((gain * is_eligible).sum(axis=0), is_eligible.sum(axis=0))
        is_eligible = is_eligible & (gain >= average_gain - TIE_TOLERANCE)
    values = compute_criterion(candidates, params)
    best_values = values.max(axis=0, where=is_eligible, initial=-np.inf)
    is_best: BoolArray = should_split & is_eligible & (values >= best_values - TIE_TOLERANCE)
    return is_best


def select_best_splits(
    candidates: SplitCandidates, statistics: NodeStatistics, params: TreeParams
) -> BestSplits:
    """Return the best split of each node that has one. The first attribute wins a tie."""
    is_best = mark_best_candidates(candidates, params)
    split_node_indices = np.flatnonzero(is_best.any(axis=0))
    attributes = np.empty(0, np.intp)  # argmax fails on an empty array
    if len(split_node_indices):
        attributes = is_best[:, split_node_indices].argmax(axis=0)
    best = CandidateScores._make(
        field[attributes, split_node_indices] for field in candidates.scores
    )
    nodes = candidates.nodes.take(split_node_indices)
    valid_attribute_counts = candidates.scores.is_valid[:, split_node_indices].sum(axis=0)
    node_bits = compute_node_bits(statistics.class_count.take(nodes), valid_attribute_counts)
    return BestSplits(
        evaluated_node=split_node_indices,
        node=nodes,
        attribute=attributes,
        low_code=best.low_code,
        high_code=best.high_code,
        missing_branch=best.missing_branch,
        threshold=best.threshold,
        subsets=select_subsets(candidates, attributes, split_node_indices),
        description_bits=best.description_bits + node_bits,
    )


def select_subsets(
    candidates: SplitCandidates, attributes: IntArray, nodes: IntArray
) -> CategorySubsets:
    """Return the subsets of the (split_count,) selected candidates, with node = split index."""
    subsets = candidates.subsets
    if not len(subsets.code):
        return subsets
    split_indices = np.full(candidates.scores.is_valid.shape, -1)
    split_indices[attributes, nodes] = np.arange(len(nodes))
    subsets = subsets._replace(node=split_indices[subsets.attribute, subsets.node])
    return filter_records(subsets, subsets.node >= 0)
