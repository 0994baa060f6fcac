"""Pruning by the improvement of each split, from validation rows, error bounds or entropy.

With the validation improvements of all nodes at once, this gives the trees of id3.py's recursions.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeAlias

from ..utils.core import (
    TIE_TOLERANCE,
    Tree,
    get_children,
    list_internal_nodes,
    sum_counts,
)
from .nodes import (
    compute_cost_decrease,
    compute_total_entropy,
    filter_splits,
)

# Maps an internal node to how much better its children, as leaves, are than the node as a leaf.
Improvement: TypeAlias = Callable[[Tree], float]

CONFIDENCE_FACTOR = 0.25  # C4.5's default
Z_SCORE = 0.6744897501960817  # the standard normal quantile at 1 - CONFIDENCE_FACTOR
MIN_ERROR_DECREASE = 0.1  # C4.5 keeps a subtree only if it removes more errors than this


def apply_pre_pruning(tree: Tree, improvement: Improvement) -> Tree:
    """Keep each split whose own improvement is positive."""
    return filter_splits(tree, lambda node: improvement(node) > TIE_TOLERANCE)


def apply_post_pruning(
    tree: Tree, improvement: Improvement, min_improvement: float = -TIE_TOLERANCE
) -> Tree:
    """Replace by a leaf each subtree whose total improvement is at most ``min_improvement``.

    The default keeps a subtree that is exactly as good as a leaf, as the book does.
    """
    kept_ids = find_kept_splits(tree, improvement, min_improvement)
    return filter_splits(tree, lambda node: id(node) in kept_ids)


def find_kept_splits(
    tree: Tree, improvement: Improvement, min_improvement: float = -TIE_TOLERANCE
) -> set[int]:
    """Return the ids of the nodes that post-pruning keeps split, deciding from the leaves up."""
    kept_totals: dict[int, float] = {}  # total improvement of each kept subtree, by id of its root
    for node in reversed(list_internal_nodes(tree)):
        children_total = sum(kept_totals.get(id(child), 0) for child in get_children(node))
        total = improvement(node) + children_total
        if total > min_improvement:
            kept_totals[id(node)] = total
    return set(kept_totals)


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
