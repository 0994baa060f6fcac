"""Vectorized traversal of a tree by the rows of a frame.

All rows move one level at a time: each reads its code in the column of its current node, and looks
up the next node. A code with no branch, and any code at a leaf, maps to the same node again.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from toolz import unique, valfilter

from ..preprocessing.encoding import MISSING_CODE
from ..training.frontier import Instances
from ..tree.routing import MIN_FRACTION, distributes_unseen_categories, get_min_fraction
from ..utils.core import Tree, list_internal_nodes, validate_tree
from ..utils.runtime import map_in_threads
from ..utils.segments import concatenate_records, filter_records, take_records
from ..utils.type_aliases import BoolArray, FloatArray, IntArray
from .tree_arrays import (
    NO_CODE,
    EncodedFeatures,
    TreeArrays,
    encode_features,
    gather_item_indices,
    make_tree_arrays,
)
from .unseen_categories import warn_on_unseen_categories

Result = TypeVar("Result")
Transition: TypeAlias = Callable[[IntArray, IntArray], IntArray]  # (nodes, codes) -> next nodes
Step: TypeAlias = Callable[[IntArray, IntArray], IntArray]  # (rows, nodes) -> next nodes

MAX_DENSE_TABLE_SIZE = 2**23  # a larger transition table is stored as a hash index
STEPS_PER_COMPACTION = 4  # steps between removals of the rows that have stopped
MAX_BATCH_ROWS = 2**16  # fits in the CPU cache
MAX_BATCH_ELEMENTS = 2**24  # temporary array elements that one batch may need
ELEMENTS_PER_CLASS = 8  # temporary array elements per row and class, to sum the probabilities


class FeatureBatch(NamedTuple):
    """Consecutive rows of EncodedFeatures, in column-major order."""

    row_count: int
    codes: IntArray  # (column_count * row_count,)
    numbers: FloatArray  # (numeric_column_count * row_count,)
    column_offsets: IntArray  # (node_count,) index at which the column of each node starts


class TraversedBatch(NamedTuple):
    """The terminal nodes of consecutive rows of a frame."""

    start: int  # index of the first row in the frame
    row_count: int
    terminals: Instances  # rows are numbered from 0; the weights of each row sum to 1


def traverse_frame(
    tree: Tree,
    data: pd.DataFrame,
    reduce_batch: Callable[[TreeArrays, TraversedBatch], Result],
    classes: Sequence[Any] | None = None,
) -> tuple[TreeArrays, list[Result]]:
    """Traverse ``tree`` in batches of rows, and return the result of ``reduce_batch`` for each.

    Class indices refer to ``classes``, by default the keys of the root's counts.
    """
    validate_tree(tree)
    internal_nodes = list_internal_nodes(tree)
    features = encode_features(internal_nodes, data)
    arrays = make_tree_arrays(tree, internal_nodes, features, classes or list(tree["counts"]))
    transition = make_transition(arrays, features)
    unseen_masks = find_unseen_codes(arrays, features)
    unseen_counts: dict[int, list[IntArray]] = {column: [] for column in unseen_masks}

    def traverse_batch(rows: range) -> Result:
        batch = slice_features(arrays, features, rows)
        terminals = find_terminals(arrays, batch, make_step(arrays, batch, transition))
        for column, is_unseen in unseen_masks.items():
            codes = features.codes[column][rows.start : rows.stop]
            counts = count_unseen_codes(arrays, column, codes, is_unseen, terminals)
            unseen_counts[column].append(counts)
        return reduce_batch(arrays, TraversedBatch(rows.start, len(rows), terminals))

    costs = estimate_row_costs(arrays, features, unseen_masks, len(data))
    batches = make_row_batches(costs, MAX_BATCH_ELEMENTS)
    results = map_in_threads(traverse_batch, batches, element_count=int(costs.sum()))
    for column, batch_counts in unseen_counts.items():
        row_counts = dict(zip(features.values[column], np.sum(batch_counts, axis=0).tolist()))
        warn_on_unseen_categories(tree, features.names[column], valfilter(bool, row_counts))
    return arrays, results


def make_transition(arrays: TreeArrays, features: EncodedFeatures) -> Transition:
    """Return a lookup in the transition table, which has one slot per (node, code) pair."""
    is_usable = arrays.edges.code != NO_CODE
    if not distributes_unseen_categories(arrays.nodes[0]):  # an empty branch is like no branch
        is_usable &= arrays.weight.take(arrays.edges.child) > 0
    edges = filter_records(arrays.edges, is_usable)
    bin_counts = [*map(len, features.values), 1]  # the last is for a tree without splits
    slot_counts = np.array(bin_counts, np.int64).take(arrays.column)
    node_offsets = slot_counts.cumsum() - slot_counts
    edge_slots = node_offsets.take(arrays.parent.take(edges.child)) + edges.code
    if slot_counts.sum() <= MAX_DENSE_TABLE_SIZE:
        table = arrays.default_child.repeat(slot_counts)
        table[node_offsets] = arrays.missing_child
        table[edge_slots] = edges.child
        return lambda nodes, codes: table.take(node_offsets.take(nodes) + codes)
    slot_index = pd.Index(edge_slots)
    children = np.append(edges.child, 0)  # the last is read, and discarded, for index -1

    def look_up_sparse(nodes: IntArray, codes: IntArray) -> IntArray:
        edge_indices = slot_index.get_indexer(pd.Index(node_offsets.take(nodes) + codes))
        fallback = np.where(
            codes == MISSING_CODE,
            arrays.missing_child.take(nodes),
            arrays.default_child.take(nodes),
        )
        return np.where(edge_indices < 0, fallback, children.take(edge_indices))

    return look_up_sparse


def estimate_row_costs(
    arrays: TreeArrays,
    features: EncodedFeatures,
    unseen_masks: dict[int, BoolArray],
    row_count: int,
) -> IntArray:
    """Return the (row_count,) temporary array elements. A distributed row reaches many leaves."""
    cost = max(MAX_BATCH_ELEMENTS // MAX_BATCH_ROWS, ELEMENTS_PER_CLASS * arrays.class_count)
    is_dense = arrays.parent_weight.any()
    item_count = len(arrays.nodes) * arrays.class_count if is_dense else len(arrays.probabilities)
    distribution_cost = min(item_count, round(arrays.class_count / MIN_FRACTION))
    costs = np.full(row_count, cost)
    for codes in features.codes:
        if not codes.all():
            costs[codes == MISSING_CODE] = cost + distribution_cost
    for column, is_unseen in unseen_masks.items():
        costs[is_unseen.take(features.codes[column])] = cost + distribution_cost
    return costs


def make_row_batches(costs: IntArray, max_cost: int) -> list[range]:
    """Divide the rows into consecutive batches whose costs each sum to about ``max_cost``.

    >>> make_row_batches(np.array([1, 1, 5, 1]), max_cost=4)
    [range(0, 2), range(2, 3), range(3, 4)]
    """
    cumulative_costs = costs.cumsum(dtype=np.int64)
    limits = np.arange(max_cost, cumulative_costs.max(initial=0) + 1, max_cost)
    starts = unique([0, *cumulative_costs.searchsorted(limits).tolist()])
    return [range(start, stop) for start, stop in pairwise([*starts, len(costs)])]


def slice_features(arrays: TreeArrays, features: EncodedFeatures, rows: range) -> FeatureBatch:
    """Return ``rows`` of ``features``. A tree without splits gets one column of missing values."""
    row_slice = slice(rows.start, rows.stop)
    codes = [column[row_slice] for column in features.codes] or [np.zeros(len(rows), np.intp)]
    numbers = [column.values[row_slice] for column in features.numeric_columns] or [np.zeros(0)]
    column_offsets = arrays.column * len(rows)
    return FeatureBatch(len(rows), np.concatenate(codes), np.concatenate(numbers), column_offsets)


def read_codes(
    arrays: TreeArrays, batch: FeatureBatch, rows: IntArray, nodes: IntArray
) -> IntArray:
    """Return the code of each row at its node. At a threshold, "<=" is 1 and ">" is 2."""
    indices = batch.column_offsets.take(nodes)
    indices += rows
    codes = batch.codes.take(indices)
    if len(batch.numbers):  # any other node reads an arbitrary number, but its threshold is NaN
        codes += batch.numbers.take(indices, mode="clip") > arrays.threshold.take(nodes)
    return codes


def make_step(arrays: TreeArrays, batch: FeatureBatch, transition: Transition) -> Step:
    """Return a function that moves rows of ``batch`` down one level."""
    children = arrays.nonempty_children
    is_complete_numeric = len(batch.numbers) == len(batch.codes) and batch.codes.all()
    has_only_thresholds = np.array_equal(children.length, 2 * np.isfinite(arrays.threshold))
    if not (is_complete_numeric and has_only_thresholds):
        return lambda rows, nodes: transition(nodes, read_codes(arrays, batch, rows, nodes))
    left_children = np.where(children.length > 0, children.start + 1, np.arange(len(arrays.nodes)))

    def step_by_threshold(rows: IntArray, nodes: IntArray) -> IntArray:
        """Skip the codes and the table: the right child directly follows the left child."""
        indices = batch.column_offsets.take(nodes)
        indices += rows
        next_nodes = left_children.take(nodes)
        next_nodes += batch.numbers.take(indices) > arrays.threshold.take(nodes)
        return next_nodes

    return step_by_threshold


def find_terminals(arrays: TreeArrays, batch: FeatureBatch, step: Step) -> Instances:
    """Return the terminal node of each row, or of each fraction of a row with a missing value."""
    row_count = batch.row_count
    active = Instances(np.arange(row_count), np.zeros(row_count, np.intp), np.ones(row_count))
    terminals: list[Instances] = []
    while True:
        stopped = active._replace(node=descend_until_stopped(step, active.row, active.node))
        should_distribute = mark_distributed(arrays, batch, stopped)
        if not should_distribute.any():
            return concatenate_records([*terminals, stopped])
        terminals.append(filter_records(stopped, ~should_distribute))
        active = distribute_to_children(arrays, filter_records(stopped, should_distribute))


def descend_until_stopped(step: Step, rows: IntArray, nodes: IntArray) -> IntArray:
    """Return the node at which each row stops: a leaf, or a node with no branch for its code.

    A step does not move a row that has stopped, so extra steps are harmless.
    """
    final_nodes = nodes.copy()
    active_indices = np.arange(len(rows))
    while len(active_indices):
        for _ in range(STEPS_PER_COMPACTION):
            previous_nodes = nodes
            nodes = step(rows, nodes)
        final_nodes[active_indices] = nodes
        moved_indices = np.flatnonzero(nodes != previous_nodes)
        active_indices = active_indices.take(moved_indices)
        rows = rows.take(moved_indices)
        nodes = nodes.take(moved_indices)
    return final_nodes


def mark_distributed(arrays: TreeArrays, batch: FeatureBatch, stopped: Instances) -> BoolArray:
    """Return a mask of the stopped instances that continue down every branch of their node."""
    child_counts = arrays.nonempty_children.length.take(stopped.node)
    internal_indices = np.flatnonzero(child_counts > 0)
    rows, nodes, weights = take_records(stopped, internal_indices)
    tree = arrays.nodes[0]
    should_distribute = weights >= child_counts.take(internal_indices) * get_min_fraction(tree)
    if not distributes_unseen_categories(tree):
        should_distribute &= read_codes(arrays, batch, rows, nodes) == MISSING_CODE
    mask = np.zeros(len(child_counts), bool)
    mask[internal_indices] = should_distribute
    return mask


def distribute_to_children(arrays: TreeArrays, instances: Instances) -> Instances:
    """Distribute each instance over its node's children, in proportion to their training weight."""
    item_indices, child_counts = gather_item_indices(arrays.nonempty_children, instances.node)
    children = arrays.nonempty_children.items.take(item_indices)
    scales = instances.weight / arrays.weight.take(instances.node)
    weights = scales.repeat(child_counts) * arrays.weight.take(children)
    return Instances(instances.row.repeat(child_counts), children, weights)


def find_unseen_codes(arrays: TreeArrays, features: EncodedFeatures) -> dict[int, BoolArray]:
    """Return (bin_count,) masks of the codes that no edge has, for each column that has some."""
    edge_columns = arrays.column.take(arrays.parent.take(arrays.edges.child))
    masks = {}
    for column in range(len(features.numeric_columns), len(features.names)):
        is_unseen = np.ones(len(features.values[column]), bool)
        is_unseen[arrays.edges.code[edge_columns == column]] = False
        is_unseen[MISSING_CODE] = False
        if is_unseen.any():
            masks[column] = is_unseen
    return masks


def count_unseen_codes(
    arrays: TreeArrays, column: int, codes: IntArray, is_unseen: BoolArray, terminals: Instances
) -> IntArray:
    """Return the (bin_count,) numbers of rows that reached a split on ``column`` with unseen codes.

    ``codes`` are the (row_count,) codes of that column in the batch.
    """
    splits_on_column = (arrays.column == column) & (arrays.nonempty_children.length > 0)
    has_reached = np.zeros(len(codes), bool)
    instances = filter_records(terminals, is_unseen.take(codes.take(terminals.row)))
    while len(instances.row):  # move each instance from its terminal node up to the root
        has_reached[instances.row[splits_on_column.take(instances.node)]] = True
        parents = arrays.parent.take(instances.node)
        instances = filter_records(instances._replace(node=parents), parents >= 0)
    return np.bincount(codes[has_reached], minlength=len(is_unseen))
