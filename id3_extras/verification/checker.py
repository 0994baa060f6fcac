"""The verdict on a tree, and the other options under which an invalid one would be valid."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from itertools import product
from typing import Any

import pandas as pd

from ..tree.outline import OutlineNode
from ..utils.core import Criterion
from ..utils.validation import check_choice
from .exercise import PLAIN_GAIN_RATIO, PRUNING_METHODS, Exercise, prepare_exercise
from .messages import LANGUAGES
from .nodes import check_subtree
from .pruning import check_pruning
from .report import CheckResult, Diagnostic
from .splits import make_root_state
from .submission import Visit, list_conventions, parse_submission

NAMED_CRITERIA = ("gain", "gain_ratio", "gini", PLAIN_GAIN_RATIO)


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
    two_way: bool = False,
    validation: pd.DataFrame | None = None,
    pruning: str = "post",
) -> CheckResult:
    """Check whether ``tree`` is one of the trees that the given algorithm can build from ``data``.

    ``tree`` is an outline dict in any common form, or a tree from build_tree. Any tied attribute,
    threshold or majority class is accepted. With ``validation``, the tree must be pruned by those
    rows, and ``pruning`` is "post" or "pre". ``language`` is "en" or "zh", and the other options
    are those of build_tree. The result has ``is_valid``, ``errors``, ``warnings`` and ``ties``.

    >>> import id3
    >>> stump = {"脐部": {"凹陷": "是", "稍凹": "是", "平坦": "否"}}
    >>> print(check_tree(stump, id3.watermelon(), max_depth=1))
    The tree is not valid.
    Root (17 rows): 脐部 has gain 0.289; expected 纹理 (0.381).
    """
    check_choice("language", language, LANGUAGES)
    exercise = prepare_exercise(
        data, target, criterion, attributes, min_gain, max_depth, two_way, validation, pruning
    )
    return check_submission(tree, exercise, language)


def check_submission(tree: Any, exercise: Exercise, language: str) -> CheckResult:
    """Check one tree. Raise ValueError if it cannot be parsed."""
    root = parse_submission(tree, exercise, language)
    results = []
    for convention in list_conventions(root, exercise):
        diagnostics = sorted(iterate_diagnostics(root, convention), key=lambda each: len(each.path))
        errors, warnings, ties = (
            [diagnostic for diagnostic in diagnostics if diagnostic.severity == severity]
            for severity in ("error", "warning", "tie")
        )
        results.append(CheckResult(not errors, errors, warnings, ties, [], language))
        if not errors:
            return results[-1]
    # The convention that explains most of the tree is probably the student's.
    result = max(results, key=lambda each: len(each.errors[0].path))
    return result._replace(valid_options=find_valid_options(root, exercise))


def iterate_diagnostics(root: OutlineNode, exercise: Exercise) -> Iterator[Diagnostic]:
    """Yield the diagnostics of the splits and labels and, if those are valid, of the pruning."""
    visit = Visit(root, make_root_state(exercise))
    is_valid = True
    for diagnostic in check_subtree(exercise, visit):
        is_valid &= diagnostic.severity != "error"
        yield diagnostic
    if is_valid and exercise.pruning:
        yield from check_pruning(exercise, visit)


def find_valid_options(root: OutlineNode, exercise: Exercise) -> list[dict[str, Any]]:
    """Return the smallest changes of criterion, two_way and pruning that make the tree valid."""
    has_validation = exercise.pruning is not None
    choices = product(
        dict.fromkeys([exercise.criterion, *NAMED_CRITERIA]),
        [False, True],
        [None, *PRUNING_METHODS] if has_validation else [None],
    )
    changes = [
        {
            name: value
            for name, value in zip(["criterion", "two_way", "pruning"], values)
            if value != getattr(exercise, name)
        }
        for values in choices
    ]

    def is_valid(change: dict[str, Any]) -> bool:
        return any(
            all(each.severity != "error" for each in iterate_diagnostics(root, convention))
            for convention in list_conventions(root, exercise._replace(**change))
        )

    for size in range(1, max(map(len, changes)) + 1):
        if valid_changes := [each for each in changes if len(each) == size and is_valid(each)]:
            return valid_changes
    return []
