"""The result of check_tree, and its text."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple, TypeAlias

from ..export.conditions import format_outline_condition
from ..tree.outline import Comparison
from ..utils.messages import format_value
from ..utils.type_aliases import BranchKey
from .exercise import PLAIN_GAIN_RATIO
from .messages import translate

TreePath: TypeAlias = tuple[tuple[Hashable, Any], ...]  # (attribute, branch) pairs from the root

MAX_LISTED_ROWS = 15
MAX_LISTED_CHOICES = 10
SCORE_DECIMALS = 3
MAX_SCORE_DECIMALS = 10


class Location(NamedTuple):
    """The position of a node in the submitted tree."""

    path: TreePath = ()  # the branch of a comparison is text such as "<= 0.381"
    conditions: tuple[str, ...] = ()  # the same, as text

    def extend(self, attribute: Any, key: BranchKey, comparison: Comparison | None) -> Location:
        """Return the location of a child."""
        branch = f"{comparison.operator} {comparison.operand}" if comparison else key
        condition = format_outline_condition(attribute, key, comparison)
        return Location((*self.path, (attribute, branch)), (*self.conditions, condition))

    def format(self, language: str) -> str:
        """Return the conditions from the root."""
        return translate("and", language).join(self.conditions) or translate("root", language)


class Diagnostic(NamedTuple):
    """An error, a warning or a tie at one node."""

    location: Location
    rows: list[Hashable]  # labels of the training rows at the node
    kind: str
    actual: Any  # the tree's attribute, threshold, label or category
    expected: list[Any]  # every valid choice
    scores: Mapping[Any, float] = {}  # the measure of each choice, class counts, or accuracies
    measure: str = ""  # the name of that measure
    message: str = ""  # the key of its message, unless that is ``kind``
    attribute: Any = None  # if the message names one besides ``actual``

    @property
    def path(self) -> TreePath:
        """Return the (attribute, branch) pairs from the root."""
        return self.location.path

    @property
    def severity(self) -> str:
        """Return "error", "warning" or "tie"."""
        if self.kind.startswith("tied_"):
            return "tie"
        return "warning" if self.kind == "omitted_empty_branch" else "error"


class CheckResult(NamedTuple):
    """The verdict on a tree. It is true if the tree is valid, and prints as a comment."""

    is_valid: bool
    errors: list[Diagnostic]  # root first, one for each independent subtree
    warnings: list[Diagnostic]
    ties: list[Diagnostic]
    valid_options: list[dict[str, Any]]  # changes under which an invalid tree is valid
    language: str

    def __bool__(self) -> bool:
        """Return ``is_valid``."""
        return self.is_valid

    def __repr__(self) -> str:
        """Return the verdict, and then the errors that decide it."""
        verdict, errors = get_verdict(self)
        lines = [translate(verdict, self.language)]
        lines += [format_diagnostic(error, self.language) for error in errors]
        if self.is_valid and (count := len(self.ties) + len(self.warnings)):
            lines.append(translate("notes", self.language, count=count))
        return "\n".join([*lines, format_valid_options(self, format_argument)]).strip()


def get_verdict(result: CheckResult) -> tuple[str, list[Diagnostic]]:
    """Return "valid", "invalid", or "error" for an unknown name, with the deciding errors."""
    if unknown_names := [error for error in result.errors if error.kind.startswith("unknown_")]:
        return "error", unknown_names
    return "valid" if result.is_valid else "invalid", result.errors


def format_argument(name: str, value: Any) -> str:
    """Return a change of one option as the argument of check_tree."""
    if value is None:
        return "validation=None"
    return f"{name}={value}" if value == PLAIN_GAIN_RATIO else f"{name}={value!r}"


def format_valid_options(result: CheckResult, format_change: Callable[[str, Any], str]) -> str:
    """Return the sentence about other options, or "" if the tree is valid under none."""
    separator = translate("and", result.language)
    changes = [
        separator.join(format_change(*item) for item in change.items())
        for change in result.valid_options
    ]
    options = translate("or", result.language).join(changes)
    return translate("valid_options", result.language, options=options) if options else ""


def format_diagnostic(diagnostic: Diagnostic, language: str) -> str:
    """Return one sentence with the location, the rows, and the actual and expected choices."""
    scores = diagnostic.scores
    score = scores.get(diagnostic.actual, 0)
    best = scores.get(diagnostic.expected[0], 0) if diagnostic.expected else 0
    decimals = count_distinguishing_decimals(score, best)
    text = translate(
        diagnostic.message or diagnostic.kind,
        language,
        actual=format_choice(diagnostic.actual),
        attribute=format_value(diagnostic.attribute),
        expected=format_choices(diagnostic.expected, language),
        measure=diagnostic.measure and translate(diagnostic.measure, language),
        score=f"{score:.{decimals}f}",
        best=f"{best:.{decimals}f}",
        leaf=f"{scores.get('leaf', 0):.1%}",
        split=f"{scores.get('split', 0):.1%}",
    )
    location = diagnostic.location.format(language)
    rows = format_rows(diagnostic, language)
    return translate("line", language, location=location, rows=rows, text=text)


def format_choice(choice: Any) -> str:
    """Return a name, a value, a set of categories, or the sets of a split.

    >>> format_choice((("a",), ("b", "c")))
    '{a} / {b, c}'
    """
    if not isinstance(choice, tuple):
        return format_value(choice)
    if all(isinstance(item, tuple) for item in choice):
        return " / ".join(map(format_choice, choice))
    return "{" + ", ".join(map(format_value, choice)) + "}"


def count_distinguishing_decimals(score: float, best: float) -> int:
    """Return SCORE_DECIMALS, or more if two different scores would otherwise look equal."""
    choices = range(SCORE_DECIMALS, MAX_SCORE_DECIMALS)
    return next((n for n in choices if round(score, n) != round(best, n)), SCORE_DECIMALS)


def format_choices(choices: list[Any], language: str) -> str:
    """Return "a, b or c"."""
    texts = list(map(format_choice, choices[:MAX_LISTED_CHOICES]))
    if len(choices) > MAX_LISTED_CHOICES:
        texts[-1] = "…"
    first_texts = translate("comma", language).join(texts[:-1])
    return translate("or", language).join(filter(None, [first_texts, *texts[-1:]]))


def format_rows(diagnostic: Diagnostic, language: str) -> str:
    """Return the labels of the rows at the node, or their number at the root or if many."""
    rows = diagnostic.rows
    if not rows:
        return translate("no_rows", language)
    if len(rows) > MAX_LISTED_ROWS or not diagnostic.path:
        return translate("row_count", language, count=f"{len(rows):,}")
    labels = ", ".join(map(format_value, rows))
    return translate("row" if len(rows) == 1 else "rows", language, labels=labels)
