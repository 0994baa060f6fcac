"""The result of check_tree, and its text in English and Chinese."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple, TypeAlias

from ..tree.outline import parse_comparison
from ..utils.messages import format_value

TreePath: TypeAlias = tuple[tuple[Hashable, Any], ...]  # (attribute, branch) pairs from the root

LANGUAGES = ("en", "zh")
MAX_LISTED_ROWS = 15
MAX_LISTED_CHOICES = 10
SCORE_DECIMALS = 3
MAX_SCORE_DECIMALS = 10

# Each entry is (English, Chinese).
MESSAGES = {
    "valid": ("The tree is valid.", "这棵树是正确的。"),
    "invalid": ("The tree is not valid.", "这棵树不正确。"),
    "valid_criteria": (
        "It is valid with criterion={names}.",
        "若 criterion={names}，则它是正确的。",
    ),
    "line": ("{location} ({rows}): {text}.", "{location}（{rows}）：{text}。"),
    "root": ("Root", "根结点"),
    "rows": ("rows {labels}", "样本 {labels}"),
    "row": ("row {labels}", "样本 {labels}"),
    "row_count": ("{count} rows", "{count} 个样本"),
    "no_rows": ("no rows", "没有样本"),
    "comma": (", ", "、"),
    "or": (" or ", " 或 "),
    "and": (" and ", " 且 "),
    # Measures.
    "gain": ("gain", "信息增益"),
    "gain_ratio": ("gain ratio", "增益率"),
    "gini_index": ("Gini index", "基尼指数"),
    "gini_decrease": ("Gini decrease", "基尼值的减少量"),
    "conditional_entropy": ("conditional entropy", "条件熵"),
    "score": ("score", "得分"),
    # Errors.
    "suboptimal_attribute": (
        "{actual} has {measure} {score}; expected {expected} ({best})",
        "{actual} 的{measure}为 {score}；应选 {expected}（{best}）",
    ),
    "below_average_gain": (
        "{actual} has {measure} {score}, but its gain is below average; "
        "expected {expected} ({best})",
        "{actual} 的{measure}为 {score}，但信息增益低于平均水平；应选 {expected}（{best}）",
    ),
    "unavailable_attribute": (
        "{actual} cannot split these rows any further; expected {expected} ({best})",
        "{actual} 已不能再划分这些样本；应选 {expected}（{best}）",
    ),
    "wrong_threshold": (
        "the threshold {actual} has {measure} {score}; expected {expected} ({best})",
        "划分点 {actual} 的{measure}为 {score}；应为 {expected}（{best}）",
    ),
    "unscored_wrong_threshold": (
        "the attribute is numeric; expected two branches, <= and > the threshold {expected}",
        "这是连续属性；应以 {expected} 为划分点，分为 <= 和 > 两个分支",
    ),
    "unscored_wrong_subsets": (
        "{actual} share a branch, but other splits are multiway; expected one branch per category",
        "{actual} 被并入一个分支，但其他结点是多路划分；应为每个取值建立一个分支",
    ),
    "wrong_subsets": (
        "the subsets {actual} have {measure} {score}; expected {expected} ({best})",
        "二分 {actual} 的{measure}为 {score}；应为 {expected}（{best}）",
    ),
    "wrong_label": (
        "got {actual}; expected a leaf with the majority class, {expected}",
        "此处为 {actual}；应为叶结点，标记为样本最多的类 {expected}",
    ),
    "wrong_empty_label": (
        "got {actual}; expected a leaf with its parent's majority class, {expected}",
        "此处为 {actual}；应为叶结点，标记为父结点中样本最多的类 {expected}",
    ),
    "premature_leaf": (
        "the leaf {actual} has several classes; expected a split on {expected} ({measure} {best})",
        "叶结点 {actual} 含有多个类；应继续按 {expected} 划分（{measure} {best}）",
    ),
    "split_of_pure_node": (
        "all rows are {expected}; expected a leaf, not a split on {actual}",
        "样本全属于 {expected}；应为叶结点，不应再按 {actual} 划分",
    ),
    "split_beyond_limit": (
        "max_depth or min_gain is reached, or no attribute is left; expected the leaf {expected}, "
        "not a split on {actual}",
        "已达到 max_depth 或 min_gain，或属性已用完；应为叶结点 {expected}，不应再按 {actual} 划分",
    ),
    "missing_branch": ("the tree has no branch for these rows", "树中缺少这些样本所在的分支"),
    "unknown_attribute": (
        "{actual} is not an attribute; expected {expected}",
        "{actual} 不是属性；应为 {expected}",
    ),
    "unknown_category": (
        'the table has no category "{actual}"; expected {expected}',
        "表中没有取值“{actual}”；应为 {expected}",
    ),
    # Warnings and ties.
    "omitted_empty_branch": (
        "this empty branch is omitted; Zhou's book makes it the leaf {expected}",
        "省略了这个空分支；西瓜书将它标记为叶结点 {expected}",
    ),
    "tied_attribute": (
        "{actual} is one of several valid attributes: {expected} ({measure} {best})",
        "{actual} 是并列最优的属性之一，可选 {expected}（{measure} {best}）",
    ),
    "tied_threshold": (
        "{actual} is one of several valid thresholds: {expected}",
        "{actual} 是并列最优的划分点之一，可选 {expected}",
    ),
    "tied_label": (
        "{actual} is one of several valid labels: {expected}",
        "{actual} 是并列最多的类之一，可选 {expected}",
    ),
}


class Diagnostic(NamedTuple):
    """An error, a warning or a tie at one node."""

    path: TreePath  # a threshold branch is text such as "<= 0.381"
    kind: str
    actual: Any  # the tree's attribute, threshold, label or category
    expected: list[Any]  # every valid choice
    scores: dict[Any, float]  # the measure of each choice, or the class counts for a label
    measure: str  # the name of that measure; empty for class counts
    rows: list[Hashable]  # index labels of the training rows at the node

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
    valid_criteria: list[str]  # other criteria under which an invalid tree is valid, as source text
    language: str

    def __bool__(self) -> bool:
        """Return ``is_valid``."""
        return self.is_valid

    def __repr__(self) -> str:
        """Return the verdict, then the errors or, for a valid tree, the warnings and ties."""
        lines = [translate("valid" if self.is_valid else "invalid", self.language)]
        diagnostics = self.errors or [*self.warnings, *self.ties]
        lines += [format_diagnostic(diagnostic, self.language) for diagnostic in diagnostics]
        return "\n".join([*lines, format_valid_criteria(self)]).strip()


def translate(key: str, language: str, **fields: object) -> str:
    """Return the message ``key`` in ``language``, with its ``fields`` filled in."""
    return MESSAGES[key][LANGUAGES.index(language)].format(**fields)


def format_valid_criteria(result: CheckResult) -> str:
    """Return the sentence about other criteria, or "" if the tree is valid under none."""
    names = format_choices(result.valid_criteria, result.language)
    return translate("valid_criteria", result.language, names=names) if names else ""


def format_diagnostic(diagnostic: Diagnostic, language: str) -> str:
    """Return one sentence with the location, the rows, and the actual and expected choices."""
    score = diagnostic.scores.get(diagnostic.actual) if diagnostic.measure else None
    best = diagnostic.scores.get(diagnostic.expected[0], 0) if diagnostic.expected else 0
    decimals = count_distinguishing_decimals(score or 0, best)
    text = translate(
        select_message(diagnostic, score, best),
        language,
        actual=format_value(diagnostic.actual),
        expected=format_choices(diagnostic.expected, language),
        measure=diagnostic.measure and translate(diagnostic.measure, language),
        score=f"{score or 0:.{decimals}f}",
        best=f"{best:.{decimals}f}",
    )
    conditions = [format_path_step(attribute, branch) for attribute, branch in diagnostic.path]
    location = translate("and", language).join(conditions) or translate("root", language)
    rows = format_rows(diagnostic, language)
    return translate("line", language, location=location, rows=rows, text=text)


def select_message(diagnostic: Diagnostic, score: float | None, best: float) -> str:
    """Return the message key, which for some kinds depends on the cause."""
    if diagnostic.kind == "wrong_label" and not diagnostic.rows:
        return "wrong_empty_label"
    if diagnostic.kind in ("wrong_threshold", "wrong_subsets") and not diagnostic.scores:
        return f"unscored_{diagnostic.kind}"
    if diagnostic.kind != "suboptimal_attribute":
        return diagnostic.kind
    if score is None:
        return "unavailable_attribute"
    is_filtered = diagnostic.measure == "gain_ratio" and score >= best
    return "below_average_gain" if is_filtered else diagnostic.kind


def count_distinguishing_decimals(score: float, best: float) -> int:
    """Return SCORE_DECIMALS, or more if two different scores would otherwise look equal."""
    choices = range(SCORE_DECIMALS, MAX_SCORE_DECIMALS)
    return next((n for n in choices if round(score, n) != round(best, n)), SCORE_DECIMALS)


def format_choices(choices: list[Any], language: str) -> str:
    """Return "a, b or c"."""
    texts = list(map(format_value, choices[:MAX_LISTED_CHOICES]))
    if len(choices) > MAX_LISTED_CHOICES:
        texts[-1] = "…"
    first_texts = translate("comma", language).join(texts[:-1])
    return translate("or", language).join(filter(None, [first_texts, *texts[-1:]]))


def format_path_step(attribute: Hashable, branch: Any) -> str:
    """Return the condition of one (attribute, branch) pair."""
    name = format_value(attribute)
    if isinstance(branch, tuple):
        return f"{name} in {{{', '.join(map(format_value, branch))}}}"
    is_comparison = parse_comparison(branch) is not None
    return f"{name} {'' if is_comparison else '= '}{format_value(branch)}"


def format_rows(diagnostic: Diagnostic, language: str) -> str:
    """Return the labels of the rows at the node, or their number at the root or if many."""
    rows = diagnostic.rows
    if not rows:
        return translate("no_rows", language)
    if len(rows) > MAX_LISTED_ROWS or not diagnostic.path:
        return translate("row_count", language, count=f"{len(rows):,}")
    labels = ", ".join(map(format_value, rows))
    return translate("row" if len(rows) == 1 else "rows", language, labels=labels)
