"""Decision paths as text."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any, overload

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..prediction import predictor
from ..prediction.path_ends import PathEnds, find_path_ends, find_row_path
from ..prediction.row_predictor import RowTraversal, traverse_rows
from ..tree.formats import get_table_format
from ..utils.core import Row, Tree, validate_tree
from ..utils.messages import format_value
from ..utils.type_aliases import Scalar
from .conditions import add_condition, iterate_conditions, join_conditions
from .text import format_percent


@overload
def decision_path(tree: Tree, data: pd.DataFrame) -> pd.Series: ...
@overload
def decision_path(tree: Tree, data: Row) -> list[str]: ...
def decision_path(tree: Tree, data: pd.DataFrame | Row) -> Any:
    """Return the conditions that a row satisfies, root first, with one for each attribute.

    For a frame, return a Series in which they are joined as in ``rules``. A row that is distributed
    over branches follows its largest fraction. A last item in parentheses says so, or names the
    column of an unseen category that stopped the row.

    >>> import id3
    >>> tree = id3.build_tree(id3.watermelon())
    >>> decision_path(tree, {"纹理": "稍糊", "触感": "软粘"})
    ['纹理 = 稍糊', '触感 = 软粘']
    >>> decision_path(tree, {"纹理": "稍糊", "触感": None})
    ['纹理 = 稍糊', '触感 = 硬滑', '(distributed over branches: 80% on this path)']
    >>> decision_path(tree, id3.watermelon())[7]
    '纹理 = 稍糊 and 触感 = 软粘'
    """
    validate_tree(tree)
    if not isinstance(data, pd.DataFrame):
        conditions, note = describe_path(tree, *traverse_rows(tree, [data]))
        return [*conditions, note] if note else conditions
    texts: Any
    if traversals := predictor.traverse_if_small(tree, data):
        texts = [join_path(*describe_path(tree, traversal)) for traversal in traversals]
    else:
        texts = format_paths(tree, find_path_ends(tree, data, predictor.apply(tree, data)))
    return pd.Series(texts, data.index, object, name="condition")


def describe_path(tree: Tree, traversal: RowTraversal) -> tuple[list[str], str]:
    """Return the conditions of one row's decision path, and its note if it has one."""
    edges, node, fraction = find_row_path(traversal)
    formats = get_table_format(tree).columns
    conditions: dict[Scalar, str] = {}
    for length in range(1, len(edges) + 1):
        conditions = add_condition(conditions, edges[:length], formats)
    return list(conditions.values()), format_path_note(node, fraction)


def join_path(conditions: Collection[str], note: str) -> str:
    """Return a decision path as one line."""
    text = join_conditions(conditions)
    return f"{text} {note}" if note else text


def format_paths(tree: Tree, ends: PathEnds) -> NDArray[np.object_]:
    """Return the (row_count,) joined conditions of the paths that have ``ends``."""
    conditions_by_id = {id(node): conditions for node, conditions in iterate_conditions(tree)}

    def format_path(node_index: int, fraction: float) -> str:
        node = ends.nodes[node_index]
        return join_path(conditions_by_id[id(node)].values(), format_path_note(node, fraction))

    return map_path_ends(format_path, ends)


def map_path_ends(function: Callable[[int, float], object], ends: PathEnds) -> NDArray[np.object_]:
    """Return function(node index, fraction) for each row. It is called once per distinct pair."""
    fraction_codes, fractions = pd.factorize(ends.fraction)
    pair_codes, pair_keys = pd.factorize(fraction_codes * len(ends.nodes) + ends.node)
    fraction_indices, node_indices = np.divmod(pair_keys, len(ends.nodes))
    results = map(function, node_indices.tolist(), fractions.take(fraction_indices).tolist())
    return np.fromiter(results, object).take(pair_codes)


def format_path_note(node: Tree, fraction: float) -> str:
    """Return why a path that ends at ``node`` does not describe the whole row, or ""."""
    if fraction < 1:
        return f"(distributed over branches: {format_percent(fraction)} on this path)"
    if "branches" in node:
        return f"(unseen category in {format_value(node['attribute'])})"
    return ""
