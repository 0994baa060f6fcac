"""Evaluation of every candidate of a frontier, and selection of each node's best split.

A candidate is one attribute at one node.
Similar attributes are evaluated together, in batches that fit in the CPU cache. Each candidate is
counted into a histogram, reduced to two branches if its split is binary, and then scored.
"""

from __future__ import annotations

import math
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from toolz import groupby

from ..preprocessing.dataset import Dataset
from ..preprocessing.encoding import EncodedColumn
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
    compute_threshold_bits,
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
FEW_BINS_BITS = 2  # a node has few bins if they give at most 4 thresholds, and its rows over 16


class SplitCandidates(NamedTuple):
    """The best split of each attribute at each node. Arrays are (attribute_count, node_count)."""

    frontier: Frontier  # only the nodes that were evaluated
    nodes: IntArray  # (node_count,) their indices in the complete frontier
    is_valid: BoolArray  # the split has two branches with at least min_rows
    net_gain: FloatArray  # impurity decrease minus mdl_penalty
    score: FloatArray  # what the criterion maximizes: net_gain, or its gain ratio
    mdl_penalty: FloatArray  # description length per row; 0 for other criteria
    low_code: IntArray  # as in SplitParameters
    high_code: IntArray
    missing_branch: IntArray
    threshold: FloatArray  # as in BestSplits
    has_few_bins: BoolArray  # the attribute is binned, and its bins are too coarse for the node
    subsets: CategorySubsets


def evaluate_candidates(
    dataset: Dataset, frontier: Frontier, stop_masks: dict[str, BoolArray], params: TreeParams
) -> SplitCandidates:
    """Evaluate every attribute at each node that weighs enough for two branches of min_rows.

    Nodes in one of the (node_count,) ``stop_masks`` are skipped.
    """
    is_too_small = frontier.node_weights < 2 * params.min_rows * (1 - TIE_TOLERANCE)
    nodes = np.flatnonzero(~reduce(np.logical_or, stop_masks.values(), is_too_small))
    frontier = select_nodes(frontier, nodes)
    shape = (len(dataset.attributes), frontier.node_count)
    candidates = SplitCandidates(
        frontier=frontier,
        nodes=nodes,
        is_valid=np.zeros(shape, bool),
        net_gain=np.zeros(shape),
        score=np.zeros(shape),
        mdl_penalty=np.zeros(shape),
        low_code=np.zeros(shape, np.intp),
        high_code=np.zeros(shape, np.intp),
        missing_branch=np.zeros(shape, np.intp),
        threshold=np.full(shape, np.nan),
        has_few_bins=np.zeros(shape, bool),
        subsets=NO_SUBSETS,
    )

    def fill_batch(batch: list[int]) -> CategorySubsets:
        """Write the results of ``batch`` into ``candidates``, and return its subsets."""
        statistics, split = evaluate_batch(dataset, frontier, batch, params)
        index = (batch, slice(None))
        store_scores(candidates, index, statistics, split, dataset.columns[batch[0]], params)
        for attribute in batch:
            if dataset.columns[attribute].is_binned:
                upper_edges = dataset.columns[attribute].values
                candidates.threshold[attribute] = np.take(
                    upper_edges, candidates.low_code[attribute]
                )
        return split.subsets

    element_count = len(frontier.instances.row) * len(dataset.attributes)
    batch_subsets = map_in_threads(fill_batch, make_batches(dataset, frontier), element_count)
    return candidates._replace(subsets=concatenate_records(batch_subsets or [NO_SUBSETS]))


def store_scores(
    candidates: SplitCandidates,
    index: tuple[Any, Any],
    statistics: SplitStatistics,
    split: SplitParameters,
    column: EncodedColumn,
    params: TreeParams,
) -> None:
    """Write the results of evaluate_batch into ``candidates`` at ``index``: (attributes, nodes).

    The attributes have the same type as ``column``.
    """
    shape = candidates.is_valid[index].shape
    node_weights = candidates.frontier.node_weights[index[1]]
    missing_branch = split.missing_branch.reshape(shape)
    bits = split.description_bits.reshape(shape)
    if column.is_binned:  # the threshold will be one of about as many values as there are rows
        bin_bits = bits
        bits = compute_threshold_bits(node_weights, has_missing=missing_branch > 0)
        candidates.has_few_bins[index] = (bin_bits <= FEW_BINS_BITS) & (bits > 2 * FEW_BINS_BITS)
    if params.is_mdl:
        extra_bits = compute_extra_branch_bits(statistics.branch_count, statistics.class_count)
        bits = bits + extra_bits.reshape(shape)
    penalty = bits / node_weights
    net_gain = statistics.gain.reshape(shape) - penalty
    score = net_gain
    if params.uses_gain_ratio:
        score = divide_or_zero(net_gain, statistics.split_information.reshape(shape))
    is_binary = params.two_way or column.is_ordered
    candidates.is_valid[index] = mark_valid_splits(statistics, is_binary).reshape(shape)
    candidates.net_gain[index] = net_gain
    candidates.score[index] = score
    candidates.mdl_penalty[index] = penalty
    candidates.low_code[index] = split.low_code.reshape(shape)
    candidates.high_code[index] = split.high_code.reshape(shape)
    candidates.missing_branch[index] = missing_branch


def make_batches(dataset: Dataset, frontier: Frontier) -> list[list[int]]:
    """Group the attribute indices by type and cardinality, and limit the keys of each batch."""
    if not frontier.node_count:
        return []
    bin_counts = [column.bin_count for column in dataset.columns]

    def get_group_key(attribute: int) -> tuple[bool, bool, bool]:
        column = dataset.columns[attribute]
        return column.is_ordered, column.is_binned, bin_counts[attribute] > MAX_LOW_CARDINALITY

    batches = []
    groups = groupby(get_group_key, range(len(bin_counts)))
    for (_, _, is_high_cardinality), attributes in groups.items():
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


def mark_valid_splits(statistics: SplitStatistics, is_binary: bool) -> BoolArray:
    """Return a (candidate_count,) mask of the splits that have two branches of min_rows."""
    has_two_branches = statistics.large_branch_count > 1
    if is_binary:  # with one class among the known rows, every split has zero gain
        return has_two_branches & (statistics.class_count > 1)
    return has_two_branches


def mark_best_candidates(candidates: SplitCandidates, params: TreeParams) -> BoolArray:
    """Return an (attribute_count, node_count) mask of the highest-scoring splits of each node.

    A column is all False if no valid split reaches ``params.min_gain``: that node is a leaf.
    """
    is_eligible = candidates.is_valid
    gain = candidates.net_gain + candidates.mdl_penalty
    should_split = np.any(is_eligible & (gain >= params.min_gain - TIE_TOLERANCE), axis=0)
    if params.uses_gain_ratio:  # only attributes of at least average gain (section 4.2.2)
        total_gain = (candidates.net_gain * is_eligible).sum(axis=0)
        average_gain = divide_or_zero(total_gain, is_eligible.sum(axis=0))
        is_eligible = is_eligible & (candidates.net_gain >= average_gain - TIE_TOLERANCE)
    best_score = candidates.score.max(axis=0, where=is_eligible, initial=-np.inf)
    ties_with_best = candidates.score >= best_score - TIE_TOLERANCE
    is_best: BoolArray = should_split & is_eligible & ties_with_best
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
    selected = (attributes, split_node_indices)
    nodes = candidates.nodes.take(split_node_indices)
    valid_attribute_counts = candidates.is_valid[:, split_node_indices].sum(axis=0)
    bits = candidates.mdl_penalty[selected] * candidates.frontier.node_weights.take(
        split_node_indices
    )
    bits += compute_node_bits(statistics.class_count.take(nodes), valid_attribute_counts)
    return BestSplits(
        evaluated_node=split_node_indices,
        node=nodes,
        attribute=attributes,
        low_code=candidates.low_code[selected],
        high_code=candidates.high_code[selected],
        missing_branch=candidates.missing_branch[selected],
        threshold=candidates.threshold[selected],
        subsets=select_subsets(candidates, *selected) if params.two_way else NO_SUBSETS,
        description_bits=bits,
    )


def select_subsets(
    candidates: SplitCandidates, attributes: IntArray, nodes: IntArray
) -> CategorySubsets:
    """Return the subsets of the (split_count,) selected candidates, with node = split index."""
    split_indices = np.full(candidates.is_valid.shape, -1)
    split_indices[attributes, nodes] = np.arange(len(nodes))
    subsets = candidates.subsets
    subsets = subsets._replace(node=split_indices[subsets.attribute, subsets.node])
    return filter_records(subsets, subsets.node >= 0)
