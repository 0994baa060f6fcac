"""Prediction for a single row, without the overhead of converting the tree to arrays."""

from __future__ import annotations

from typing import NamedTuple

from toolz import keymap

from ..preprocessing.dataset import MAX_EXACT_ROW_COUNT
from ..tree.nodes import apply_class_weights, compute_node_probabilities, get_row_count, is_mdl_tree
from ..utils.core import Row, Tree, argmax, get_children, normalize_counts, sort_values
from ..utils.datetimes import compare_with_threshold
from ..utils.scalars import get_branch_categories, to_python_scalar
from ..utils.type_aliases import BranchKey, Probabilities, Scalar
from ..utils.validation import check_column_names, check_row
from .unseen_categories import (
    collect_categories,
    distributes_unseen_categories,
    is_interval,
    match_intervals,
    warn_on_unseen_categories,
)

MIN_FRACTION = 0.000999  # a row is not distributed into fractions that average below 1/1000


class RowTraversal(NamedTuple):
    """The nodes that one row reaches."""

    terminals: list[tuple[Tree, float]]  # each terminal node, with its fraction of the row
    internal_nodes: list[Tree]  # the nodes whose split was evaluated, parents first


def get_min_fraction(tree: Tree) -> float:
    """Return MIN_FRACTION, or 0 for a small tree, which is traversed exactly as in id3.py."""
    return MIN_FRACTION if get_row_count(tree) > MAX_EXACT_ROW_COUNT else 0.0


def predict_row(tree: Tree, row: Row) -> Scalar:
    """Return the class of ``row``."""
    traversal = traverse_row(tree, row)
    if len(traversal.terminals) > 1:
        return argmax(apply_class_weights(tree, average_probabilities(tree, traversal)))
    [(node, _)] = traversal.terminals
    label: Scalar = node["label"]
    return label


def predict_row_proba(tree: Tree, row: Row) -> Probabilities:
    """Return the class probabilities of ``row``, in ascending order of class."""
    probabilities = average_probabilities(tree, traverse_row(tree, row))
    return {label: probabilities[label] for label in sort_values(tree["counts"])}


def traverse_row(tree: Tree, row: Row) -> RowTraversal:
    """Traverse ``tree`` with ``row``. Warn about unseen categories."""
    check_row(row)
    traversal = RowTraversal(terminals=[], internal_nodes=[])
    unmatched_categories = {}
    stack = [(tree, 1.0)]
    while stack:
        node, fraction = stack.pop()
        next_nodes = []
        if "branches" in node:
            traversal.internal_nodes.append(node)
            key, unmatched_category = select_branch(node, row)
            next_nodes = follow_branch(tree, node, key, fraction)
            if unmatched_category is not None:
                unmatched_categories[node["attribute"]] = unmatched_category
        if next_nodes:
            stack += reversed(next_nodes)
        else:
            traversal.terminals.append((node, fraction))
    for attribute, category in unmatched_categories.items():
        warn_on_unseen_categories(tree, attribute, {category: 1})
    return traversal


def follow_branch(
    tree: Tree, node: Tree, key: BranchKey, fraction: float
) -> list[tuple[Tree, float]]:
    """Return the children that receive ``fraction`` of a row, each with its own fraction."""
    child = node["branches"].get(key)
    if child is not None:
        return [(child, fraction)] if child["counts"] else []
    if key is not None and not distributes_unseen_categories(tree):
        return []
    children = [child for child in get_children(node) if child["counts"]]
    if fraction < len(children) * get_min_fraction(tree):
        return []
    scale = fraction / get_row_count(node)
    return [(child, scale * get_row_count(child)) for child in children]


def average_probabilities(tree: Tree, traversal: RowTraversal) -> Probabilities:
    """Return the mean probabilities of the terminal nodes, weighted by their fractions."""
    smoothed = {}
    if is_mdl_tree(tree):
        smoothed = compute_node_probabilities(tree, traversal.internal_nodes)
    probabilities = dict.fromkeys(tree["counts"], 0.0)
    for node, fraction in traversal.terminals:
        node_probabilities = smoothed.get(id(node)) or normalize_counts(node["counts"])
        for label, probability in node_probabilities.items():
            probabilities[label] += fraction * probability
    return probabilities


def select_branch(node: Tree, row: Row) -> tuple[BranchKey, Scalar | None]:
    """Return the branch key for ``row``, and its category if no branch key lists that category.

    If no branch matches, the key is the category itself, or None for a missing value.
    """
    attribute = node["attribute"]
    value = row[attribute] if attribute in row else get_value_by_stored_name(row, attribute)
    category: Scalar | None
    if "threshold" in node:
        category = compare_with_threshold(value, node["threshold"], attribute)
    else:
        category = to_python_scalar(value)
    if category is None:
        return node.get("gaps"), None
    if category in node["branches"]:
        return category, None
    if node.get("rest") == ():  # the node only tests for a missing value
        return (), None
    if is_interval(category):
        [category] = match_intervals([category], collect_categories([node], attribute))
    for key in node["branches"]:
        if category in get_branch_categories(key):
            return key, None
    return node.get("rest", category), category


def get_value_by_stored_name(row: Row, attribute: Scalar) -> object:
    """Return the value of a column whose name, such as a date, the tree stores as text."""
    values = keymap(to_python_scalar, dict(row))
    check_column_names([attribute], values)
    return values[attribute]
