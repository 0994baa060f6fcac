"""Conversion of the grower's arrays to a tree of nested dicts.

The dicts are created from the deepest level up, so that the children of each node already exist.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from toolz import keymap

from ..preprocessing.dataset import Dataset
from ..preprocessing.encoding import MISSING_CODE, EncodedColumn, compute_threshold
from ..preprocessing.parameters import TreeParams
from ..tree.nodes import assign_labels, traverse_depth_first
from ..tree.routing import NO_BRANCH, Routing, encode_routing, get_routing
from ..utils.core import (
    COUNT_DECIMALS,
    MAX_CATEGORIES_WITH_EMPTY_BRANCHES,
    MAX_DEPTH,
    TIE_TOLERANCE,
    Tree,
    add_empty_branches,
    to_int_if_integral,
)
from ..utils.messages import warn
from ..utils.runtime import pause_garbage_collection
from ..utils.scalars import THRESHOLD_KEYS, to_python_scalar
from ..utils.segments import argmax_by_segment, filter_records, find_segment_starts
from ..utils.type_aliases import BoolArray, BranchKey, Scalar
from .frontier import Level, NodeStatistics
from .histogram import LEFT
from .mdl import PRIOR, mark_kept_splits
from .splits import CategorySubsets

MIN_DEFAULT_BRANCH_CATEGORIES = 10

CategoryWeights: TypeAlias = dict[Scalar | None, float]  # of one subset; None is a missing value


class SplitTest(NamedTuple):
    """A binary split, decoded."""

    keys: Sequence[BranchKey]  # the left and the right branch key
    node_items: Tree  # "threshold", "flag" and the routing, where they apply


# Missing values against all known ones.
MISSING_VALUE_TEST = SplitTest([None, ()], encode_routing(Routing(default_key=())))


def convert_levels(dataset: Dataset, levels: list[Level], params: TreeParams) -> Tree:
    """Return the tree that ``levels`` describe, after MDL pruning if that is the criterion."""
    kept_masks = mark_kept_splits(levels, frontier_entropies=np.zeros(0), params=params)
    tree_depth = sum(map(np.any, kept_masks))
    subtrees: list[Tree] = []
    with pause_garbage_collection():
        for depth in reversed(range(tree_depth + 1)):
            subtrees = convert_level(dataset, levels[depth], kept_masks[depth], subtrees, params)
    metadata = {"target": to_python_scalar(dataset.target)}
    if params.criterion != "gain":
        metadata["criterion"] = params.criterion
    if params.is_mdl:
        metadata["prior"] = PRIOR
    if dataset.class_weight is not None:
        metadata["weighted"] = True
    tree = metadata | subtrees[0]
    if params.is_mdl:
        ordinal_categories = {
            to_python_scalar(attribute): column.ordered_categories
            for attribute, column in zip(dataset.attributes, dataset.columns)
            if column.ordered_categories is not None
        }
        drop_unreachable_categories(tree, ordinal_categories)
        assign_labels(tree)
    if tree_depth >= MAX_DEPTH and params.max_depth != MAX_DEPTH:
        warn_on_depth_limit(tree)
    return tree


def convert_level(
    dataset: Dataset, level: Level, is_kept: BoolArray, subtrees: list[Tree], params: TreeParams
) -> list[Tree]:
    """Return the subtree of each node of ``level``, given the ``subtrees`` of the next level.

    ``is_kept`` is (split_count,). A node whose split is not kept is a leaf.
    """
    statistics, splits, links = level
    nodes = make_leaves(dataset, statistics)
    attribute_names = list(map(to_python_scalar, dataset.attributes))
    subsets = decode_subsets(dataset, filter_records(splits.subsets, is_kept[splits.subsets.node]))
    branch_codes = links.branch.tolist()
    child_offsets = links.split.searchsorted(np.arange(len(is_kept) + 1))
    split_fields = [
        np.arange(len(is_kept)),
        splits.node,
        splits.attribute,
        splits.low_code,
        splits.high_code,
        splits.missing_branch,
        child_offsets[:-1],
        child_offsets[1:],
    ]
    for split in np.array(split_fields).T[is_kept].tolist():
        split_index, node_index, attribute, low_code, high_code, missing_branch, start, stop = split
        node = nodes[node_index]
        column = dataset.columns[attribute]
        children = subtrees[start:stop]
        node["attribute"] = attribute_names[attribute]
        if column.is_ordered:
            threshold = splits.threshold.item(split_index)
            test = decode_threshold_test(column, low_code, high_code, missing_branch, threshold)
        elif params.two_way:
            test = decode_subset_test(subsets[attribute, split_index], params)
        else:
            codes = branch_codes[start:stop]
            node["branches"] = make_multiway_branches(node, column.values, codes, children)
            continue
        node.update(test.node_items)
        node["branches"] = dict(zip(test.keys, children))
    return nodes


def make_leaves(dataset: Dataset, statistics: NodeStatistics) -> list[Tree]:
    """Return each node of a level as a leaf, labeled with its majority class."""
    nodes, _, y, weights = statistics.histogram
    labels = np.array(dataset.classes, object).take(y)
    tolerances = TIE_TOLERANCE * statistics.weight
    majority_entries = argmax_by_segment(weights, find_segment_starts(nodes), tolerances)
    counts = weights.tolist()
    if weights.dtype.kind == "f":
        min_class_weight = 1 if dataset.class_weight is None else dataset.class_weight.min()
        decimals = COUNT_DECIMALS - math.floor(math.log10(dataset.unit_weight * min_class_weight))
        counts = map(to_int_if_integral, weights.round(decimals).tolist())
    majority_labels = labels[majority_entries].tolist()
    leaves: list[Tree] = [{"label": label, "counts": {}} for label in majority_labels]
    for node, label, count in zip(nodes.tolist(), labels.tolist(), counts):
        leaves[node]["counts"][label] = count
    return leaves


def make_multiway_branches(
    parent: Tree, values: Any, codes: list[int], children: list[Tree]
) -> dict[Any, Tree]:
    """Return one branch per category, given the nonempty ``children`` and their ``codes``."""
    branches = dict(zip(map(values.__getitem__, codes), children))
    keys = values if None in branches else values[1:]  # no empty branch for missing values
    if len(branches) == len(keys) or len(keys) > MAX_CATEGORIES_WITH_EMPTY_BRANCHES:
        return branches
    return add_empty_branches(branches, keys, parent["label"])


def decode_threshold_test(
    column: EncodedColumn, low_code: int, high_code: int, missing_branch: int, threshold: float
) -> SplitTest:
    """Decode a split of an ordered column: at ``threshold`` or, if NaN, between two codes."""
    if low_code == MISSING_CODE:
        return MISSING_VALUE_TEST
    node_items: Tree = {}
    categories = column.ordered_categories
    if categories is None:
        keys: Sequence[BranchKey] = THRESHOLD_KEYS
        node_items["threshold"] = (
            compute_threshold(column, low_code, high_code) if math.isnan(threshold) else threshold
        )
        if column.is_binary:
            node_items["flag"] = True
    else:
        left_count = int(column.values[low_code] + column.values[high_code]) // 2 + 1
        keys = [tuple(categories[:left_count]), tuple(categories[left_count:])]
    if missing_branch:
        node_items |= encode_routing(Routing(missing_key=keys[missing_branch - LEFT]))
    return SplitTest(keys, node_items)


def decode_subset_test(subsets: list[CategoryWeights], params: TreeParams) -> SplitTest:
    """Decode a split into two category subsets. Only the first can have missing values.

    For the MDL criterion, each key lists its most frequent categories first. The larger subset is
    the default branch for unseen categories if it has so many that new ones are to be expected.
    """
    if not params.is_mdl:
        return SplitTest(list(map(make_subset_key, subsets)), {})
    keys = [
        make_subset_key(sorted(subset, key=subset.__getitem__, reverse=True)) for subset in subsets
    ]
    if not keys[0]:
        return MISSING_VALUE_TEST
    routing = Routing(missing_key=keys[0] if None in subsets[0] else NO_BRANCH)
    sizes = {key: (len(key), sum(subset.values())) for key, subset in zip(keys, subsets)}
    smaller, larger = sorted(keys, key=sizes.__getitem__)
    if len(larger) >= MIN_DEFAULT_BRANCH_CATEGORIES and sizes[larger] > sizes[smaller]:
        routing = routing._replace(default_key=larger)
    return SplitTest(keys, encode_routing(routing))


def make_subset_key(categories: Iterable[Scalar | None]) -> tuple[Scalar, ...]:
    """Return the branch key of a subset: its categories, without the missing value."""
    return tuple(category for category in categories if category is not None)


def decode_subsets(
    dataset: Dataset, subsets: CategorySubsets
) -> dict[tuple[int, int], list[CategoryWeights]]:
    """Return the left and the right subset of each split, by (attribute index, node index)."""
    decoded: dict[tuple[int, int], list[CategoryWeights]] = defaultdict(lambda: [{}, {}])
    for attribute, node, code, branch, weight in zip(*(array.tolist() for array in subsets)):
        category = dataset.columns[attribute].values[code]
        decoded[attribute, node][branch - LEFT][category] = weight
    return decoded


def drop_unreachable_categories(node: Tree, reachable: Mapping[Any, Collection[Any]]) -> None:
    """Remove from each ordinal split, in place, the categories that an ancestor sends elsewhere.

    ``reachable`` has the categories that can arrive at ``node``, for each ordinal attribute.
    """
    if "branches" not in node:
        return
    attribute = node["attribute"]
    is_ordinal = attribute in reachable and None not in node["branches"]
    if is_ordinal:
        is_reachable = set(reachable[attribute]).__contains__
        new_keys = {key: tuple(filter(is_reachable, key)) for key in node["branches"]}
        missing_key = new_keys.get(get_routing(node).missing_key, NO_BRANCH)
        node.update(encode_routing(Routing(missing_key)))
        node["branches"] = keymap(new_keys.get, node["branches"])
    for key, child in node["branches"].items():
        child_reachable = {**reachable, attribute: key} if is_ordinal else reachable
        drop_unreachable_categories(child, child_reachable)


def warn_on_depth_limit(tree: Tree) -> None:
    """Warn if a leaf at MAX_DEPTH has more than one class."""
    for path, node, _ in traverse_depth_first(tree):
        if len(path) == MAX_DEPTH and len(node["counts"]) > 1:
            warn(f"training stopped at the depth limit of {MAX_DEPTH}")
            return
