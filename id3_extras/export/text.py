"""A tree as indented text, and as a table of rules."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator

import pandas as pd
from toolz import pluck

from ..tree.formats import ColumnFormats, get_table_format
from ..tree.nodes import NodeVisit, compute_node_probabilities, get_row_count, traverse_depth_first
from ..tree.outline import OutlineNode, is_outline, parse_outline
from ..utils.core import (
    TIE_TOLERANCE,
    Counts,
    Tree,
    leaf_count,
    list_internal_nodes,
    sort_values,
    validate_tree,
)
from ..utils.messages import format_value
from ..utils.validation import check_integer
from .conditions import (
    decode_condition,
    format_condition,
    format_outline_condition,
    iterate_conditions,
    join_conditions,
)

INDENT = "|   "
MIN_SHOWN_FRACTION = 0.001  # 0.1%


def to_text(tree: Tree, *, max_depth: int | None = None) -> str:
    """Return the tree as indented lines, with the class counts of each node.

    >>> from id3 import build_tree, watermelon
    >>> print(to_text(build_tree(watermelon()), max_depth=1))
    17 rows (是: 8, 否: 9)
    纹理 = 清晰 -> 是, 9 rows (是: 7, 否: 2) ... 6 leaves not shown
    纹理 = 稍糊 -> 否, 5 rows (是: 1, 否: 4) ... 2 leaves not shown
    纹理 = 模糊 -> 否, 3 rows (否: 3)
    """
    if is_outline(tree):
        if max_depth is not None:
            check_integer("max_depth", max_depth)
        return "\n".join(iterate_outline_lines(parse_outline(tree), max_depth))
    validate_tree(tree)
    formats = get_table_format(tree).columns
    lines = [format_node_line(visit, formats) for visit in traverse_depth_first(tree, max_depth)]
    if "weighted" in tree:
        lines[0] += ", all weighted"
    if "class_weights" in tree:
        lines[0] += f"; labels use the class weights ({format_by_class(tree['class_weights'])})"
    return "\n".join(lines)


def iterate_outline_lines(
    node: OutlineNode, max_depth: int | None, depth: int = 0
) -> Iterator[str]:
    """Yield one line for each branch of an outline, which has no counts."""
    if not node.branches or max_depth == 0:
        yield "..." if node.branches else f"-> {format_value(node.name)}"
        return
    for key, child in node.branches.items():
        line = INDENT * depth + format_outline_condition(node.name, key, node.comparisons.get(key))
        if not child.branches:
            yield f"{line} -> {format_value(child.name)}"
        elif depth + 1 == max_depth:
            yield f"{line} ..."
        else:
            yield line
            yield from iterate_outline_lines(child, max_depth, depth + 1)


def format_node_line(visit: NodeVisit, formats: ColumnFormats) -> str:
    """Return the line of one node."""
    path, node, is_terminal = visit
    text = format_node_counts(node)
    if is_terminal:
        text = f"-> {format_value(node['label'])}, {text}"
    if is_terminal and "branches" in node:
        text += f" ... {leaf_count(node)} leaves not shown"
    if not path:
        return text
    separator = " " if is_terminal else ", "
    condition = format_condition(decode_condition(path[-1:], formats))
    return INDENT * (len(path) - 1) + condition + separator + text


def format_node_counts(node: Tree) -> str:
    """Return the row count of ``node``, in total and by class."""
    if not node["counts"]:
        return "no rows (empty branch)"
    total = format_count(get_row_count(node))
    return f"{total} {'row' if total == '1' else 'rows'} ({format_by_class(node['counts'])})"


def format_by_class(counts: Counts) -> str:
    """Return the count or the weight of each class."""
    return ", ".join([f"{format_value(label)}: {format_count(n)}" for label, n in counts.items()])


def rules(tree: Tree) -> pd.DataFrame:
    """Return one row per leaf. Confidence is the probability of the label, and P of each class.

    >>> from id3 import build_tree, watermelon
    >>> table = rules(build_tree(watermelon(), max_depth=1))
    >>> table.columns.tolist()
    ['condition', 'label', 'rows', 'confidence', 'P(否)', 'P(是)']
    >>> table.iloc[1].tolist()[:2], table.iloc[1, 2:].astype(float).tolist()
    (['纹理 = 稍糊', '否'], [5.0, 0.8, 0.8, 0.2])
    """
    validate_tree(tree)
    leaves, conditions = zip(*iterate_rules(tree))
    table = pd.DataFrame({"condition": conditions})
    table["label"] = list(pluck("label", leaves))
    table["rows"] = list(map(get_row_count, leaves))
    probabilities_by_node = compute_node_probabilities(tree, list_internal_nodes(tree))
    records = [probabilities_by_node[id(leaf)] for leaf in leaves]
    classes = sort_values(tree["counts"])
    probabilities = pd.DataFrame(records, columns=classes, dtype=float).fillna(0)
    probabilities.loc[table["rows"] == 0] = math.nan  # an empty branch
    table["confidence"] = [
        record.get(leaf["label"], 0.0) if leaf["counts"] else math.nan
        for leaf, record in zip(leaves, records)
    ]
    table = pd.concat([table, probabilities.rename(columns="P({})".format)], axis=1)
    return table.assign(weighted=True) if "weighted" in tree else table


def iterate_rules(tree: Tree) -> Iterator[tuple[Tree, str]]:
    """Yield each leaf with the conditions on its path, merged into one per attribute."""
    for node, conditions in iterate_conditions(tree):
        if "branches" not in node:
            yield node, join_conditions(conditions.values())


def make_unique_name(name: str, existing_names: Collection[object]) -> str:
    """Prefix ``name`` with "new " until it is not in ``existing_names``.

    >>> make_unique_name("predicted", ["age", "predicted"])
    'new predicted'
    """
    while name in existing_names:
        name = f"new {name}"
    return name


def format_percent(fraction: float) -> str:
    """Return a percentage to one decimal. Only exactly 0 and 1 are shown as 0% and 100%.

    >>> [format_percent(fraction) for fraction in (0.04512, 0.5, 0.0002, 0.9998, 0)]
    ['4.5%', '50%', '<0.1%', '>99.9%', '0%']
    """
    if 0 < fraction < MIN_SHOWN_FRACTION:
        return f"<{MIN_SHOWN_FRACTION:.1%}"
    if TIE_TOLERANCE < 1 - fraction < MIN_SHOWN_FRACTION:
        return f">{1 - MIN_SHOWN_FRACTION:.1%}"
    return f"{fraction:.1%}".replace(".0%", "%")


def format_count(count: float) -> str:
    """Return a weighted row count, without trailing zeros.

    >>> format_count(17), format_count(7 + 14 / 15), format_count(0.00012345)
    ('17', '7.933', '0.000123')
    """
    if count < 0.1:
        return f"{count:.3g}"
    return f"{count:.3f}".rstrip("0").rstrip(".")
