"""Level-wise tree growth: figure 4.2 of the book, for all nodes of one depth at once."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..preprocessing.dataset import Dataset
from ..preprocessing.parameters import TreeParams
from ..utils.core import MAX_DEPTH, TIE_TOLERANCE, Tree
from ..utils.type_aliases import BoolArray
from .conversion import convert_levels
from .frontier import (
    Frontier,
    Level,
    NodeStatistics,
    apply_splits,
    compute_node_statistics,
    make_root_frontier,
    select_nodes,
)
from .mdl import mark_nodes_beyond_max_leaves, mark_nodes_pruned_by_mdl
from .refinement import gather_split_codes, refine_candidates
from .splitter import SplitCandidates, evaluate_candidates, select_best_splits


class LevelTrace(NamedTuple):
    """Everything that the grower computed at one depth."""

    frontier: Frontier
    stop_masks: dict[str, BoolArray]  # (node_count,) nodes that were not evaluated, by reason
    candidates: SplitCandidates  # of the other nodes
    level: Level


def grow_tree(
    dataset: Dataset, params: TreeParams, on_level: Callable[[LevelTrace], None] | None = None
) -> Tree:
    """Grow a tree. ``on_level`` is called with the trace of each depth, from the root down."""
    frontier = make_root_frontier(dataset)
    levels: list[Level] = []
    while frontier.node_count:
        statistics = compute_node_statistics(dataset, frontier)
        stop_masks = compute_stop_masks(dataset, frontier, statistics, levels, params)
        candidates = evaluate_candidates(dataset, frontier, stop_masks, params)
        candidates = refine_candidates(dataset, candidates, params)
        splits = select_best_splits(candidates, statistics, params)  # a node without one is a leaf
        split_nodes = select_nodes(candidates.frontier, splits.evaluated_node)
        codes = gather_split_codes(dataset, splits, split_nodes.instances)
        child_links, next_frontier = apply_splits(dataset, split_nodes, splits, codes, params)
        levels.append(Level(statistics, splits, child_links))
        if on_level is not None:
            on_level(LevelTrace(frontier, stop_masks, candidates, levels[-1]))
        frontier = next_frontier
    return convert_levels(dataset, levels, params)  # also adds the empty branches


def compute_stop_masks(
    dataset: Dataset,
    frontier: Frontier,
    statistics: NodeStatistics,
    levels: list[Level],
    params: TreeParams,
) -> dict[str, BoolArray]:
    """Return, by reason, (node_count,) masks of the nodes that are leaves without evaluation."""
    masks = {
        "pure": statistics.class_count == 1,
        "min_weight": statistics.weight <= dataset.unit_weight * (1 + TIE_TOLERANCE),
        "max_depth": np.full(frontier.node_count, frontier.depth == params.max_depth),
        "depth_limit": np.full(frontier.node_count, frontier.depth == MAX_DEPTH),
    }
    if levels and params.is_mdl:
        masks["mdl_pruned"] = mark_nodes_pruned_by_mdl(levels, statistics, params)
    if levels and params.max_leaves and params.two_way:
        masks["max_leaves"] = mark_nodes_beyond_max_leaves(levels, statistics, params)
    return masks
