"""Minimum description length (MDL) pruning, and bounds that skip nodes which pruning would remove.

The functions take one Level per depth, and return lists with one (split_count,) array per Level.
"""

from __future__ import annotations

from typing import cast

import numpy as np

from ..preprocessing.parameters import TreeParams
from ..utils.core import TIE_TOLERANCE
from ..utils.segments import sum_by_segment
from ..utils.type_aliases import BoolArray, FloatArray
from .criterion import FIRST_PARAMETER_BITS
from .frontier import Level, NodeStatistics

PRIOR = 5  # pseudo-counts that smooth a node's probabilities toward its parent's
PRIORITY_TOLERANCE = 1e-6  # relative to the root's total entropy; closer priorities may tie


def mark_kept_splits(
    levels: list[Level], frontier_entropies: FloatArray, params: TreeParams
) -> list[BoolArray]:
    """Return masks of the splits that MDL pruning keeps. The other criteria keep all splits.

    A split is kept if it, with the splits kept below it, saves more bits than its description
    takes. So noise is not fitted, while a split with no gain of its own, as in XOR, can be kept for
    the sake of its descendants. ``frontier_entropies`` are the total entropies below ``levels``.
    """
    if not params.is_mdl:
        return [np.ones(len(level.splits.node), bool) for level in levels]
    masks = []
    child_entropies = frontier_entropies
    child_net_gains = np.zeros(len(child_entropies))  # bits saved by the subtree of each child
    for statistics, splits, links in reversed(levels):
        child_bits = sum_by_segment(
            links.split, child_entropies - child_net_gains, len(splits.node)
        )
        node_bits = statistics.total_entropy.take(splits.node)
        net_gains = node_bits - child_bits - splits.description_bits
        masks.append(net_gains > TIE_TOLERANCE * statistics.weight.take(splits.node))
        child_entropies = statistics.total_entropy
        child_net_gains = np.zeros(len(statistics.weight))
        child_net_gains[splits.node] = np.maximum(net_gains, 0)
    return drop_unreachable_splits(levels, masks[::-1])


def drop_unreachable_splits(levels: list[Level], masks: list[BoolArray]) -> list[BoolArray]:
    """Clear ``masks`` for each split that has an ancestor outside them."""
    reachable_masks = []
    is_reachable = np.ones(1, bool)  # (node_count,)
    for (_, splits, links), mask in zip(levels, masks):
        reachable_masks.append(mask & is_reachable.take(splits.node))
        is_reachable = reachable_masks[-1].take(links.split)
    return reachable_masks


def mark_nodes_pruned_by_mdl(
    levels: list[Level], statistics: NodeStatistics, params: TreeParams
) -> BoolArray:
    """Return a (node_count,) mask of the frontier nodes whose parent's split cannot be kept.

    At best, one more split with the minimum description length makes each of them pure.
    """
    lower_bounds = np.minimum(statistics.total_entropy, FIRST_PARAMETER_BITS)
    can_be_kept = mark_kept_splits(levels, lower_bounds, params)[-1]
    return ~can_be_kept.take(levels[-1].links.split)


def mark_nodes_beyond_max_leaves(
    levels: list[Level], statistics: NodeStatistics, params: TreeParams
) -> BoolArray:
    """Return a (node_count,) mask of the frontier nodes that best-first pruning cannot split.

    This is branch and bound, for binary splits. Best-first pruning adds splits in order of
    priority. Once max_leaves - 1 splits are certain to survive MDL pruning, the lowest of their
    priorities is a cutoff that any other split has to reach.
    """
    entropies = [level.statistics.weighted_total_entropy for level in levels]
    entropies.append(statistics.weighted_total_entropy)
    priorities = compute_priorities(levels, entropies)
    kept_masks = mark_kept_splits(levels, statistics.total_entropy, params)
    kept_priorities = np.sort(np.concatenate(priorities)[np.concatenate(kept_masks)])[::-1]
    max_splits = max(cast(int, params.max_leaves) - 1, 1)
    if len(kept_priorities) < max_splits:
        return np.zeros(len(statistics.weight), bool)
    cutoff = kept_priorities[max_splits - 1] - PRIORITY_TOLERANCE * entropies[0].item()

    # A node is still needed if an ancestor reaches the cutoff but depends on it to survive MDL.
    is_needed = np.zeros(1, bool)  # (node_count,)
    for (_, splits, links), priority, is_kept in zip(levels, priorities, kept_masks):
        needs_descendants = is_needed.take(splits.node) | ((priority >= cutoff) & ~is_kept)
        is_needed = needs_descendants.take(links.split)
    upper_bounds = np.minimum(priorities[-1].take(levels[-1].links.split), entropies[-1])
    is_beyond: BoolArray = (upper_bounds < cutoff) & ~is_needed
    return is_beyond


def compute_priorities(levels: list[Level], entropies: list[FloatArray]) -> list[FloatArray]:
    """Return each split's priority: the smallest total entropy decrease on its path from the root.

    ``entropies`` has one (node_count,) array per level, and one for the frontier.
    """
    priorities = []
    parent_priorities = np.full(1, np.inf)  # (node_count,)
    for (_, splits, links), node_entropies, child_entropies in zip(
        levels, entropies, entropies[1:]
    ):
        child_totals = sum_by_segment(links.split, child_entropies, len(splits.node))
        decreases = node_entropies.take(splits.node) - child_totals
        priorities.append(np.minimum(decreases, parent_priorities.take(splits.node)))
        parent_priorities = priorities[-1].take(links.split)
    return priorities
