"""The tree's splits as SQL: the node at which a row stops, and the sum for a distributed row."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from toolz import concat, partition_all

from ...tree.nodes import Edge, get_row_count
from ...tree.routing import (
    NO_BRANCH,
    distributes_unseen_categories,
    get_min_fraction,
    get_routing,
    list_excluded_categories,
    list_nonempty_children,
)
from ...utils.core import Tree
from ...utils.scalars import get_branch_categories
from ...utils.type_aliases import BranchKey, Scalar
from .dialects import format_double, format_membership
from .values import SqlValue, format_threshold_literal

INDENT = "  "
MAX_TERM_COUNT = 20  # longer sums are parenthesized, because databases limit expression depth
SIGNIFICANT_DIGITS = 13  # of the numbers in a sum


class SqlTests(NamedTuple):
    """The SQL conditions of one internal node."""

    branches: dict[BranchKey, str]  # the row follows this branch and no other
    can_stop: bool  # the node itself predicts for a category that has no branch
    is_distributed: str  # the row follows every branch; empty if that cannot happen


TestsById = Mapping[int, SqlTests]  # by id of an internal node


def format_tests(tree: Tree, node: Tree, value: SqlValue) -> SqlTests:
    """Return the conditions of the internal ``node`` on the ``value`` of its attribute."""
    name = value.cell.name
    missing_key, default_key = get_routing(node)
    branches = {key: format_branch_test(node, key, value) for key in node["branches"]}
    distributed = []
    if missing_key is NO_BRANCH:
        distributed.append(f"{name} IS NULL")
    elif missing_key is not None:
        branches[missing_key] += f" OR {name} IS NULL"
    can_stop = False
    if "threshold" not in node and default_key is NO_BRANCH:
        if distributes_unseen_categories(tree):
            categories = tuple(concat(map(get_branch_categories, branches)))
            distributed.append(f"NOT {format_category_test(value, categories)}")
        else:
            can_stop = True
    return SqlTests(branches, can_stop, " OR ".join(distributed))


def format_branch_test(node: Tree, key: BranchKey, value: SqlValue) -> str:
    """Return the condition under which a known ``value`` follows the branch ``key``."""
    name = value.cell.name
    if "threshold" in node:
        return f"{name} {key} {format_threshold_literal(node['threshold'], value.cell.dialect)}"
    if key is None:
        return f"{name} IS NULL"
    excluded = list_excluded_categories(node, key)
    if excluded is None:
        return format_category_test(value, get_branch_categories(key))
    return f"NOT {format_category_test(value, excluded)}" if excluded else f"{name} IS NOT NULL"


def format_category_test(value: SqlValue, categories: tuple[Scalar, ...]) -> str:
    """Return the condition that ``value`` is one of ``categories``."""
    items = map(str, categories) if value.has_text_categories else categories
    return format_membership(value.cell.name, items, value.cell.dialect)


def format_node_number(
    node: Tree, tests_by_id: TestsById, numbers: Mapping[int, int], margin: str = INDENT
) -> str:
    """Return a nested CASE for the number of the node at which a row stops, by node id.

    It is NULL for a row that is distributed over several branches.
    """
    if "branches" not in node:
        return str(numbers[id(node)])
    tests = tests_by_id[id(node)]
    inner_margin = margin + INDENT
    *cases, (last_condition, last_result) = [
        (tests.branches[key], format_node_number(child, tests_by_id, numbers, inner_margin))
        for key, child in node["branches"].items()
    ]
    if tests.is_distributed:
        cases.append((tests.is_distributed, "NULL"))
    if tests.can_stop:
        cases.append((f"({last_condition}) IS NOT TRUE", str(numbers[id(node)])))
    if not cases:
        return last_result
    lines = [f"{inner_margin}WHEN {condition} THEN {result}" for condition, result in cases]
    return "\n".join(["CASE", *lines, f"{inner_margin}ELSE {last_result}", f"{margin}END"])


def format_weighted_sum(
    tree: Tree, tests_by_id: TestsById, probabilities: Mapping[int, float]
) -> str:
    """Return the root's probability, plus each node's change times the row's fraction there.

    ``probabilities`` are those of one class, by node id.
    """

    def format_subtree(node: Tree, change: float, path: tuple[Edge, ...]) -> str:
        terms = [format_rounded(change)]
        if "branches" in node and probabilities[id(node)]:
            tests = tests_by_id[id(node)]
            is_distributed = add_cutoff(tree, tests_by_id, node, path)
            for key, child in node["branches"].items():
                if not child["counts"]:
                    continue
                edge = Edge(node, key)
                fraction = f"WHEN {tests.branches[key]} THEN 1"
                if is_distributed:
                    fraction += f" WHEN {is_distributed} THEN {format_branch_fraction(edge)}"
                child_change = probabilities[id(child)] - probabilities[id(node)]
                child_sum = format_subtree(child, child_change, (*path, edge))
                terms.append(f"({child_sum}) * CASE {fraction} ELSE 0 END")
        while len(terms) > MAX_TERM_COUNT:
            terms = [f"({' + '.join(group)})" for group in partition_all(MAX_TERM_COUNT, terms)]
        return " + ".join(terms)

    return format_subtree(tree, probabilities[id(tree)], path=())


def add_cutoff(tree: Tree, tests_by_id: TestsById, node: Tree, path: tuple[Edge, ...]) -> str:
    """Return the node's is_distributed, with the test of the row's fraction if that can fail."""
    is_distributed = tests_by_id[id(node)].is_distributed
    min_fraction = len(list_nonempty_children(node)) * get_min_fraction(tree)
    if not is_distributed or get_row_count(node) >= min_fraction * get_row_count(tree):
        return is_distributed
    factors = [
        f"CASE WHEN {condition} THEN {format_branch_fraction(edge)} ELSE 1 END"
        for edge in path
        if (condition := tests_by_id[id(edge.parent)].is_distributed)
    ]
    return f"({is_distributed}) AND {' * '.join(factors) or 1} >= {format_rounded(min_fraction)}"


def format_branch_fraction(edge: Edge) -> str:
    """Return the fraction of its parent's training rows that ``edge`` has."""
    return format_rounded(get_row_count(edge.child) / get_row_count(edge.parent))


def format_rounded(number: float) -> str:
    """Return ``number`` as a double, without the digits that would only lengthen the query."""
    return format_double(float(f"{number:.{SIGNIFICANT_DIGITS}g}"))
