"""Export of a tree as text, rules, decision paths, SQL, DOT styles and matplotlib plots."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..prediction.path_ends import find_row_path
from ..prediction.row_predictor import traverse_rows
from ..tree.outline import follow_outline, is_outline, parse_outline
from ..utils.core import Row, Tree
from ..utils.runtime import import_optional
from ..utils.type_aliases import BranchKey
from ..utils.validation import check_integer
from .node_style import prepare_plot
from .paths import format_path_note


def plot(
    tree: Tree,
    *,
    ax: Any = None,
    max_depth: int | None = None,
    figures: bool = True,
    highlight: Row | None = None,
    max_splits: int | None = None,
) -> Any:
    """Draw a tree to fill ``ax``, or on a new figure of its own size, and return the Axes.

    A tree of up to 30 leaves is drawn completely. A larger one is truncated, with a warning, to a
    legible depth. ``figures=False`` omits the node statistics, as for an outline dict.
    ``highlight`` is a row, as a dict or a Series, whose decision path is emphasized.
    ``max_splits`` draws only the first splits of the book's recursion, in the whole tree's layout.

    >>> import id3
    >>> ax = plot(id3.build_tree(id3.watermelon().rename(columns={"纹理": "texture"})))
    >>> ax.texts[0].get_text(), len(ax.patches)
    ('texture', 14)
    """
    if max_splits is not None:
        check_integer("max_splits", max_splits)
    root, style = prepare_plot(tree, max_depth, figures)
    if highlight is not None:
        keys, note = find_highlighted_path(tree, highlight)
        nodes = [root]
        for key in keys:
            nodes.append(nodes[-1]["branches"][key])
        title = f"{style.title}\nHighlighted row {note}".strip() if note else style.title
        style = style._replace(title=title, highlighted_ids=set(map(id, nodes)))
    import_optional("matplotlib.font_manager")
    from .drawing import draw_tree  # matplotlib is optional, and slow to import

    return draw_tree(root, style, ax, max_depth, max_splits)


def find_highlighted_path(tree: Tree, row: Row) -> tuple[list[BranchKey], str]:
    """Return the branch keys of the decision path of ``row``, and its note if it has one."""
    if not isinstance(row, (Mapping, pd.Series)):
        raise TypeError(
            f"highlight must be a dict or a Series, such as data.iloc[0], got {type(row).__name__}"
        )
    if is_outline(tree):
        _, keys = follow_outline(parse_outline(tree), row)
        return keys, ""
    edges, node, fraction = find_row_path(*traverse_rows(tree, [row]))
    return [edge.key for edge in edges], format_path_note(node, fraction)
