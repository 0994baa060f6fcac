"""Evaluation of a tree on labeled rows: a test set, or a validation set for pruning."""

from __future__ import annotations

import itertools
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd
from toolz import pluck

from ..preprocessing.dataset import encode_dataset
from ..tree.nodes import apply_class_weights, get_class_proportions, has_weighted_labels
from ..tree.pruning import Improvement
from ..utils.core import Tree, list_internal_nodes, validate_tree
from ..utils.messages import format_list, warn
from ..utils.scalars import to_python_scalar
from ..utils.segments import filter_records
from ..utils.type_aliases import FloatArray, IntArray
from .predictor import apply_batch
from .traversal import TraversedBatch, traverse_frame
from .tree_arrays import TreeArrays, map_column_names

UNKNOWN_CLASS = -1  # the class index of a label that the tree does not have


class LabeledRows(NamedTuple):
    """The rows of a test or validation set that have a class."""

    frame: pd.DataFrame
    target: Hashable  # name of the class column
    y_true: IntArray  # (row_count,) index into the root's counts, or UNKNOWN_CLASS


def select_labeled_rows(tree: Tree, data: pd.DataFrame, target: Hashable) -> LabeledRows:
    """Return the labeled rows. ``target`` defaults to the tree's, and then to the last column."""
    validate_tree(tree)
    if target is None and "target" in tree:
        target = map_column_names(data).get(tree["target"], tree["target"])
    dataset = encode_dataset(data, target, attributes=[])
    target = dataset.target
    class_indices = dict(zip(tree["counts"], itertools.count()))
    if class_indices.keys().isdisjoint(dataset.classes):
        classes = format_list(class_indices)
        raise ValueError(f"target {target!r} contains none of the tree's classes {classes}")
    if to_python_scalar(target) in pluck("attribute", list_internal_nodes(tree)):
        raise ValueError(f"target must not be a column that the tree splits on, got {target!r}")
    unknown_labels = [label for label in dataset.classes if label not in class_indices]
    if unknown_labels:
        warn(
            f"target {target!r} has {format_list(unknown_labels)}, not in the tree's classes "
            f"{format_list(class_indices)}; those rows count as misclassified"
        )
    tree_indices = np.array([class_indices.get(label, UNKNOWN_CLASS) for label in dataset.classes])
    return LabeledRows(dataset.frame, target, tree_indices.take(dataset.y))


def compute_validation_weights(tree: Tree, y_true: IntArray) -> FloatArray:
    """Return (row_count,) weights: 1, or those that give the root's weighted class proportions."""
    if not has_weighted_labels(tree):
        return np.ones(len(y_true))
    root_proportions = apply_class_weights(tree, get_class_proportions(tree))
    proportions = np.array([*root_proportions.values(), 0.0])  # the last is for UNKNOWN_CLASS
    class_sizes = np.bincount(y_true + 1).take(y_true + 1)
    weights: FloatArray = proportions.take(y_true) * len(y_true) / class_sizes
    return weights


def measure_improvement(tree: Tree, validation: LabeledRows) -> Improvement:
    """Return a function that gives the additional correct validation rows of a node's split."""
    row_weights = compute_validation_weights(tree, validation.y_true)

    def sum_improvements(arrays: TreeArrays, batch: TraversedBatch) -> FloatArray:
        """Return the (node_count,) improvements on one batch."""
        improvements = np.zeros(len(arrays.nodes))
        instances = filter_records(apply_batch(arrays, batch), batch.terminals.node > 0)
        instances = instances._replace(weight=instances.weight * row_weights.take(instances.row))
        while len(instances.row):  # move each instance from its terminal node up to the root
            y_true = validation.y_true.take(instances.row)
            parents = arrays.parent.take(instances.node)
            child_correct = instances.weight * (arrays.label.take(instances.node) == y_true)
            parent_correct = instances.weight * (arrays.label.take(parents) == y_true)
            np.add.at(improvements, parents, child_correct - parent_correct)
            instances = filter_records(instances._replace(node=parents), parents > 0)
        return improvements

    arrays, batches = traverse_frame(tree, validation.frame, sum_improvements)
    improvements_by_id = dict(zip(map(id, arrays.nodes), np.sum(batches, axis=0).tolist()))
    return lambda node: improvements_by_id[id(node)]
