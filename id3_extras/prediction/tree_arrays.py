"""A tree as a struct of arrays, with nodes in breadth-first order, and the columns that it uses."""

from __future__ import annotations

import itertools
import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from toolz import concat, pluck

from ..preprocessing.encoding import encode_categorical
from ..tree.nodes import get_prior, is_distilled_tree, list_nodes
from ..tree.routing import NO_BRANCH, get_routing, has_routing
from ..utils.core import Tree
from ..utils.datetimes import NumericColumn, threshold_to_float, to_numeric_column
from ..utils.runtime import map_in_threads
from ..utils.scalars import THRESHOLD_KEYS, get_branch_categories, to_python_scalar
from ..utils.segments import (
    concatenate_ranges,
    concatenate_records,
    divide_or_zero,
    get_segment_ids,
    sum_by_segment,
)
from ..utils.type_aliases import FloatArray, IntArray, Scalar
from ..utils.validation import check_column_names, check_frame
from .unseen_categories import collect_categories, is_interval, match_intervals

NO_CODE = 0  # of an edge whose category does not occur in the data


class EncodedFeatures(NamedTuple):
    """The columns of a frame that a tree uses, numeric ones first. Lists are (column_count,)."""

    names: list[Scalar]  # as the tree stores them
    codes: list[IntArray]  # each (row_count,); for a numeric column 1, or 0 if missing
    values: list[list[Any]]  # the category of each code; for a numeric column None, "<=" and ">"
    numeric_columns: list[NumericColumn]  # (numeric_column_count,)


class RaggedArray(NamedTuple):
    """One list of integers per node, concatenated."""

    start: IntArray  # (node_count,)
    length: IntArray  # (node_count,)
    items: IntArray  # (item_count,)


class EdgeArrays(NamedTuple):
    """One edge per child, and one more per category of a subset. Each field is (edge_count,)."""

    child: IntArray  # node index
    code: IntArray  # the code that follows the edge, or NO_CODE


class TreeArrays(NamedTuple):
    """A tree for vectorized traversal. Arrays are (node_count,) unless stated otherwise."""

    nodes: list[Tree]
    class_count: int
    parent: IntArray  # -1 for the root
    label: IntArray  # class index
    weight: FloatArray  # weighted training row count
    classes: RaggedArray  # indices of the classes with nonzero probability
    probabilities: FloatArray  # (item_count,) parallel to classes.items; before smoothing
    parent_weight: FloatArray  # of the parent's probabilities in the node's smoothed ones
    nonempty_children: RaggedArray  # children that have training rows
    column: IntArray  # index into EncodedFeatures; 0 for a leaf
    threshold: FloatArray  # NaN if the node has none
    edges: EdgeArrays
    missing_child: IntArray  # the child for missing values, or the node itself
    default_child: IntArray  # the child for unseen categories, or the node itself


def collect_thresholds(internal_nodes: list[Tree], data: pd.DataFrame) -> dict[Scalar, Any]:
    """Return any one threshold of each attribute, or None. Check that ``data`` has its column."""
    thresholds = dict.fromkeys(pluck("attribute", internal_nodes))
    thresholds |= {
        node["attribute"]: node["threshold"] for node in internal_nodes if "threshold" in node
    }
    check_column_names(thresholds, map_column_names(data))
    return thresholds


def encode_features(internal_nodes: list[Tree], data: pd.DataFrame) -> EncodedFeatures:
    """Encode the columns of ``data`` that ``internal_nodes`` split on."""
    column_names = map_column_names(data)
    thresholds = collect_thresholds(internal_nodes, data)
    numeric_names = [name for name, threshold in thresholds.items() if threshold is not None]
    categorical_names = [name for name, threshold in thresholds.items() if threshold is None]
    numeric_columns = [
        to_numeric_column(data[column_names[name]], thresholds[name]) for name in numeric_names
    ]
    raw_columns = [data[column_names[name]] for name in categorical_names]
    encoded_columns = map_in_threads(encode_categorical, raw_columns, len(data) * len(raw_columns))
    codes: list[Any] = [(~np.isnan(column.values)).view(np.uint8) for column in numeric_columns]
    codes += [column.codes for column in encoded_columns]
    values = [[None, *THRESHOLD_KEYS] for _ in numeric_names]
    for name, column in zip(categorical_names, encoded_columns):
        categories = list(column.values)
        if is_interval(categories[-1]):
            categories = match_intervals(categories, collect_categories(internal_nodes, name))
        values.append(categories)
    return EncodedFeatures(numeric_names + categorical_names, codes, values, numeric_columns)


def map_column_names(data: pd.DataFrame) -> dict[Scalar | None, Hashable]:
    """Map each column name as a tree stores it, such as a date as text, to the name in ``data``."""
    check_frame(data)
    return {to_python_scalar(name): name for name in data.columns.tolist()}


def make_tree_arrays(
    tree: Tree, internal_nodes: list[Tree], features: EncodedFeatures, classes: Sequence[Any]
) -> TreeArrays:
    """Convert ``tree`` to arrays that refer to ``features``, and to ``classes`` by index."""
    nodes = list_nodes(tree, internal_nodes)
    class_indices = dict(zip(classes, itertools.count()))
    labels = to_int_array(map(class_indices.get, pluck("label", nodes)))

    node_classes, counts = flatten_class_dicts(list(pluck("counts", nodes)), class_indices)
    item_nodes = get_segment_ids(node_classes.length)
    weights = sum_by_segment(item_nodes, counts, len(nodes))
    probabilities = counts / weights.take(item_nodes)
    if is_distilled_tree(tree):
        stored = list(pluck("probabilities", nodes))
        node_classes, probabilities = flatten_class_dicts(stored, class_indices)
    parent_weights = np.zeros(len(nodes))
    if prior := get_prior(tree):  # as in smooth_probabilities
        pseudo_counts = np.minimum(prior, weights[1:])
        parent_weights[1:] = 1 - divide_or_zero(weights[1:], weights[1:] + pseudo_counts)

    internal_indices = np.flatnonzero(["branches" in node for node in nodes])
    branch_counts = to_int_array(map(len, pluck("branches", internal_nodes)))
    parents = np.append(-1, internal_indices.repeat(branch_counts))
    nonempty_nodes = np.flatnonzero(weights > 0)[1:]  # without the root
    nonempty_child_counts = np.bincount(parents.take(nonempty_nodes), minlength=len(nodes))

    columns = np.zeros(len(nodes), np.intp)
    thresholds = np.full(len(nodes), np.nan)
    columns[internal_indices], thresholds[internal_indices] = encode_splits(
        internal_nodes, features
    )
    missing_child, default_child = find_special_children(internal_nodes, internal_indices, parents)
    return TreeArrays(
        nodes=nodes,
        class_count=len(classes),
        parent=parents,
        label=labels,
        weight=weights,
        classes=node_classes,
        probabilities=probabilities,
        parent_weight=parent_weights,
        nonempty_children=make_ragged_array(nonempty_child_counts, nonempty_nodes),
        column=columns,
        threshold=thresholds,
        edges=encode_edges(internal_nodes, features, parent_columns=columns.take(parents[1:])),
        missing_child=missing_child,
        default_child=default_child,
    )


def flatten_class_dicts(
    class_dicts: list[dict[Scalar, float]], class_indices: dict[Scalar, int]
) -> tuple[RaggedArray, FloatArray]:
    """Return the keys of one dict per node as class indices, and the (item_count,) values."""
    lengths = to_int_array(map(len, class_dicts))
    classes = to_int_array(map(class_indices.get, concat(class_dicts)))
    values = np.fromiter(concat(map(dict.values, class_dicts)), float)
    return make_ragged_array(lengths, classes), values


def encode_splits(
    internal_nodes: list[Tree], features: EncodedFeatures
) -> tuple[list[int], list[float]]:
    """Return the column index of each internal node, and its threshold as a float or NaN."""
    column_indices = dict(zip(features.names, itertools.count()))
    columns = [column_indices[node["attribute"]] for node in internal_nodes]
    thresholds = [node.get("threshold", math.nan) for node in internal_nodes]
    for index, threshold in enumerate(thresholds):
        if type(threshold) is str:
            is_utc = features.numeric_columns[columns[index]].is_utc
            thresholds[index] = threshold_to_float(threshold, is_utc)
    return columns, thresholds


def find_special_children(
    internal_nodes: list[Tree], internal_indices: IntArray, parents: IntArray
) -> tuple[IntArray, IntArray]:
    """Return TreeArrays.missing_child and TreeArrays.default_child."""
    missing_child = np.arange(len(parents))
    default_child = np.arange(len(parents))
    first_children = parents.searchsorted(internal_indices).tolist()
    records = zip(internal_nodes, internal_indices.tolist(), first_children)
    for node, index, first_child in itertools.compress(records, map(has_routing, internal_nodes)):
        for children, key in zip((missing_child, default_child), get_routing(node)):
            if key is not NO_BRANCH:
                children[index] = first_child + list(node["branches"]).index(key)
    return missing_child, default_child


def encode_edges(
    internal_nodes: list[Tree], features: EncodedFeatures, parent_columns: IntArray
) -> EdgeArrays:
    """Return all edges. ``parent_columns`` is (node_count - 1,), for each node but the root."""
    code_maps = np.array([dict(zip(values, itertools.count())) for values in features.values])
    edge_code_maps = code_maps.take(parent_columns).tolist()
    keys = list(concat(pluck("branches", internal_nodes)))
    codes = to_int_array(map(dict.get, edge_code_maps, keys, itertools.repeat(NO_CODE)))
    edges = EdgeArrays(np.arange(1, len(keys) + 1), codes)
    subset_children = []
    subset_codes = []
    for index in np.flatnonzero(codes == NO_CODE).tolist():  # includes every tuple key
        for category in get_branch_categories(keys[index]):
            subset_children.append(index + 1)
            subset_codes.append(edge_code_maps[index].get(category, NO_CODE))
    subset_edges = EdgeArrays(to_int_array(subset_children), to_int_array(subset_codes))
    return concatenate_records([edges, subset_edges])


def make_ragged_array(lengths: IntArray, items: IntArray) -> RaggedArray:
    """Divide ``items`` into consecutive lists of the given ``lengths``."""
    return RaggedArray(lengths.cumsum() - lengths, lengths, items)


def gather_item_indices(ragged: RaggedArray, nodes: IntArray) -> tuple[IntArray, IntArray]:
    """Return the item indices of the lists of ``nodes``, and the length of each list.

    >>> ragged = make_ragged_array(np.array([2, 1]), items=np.array([7, 8, 9]))
    >>> indices, lengths = gather_item_indices(ragged, nodes=np.array([1, 0]))
    >>> ragged.items[indices].tolist(), lengths.tolist()
    ([9, 7, 8], [1, 2])
    """
    lengths = ragged.length.take(nodes)
    return concatenate_ranges(ragged.start.take(nodes), lengths), lengths


def to_int_array(integers: Iterable[Any]) -> IntArray:
    """Return an iterable of integers as an array."""
    return np.fromiter(integers, np.intp)
