"""The check of each node of a submitted tree, which follows the tree's own splits."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from toolz import concat, isdistinct, unique

from ..tree.outline import OutlineNode, parse_comparison
from ..utils.core import list_best
from ..utils.scalars import match_value
from .exercise import Exercise
from .report import Diagnostic
from .scoring import NodeScores, may_stop, must_stop, score_node, score_partition
from .splits import (
    NO_BRANCH_INDEX,
    Split,
    add_omitted_branches,
    assign_branches,
    count_classes,
    list_majority_classes,
)
from .submission import (
    SubmittedSplit,
    Visit,
    find_attribute,
    list_unknown_keys,
    read_split,
    visit_children,
)

NO_NODE = OutlineNode(None, {}, {})


def make_diagnostic(
    exercise: Exercise, visit: Visit, kind: str, actual: Any, expected: list[Any], **fields: Any
) -> Diagnostic:
    """Return a Diagnostic for the node of ``visit``."""
    rows = exercise.frame.index.take(visit.state.training.index).tolist()
    return Diagnostic(visit.location, rows, kind, actual, expected, **fields)


def check_subtree(exercise: Exercise, visit: Visit) -> Iterator[Diagnostic]:
    """Yield the diagnostics of a subtree. The subtree below a wrong split is not checked."""
    node, state, _ = visit
    if not node.branches:
        if exercise.pruning or may_stop(exercise, state):
            yield from check_label(exercise, visit, list_majority_classes(exercise, state))
        else:
            yield make_attribute_diagnostic(exercise, visit, "premature_leaf", node.name)
        return
    attribute = find_attribute(node, exercise)
    if attribute is None:
        names = [each.name for each in exercise.attributes]
        yield make_diagnostic(exercise, visit, "unknown_attribute", node.name, names)
        return
    submitted = read_split(node, exercise, attribute)
    if submitted is None:
        yield make_type_diagnostic(exercise, visit, attribute)
        return
    diagnostics = list(check_categories(exercise, visit, submitted))
    diagnostics = diagnostics or list(check_split(exercise, visit, submitted))
    yield from diagnostics
    if all(diagnostic.severity == "tie" for diagnostic in diagnostics):
        yield from check_children(exercise, visit, submitted)


def get_counts(exercise: Exercise, visit: Visit) -> dict[Any, float]:
    """Return the nonzero training counts of a node, by class."""
    counts = count_classes(exercise, visit.state.training).tolist()
    return {label: count for label, count in zip(exercise.classes, counts) if count}


def check_label(exercise: Exercise, visit: Visit, class_indices: list[int]) -> Iterator[Diagnostic]:
    """Check that the node is a leaf, with one of the classes ``class_indices``."""
    expected = [exercise.classes[index] for index in class_indices]
    label = match_value(visit.node.name, exercise.classes)
    counts = get_counts(exercise, visit)
    if visit.node.branches or label not in expected:
        message = "" if counts else "wrong_empty_label"
        yield make_diagnostic(
            exercise, visit, "wrong_label", label, expected, scores=counts, message=message
        )
    elif len(expected) > 1:
        yield make_diagnostic(exercise, visit, "tied_label", label, expected, scores=counts)


def make_attribute_diagnostic(
    exercise: Exercise, visit: Visit, kind: str, actual: Any
) -> Diagnostic:
    """Return a Diagnostic that expects the best attributes."""
    node_scores = score_node(exercise, visit.state)
    names = [attribute.name for attribute in exercise.attributes]
    expected = list(unique(names[split.attribute] for split in node_scores.valid_splits))
    scores = {names[index]: score for index, score in node_scores.scores.items()}
    message = ""
    if kind == "suboptimal_attribute" and actual not in scores:
        message = "unavailable_attribute"
    elif kind == "suboptimal_attribute" and exercise.criterion == "gain_ratio":
        message = "below_average_gain" if scores[actual] >= scores[expected[0]] else ""
    return make_diagnostic(
        exercise,
        visit,
        kind,
        actual,
        expected,
        scores=scores,
        measure=node_scores.measure,
        message=message,
    )


def make_type_diagnostic(exercise: Exercise, visit: Visit, index: int) -> Diagnostic:
    """Return the Diagnostic for a threshold on categories, or for numbers without a threshold."""
    attribute = exercise.attributes[index]
    keys = tuple(visit.node.branches)
    if attribute.categories is not None:
        return make_diagnostic(
            exercise,
            visit,
            "wrong_subsets",
            attribute.name,
            attribute.categories,
            message="needs_categories",
        )
    unknown_keys = [
        key for key in list_unknown_keys(visit.node, attribute) if not parse_comparison(key)
    ]
    if unknown_keys and not visit.node.comparisons:
        return make_diagnostic(
            exercise, visit, "unknown_category", keys, [], message="unknown_threshold"
        )
    score = score_node(exercise, visit.state).attributes.get(index)
    thresholds = [split.threshold for split in score.splits] if score else []
    return make_diagnostic(
        exercise,
        visit,
        "wrong_threshold",
        keys,
        thresholds,
        message="needs_threshold",
        attribute=attribute.name,
    )


def check_categories(
    exercise: Exercise, visit: Visit, submitted: SubmittedSplit
) -> Iterator[Diagnostic]:
    """Check that the branches name categories, each only once, and grouped as two_way allows."""
    split = submitted.split
    categories = exercise.attributes[split.attribute].categories
    if categories is None:
        return
    yield from check_unknown_categories(exercise, visit, submitted)
    groups = list_category_groups(exercise, split)
    message = ""
    if not isdistinct(concat(split.groups)):
        message = "overlapping_subsets"
    elif exercise.two_way and len(groups) > 2:
        message = "needs_two_branches"
    elif not exercise.two_way and max(map(len, groups)) > 1:
        message = "needs_multiway"
        groups = max(groups, key=len)
    if message:
        yield make_diagnostic(exercise, visit, "wrong_subsets", groups, categories, message=message)


def check_unknown_categories(
    exercise: Exercise, visit: Visit, submitted: SubmittedSplit
) -> Iterator[Diagnostic]:
    """Report each category that the table lacks, unless it is just a correct empty branch."""
    split = submitted.split
    attribute = exercise.attributes[split.attribute]
    values = attribute.values.take(visit.state.training.index)
    routes_all_rows = NO_BRANCH_INDEX not in assign_branches(split, values[~np.isnan(values)])
    majority_classes = list_majority_classes(exercise, visit.state)
    empty_labels = [None, *(exercise.classes[index] for index in majority_classes)]
    unknown_keys = list_unknown_keys(visit.node, attribute)
    children = visit_children(visit, exercise, submitted)
    for key, group, child in zip(submitted.keys, split.groups, children):
        actual: Any = key
        if submitted.is_comparison:
            _, operator, actual = visit.node.comparisons[key]
            is_unknown = operator == "=" and not group
        else:
            label = match_value(child.node.name, exercise.classes)
            is_empty_branch = not child.node.branches and label in empty_labels
            is_unknown = key in unknown_keys and not (
                routes_all_rows and (group or is_empty_branch)
            )
        if is_unknown:
            message = "unknown_subset" if exercise.two_way else ""
            expected = attribute.categories or []
            yield make_diagnostic(
                exercise, child, "unknown_category", actual, expected, message=message
            )


def list_category_groups(exercise: Exercise, split: Split) -> tuple[tuple[Any, ...], ...]:
    """Return the categories of each branch of a categorical ``split``."""
    categories = exercise.attributes[split.attribute].categories or []
    groups = [list(group) for group in split.groups]
    if split.default_branch != NO_BRANCH_INDEX:
        groups[split.default_branch] = sorted(set(range(len(categories))) - set(concat(groups)))
    return tuple(tuple(categories[index] for index in group) for group in groups)


def check_split(
    exercise: Exercise, visit: Visit, submitted: SubmittedSplit
) -> Iterator[Diagnostic]:
    """Check that the node may be split, then its attribute, and then its threshold or subsets."""
    attribute = submitted.split.attribute
    name = exercise.attributes[attribute].name
    counts = get_counts(exercise, visit)
    scores = score_node(exercise, visit.state)
    if len(counts) == 1 or must_stop(exercise, visit.state, scores):
        kind = "split_of_pure_node" if len(counts) == 1 else "split_beyond_limit"
        yield make_diagnostic(exercise, visit, kind, name, list_best(counts), scores=counts)
        return
    best_attributes = {split.attribute for split in scores.valid_splits}
    if attribute not in best_attributes:
        yield make_attribute_diagnostic(exercise, visit, "suboptimal_attribute", name)
        return
    if len(best_attributes) > 1:
        yield make_attribute_diagnostic(exercise, visit, "tied_attribute", name)
    yield from check_partition(exercise, visit, submitted, scores)


def check_partition(
    exercise: Exercise, visit: Visit, submitted: SubmittedSplit, scores: NodeScores
) -> Iterator[Diagnostic]:
    """Check that the threshold or the subsets divide the node's values as a valid split does."""
    split = submitted.split
    score = scores.attributes[split.attribute]
    branches = assign_branches(split, score.values)
    if NO_BRANCH_INDEX in branches:  # check_children reports the missing branch
        return
    valid_splits = [each for each in scores.valid_splits if each.attribute == split.attribute]
    partition, *valid_partitions = (
        pd.factorize(assign_branches(each, score.values))[0].tolist()
        for each in [split, *valid_splits]
    )
    is_valid = partition in valid_partitions
    if is_valid and len(valid_splits) == 1:
        return
    actual: Any
    expected: list[Any]
    if split.threshold is None:
        actual, *expected = (
            list_category_groups(exercise, each) for each in [split, *valid_splits]
        )
    else:
        actual = visit.node.comparisons[submitted.keys[0]].operand
        expected = [each.threshold for each in valid_splits]
    kind = (
        f"{'tied' if is_valid else 'wrong'}_{'subsets' if split.threshold is None else 'threshold'}"
    )
    impurities = dict.fromkeys(expected, score.impurity)
    impurities[actual] = score_partition(exercise, score, branches)
    measure = "gini_index" if exercise.criterion == "gini" else "conditional_entropy"
    yield make_diagnostic(
        exercise, visit, kind, actual, expected, scores=impurities, measure=measure
    )


def check_children(
    exercise: Exercise, visit: Visit, submitted: SubmittedSplit
) -> Iterator[Diagnostic]:
    """Check each branch, including those of the categories for which the tree has none."""
    split = add_omitted_branches(exercise, submitted.split)
    categories = exercise.attributes[split.attribute].categories or []
    omitted_keys = [categories[index] for (index,) in split.groups[len(submitted.keys) :]]
    completed = submitted._replace(split=split, keys=submitted.keys + omitted_keys)
    node = visit.node._replace(branches=dict.fromkeys(omitted_keys, NO_NODE) | visit.node.branches)
    parent_classes = list_majority_classes(exercise, visit.state)
    parent_labels = [exercise.classes[index] for index in parent_classes]
    for key, child in zip(
        completed.keys, visit_children(visit._replace(node=node), exercise, completed)
    ):
        has_rows = len(child.state.training.index) > 0
        if child.node == NO_NODE and has_rows:
            yield make_diagnostic(exercise, child, "missing_branch", None, [key])
        elif has_rows:
            yield from check_subtree(exercise, child)
        elif child.node != NO_NODE:
            yield from check_label(exercise, child, parent_classes)
        elif not exercise.two_way:
            yield make_diagnostic(exercise, child, "omitted_empty_branch", None, parent_labels)
