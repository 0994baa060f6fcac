"""The validation accuracy before and after each pruning step (section 4.3).

The decisions are those of id3.py. The validation rows are sorted by terminal node in preorder, so
the rows that pass through any node form one slice, and a step changes the predictions in it.
"""

import warnings
from collections.abc import Collection, Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..prediction.predictor import apply
from ..prediction.validation_set import (
    compute_validation_weights,
    measure_improvement,
    select_labeled_rows,
)
from ..preprocessing.identifiers import index_by_label_column
from ..tree.nodes import filter_splits
from ..tree.pruning import apply_pre_pruning, find_kept_splits
from ..utils.core import Tree
from ..utils.type_aliases import BoolArray, FloatArray, IntArray
from .records import (
    NodeExplanation,
    PruningComparison,
    PruningResult,
    PruningStep,
    RowLabels,
    RowSet,
    ValidationScore,
    make_row_set,
    select_if_small,
)


class ValidationSet(NamedTuple):
    """Validation rows, or their fractions, sorted by node. Arrays are (instance_count,)."""

    labels: RowLabels
    row: IntArray  # index into ``labels``
    weight: FloatArray
    y_true: IntArray  # class index
    y_pred: IntArray  # of the unpruned tree
    node_classes: dict[int, int]  # class index of each node's label, by node id
    node_slices: dict[int, slice]  # the instances that pass through each node, by node id


def explain_pruning(
    nodes: list[NodeExplanation],
    data: pd.DataFrame,
    label_column: Hashable,
    columns: list[Hashable],
) -> PruningComparison:
    """Return the steps of pre-pruning and post-pruning with the validation set ``data``."""
    tree = nodes[0].node
    rows = select_labeled_rows(tree, data, target=None)
    improvement = measure_improvement(tree, rows)
    frame = index_by_label_column(rows.frame, label_column)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # measure_improvement has issued them
        validation = make_validation_set(nodes, frame, rows.y_true)
    return PruningComparison(
        table=select_if_small(frame, columns),
        rows=make_row_set(validation.labels, np.arange(len(frame)), np.ones(len(frame))),
        has_fractional_rows=len(validation.row) > len(frame),
        unpruned=PruningResult([], tree, count_correct(validation, validation.y_pred)),
        pre_pruning=replay_pre_pruning(validation, nodes[0], apply_pre_pruning(tree, improvement)),
        post_pruning=replay_post_pruning(validation, nodes, find_kept_splits(tree, improvement)),
    )


def make_validation_set(
    nodes: list[NodeExplanation], frame: pd.DataFrame, y_true: IntArray
) -> ValidationSet:
    """Traverse the tree with ``frame``, and sort the instances by terminal node."""
    tree = nodes[0].node
    terminals = apply(tree, frame)
    preorder_indices = {id(explanation.node): index for index, explanation in enumerate(nodes)}
    terminal_indices = np.array([preorder_indices[id(node)] for node in terminals.nodes])
    terminal_indices = terminal_indices[terminals.node]
    order = terminal_indices.argsort(kind="stable")
    offsets = terminal_indices[order].searchsorted(np.arange(len(nodes) + 1)).tolist()
    slices: dict[int, slice] = {}
    for index, explanation in reversed(list(enumerate(nodes))):
        children = explanation.children
        stop = slices[id(children[-1].node)].stop if children else offsets[index + 1]
        slices[id(explanation.node)] = slice(offsets[index], stop)
    class_indices = {label: index for index, label in enumerate(tree["counts"])}
    node_classes = {id(each.node): class_indices[each.node["label"]] for each in nodes}
    rows = terminals.row[order]
    return ValidationSet(
        labels=frame.index.to_numpy(object),
        row=rows,
        weight=terminals.fraction[order] * compute_validation_weights(tree, y_true)[rows],
        y_true=y_true[rows],
        y_pred=np.array(list(node_classes.values()))[terminal_indices[order]],
        node_classes=node_classes,
        node_slices=slices,
    )


def replay_pre_pruning(
    validation: ValidationSet, root: NodeExplanation, pruned_tree: Tree
) -> PruningResult:
    """Return the steps that lead to ``pruned_tree``, in breadth-first order."""
    y_pred = np.full(len(validation.y_true), validation.node_classes[id(root.node)])
    correct_count = count_correct(validation, y_pred)
    steps = []
    queue = [(root, pruned_tree)]
    for explanation, pruned_node in queue:  # grows during the loop
        if not explanation.children:
            continue
        for child in explanation.children:
            y_pred[validation.node_slices[id(child.node)]] = validation.node_classes[id(child.node)]
        as_leaf = validation.node_classes[id(explanation.node)]
        as_split = y_pred[validation.node_slices[id(explanation.node)]]
        is_split = "branches" in pruned_node
        step = make_step(validation, explanation, correct_count, as_leaf, as_split, is_split)
        steps.append(step)
        if is_split:
            correct_count = step.after.correct_count
            queue += zip(explanation.children, pruned_node["branches"].values())
    return PruningResult(steps, pruned_tree, correct_count)


def replay_post_pruning(
    validation: ValidationSet, nodes: list[NodeExplanation], kept_ids: Collection[int]
) -> PruningResult:
    """Return one step per split, the deepest first. ``kept_ids`` are the nodes that stay split."""
    y_pred = validation.y_pred.copy()
    correct_count = count_correct(validation, y_pred)
    steps = []
    internal_nodes = [explanation for explanation in nodes if explanation.children]
    for explanation in sorted(internal_nodes, key=lambda explanation: -len(explanation.path)):
        node_id = id(explanation.node)
        node_slice = validation.node_slices[node_id]
        as_leaf = validation.node_classes[node_id]
        as_split = y_pred[node_slice]
        is_pruned = node_id not in kept_ids
        step = make_step(validation, explanation, correct_count, as_split, as_leaf, is_pruned)
        steps.append(step)
        if is_pruned:
            correct_count = step.after.correct_count
            y_pred[node_slice] = as_leaf
    pruned_tree = filter_splits(nodes[0].node, lambda node: id(node) in kept_ids)
    return PruningResult(steps, pruned_tree, correct_count)


def count_correct(validation: ValidationSet, y_pred: IntArray) -> float:
    """Return the weighted number of correct predictions in the (instance_count,) ``y_pred``."""
    return float(validation.weight @ (validation.y_true == y_pred))


def make_step(
    validation: ValidationSet,
    explanation: NodeExplanation,
    correct_count: float,
    y_before: IntArray | int,
    y_after: IntArray | int,
    is_applied: bool,
) -> PruningStep:
    """Score a change of the predictions at one node, in a tree that has ``correct_count``."""
    node_slice = validation.node_slices[id(explanation.node)]
    weights = validation.weight[node_slice]
    was_correct = validation.y_true[node_slice] == y_before
    is_correct = validation.y_true[node_slice] == y_after
    increase = float(weights @ is_correct - weights @ was_correct)
    before = ValidationScore(correct_count, select_rows(validation, explanation, was_correct))
    after = ValidationScore(
        correct_count + increase, select_rows(validation, explanation, is_correct)
    )
    return PruningStep(explanation, select_rows(validation, explanation), before, after, is_applied)


def select_rows(
    validation: ValidationSet, explanation: NodeExplanation, mask: BoolArray | bool = True
) -> RowSet | None:
    """Return the node's rows in ``mask`` with their fractions summed, if it has its calculation."""
    if explanation.subset is None:
        return None
    node_slice = validation.node_slices[id(explanation.node)]
    rows, inverse = np.unique(validation.row[node_slice], return_inverse=True)
    weights = np.bincount(inverse, validation.weight[node_slice] * mask).astype(float)
    return make_row_set(validation.labels, rows[weights > 0], weights[weights > 0])
