"""The condition of a branch: decoded once, for text, rules, plots and the worked solution."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from toolz import valmap

from ..tree.formats import ColumnFormats, format_threshold, get_table_format
from ..tree.nodes import Edge, traverse_depth_first
from ..tree.outline import Comparison
from ..tree.routing import get_routing, list_excluded_categories
from ..utils.core import Tree
from ..utils.messages import format_value
from ..utils.scalars import get_branch_categories
from ..utils.type_aliases import BranchKey, Scalar

OR_MISSING = " or missing"


class Condition(NamedTuple):
    """A constraint on one attribute.

    operator                         operands
    "=", "<=", ">" and the like      one category, or one threshold
    "between"                        the exclusive lower and the inclusive upper threshold
    "in", "not in"                   categories
    "is missing", "is not missing"   none
    """

    attribute: Scalar
    operator: str
    operands: tuple[Any, ...] = ()
    includes_missing: bool = False  # a missing value also satisfies it


def decode_condition(edges: Sequence[Edge], formats: ColumnFormats) -> Condition:
    """Return the conjunction of ``edges``, which test one attribute and are in root-first order.

    The thresholds of an attribute in ``formats`` are converted to its units.
    """
    parent, key = edges[-1]
    attribute = parent["attribute"]
    if key is None:
        return Condition(attribute, "is missing")
    includes_missing = key == get_routing(parent).missing_key
    if "flag" in parent:
        return Condition(attribute, "=", (int(key == ">"),), includes_missing)
    thresholds = {side: node["threshold"] for node, side in edges if "threshold" in node}
    if attribute in formats:
        thresholds = valmap(partial(format_threshold, column_format=formats[attribute]), thresholds)
    if len(thresholds) > 1:
        return Condition(
            attribute, "between", (thresholds[">"], thresholds["<="]), includes_missing
        )
    if thresholds:
        [(side, threshold)] = thresholds.items()
        return Condition(attribute, str(side), (threshold,), includes_missing)
    operator, categories = intersect_categories(edges)
    return Condition(attribute, operator, categories, includes_missing)


def intersect_categories(edges: Sequence[Edge]) -> tuple[str, tuple[Scalar, ...]]:
    """Return the operator and the categories that remain after the categorical ``edges``."""
    excluded: dict[Scalar, None] = {}  # by default branches, as an ordered set
    for edge in reversed(edges):
        excluded_categories = list_excluded_categories(*edge)
        if excluded_categories is None:
            categories = get_branch_categories(edge.key)
            if excluded:
                categories = tuple(category for category in categories if category not in excluded)
            return "=" if len(categories) == 1 else "in", categories
        excluded = dict.fromkeys(excluded_categories) | excluded
    return "not in" if excluded else "is not missing", tuple(excluded)


def format_condition(condition: Condition) -> str:
    """Return ``condition`` as one line of text.

    >>> format_condition(Condition("age", "between", (30, 40), includes_missing=True))
    '30 < age <= 40 or missing'
    """
    attribute, operator, operands, includes_missing = condition
    name = format_value(attribute)
    if operator == "between":
        text = f"{format_value(operands[0])} < {name} <= {format_value(operands[1])}"
    elif operator in ("in", "not in"):
        text = f"{name} {operator} {{{', '.join(map(format_category, operands))}}}"
    elif operands:
        text = f"{name} {operator} {format_value(operands[0])}"
    else:
        text = f"{name} {operator}"
    return text + OR_MISSING if includes_missing else text


def format_outline_condition(name: Any, key: BranchKey, comparison: Comparison | None) -> str:
    """Return the condition of the branch ``key`` of an outline, or of its ``comparison``."""
    if comparison:
        attribute, operator, operand = comparison
        return format_condition(Condition(attribute, operator, (operand,)))
    if isinstance(key, tuple):
        return format_condition(Condition(name, "in", key))
    return format_condition(Condition(name, "=", (key,)))


def add_condition(
    conditions: dict[Scalar, str], path: Sequence[Edge], formats: ColumnFormats
) -> dict[Scalar, str]:
    """Return the text of each attribute's condition on ``path``, given those of ``path[:-1]``."""
    attribute = path[-1].parent["attribute"]
    edges = [edge for edge in path if edge.parent["attribute"] == attribute]
    return conditions | {attribute: format_condition(decode_condition(edges, formats))}


def iterate_conditions(tree: Tree) -> Iterator[tuple[Tree, dict[Scalar, str]]]:
    """Yield each node in preorder, with the text of each attribute's condition on its path."""
    conditions_by_depth: dict[int, dict[Scalar, str]] = {0: {}}  # of the latest node at each depth
    formats = get_table_format(tree).columns
    for path, node, _ in traverse_depth_first(tree):
        depth = len(path)
        if path:
            conditions_by_depth[depth] = add_condition(
                conditions_by_depth[depth - 1], path, formats
            )
        yield node, conditions_by_depth[depth]


def join_conditions(conditions: Collection[str]) -> str:
    """Join formatted ``conditions`` with "and", with parentheses around those that have "or"."""
    if len(conditions) > 1:
        conditions = [f"({text})" if text.endswith(OR_MISSING) else text for text in conditions]
    return " and ".join(conditions) or "all rows"


def format_category(category: Scalar) -> str:
    """Return ``category`` for a comma-separated list: in quotes if it contains a comma."""
    text = format_value(category)
    return f'"{text}"' if "," in text else text
