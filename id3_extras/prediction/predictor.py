"""Labels, class probabilities and terminal nodes for the rows of a frame."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..training.frontier import Instances
from ..utils.core import TIE_TOLERANCE, Tree, list_internal_nodes, sort_values
from ..utils.datetimes import compare_with_threshold
from ..utils.scalars import to_python_scalar
from ..utils.segments import concatenate_records, factorize_keys, filter_records, sum_by_segment
from ..utils.type_aliases import FloatArray, IntArray
from .row_predictor import RowTraversal, average_probabilities, select_label, traverse_rows
from .traversal import TraversedBatch, traverse_frame
from .tree_arrays import TreeArrays, collect_thresholds, gather_item_indices

NODES_PER_ROW = 10  # converting this many internal nodes takes longer than traversing one row
MAX_SMALL_FRAME_ROWS = 1000


class TerminalNodes(NamedTuple):
    """Where traversal stops, for each row or fraction of a row. Arrays are (instance_count,)."""

    nodes: list[Tree]  # (node_count,) all nodes of the tree
    row: IntArray  # position in the frame
    node: IntArray  # index into ``nodes``: a leaf, or an internal node with no matching branch
    fraction: FloatArray  # of the row


class Predictions(NamedTuple):
    """The results of predict, predict_proba and apply."""

    labels: pd.Series
    probabilities: pd.DataFrame
    terminals: TerminalNodes


def predict(tree: Tree, data: pd.DataFrame) -> pd.Series:
    """Return the class of each row."""
    return make_label_series(tree, predict_class_indices(tree, data), data.index)


def predict_class_indices(tree: Tree, data: pd.DataFrame) -> IntArray:
    """Return the (row_count,) predictions, as indices into the root's counts."""
    if traversals := traverse_if_small(tree, data):
        class_indices = {label: index for index, label in enumerate(tree["counts"])}
        return np.array([class_indices[select_label(tree, each)] for each in traversals])
    _, batches = traverse_frame(tree, data, predict_batch)
    return np.concatenate(batches)


def predict_proba(tree: Tree, data: pd.DataFrame) -> pd.DataFrame:
    """Return the class probabilities of each row, with the classes in ascending order."""
    classes = sort_values(tree["counts"])
    return pd.DataFrame(predict_proba_array(tree, data, classes), data.index, classes, copy=False)


def predict_proba_array(tree: Tree, data: pd.DataFrame, classes: Sequence[Any]) -> FloatArray:
    """Return (row_count, class_count) probabilities. ``classes`` must include all of the tree's."""
    if traversals := traverse_if_small(tree, data):
        records = [average_probabilities(tree, traversal) for traversal in traversals]
        return np.array([[record.get(label, 0.0) for label in classes] for record in records])
    _, batches = traverse_frame(tree, data, predict_batch_proba, classes)
    return np.hstack(batches).T


def traverse_if_small(tree: Tree, data: pd.DataFrame) -> list[RowTraversal]:
    """Traverse row by row if that is faster than converting the tree to arrays. Else return []."""
    if len(data) > MAX_SMALL_FRAME_ROWS:
        return []
    internal_nodes = list_internal_nodes(tree)
    if len(data) > 1 + len(internal_nodes) // NODES_PER_ROW:
        return []
    thresholds = collect_thresholds(internal_nodes, data)
    names = list(map(to_python_scalar, data.columns.tolist()))
    rows = [dict(zip(names, values)) for values in data.to_numpy(object).tolist()]
    for row, (name, threshold) in product(rows, thresholds.items()):
        if threshold is not None:  # as in a large frame, a wrong type off the path is an error
            compare_with_threshold(row[name], threshold, name)
    return traverse_rows(tree, rows)


def apply(tree: Tree, data: pd.DataFrame) -> TerminalNodes:
    """Return the terminal nodes of each row.

    >>> from id3 import build_tree, watermelon
    >>> terminals = apply(build_tree(watermelon()), watermelon().loc[[11]])
    >>> terminals.nodes[terminals.node[0]], terminals.fraction.tolist()
    ({'label': '否', 'counts': {'否': 3}}, [1.0])
    """
    arrays, batches = traverse_frame(tree, data, apply_batch)
    return TerminalNodes(arrays.nodes, *concatenate_records(batches))


def predict_all(tree: Tree, data: pd.DataFrame) -> Predictions:
    """Return the results of predict, predict_proba and apply from a single traversal."""

    def reduce_batch(arrays: TreeArrays, batch: TraversedBatch) -> list[Any]:
        reducers = (predict_batch, predict_batch_proba, apply_batch)
        return [reducer(arrays, batch) for reducer in reducers]

    arrays, batches = traverse_frame(tree, data, reduce_batch)
    class_indices, probabilities, terminals = zip(*batches)
    frame = pd.DataFrame(np.hstack(probabilities).T, data.index, list(tree["counts"]), copy=False)
    return Predictions(
        labels=make_label_series(tree, np.concatenate(class_indices), data.index),
        probabilities=frame.reindex(columns=sort_values(tree["counts"])),
        terminals=TerminalNodes(arrays.nodes, *concatenate_records(terminals)),
    )


def predict_batch(arrays: TreeArrays, batch: TraversedBatch) -> IntArray:
    """Return the (row_count,) class indices of one batch."""
    y_pred = np.empty(batch.row_count, np.intp)
    y_pred[batch.terminals.row] = arrays.label.take(batch.terminals.node)
    fractional = filter_records(batch.terminals, batch.terminals.weight < 1)
    if len(fractional.row):
        rows, new_indices = factorize_keys(fractional.row)
        fractional_batch = TraversedBatch(0, len(rows), fractional._replace(row=new_indices))
        tree = arrays.nodes[0]
        probabilities = predict_batch_proba(arrays, fractional_batch).T
        probabilities = weight_probabilities(tree, probabilities, list(tree["counts"]))
        is_most_probable = probabilities >= probabilities.max(axis=1)[:, None] - TIE_TOLERANCE
        y_pred[rows] = is_most_probable.argmax(axis=1)
    return y_pred


def weight_probabilities(
    tree: Tree, probabilities: FloatArray, classes: Sequence[Any]
) -> FloatArray:
    """Return apply_class_weights for each row of the (row_count, class_count) ``probabilities``."""
    if "class_weights" not in tree:
        return probabilities
    products = probabilities * [tree["class_weights"].get(label, 0) for label in classes]
    weighted: FloatArray = products / products.sum(axis=1, keepdims=True)
    return weighted


def predict_batch_proba(arrays: TreeArrays, batch: TraversedBatch) -> FloatArray:
    """Return the (class_count, row_count) probabilities of one batch."""
    rows, nodes, weights = batch.terminals
    if not (len(rows) and arrays.parent_weight.any()):
        return sum_probabilities(arrays, batch.terminals, batch.row_count)
    distinct_nodes, node_indices = factorize_keys(nodes)
    by_instance = smooth_node_probabilities(arrays, distinct_nodes).take(node_indices, axis=1)
    if len(rows) == batch.row_count:  # no row is distributed
        return by_instance.take(rows.argsort(kind="stable"), axis=1)
    by_instance *= weights
    return np.array([sum_by_segment(rows, values, batch.row_count) for values in by_instance])


def smooth_node_probabilities(arrays: TreeArrays, nodes: IntArray) -> FloatArray:
    """Return the (class_count, len(nodes)) probabilities, each a mixture of a node's ancestors."""
    remaining = Instances(np.arange(len(nodes)), nodes, np.ones(len(nodes)))
    components = []
    while len(remaining.row):
        parent_weights = remaining.weight * arrays.parent_weight.take(remaining.node)
        components.append(remaining._replace(weight=remaining.weight - parent_weights))
        parents = Instances(remaining.row, arrays.parent.take(remaining.node), parent_weights)
        remaining = filter_records(parents, parents.node >= 0)
    return sum_probabilities(arrays, concatenate_records(components), len(nodes))


def sum_probabilities(arrays: TreeArrays, instances: Instances, row_count: int) -> FloatArray:
    """Return the (class_count, row_count) weighted sums of the nodes' unsmoothed probabilities."""
    rows, nodes, weights = instances
    item_indices, class_counts = gather_item_indices(arrays.classes, nodes)
    probabilities = arrays.probabilities.take(item_indices) * weights.repeat(class_counts)
    flat_indices = arrays.classes.items.take(item_indices) * row_count
    flat_indices += rows.repeat(class_counts)
    totals = sum_by_segment(flat_indices, probabilities, arrays.class_count * row_count)
    return totals.reshape(arrays.class_count, row_count)


def apply_batch(_: TreeArrays, batch: TraversedBatch) -> Instances:
    """Return the terminal nodes of one batch, with rows numbered as in the frame."""
    return batch.terminals._replace(row=batch.terminals.row + batch.start)


def make_label_series(tree: Tree, class_indices: IntArray, index: pd.Index) -> pd.Series:
    """Convert ``class_indices`` to a Series of labels, which keep their types."""
    label_types = set(map(type, tree["counts"]))
    classes = pd.Series(list(tree["counts"]), dtype=object if len(label_types) > 1 else None)
    return pd.Series(classes.array.take(class_indices), index, classes.dtype, name="predicted")
