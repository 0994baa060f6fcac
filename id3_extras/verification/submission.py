"""A submitted tree in the terms of the table: its attributes, categories and classes."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..export.conditions import format_outline_condition
from ..tree.outline import (
    OutlineError,
    OutlineNode,
    get_compared_attribute,
    is_outline,
    iterate_outline_nodes,
    parse_outline,
)
from ..tree.serialization import from_json
from ..utils.core import outline
from ..utils.messages import format_list
from ..utils.scalars import get_branch_categories, match_value
from ..utils.type_aliases import BranchKey
from .exercise import Attribute, Exercise, is_coded, to_categorical
from .messages import translate
from .report import Location
from .scoring import SUBSET_SEARCHES
from .splits import NodeState, Split, apply_split


class Visit(NamedTuple):
    """A node of the submitted tree, with the rows that reach it."""

    node: OutlineNode
    state: NodeState
    location: Location = Location()


class SubmittedSplit(NamedTuple):
    """The split of an internal node."""

    split: Split
    keys: list[BranchKey]  # of the node's branches, in the order of the split's
    is_comparison: bool  # the keys stand for the node's comparisons, and not for categories


def parse_submission(tree: Any, exercise: Exercise, language: str) -> OutlineNode:
    """Parse ``tree``. Raise ValueError in ``language`` for an unknown notation or label."""
    try:
        root = parse_outline(to_outline(tree))
    except OutlineError as error:
        conditions = [format_outline_condition(*edge, None) for edge in error.path]
        location = Location(conditions=tuple(conditions)).format(language)
        raise ValueError(
            translate("bad_node", language, location=location, node=error.text)
        ) from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(translate("bad_tree", language, cause=error)) from None
    labels = dict.fromkeys(node.name for node in iterate_outline_nodes(root) if not node.branches)
    labels.pop(None, None)  # as Weka writes an empty branch
    if any(match_value(label, exercise.classes) not in exercise.classes for label in labels):
        names = {"labels": format_list(labels), "classes": format_list(exercise.classes)}
        raise ValueError(translate("unknown_labels", language, **names))
    return root


def to_outline(tree: Any) -> Any:
    """Convert a tree from build_tree, or the parsed JSON of to_json. Return any other unchanged."""
    if isinstance(tree, dict) and {"format", "version"} <= tree.keys():
        tree = from_json(json.dumps(tree))
    return outline(tree) if isinstance(tree, dict) and not is_outline(tree) else tree


def list_conventions(root: OutlineNode, exercise: Exercise) -> Iterator[Exercise]:
    """Yield ``exercise`` under each convention that the assignment allows, the most likely first.

    Integer codes are categories or numbers, as the tree uses them. Those that it does not use may
    be either, unless it splits codes by value and has no threshold.
    """
    nodes = [node for node in iterate_outline_nodes(root) if node.branches]
    coded = {index for index, each in enumerate(exercise.attributes) if is_coded(each)}
    with_threshold = {find_attribute(node, exercise) for node in nodes if has_threshold(node)}
    by_value = coded & {find_attribute(node, exercise) for node in nodes} - with_threshold
    categorical_sets = [by_value, coded - with_threshold]
    if by_value and not with_threshold:
        categorical_sets = [coded]
    searches = list(SUBSET_SEARCHES) if exercise.two_way else [exercise.subset_search]
    if any(node.comparisons and not has_threshold(node) for node in nodes):
        searches.sort(key=lambda search: search != "one_versus_rest")
    for categorical in dict.fromkeys(map(frozenset, categorical_sets)):
        attributes = [
            to_categorical(attribute) if index in categorical else attribute
            for index, attribute in enumerate(exercise.attributes)
        ]
        for search in searches:
            yield exercise._replace(attributes=attributes, subset_search=search)


def has_threshold(node: OutlineNode) -> bool:
    """Return whether ``node`` reads as a comparison with a threshold."""
    return any(comparison.operator in ("<", "<=") for comparison in node.comparisons.values())


def find_attribute(node: OutlineNode, exercise: Exercise) -> int | None:
    """Return the index of the attribute that ``node`` splits on, or None."""
    names = [attribute.name for attribute in exercise.attributes]
    for name in (node.name, get_compared_attribute(node)):
        if (match := match_value(name, names)) in names:
            return names.index(match)
    return None


def list_unknown_keys(node: OutlineNode, attribute: Attribute) -> list[BranchKey]:
    """Return the branch keys of ``node`` that are not values of ``attribute``."""
    values = attribute.values.tolist() if attribute.categories is None else attribute.categories
    return [
        key
        for key in node.branches
        if len(find_categories(key, values)) < max(len(get_branch_categories(key)), 1)
    ]


def find_categories(key: BranchKey, categories: list[Any]) -> tuple[int, ...]:
    """Return the indices of the known categories in ``key``."""
    matches = [match_value(member, categories) for member in get_branch_categories(key)]
    return tuple(categories.index(match) for match in matches if match in categories)


def read_split(node: OutlineNode, exercise: Exercise, index: int) -> SubmittedSplit | None:
    """Return the split of ``node`` on attribute ``index``, or None if it is of the wrong type.

    The group of an unknown category is empty.
    """
    attribute = exercise.attributes[index]
    categories = attribute.categories
    if categories is not None and not (node.comparisons and reads_as_comparison(node, attribute)):
        groups = tuple(find_categories(key, categories) for key in node.branches)
        return SubmittedSplit(Split(index, groups=groups), list(node.branches), False)
    if not node.comparisons or has_threshold(node) != (categories is None):
        return None
    keys = sorted(
        node.comparisons, key=lambda key: node.comparisons[key].operator in (">", ">=", "!=")
    )
    _, operator, operand = node.comparisons[keys[0]]
    if categories is not None:
        groups = (find_categories(operand, categories), ())
        return SubmittedSplit(Split(index, groups=groups, default_branch=1), keys, True)
    if isinstance(operand, str):  # a date
        return None
    threshold = operand if operator == "<=" else math.nextafter(operand, -math.inf)
    return SubmittedSplit(Split(index, threshold), keys, True)


def reads_as_comparison(node: OutlineNode, attribute: Attribute) -> bool:
    """Return whether the comparisons of ``node`` are not just categories, such as <=30 and >30."""
    is_named = match_value(node.name, [attribute.name]) == attribute.name
    return not is_named or len(list_unknown_keys(node, attribute)) == len(node.branches)


def visit_children(visit: Visit, exercise: Exercise, submitted: SubmittedSplit) -> list[Visit]:
    """Return the children of an internal node, in the order of its split."""
    name = exercise.attributes[submitted.split.attribute].name
    comparisons = visit.node.comparisons if submitted.is_comparison else {}
    return [
        Visit(
            visit.node.branches[key], state, visit.location.extend(name, key, comparisons.get(key))
        )
        for key, state in zip(submitted.keys, apply_split(exercise, visit.state, submitted.split))
    ]
