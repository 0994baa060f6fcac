"""Prediction for a single row, without the overhead of converting the tree to arrays."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from toolz import keymap

from ..tree.nodes import apply_class_weights, compute_node_probabilities, get_row_count, is_mdl_tree
from ..tree.routing import (
    NO_BRANCH,
    OptionalKey,
    distributes_unseen_categories,
    find_branch,
    get_min_fraction,
    list_nonempty_children,
)
from ..utils.core import Row, Tree, argmax, normalize_counts, sort_values
from ..utils.datetimes import compare_with_threshold
from ..utils.scalars import get_branch_categories, to_python_scalar
from ..utils.type_aliases import Probabilities, Scalar
from ..utils.validation import check_column_names, check_row
from .unseen_categories import (
    collect_categories,
    is_interval,
    match_intervals,
    warn_on_unseen_categories,
)


class RowTraversal(NamedTuple):
    """The nodes that one row reaches."""

    row: Row
    terminals: list[tuple[Tree, float]]  # each terminal node, with its fraction of the row
    internal_nodes: list[Tree]  # the nodes whose split was evaluated, parents first
    unmatched_categories: dict[Scalar, Any]  # by attribute; another node may have a branch for it


def predict_row(tree: Tree, row: Row) -> Scalar:
    """Return the class of ``row``."""
    [traversal] = traverse_rows(tree, [row])
    return select_label(tree, traversal)


def predict_row_proba(tree: Tree, row: Row) -> Probabilities:
    """Return the class probabilities of ``row``, in ascending order of class."""
    [traversal] = traverse_rows(tree, [row])
    probabilities = average_probabilities(tree, traversal)
    return {label: probabilities[label] for label in sort_values(tree["counts"])}


def traverse_rows(tree: Tree, rows: Iterable[Row]) -> list[RowTraversal]:
    """Traverse ``tree`` with each of ``rows``. Warn once per column about unseen categories."""
    traversals = [traverse_row(tree, row) for row in rows]
    categories_by_attribute = defaultdict(list)
    for traversal in traversals:
        for attribute, category in traversal.unmatched_categories.items():
            categories_by_attribute[attribute].append(category)
    for attribute, categories in categories_by_attribute.items():
        warn_on_unseen_categories(tree, attribute, Counter(categories))
    return traversals


def traverse_row(tree: Tree, row: Row) -> RowTraversal:
    """Traverse ``tree`` with ``row``."""
    check_row(row)
    traversal = RowTraversal(row, terminals=[], internal_nodes=[], unmatched_categories={})
    stack = [(tree, 1.0)]
    while stack:
        node, fraction = stack.pop()
        next_nodes = []
        if "branches" in node:
            traversal.internal_nodes.append(node)
            value = read_value(node, row)
            key = find_branch(node, value)
            next_nodes = follow_branch(tree, node, key, value, fraction)
            if key != value and is_unmatched(value, key):
                traversal.unmatched_categories[node["attribute"]] = value
        if next_nodes:
            stack += reversed(next_nodes)
        else:
            traversal.terminals.append((node, fraction))
    return traversal


def is_unmatched(value: Scalar | None, key: OptionalKey) -> bool:
    """Return whether ``value`` is a category that the branch ``key`` does not list."""
    if value is None or key == ():  # () is the branch for all known values
        return False
    return key is NO_BRANCH or value not in get_branch_categories(key)


def follow_branch(
    tree: Tree, node: Tree, key: OptionalKey, value: Scalar | None, fraction: float
) -> list[tuple[Tree, float]]:
    """Return the children that receive ``fraction`` of a row, each with its own fraction."""
    if key is not NO_BRANCH:
        child = node["branches"][key]
        return [(child, fraction)] if child["counts"] else []
    if value is not None and not distributes_unseen_categories(tree):
        return []
    children = list_nonempty_children(node)
    if fraction < len(children) * get_min_fraction(tree):
        return []
    scale = fraction / get_row_count(node)
    return [(child, scale * get_row_count(child)) for child in children]


def select_label(tree: Tree, traversal: RowTraversal) -> Scalar:
    """Return the label of the only terminal node, or else the best class on average."""
    if len(traversal.terminals) > 1:
        return argmax(apply_class_weights(tree, average_probabilities(tree, traversal)))
    [(node, _)] = traversal.terminals
    label: Scalar = node["label"]
    return label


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


def read_value(node: Tree, row: Row) -> Scalar | None:
    """Return the row's category at ``node``, its side of the threshold, or None if missing."""
    attribute = node["attribute"]
    value = row[attribute] if attribute in row else get_value_by_stored_name(row, attribute)
    if "threshold" in node:
        return compare_with_threshold(value, node["threshold"], attribute)
    category = to_python_scalar(value)
    if category not in node["branches"] and is_interval(category):
        [category] = match_intervals([category], collect_categories([node], attribute))
    return category


def get_value_by_stored_name(row: Row, attribute: Scalar) -> object:
    """Return the value of a column whose name, such as a date, the tree stores as text."""
    values = keymap(to_python_scalar, dict(row))
    check_column_names([attribute], values)
    return values[attribute]
