"""The node at which each row's decision path ends, and the rules of that node.

A row that is distributed over branches follows its largest fraction. A rule is a leaf, numbered as
in the index of ``id3.rules``.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..preprocessing.encoding import encode_categorical
from ..tree.nodes import Edge, list_leaves, traverse_depth_first
from ..tree.routing import NO_BRANCH, find_branch
from ..utils.core import TIE_TOLERANCE, Row, Tree, argmax, get_children
from ..utils.type_aliases import FloatArray, IntArray
from .predictor import TerminalNodes
from .row_predictor import RowTraversal, read_value
from .tree_arrays import map_column_names


class PathEnds(NamedTuple):
    """The end of each row's decision path. Arrays are (row_count,)."""

    nodes: list[Tree]  # (node_count,) all nodes of the tree
    node: IntArray  # index into ``nodes``: a leaf, or an internal node with no matching branch
    fraction: FloatArray  # 1, unless the row was distributed over branches


class RowPath(NamedTuple):
    """The decision path of one row."""

    edges: list[Edge]  # root first
    node: Tree  # at the end of ``edges``
    fraction: float  # 1, unless the row was distributed over branches


def find_path_ends(tree: Tree, data: pd.DataFrame, terminals: TerminalNodes) -> PathEnds:
    """Return the path ends of the rows of ``data``, given their ``terminals``."""
    ends = select_largest_fractions(tree, terminals, len(data))
    # Prediction stops above an empty branch, but the path includes that branch.
    is_internal = np.array(["branches" in node for node in ends.nodes])
    stopped_rows = np.flatnonzero(is_internal.take(ends.node))
    if not len(stopped_rows):
        return ends
    node_indices = {id(node): index for index, node in enumerate(ends.nodes)}
    column_names = map_column_names(data)
    attributes = np.array([node.get("attribute") for node in ends.nodes], object)
    stopped_attributes = attributes.take(ends.node.take(stopped_rows))
    for attribute in pd.unique(stopped_attributes):
        rows = stopped_rows[stopped_attributes == attribute]
        codes, values, *_ = encode_categorical(data[column_names[attribute]].take(rows))
        inverse, pair_keys = pd.factorize(ends.node.take(rows) * len(values) + codes)
        new_indices = []
        for node_index, code in zip(*np.divmod(pair_keys, len(values))):
            node = ends.nodes[node_index]
            edge = find_empty_branch(node, {attribute: values[code]})
            new_indices.append(node_indices[id(node if edge is None else edge.child)])
        ends.node[rows] = np.take(new_indices, inverse)
    return ends


def select_largest_fractions(tree: Tree, terminals: TerminalNodes, row_count: int) -> PathEnds:
    """Return the terminal node of each row's largest fraction; on a tie, the first in preorder."""
    nodes, rows, terminal_nodes, fractions = terminals
    row_nodes = np.empty(row_count, np.intp)
    row_nodes[rows] = terminal_nodes
    if len(rows) == row_count:
        return PathEnds(nodes, row_nodes, np.ones(row_count))
    largest_fractions = np.zeros(row_count)
    np.maximum.at(largest_fractions, rows, fractions)
    is_largest = fractions >= largest_fractions.take(rows) - TIE_TOLERANCE
    ranks_by_id = {id(visit.node): rank for rank, visit in enumerate(traverse_depth_first(tree))}
    ranks = np.array([ranks_by_id[id(node)] for node in nodes])
    first_ranks = np.full(row_count, len(nodes))
    np.minimum.at(first_ranks, rows[is_largest], ranks.take(terminal_nodes[is_largest]))
    return PathEnds(nodes, ranks.argsort().take(first_ranks), largest_fractions)


def find_empty_branch(node: Tree, row: Row) -> Edge | None:
    """Return the branch of ``node`` that ``row`` matches, if it has no training rows."""
    if "branches" not in node:
        return None
    key = find_branch(node, read_value(node, row))
    return None if key is NO_BRANCH or node["branches"][key]["counts"] else Edge(node, key)


def find_row_path(traversal: RowTraversal) -> RowPath:
    """Return the decision path of one row."""
    row, terminals, internal_nodes, _ = traversal
    node, fraction = terminals[argmax({index: pair[1] for index, pair in enumerate(terminals)})]
    if empty_branch := find_empty_branch(node, row):
        node = empty_branch.child
    edges: list[Edge] = []
    for parent in reversed(internal_nodes):
        child = edges[0].parent if edges else node
        keys = [key for key, branch in parent["branches"].items() if branch is child]
        if keys:
            edges.insert(0, Edge(parent, keys[0]))
    return RowPath(edges, node, fraction)


def list_rule_ranges(tree: Tree, nodes: list[Tree]) -> list[range]:
    """Return the indices of the rules in the subtree of each of ``nodes``. They are consecutive."""
    preorder = [visit.node for visit in traverse_depth_first(tree)]
    ranges = {id(leaf): range(index, index + 1) for index, leaf in enumerate(list_leaves(tree))}
    for node in reversed(preorder):
        if "branches" in node:
            child_ranges = [ranges[id(child)] for child in get_children(node)]
            ranges[id(node)] = range(child_ranges[0].start, child_ranges[-1].stop)
    return [ranges[id(node)] for node in nodes]
