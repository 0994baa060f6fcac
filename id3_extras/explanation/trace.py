"""The grower's own scores and decisions, regrouped from arrays by level into records by node."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from toolz import concat

from ..preprocessing.dataset import Dataset
from ..preprocessing.encoding import MISSING_CODE, EncodedColumn, encode_column
from ..preprocessing.parameters import TreeParams
from ..training.conversion import (
    SplitTest,
    decode_subset_test,
    decode_subsets,
    decode_threshold_test,
    drop_unreachable_categories,
)
from ..training.fitting import fit_tree
from ..training.grower import LevelTrace
from ..training.splitter import SplitCandidates, compute_criterion, mark_best_candidates
from ..tree.nodes import Edge
from ..utils.core import Tree, get_children
from ..utils.scalars import get_branch_categories, to_python_scalar
from ..utils.segments import take_records
from ..utils.type_aliases import FloatArray, IntArray, Threshold


class Candidate(NamedTuple):
    """The best split of one attribute at one node."""

    attribute: Hashable
    test: SplitTest | None  # None for a split with one branch per category
    is_ordered: bool
    low_code: int  # largest code left of the threshold, in TrainingTrace.columns
    net_gain: float  # impurity decrease minus mdl_penalty
    score: float  # net_gain, or its gain ratio
    mdl_penalty: float  # bits per row
    node_weight: float  # weighted row count of the node
    is_best: bool  # it has the best score, or ties; MDL pruning may still remove the split

    @property
    def threshold(self) -> Threshold | None:
        """Return the best threshold, or None."""
        return self.test.node_items.get("threshold") if self.test else None

    @property
    def gain(self) -> float:
        """Return the impurity decrease before the MDL penalty."""
        return self.net_gain + self.mdl_penalty


class NodeTrace(NamedTuple):
    """What the grower computed at one node."""

    node: Tree  # in the final tree
    rows: IntArray  # (instance_count,) ascending row indices
    weights: FloatArray  # (instance_count,)
    stop_reason: str  # empty for an internal node
    candidates: list[Candidate]  # in the order of the attributes


class TrainingTrace(NamedTuple):
    """A tree, with the record of its training."""

    tree: Tree
    dataset: Dataset
    params: TreeParams
    columns: dict[Hashable, EncodedColumn]  # by attribute; without bins
    nodes: list[NodeTrace]  # the nodes that have rows, in breadth-first order


def trace_training(dataset: Dataset, params: TreeParams) -> TrainingTrace:
    """Train a tree as build_tree does, and record each node.

    >>> import id3
    >>> from id3_extras.preprocessing.preparation import prepare_training
    >>> root = trace_training(*prepare_training(id3.watermelon())).nodes[0]
    >>> [(best.attribute, round(best.gain, 3)) for best in root.candidates if best.is_best]
    [('纹理', 0.381)]
    """
    levels: list[LevelTrace] = []
    tree = fit_tree(dataset, params, on_level=levels.append)
    columns = {
        name: encode_column(dataset.frame[name]) if column.is_binned else column
        for name, column in zip(dataset.attributes, dataset.columns)
    }
    trace = TrainingTrace(tree, dataset, params, columns, nodes=[])
    nodes = {0: tree}  # by index in the frontier, without the nodes that MDL pruning has removed
    for level_trace in levels:
        if not nodes:
            break
        trace.nodes.extend(trace_level(trace, level_trace, nodes))
        _, splits, links = level_trace.level
        parents = splits.node.take(links.split).tolist()
        child_indices = [
            index for index, parent in enumerate(parents) if "branches" in nodes.get(parent, ())
        ]
        children = concat(map(get_children, nodes.values()))
        nodes = dict(zip(child_indices, (child for child in children if child["counts"])))
    return trace


def trace_level(
    trace: TrainingTrace, level_trace: LevelTrace, nodes: dict[int, Tree]
) -> Iterator[NodeTrace]:
    """Yield the traces of ``nodes``, which are given by their index in the frontier."""
    frontier = level_trace.frontier
    order = np.lexsort((frontier.instances.row, frontier.instances.node))
    instances = take_records(frontier.instances, order)
    offsets = instances.node.searchsorted(np.arange(frontier.node_count + 1)).tolist()
    candidates = decode_candidates(trace, level_trace.candidates)
    for index, node in nodes.items():
        reasons = (reason for reason, mask in level_trace.stop_masks.items() if mask[index])
        reason = next(reasons, None) or infer_stop_reason(node, candidates[index], trace.params)
        rows = slice(offsets[index], offsets[index + 1])
        yield NodeTrace(
            node, instances.row[rows], instances.weight[rows], reason, candidates[index]
        )


def infer_stop_reason(node: Tree, candidates: list[Candidate], params: TreeParams) -> str:
    """Return why an evaluated node is a leaf, or "" if it is not."""
    if "branches" in node:
        return ""
    if not candidates:
        return "min_rows" if params.min_rows else "no_candidate"
    return "mdl_pruned" if any(candidate.is_best for candidate in candidates) else "min_gain"


def decode_candidates(
    trace: TrainingTrace, candidates: SplitCandidates
) -> dict[int, list[Candidate]]:
    """Return the valid candidates of each node, by its index in the frontier."""
    dataset, params = trace.dataset, trace.params
    is_best = mark_best_candidates(candidates, params)
    values = compute_criterion(candidates, params)
    subsets = decode_subsets(dataset, candidates.subsets)
    candidates_by_node = defaultdict(list)
    for attribute, node in np.argwhere(candidates.scores.is_valid).tolist():
        index = (attribute, node)
        scores: list[Any] = [field.item(index) for field in candidates.scores]
        _, gain, _, bits, low_code, high_code, missing_branch, threshold = scores
        name = dataset.attributes[attribute]
        column = dataset.columns[attribute]
        test = None
        if column.is_ordered:
            test = decode_threshold_test(column, low_code, high_code, missing_branch, threshold)
            if not math.isnan(threshold):
                low_code = int(np.searchsorted(trace.columns[name].values[1:], threshold, "right"))
        elif params.two_way:
            test = decode_subset_test(subsets[index], params)
        node_weight = candidates.frontier.node_weights.item(node)
        candidate = Candidate(
            attribute=name,
            test=test,
            is_ordered=column.is_ordered,
            low_code=low_code,
            net_gain=gain - bits / node_weight,
            score=values.item(index),
            mdl_penalty=bits / node_weight,
            node_weight=node_weight,
            is_best=is_best.item(index),
        )
        candidates_by_node[candidates.nodes.item(node)].append(candidate)
    return candidates_by_node


def make_candidate_node(
    candidate: Candidate, column: EncodedColumn, codes: IntArray, path: Sequence[Edge]
) -> Tree:
    """Return the internal node that ``candidate`` would be for ``codes``, with empty children."""
    attribute: Any = to_python_scalar(candidate.attribute)
    keys, items = candidate.test or ([column.values[code] for code in np.unique(codes)], {})
    node: Tree = {"attribute": attribute, "branches": {key: {} for key in keys}, **items}
    if column.ordered_categories:
        ancestor_keys = [key for parent, key in path if key and parent["attribute"] == attribute]
        if ancestor_keys:
            drop_unreachable_categories(node, {attribute: get_branch_categories(ancestor_keys[-1])})
    return node


def find_exclusion_reasons(
    trace: TrainingTrace, node_trace: NodeTrace, path: Sequence[Edge]
) -> dict[Hashable, str]:
    """Return the reason for each attribute that is not a candidate at a node."""
    candidates = {candidate.attribute for candidate in node_trace.candidates}
    used = {edge.parent["attribute"] for edge in path}
    return {
        name: find_exclusion_reason(trace, column, node_trace.rows, to_python_scalar(name) in used)
        for name, column in trace.columns.items()
        if name not in candidates
    }


def find_exclusion_reason(
    trace: TrainingTrace, column: EncodedColumn, rows: IntArray, is_used_above: bool
) -> str:
    """Return why ``column`` cannot split ``rows``."""
    codes = column.codes[rows]
    if not codes.any():
        return "all_missing"
    is_evaluated = (codes != MISSING_CODE) | trace.params.is_mdl
    if np.ptp(codes[is_evaluated]) == 0:
        return "used_above" if is_used_above else "constant"
    is_binary = column.is_ordered or trace.params.two_way
    if is_binary and np.ptp(trace.dataset.y[rows[is_evaluated]]) == 0:
        return "one_class"
    return "min_rows"
