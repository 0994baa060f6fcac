"""Pruning without a validation set: error-based, cost-complexity and best-first."""

from __future__ import annotations

import heapq
import itertools
import math
from typing import Any, NamedTuple

import pandas as pd
from toolz import concat, merge_with, pluck, unique

from ..utils.core import (
    MAX_DEPTH,
    TIE_TOLERANCE,
    Tree,
    apply_post_pruning,
    argmax,
    build_tree,
    get_children,
    sum_counts,
    to_int_if_integral,
)
from ..utils.messages import Message, Parameter, format_list, warn
from ..utils.scalars import get_branch_categories
from .nodes import (
    assign_labels,
    compute_cost_decrease,
    compute_total_entropy,
    copy_as_leaf,
    traverse_depth_first,
)

CONFIDENCE_FACTOR = 0.25  # C4.5's default
Z_SCORE = 0.6744897501960817  # the standard normal quantile at 1 - CONFIDENCE_FACTOR
MIN_ERROR_DECREASE = 0.1  # C4.5 keeps a subtree only if it removes more errors than this
PRIORITY_DECIMALS = 9  # priorities that agree to this many decimals tie


def count_added_leaves(node: Tree) -> int:
    """Return how many leaves the split of ``node`` adds to a tree."""
    return len(node["branches"]) - 1


# Error-based pruning (C4.5) -----------------------------------------------------------------------


def prune_by_estimated_error(tree: Tree) -> Tree:
    """Remove each subtree that does not lower the pessimistic estimate of the weighted error."""
    class_weights = tree.get("class_weights", {})

    def estimate_leaf_errors(leaf: Tree) -> float:
        counts = {label: n * class_weights.get(label, 1) for label, n in leaf["counts"].items()}
        row_count = sum_counts(counts)
        return compute_error_upper_bound(row_count, row_count - counts.get(leaf["label"], 0))

    def compute_improvement(node: Tree) -> float:
        return compute_cost_decrease(node, estimate_leaf_errors)

    return apply_post_pruning(tree, compute_improvement, min_improvement=MIN_ERROR_DECREASE)


def compute_error_upper_bound(row_count: float, error_count: float) -> float:
    """Return the upper confidence limit of ``error_count``, by Wilson's score interval.

    >>> round(compute_error_upper_bound(6, 0) / 6, 3)  # U(0, 6) in Quinlan's book on C4.5
    0.206
    """
    if error_count < 1:  # interpolate between the exact limit for 0 errors and the limit for 1
        bound_at_zero = row_count * (1 - math.pow(CONFIDENCE_FACTOR, 1 / row_count))
        bound_at_one = compute_error_upper_bound(row_count, 1)
        return (1 - error_count) * bound_at_zero + error_count * bound_at_one
    error_rate = (error_count + 0.5) / row_count  # with continuity correction
    if error_rate >= 1:
        return max(row_count, error_count)
    z_squared_per_row = Z_SCORE**2 / row_count
    variance = error_rate * (1 - error_rate) + z_squared_per_row / 4
    upper_rate = error_rate + z_squared_per_row / 2 + math.sqrt(z_squared_per_row * variance)
    return row_count * upper_rate / (1 + z_squared_per_row)


# Cost-complexity pruning --------------------------------------------------------------------------


def prune_by_cost_complexity(tree: Tree, alpha: float) -> Tree:
    """Return the subtree that minimizes Σ N Ent + alpha × leaf count (Li Hang, section 5.4).

    >>> import id3
    >>> tree = id3.build_tree(id3.watermelon())
    >>> [id3.leaf_count(prune_by_cost_complexity(tree, alpha)) for alpha in (0, 2, 4)]
    [9, 6, 1]
    """

    def compute_improvement(node: Tree) -> float:
        return compute_cost_decrease(node, compute_total_entropy) - alpha * count_added_leaves(node)

    return apply_post_pruning(tree, compute_improvement, min_improvement=TIE_TOLERANCE)


# Best-first pruning -------------------------------------------------------------------------------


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
    missing_branch = {}
    for cluster in cluster_branches(node, max_branches):
        old_keys = [keys[index] for index in cluster]
        # The key is None if the cluster has only the branch for missing values.
        new_key = tuple(concat(map(get_branch_categories, old_keys))) or None
        children = [node["branches"][key] for key in old_keys]
        branches[new_key] = children[0] if len(children) == 1 else merge_children(node, children)
        if new_key and None in old_keys:
            missing_branch["gaps"] = new_key
    if len(branches) <= 1:
        return copy_as_leaf(node)
    return node | missing_branch | {"branches": branches}


def cluster_branches(node: Tree, max_clusters: int) -> list[Any]:
    """Return tuples of branch indices, found by training a small tree on the branches' counts."""
    records = [
        (branch_index, count, label)
        for branch_index, child in enumerate(get_children(node))
        for label, count in child["counts"].items()
    ]
    data = pd.DataFrame(records, columns=["branch_index", "count", "label"], dtype=object)
    data = data.astype({"branch_index": "category", "label": "category"})
    cluster_tree = build_tree(
        data,
        attributes=["branch_index"],
        weights="count",
        two_way=True,
        min_gain=2 * TIE_TOLERANCE,
        max_depth=min(max_clusters, MAX_DEPTH),
    )
    visits = traverse_depth_first(prune_best_first(cluster_tree, max_clusters))
    return sorted(visit.path[-1].key for visit in visits if visit.is_terminal and visit.path)


def merge_children(parent: Tree, children: list[Tree]) -> Tree:
    """Return one leaf with the summed counts of ``children``."""
    totals = merge_with(math.fsum, pluck("counts", children))
    labels = [label for label in parent["counts"] if label in totals]
    counts = {label: to_int_if_integral(totals[label]) for label in labels}
    return {"label": argmax(counts), "counts": counts}
