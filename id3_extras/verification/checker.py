"""Verification of a tree: follow its own splits, and recompute the valid choices at each node."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
from toolz import concat, valmap

from ..backend import decode_dataset, is_textbook_sized, run_reference
from ..preprocessing.preparation import prepare_training
from ..tree.outline import (
    OutlineNode,
    get_threshold_attribute,
    is_outline,
    iterate_outline_nodes,
    parse_outline,
)
from ..utils.core import (
    TIE_TOLERANCE,
    WEIGHT_COLUMN,
    Criterion,
    count_classes,
    distribute_missing,
    is_numeric,
    list_best,
    list_categories,
    outline,
    reference,
    sum_counts,
    validate_options,
)
from ..utils.scalars import get_branch_categories
from ..utils.validation import check_choice
from .report import LANGUAGES, CheckResult, Diagnostic, TreePath
from .scoring import (
    AttributeScores,
    find_best_subsets,
    get_impurity,
    merge_categories,
    score_attributes,
    score_partition,
    score_thresholds,
)

# The criteria to try on an invalid tree. The last is C4.5 as in Li Hang's book.
ALTERNATIVE_CRITERIA: dict[str, str | Criterion] = {
    **{repr(name): name for name in ("gain", "gain_ratio", "gini")},
    "id3.gain_ratio": reference.gain_ratio,
}


class Exercise(NamedTuple):
    """The table and the options that a tree is checked against."""

    rows: pd.DataFrame  # columns: WEIGHT_COLUMN, the attributes, the target
    criterion: str | Criterion
    min_gain: float
    max_depth: int | None
    score_cache: dict[Hashable, AttributeScores]  # shared by submissions, whose nodes often repeat


class NodeCheck(NamedTuple):
    """A node of the student's tree, with the training rows that reach it."""

    node: OutlineNode
    rows: pd.DataFrame
    path: TreePath = ()
    used_attributes: tuple[Hashable, ...] = ()  # split on by category above, so no longer available

    def make_diagnostic(
        self, kind: str, actual: Any, expected: list[Any], scores: Any = (), measure: str = ""
    ) -> Diagnostic:
        """Return a Diagnostic for this node."""
        rows = self.rows.index.tolist()
        return Diagnostic(self.path, kind, actual, expected, dict(scores), measure, rows)


def check_tree(
    tree: Any,
    data: pd.DataFrame,
    target: Hashable = None,
    *,
    criterion: str | Criterion = "gain",
    attributes: Iterable[Hashable] | None = None,
    min_gain: float = 0,
    max_depth: int | None = None,
    language: str = "en",
) -> CheckResult:
    """Check whether ``tree`` is one of the trees that ID3 can build from ``data``.

    ``tree`` is an outline dict in any common form, or a tree from build_tree. Any tied attribute,
    threshold or majority class is accepted. The options are those of build_tree, and ``language``
    is "en" or "zh". The result has ``is_valid``, ``errors``, ``warnings`` and ``ties``.

    >>> import id3
    >>> stump = {"脐部": {"凹陷": "是", "稍凹": "是", "平坦": "否"}}
    >>> print(check_tree(stump, id3.watermelon(), max_depth=1))
    The tree is not valid.
    Root (17 rows): 脐部 has gain 0.289; expected 纹理 (0.381).
    """
    check_choice("language", language, LANGUAGES)
    exercise = prepare_exercise(data, target, criterion, attributes, min_gain, max_depth)
    return check_submission(tree, exercise, language)


def prepare_exercise(
    data: pd.DataFrame,
    target: Hashable = None,
    criterion: str | Criterion = "gain",
    attributes: Iterable[Hashable] | None = None,
    min_gain: float = 0,
    max_depth: int | None = None,
) -> Exercise:
    """Validate the table and the options, and select the columns as build_tree does."""
    dataset, _ = prepare_training(data, target, attributes, min_gain=min_gain, max_depth=max_depth)
    validate_options(criterion, max_depth)
    if criterion == "entropy":
        criterion = "gain"
    for attribute, column in zip(dataset.attributes, dataset.columns):
        if column.reference_time is not None:
            raise ValueError(f"check_tree needs numbers or categories, got times in {attribute!r}")
    rows = decode_dataset(dataset)
    rows.insert(0, WEIGHT_COLUMN, 1.0)
    return Exercise(rows, criterion, min_gain, max_depth, score_cache={})


def check_submission(tree: Any, exercise: Exercise, language: str) -> CheckResult:
    """Check one tree. If it is invalid, also find the other criteria under which it is valid."""
    root = parse_outline(outline(tree) if isinstance(tree, dict) and not is_outline(tree) else tree)
    exercise = exercise._replace(rows=convert_coded_categories(exercise.rows, root))

    def is_valid_under(criterion: str | Criterion) -> bool:
        diagnostics = iterate_diagnostics(root, exercise._replace(criterion=criterion))
        return not any(diagnostic.severity == "error" for diagnostic in diagnostics)

    diagnostics = list(iterate_diagnostics(root, exercise))
    errors, warnings, ties = (
        [diagnostic for diagnostic in diagnostics if diagnostic.severity == severity]
        for severity in ("error", "warning", "tie")
    )
    valid_criteria = [
        name
        for name, criterion in ALTERNATIVE_CRITERIA.items()
        if errors and criterion != exercise.criterion and is_valid_under(criterion)
    ]
    return CheckResult(not errors, errors, warnings, ties, valid_criteria, language)


def convert_coded_categories(rows: pd.DataFrame, root: OutlineNode) -> pd.DataFrame:
    """Make categorical each integer column that the tree splits by value, as for codes 0, 1, 2.

    If it does that and has no threshold at all, every integer column is categorical.
    """
    integer_columns = [
        name for name in rows.columns[1:-1] if is_numeric(rows[name]) and not (rows[name] % 1).any()
    ]
    nodes = [node for node in iterate_outline_nodes(root) if node.branches]

    def is_split_by_value(name: Hashable) -> bool:
        values = list_categories(rows[name])
        keys = concat(node.branches for node in nodes if match_value(node.name, [name]) == name)
        members = concat(map(get_branch_categories, keys))
        return any(match_value(member, values) in values for member in members)

    coded_columns = list(filter(is_split_by_value, integer_columns))
    if coded_columns and not any(node.comparisons for node in nodes):
        coded_columns = integer_columns
    return rows.astype(dict.fromkeys(coded_columns, "category")) if coded_columns else rows


def iterate_diagnostics(root: OutlineNode, exercise: Exercise) -> Iterator[Diagnostic]:
    """Check the nodes breadth-first. The subtree below a wrong split is not checked."""
    branch_keys = [list(node.branches) for node in iterate_outline_nodes(root)]
    is_binary = tuple in map(type, concat(branch_keys)) and max(map(len, branch_keys)) <= 2
    queue: deque[NodeCheck | Diagnostic] = deque([NodeCheck(root, exercise.rows)])
    while queue:
        item = queue.popleft()
        if isinstance(item, Diagnostic):
            yield item
            continue
        diagnostics, children = check_node(item, exercise, is_binary)
        yield from diagnostics
        queue += children


def check_node(
    check: NodeCheck, exercise: Exercise, is_binary: bool
) -> tuple[list[Diagnostic], list[NodeCheck | Diagnostic]]:
    """Return the diagnostics of one node, and what remains to check or report one level below."""
    node, rows = check.node, check.rows
    counts = count_classes(rows)
    labels = list_best(dict(counts))
    if len(counts) == 1:
        if node.branches:
            return [check.make_diagnostic("split_of_pure_node", node.name, labels, counts)], []
        return check_label(check, labels), []

    available: list[Hashable] = [
        name for name in rows.columns[1:-1] if name not in check.used_attributes
    ]
    best_subsets = {
        name: find_best_subsets(rows, name, exercise.criterion)
        for name in available
        if is_binary and not is_numeric(rows[name])
    }
    scored_rows = rows.copy() if best_subsets else rows
    for name, subsets in best_subsets.items():
        scored_rows[name] = merge_categories(rows[name], subsets)
    numeric_flags = tuple(is_numeric(rows[name]) for name in available)
    cache_key = (repr(exercise.criterion), check.path, len(rows), numeric_flags, is_binary)
    if cache_key not in exercise.score_cache:
        score = partial(score_attributes, scored_rows, available, exercise.criterion)
        is_small = is_textbook_sized(len(rows), attribute_count=1)  # otherwise the engine is faster
        exercise.score_cache[cache_key] = run_reference(score) if is_small else score()
    scores = exercise.score_cache[cache_key]
    is_below_min_gain = exercise.min_gain and scores.best_gain < exercise.min_gain - TIE_TOLERANCE
    must_stop = is_below_min_gain or len(check.path) == exercise.max_depth or not available
    may_stop = abs(scores.best_gain) <= TIE_TOLERANCE or sum_counts(counts) <= 1 + TIE_TOLERANCE
    if not node.branches:
        if must_stop or may_stop:
            return check_label(check, labels), []
        return [make_attribute_diagnostic(check, "premature_leaf", node.name, scores)], []
    if must_stop:
        return [check.make_diagnostic("split_beyond_limit", node.name, labels, counts)], []
    return check_split(check, exercise, scores, best_subsets)


def check_label(check: NodeCheck, majority_classes: list[Any]) -> list[Diagnostic]:
    """Check that the leaf's label is one of ``majority_classes``."""
    label = match_value(check.node.name, majority_classes)
    is_correct = not check.node.branches and label in majority_classes
    if is_correct and len(majority_classes) == 1:
        return []
    counts = count_classes(check.rows) if len(check.rows) else {}
    kind = "tied_label" if is_correct else "wrong_label"
    return [check.make_diagnostic(kind, label, majority_classes, counts)]


def check_split(
    check: NodeCheck,
    exercise: Exercise,
    scores: AttributeScores,
    best_subsets: dict[Hashable, list[tuple[Any, ...]]],
) -> tuple[list[Diagnostic], list[NodeCheck | Diagnostic]]:
    """Check the attribute of an internal node, and then its threshold or its branches."""
    node, rows = check.node, check.rows
    attributes = rows.columns[1:-1].tolist()
    attribute = match_value(node.name, attributes)
    if attribute not in attributes and node.comparisons:
        attribute = match_value(get_threshold_attribute(node), attributes)
    if attribute not in attributes:
        return [check.make_diagnostic("unknown_attribute", attribute, attributes)], []
    if attribute not in scores.best_attributes:
        return [make_attribute_diagnostic(check, "suboptimal_attribute", attribute, scores)], []
    diagnostics = []
    if len(scores.best_attributes) > 1:
        diagnostics.append(make_attribute_diagnostic(check, "tied_attribute", attribute, scores))
    if is_numeric(rows[attribute]):
        threshold_diagnostics, children = check_threshold(check, attribute, exercise)
        return diagnostics + threshold_diagnostics, children
    return diagnostics, check_categories(check, attribute, exercise, best_subsets.get(attribute))


def make_attribute_diagnostic(
    check: NodeCheck, kind: str, actual: Any, scores: AttributeScores
) -> Diagnostic:
    """Return a Diagnostic that expects the best attributes."""
    return check.make_diagnostic(
        kind, actual, scores.best_attributes, scores.scores, scores.measure
    )


def check_threshold(
    check: NodeCheck, attribute: Hashable, exercise: Exercise
) -> tuple[list[Diagnostic], list[NodeCheck | Diagnostic]]:
    """Check that the threshold partitions the rows as well as the best one does."""
    node, rows = check.node, check.rows
    impurity = get_impurity(exercise.criterion)
    impurities = score_thresholds(rows, attribute, impurity)
    best_thresholds = list_best(valmap(lambda value: -value, impurities))
    if not node.comparisons:
        return [check.make_diagnostic("wrong_threshold", tuple(node.branches), best_thresholds)], []
    column = rows[attribute]
    subsets: dict[Any, pd.DataFrame] = {None: rows[column.isna()]}
    for key, comparison in node.comparisons.items():
        subsets[key] = rows[
            [pd.notna(value) and comparison.is_satisfied(value) for value in column]
        ]
    actual_impurity = score_partition(subsets, impurity)
    is_optimal = actual_impurity <= min(impurities.values(), default=-math.inf) + TIE_TOLERANCE
    is_valid = is_optimal and all(len(subsets[key]) for key in node.comparisons)
    [threshold] = {comparison.threshold for comparison in node.comparisons.values()}
    diagnostic = check.make_diagnostic(
        "tied_threshold" if is_valid else "wrong_threshold",
        threshold,
        best_thresholds,
        impurities | {threshold: actual_impurity},
        get_partition_measure(exercise),
    )
    if not is_valid:
        return [diagnostic], []
    children: list[NodeCheck | Diagnostic] = []
    for key, subset in distribute_missing(subsets).items():
        edge = (attribute, f"{node.comparisons[key].operator} {threshold}")
        children.append(
            check._replace(node=node.branches[key], rows=subset, path=(*check.path, edge))
        )
    return [diagnostic] if len(best_thresholds) > 1 else [], children


def check_categories(
    check: NodeCheck,
    attribute: Hashable,
    exercise: Exercise,
    best_subsets: list[tuple[Any, ...]] | None,
) -> list[NodeCheck | Diagnostic]:
    """Match the branches to the categories. ``best_subsets`` is None for a multiway split."""
    node, rows = check.node, check.rows
    categories = list_categories(exercise.rows[attribute])
    merged_keys = [key for key in node.branches if len(get_branch_categories(key)) > 1]
    if merged_keys and best_subsets is None:
        return [check.make_diagnostic("wrong_subsets", merged_keys[0], categories)]
    rows_by_category = reference.split(rows, attribute)
    subsets: dict[Any, pd.DataFrame] = {None: rows_by_category.pop(None, rows[:0])}
    results: list[NodeCheck | Diagnostic] = []
    used = (*check.used_attributes, attribute) if best_subsets is None else check.used_attributes

    def make_child(key: Any, child_rows: pd.DataFrame) -> NodeCheck:
        child = node.branches.get(key, OutlineNode(None, {}, {}))
        return NodeCheck(child, child_rows, (*check.path, (attribute, key)), used)

    covered_categories = []
    empty_keys = []
    for key in node.branches:
        members = [match_value(member, categories) for member in get_branch_categories(key)]
        if not members or not all(member in categories for member in members):
            child = make_child(key, rows[:0])
            results.append(child.make_diagnostic("unknown_category", key, categories))
        parts = [rows_by_category.pop(member) for member in members if member in rows_by_category]
        covered_categories += members
        if parts:
            subsets[key] = pd.concat(parts) if len(parts) > 1 else parts[0]
        elif members and members[0] in categories:
            empty_keys.append(key)
    uncovered_keys = list(rows_by_category)
    subsets |= rows_by_category

    if best_subsets and not uncovered_keys:
        impurity = get_impurity(exercise.criterion)
        best = {key: rows[rows[attribute].isin(key)] for key in best_subsets}
        actual = tuple(node.branches)
        scores: dict[Any, float] = {tuple(best): score_partition(best, impurity)}
        scores[actual] = score_partition(subsets, impurity)
        if len(actual) != 2 or scores[actual] > scores[tuple(best)] + TIE_TOLERANCE:
            measure = get_partition_measure(exercise)
            return [check.make_diagnostic("wrong_subsets", actual, [tuple(best)], scores, measure)]

    for key, subset in distribute_missing(subsets).items():
        child = make_child(key, subset)
        is_uncovered = key in uncovered_keys
        results.append(
            child.make_diagnostic("missing_branch", None, [key]) if is_uncovered else child
        )
    parent_labels = list_best(dict(count_classes(rows)))
    if best_subsets is None:
        empty_keys += [
            key for key in categories if key not in [*covered_categories, *uncovered_keys]
        ]
    for key in empty_keys:
        child = make_child(key, rows[:0])
        if child.node.name is None:
            results.append(child.make_diagnostic("omitted_empty_branch", None, parent_labels))
        else:
            results += check_label(child, parent_labels)
    return results


def get_partition_measure(exercise: Exercise) -> str:
    """Return the name of the mean impurity that scores a threshold or category subsets."""
    return "gini_index" if exercise.criterion == "gini" else "conditional_entropy"


def match_value(value: Any, known_values: list[Any]) -> Any:
    """Return the known value that equals ``value`` or its text, since JSON keys are always text."""
    if value in known_values or not isinstance(value, str):
        return value
    for known in known_values:
        spellings = [str(known), str(known).removesuffix(".0"), str(known).lower()]
        if not isinstance(known, str) and value in spellings:
            return known
    return value
