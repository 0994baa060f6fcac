"""The text and the colors of nodes and edges, which plot and to_dot share."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import cycle
from typing import NamedTuple

from ..tree.formats import ColumnFormats, get_table_format
from ..tree.nodes import (
    Edge,
    apply_class_weights,
    compute_minority_rate,
    compute_node_probabilities,
    get_class_proportions,
    get_majority_class,
    get_minority_name,
    get_row_count,
    is_mdl_tree,
    list_leaves,
)
from ..tree.outline import is_outline, outline_to_tree
from ..utils.core import (
    COLORS,
    WHITE,
    NodeStyle,
    Tree,
    argmax,
    compute_entropy,
    compute_gini,
    leaf_count,
    list_internal_nodes,
    validate_tree,
)
from ..utils.messages import format_value
from ..utils.type_aliases import BranchKey, Probabilities, Scalar
from ..utils.validation import check_choice, check_integer
from .conditions import decode_condition, format_category
from .text import format_count, format_percent

MAX_CHANNEL_VALUE = 255
MAX_ROWS_FOR_COUNTS = 100  # a tree of more training rows shows percentages instead of counts
MAX_SHOWN_CLASSES = 4
MAX_COUNTS_LINE_LENGTH = 18  # longer class counts get one line each
MAX_LABEL_LENGTH = 500
MAX_SUBSET_LINE_LENGTH = 24
MAX_SUBSET_LINE_COUNT = 4
PREDICTION_MARK = "→ predicts"
BLUE, ORANGE, *_ = COLORS


class TreeStyle(NamedTuple):
    """How to draw one tree."""

    title: str  # explains the colors; may be empty
    style_node: Callable[[Tree, bool], NodeStyle]  # the second argument is is_terminal
    format_edge: Callable[[Tree, BranchKey], str]
    highlighted_ids: Collection[int] = ()  # of the nodes on one decision path


class NodeSummary(NamedTuple):
    """The statistics of a node, and how it looks if the plot ends there."""

    heading: str  # the label, or the rate of the minority class
    terminal_lines: list[str]  # below the heading
    internal_lines: list[str]  # below the attribute
    terminal_color: str


def prepare_plot(tree: Tree, max_depth: int | None, figures: bool) -> tuple[Tree, TreeStyle]:
    """Validate the arguments of plot or to_dot. Return the tree as nodes, and its style."""
    check_choice("figures", figures, [True, False])
    if max_depth is not None:
        check_integer("max_depth", max_depth)
    if is_outline(tree):
        tree = outline_to_tree(tree)
        figures = False
    validate_tree(tree)
    return tree, make_tree_style(tree, show_statistics=figures)


def make_tree_style(tree: Tree, show_statistics: bool) -> TreeStyle:
    """Choose between names only, class counts and percentages."""
    colors = dict(zip(tree["counts"], cycle(COLORS)))
    title = ""
    summarize: Callable[[Tree], NodeSummary]
    if not show_statistics:
        summarize = partial(summarize_label, colors)
    elif get_row_count(tree) <= MAX_ROWS_FOR_COUNTS:
        summarize = partial(summarize_counts, tree, colors)
    else:
        title, summarize = make_percentage_summarizer(tree, colors)
    if show_statistics and "weighted" in tree:
        title = f"{title}\nAll statistics are weighted: they are not row counts.".strip()
    if show_statistics and "class_weights" in tree:
        title = f"{title}\nClass weights affect only the predicted class.".strip()
    is_real_data = is_mdl_tree(tree) or get_row_count(tree) > MAX_ROWS_FOR_COUNTS
    numbered_leaves = list_leaves(tree) if show_statistics and is_real_data else []
    rule_numbers = {id(leaf): number for number, leaf in enumerate(numbered_leaves, start=1)}

    def style_node(node: Tree, is_terminal: bool) -> NodeStyle:
        summary = summarize(node)
        if not is_terminal:
            return [format_label(node["attribute"]), *summary.internal_lines], "solid", WHITE
        lines = [format_label(summary.heading), *summary.terminal_lines]
        if id(node) in rule_numbers:
            lines.append(f"rule {rule_numbers[id(node)]}")
        is_truncated = "branches" in node
        if is_truncated:
            lines.append(f"… ({leaf_count(node)})")
        is_dashed = is_truncated or (show_statistics and not node["counts"])
        return lines, "rounded,dashed" if is_dashed else "rounded", summary.terminal_color

    return TreeStyle(title, style_node, partial(format_edge, get_table_format(tree).columns))


# Nodes --------------------------------------------------------------------------------------------


def summarize_label(colors: dict[Scalar, str], node: Tree) -> NodeSummary:
    """Summarize ``node`` without statistics."""
    return NodeSummary(str(node["label"]), [], [], colors[node["label"]])


def summarize_counts(tree: Tree, colors: dict[Scalar, str], node: Tree) -> NodeSummary:
    """Summarize ``node`` by its class counts and its impurity."""
    counts = node["counts"]
    shown = select_largest_classes(counts)
    items = [f"{format_label(label)}: {format_count(count)}" for label, count in shown.items()]
    separator = ", " if sum(map(len, items)) <= MAX_COUNTS_LINE_LENGTH else "\n"
    counts_text = separator.join(items) + (" …" if len(shown) < len(counts) else "") or "0"
    if tree.get("criterion") == "gini":
        impurity_text = f"Gini = {compute_gini(counts):.3f}"
    else:
        impurity_text = f"Ent = {compute_entropy(counts):.3f}"
    color = blend_with_white(colors[node["label"]], compute_margin(counts))
    return NodeSummary(str(node["label"]), [counts_text], [impurity_text, counts_text], color)


def make_percentage_summarizer(
    tree: Tree, colors: dict[Scalar, str]
) -> tuple[str, Callable[[Tree], NodeSummary]]:
    """Return a title, and a function that summarizes a node by its size and observed rates."""
    target = format_label(tree.get("target", "class"))
    size_name = "weight" if "weighted" in tree else "n"
    majority_class = get_majority_class(tree)
    minority_name = get_minority_name(tree)
    overall_rate = compute_minority_rate(tree, get_class_proportions(tree))
    if minority_name is None:
        title = f"A leaf's color is its predicted {target}: the paler, the less pure."
    else:
        title = f"{target} is {minority_name} in {format_percent(overall_rate)} of all rows."
        title += "\nOrange leaves are above that rate, and blue leaves below."

    @cache  # most plots never need them
    def compute_estimates() -> dict[int, Probabilities]:
        return compute_node_probabilities(tree, list_internal_nodes(tree))

    def summarize(node: Tree) -> NodeSummary:
        if not node["counts"]:
            return NodeSummary(str(node["label"]), ["0"], ["0"], WHITE)
        size = f"{size_name} = " + f"{get_row_count(node):,.1f}".removesuffix(".0")
        proportions = get_class_proportions(node)
        if minority_name is None:
            lines = [size, *format_class_percentages(proportions)]
            color = blend_with_white(colors[node["label"]], compute_margin(proportions))
            return NodeSummary(str(node["label"]), lines, lines, color)
        rate = compute_minority_rate(tree, proportions)
        verb = "" if any(map(str.isalpha, minority_name)) else "are "  # "5% 1" would be unclear
        heading = f"{format_percent(rate)} {verb}{minority_name}"
        low, high = sorted([rate, overall_rate])
        color = blend_with_white(ORANGE if rate > overall_rate else BLUE, 1 - low / high)
        lines = [size]
        contradicts_counts = node["label"] != argmax(apply_class_weights(tree, proportions))
        if contradicts_counts:
            estimate = compute_minority_rate(tree, compute_estimates()[id(node)])
            lines.append(f"estimated {format_percent(estimate)}")
        if contradicts_counts or node["label"] != majority_class:
            lines.append(f"{PREDICTION_MARK} {format_label(node['label'])}")
        return NodeSummary(heading, lines, [size, heading], color)

    return title, summarize


def format_class_percentages(probabilities: Probabilities) -> list[str]:
    """Return one line for each class that fits in a node."""
    shown = select_largest_classes(probabilities)
    lines = [f"{format_label(label)}: {format_percent(value)}" for label, value in shown.items()]
    if len(shown) < len(probabilities):
        lines[-1] += " …"
    return lines


def select_largest_classes(values: dict[Scalar, float]) -> dict[Scalar, float]:
    """Return the classes that fit in a node, in their original order."""
    if len(values) <= MAX_SHOWN_CLASSES:
        return values
    largest = heapq.nlargest(MAX_SHOWN_CLASSES - 1, values, values.__getitem__)
    return {label: value for label, value in values.items() if label in largest}


def compute_margin(values: Mapping[Scalar, float]) -> float:
    """Return the lead of the largest class over the second, from 0 to 1, as in scikit-learn."""
    if not values:
        return 0
    *_, second, first = sorted([0, *values.values()])
    return (first - second) / (sum(values.values()) - second)


@lru_cache(maxsize=1024)  # most leaves are pure
def blend_with_white(color: str, opacity: float) -> str:
    """Return a #rrggbb ``color`` as it appears at ``opacity`` on white.

    >>> blend_with_white("#0000ff", 1), blend_with_white("#0000ff", 0.2)
    ('#0000ff', '#ccccff')
    """
    channels = [
        round(MAX_CHANNEL_VALUE - opacity * (MAX_CHANNEL_VALUE - channel))
        for channel in bytes.fromhex(color[1:])
    ]
    return "#" + bytes(channels).hex()


# Edges and labels ---------------------------------------------------------------------------------


def format_edge(formats: ColumnFormats, parent: Tree, key: BranchKey) -> str:
    """Return the condition of a branch without its attribute, which the parent node shows."""
    _, operator, operands, includes_missing = decode_condition([Edge(parent, key)], formats)
    if not operands:
        return operator.removeprefix("is ")
    if "threshold" in parent:
        text = f"{operator} {format_label(operands[0])}"
    elif operator == "not in":
        text = f"not in {{{format_subset(operands)}}}"
    else:
        text = format_label(operands[0]) if operator == "=" else format_subset(operands)
    return f"{text}\nor missing" if includes_missing else text


def format_subset(categories: Sequence[Scalar]) -> str:
    """Return the categories that fit in a few short lines, and the number of the others.

    >>> print(format_subset(range(1000, 1100)))
    1000, 1001, 1002, 1003,
    1004, 1005, 1006, 1007,
    1008, 1009, 1010, 1011,
    1012, 1013, 1014, 1015,
    … (+84)
    """
    lines: list[str] = []
    for index, category in enumerate(categories):
        text = format_label(format_category(category)) + ","
        if lines and len(lines[-1]) + len(text) < MAX_SUBSET_LINE_LENGTH:
            lines[-1] += f" {text}"
        elif len(lines) < MAX_SUBSET_LINE_COUNT or index == len(categories) - 1:
            lines.append(text)
        else:
            return "\n".join([*lines, f"… (+{len(categories) - index})"])
    return "\n".join(lines).removesuffix(",")


def format_label(value: object) -> str:
    """Return ``value`` truncated, with control characters other than newlines escaped."""
    text = str(value)
    if len(text) > MAX_LABEL_LENGTH:
        text = text[:MAX_LABEL_LENGTH] + "…"
    if text.isprintable():
        return format_value(text)
    return "\n".join(map(format_value, text.split("\n")))
