"""Best-first pruning. It trains a small tree to merge the branches of a split that does not fit."""

from __future__ import annotations

import heapq
import itertools
import math
from typing import Any, NamedTuple

import pandas as pd
from toolz import concat, merge_with, pluck, unique

from ..preprocessing.preparation import prepare_training
from ..tree.nodes import (
    assign_labels,
    compute_cost_decrease,
    compute_total_entropy,
    copy_as_leaf,
    traverse_depth_first,
)
from ..tree.pruning import count_added_leaves
from ..tree.routing import Routing, encode_routing
from ..utils.core import MAX_DEPTH, TIE_TOLERANCE, Tree, argmax, get_children, to_int_if_integral
from ..utils.messages import Message, Parameter, format_list, warn
from ..utils.scalars import get_branch_categories
from .grower import grow_tree

PRIORITY_DECIMALS = 9  # priorities that agree to this many decimals tie


class QueuedSplit(NamedTuple):
    """A heap entry: a split that can be added to the pruned tree. The best sorts first."""

    priority: float  # the negated decrease in total entropy per added leaf
    insertion_order: int  # breaks ties
    node: Tree  # the internal node of the full tree
    leaf: Tree  # the corresponding leaf of the pruned tree


def prune_best_first(tree: Tree, max_leaves: int) -> Tree:
    """Start from a single leaf, and add the best available split until there are ``max_leaves``."""
    pruned = copy_as_leaf(tree)
    remaining_leaf_count = max_leaves - 1
    heap: list[QueuedSplit] = []
    counter = itertools.count()
    merged_attributes = []

    def push_split(node: Tree, leaf: Tree) -> None:
        if "branches" in node:
            decrease = compute_cost_decrease(node, compute_total_entropy)
            priority = -round(decrease / max(count_added_leaves(node), 1), PRIORITY_DECIMALS)
            heapq.heappush(heap, QueuedSplit(priority, next(counter), node, leaf))

    push_split(tree, pruned)
    while heap and remaining_leaf_count:
        _, _, node, leaf = heapq.heappop(heap)
        if count_added_leaves(node) > remaining_leaf_count:
            merged_attributes.append(node["attribute"])
            push_split(merge_branches(node, max_branches=remaining_leaf_count + 1), leaf)
            continue
        remaining_leaf_count -= count_added_leaves(node)
        new_leaves = {key: copy_as_leaf(child) for key, child in node["branches"].items()}
        leaf.update(node, counts=leaf["counts"], branches=new_leaves)
        for key, child in node["branches"].items():
            push_split(child, new_leaves[key])
    if merged_attributes:
        assign_labels(pruned)
        problem = (
            f"merged categories of {format_list(unique(merged_attributes))}, because one branch "
            f"per category does not fit in {max_leaves} leaves; for a better tree, train with "
        )
        warn(Message(problem, Parameter("two_way", True)))
    return pruned


def merge_branches(node: Tree, max_branches: int) -> Tree:
    """Return ``node`` with at most ``max_branches``, merging those of similar class proportions."""
    keys = list(node["branches"])
    branches = {}
    routing = Routing()
    for cluster in cluster_branches(node, max_branches):
        old_keys = [keys[index] for index in cluster]
        # The key is None if the cluster has only the branch for missing values.
        new_key = tuple(concat(map(get_branch_categories, old_keys))) or None
        children = [node["branches"][key] for key in old_keys]
        branches[new_key] = children[0] if len(children) == 1 else merge_children(node, children)
        if new_key and None in old_keys:
            routing = Routing(missing_key=new_key)
    if len(branches) <= 1:
        return copy_as_leaf(node)
    return node | encode_routing(routing) | {"branches": branches}


def cluster_branches(node: Tree, max_clusters: int) -> list[Any]:
    """Return tuples of branch indices, found by training a small tree on the branches' counts."""
    records = [
        (branch_index, count, label)
        for branch_index, child in enumerate(get_children(node))
        for label, count in child["counts"].items()
    ]
    data = pd.DataFrame(records, columns=["branch_index", "count", "label"], dtype=object)
    data = data.astype({"branch_index": "category", "label": "category"})
    dataset, params = prepare_training(
        data,
        attributes=["branch_index"],
        weights="count",
        two_way=True,
        min_gain=2 * TIE_TOLERANCE,
        max_depth=min(max_clusters, MAX_DEPTH),
    )
    visits = traverse_depth_first(prune_best_first(grow_tree(dataset, params), max_clusters))
    return sorted(visit.path[-1].key for visit in visits if visit.is_terminal and visit.path)


def merge_children(parent: Tree, children: list[Tree]) -> Tree:
    """Return one leaf with the summed counts of ``children``."""
    totals = merge_with(math.fsum, pluck("counts", children))
    labels = [label for label in parent["counts"] if label in totals]
    counts = {label: to_int_if_integral(totals[label]) for label in labels}
    return {"label": argmax(counts), "counts": counts}
