"""Outline dicts: the trees without counts that tutorials and homework programs build.

    {"texture": {"clear": {...}, "blurry": "no"}}      a leaf is a label, or {any key: "no"}
    {"texture": {("clear", "faint"): ..., ...}}        category subsets
    {"density": {"<=0.381": ..., ">0.381": ...}}       also "density<=0.381", ≤, 小于, or < and >=
    {"density<=0.381": {"yes": ..., "no": ...}}        also Y and N, 是 and 否, True and False
    {"density <= 0.381": [if_true, if_false]}
    {"texture == clear": {"yes": ..., "no": ...}}      one category against the rest; also =

parse_outline converts each of these to an OutlineNode.
"""

from __future__ import annotations

import operator
import re
import reprlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import pandas as pd

from ..utils.core import MAX_DEPTH, Row, Tree, get_column
from ..utils.datetimes import is_time_text, to_common_type
from ..utils.messages import format_list, format_value
from ..utils.scalars import get_branch_categories, match_value, to_python_scalar
from ..utils.type_aliases import BranchKey, Scalar, Threshold
from ..utils.validation import check_frame, check_row

INTERNAL_NODE_LABEL = "…"  # an outline has no label there; a truncated plot shows this one
INEQUALITY = re.compile(r"([^<>]*?)(<=|>=|<|>)([^<>]+)")
EQUALITY = re.compile(r"([^=]*?)(!=|==?)(.+)")
OPERATOR_SPELLINGS = {  # the longer ones first
    **dict.fromkeys(["小于等于", "不大于", "≤"], "<="),
    **dict.fromkeys(["大于等于", "不小于", "≥"], ">="),
    "小于": "<",
    "大于": ">",
    "≠": "!=",
}
OPERATORS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt}
NEGATED_OPERATORS = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "=": "!=", "!=": "="}
TRUE_KEYS = ("是", "y", "yes", "true", "1")
FALSE_KEYS = ("否", "n", "no", "false", "0")


class OutlineError(ValueError):
    """A node that is in none of the accepted forms."""

    def __init__(self, node: object, path: tuple[tuple[Any, BranchKey], ...]) -> None:
        """Store the text of ``node``, and its (attribute, branch key) pairs from the root."""
        self.text = reprlib.repr(node)
        self.path = path
        super().__init__(
            "a node must be a label or {attribute: {value: subtree}}, such as "
            f"{{'sky': {{'sun': 'go', 'rain': 'stay'}}}}, got {self.text}"
        )


class Comparison(NamedTuple):
    """The condition of one branch of a threshold split, or of one category against the rest."""

    attribute: Scalar
    operator: str  # a key of NEGATED_OPERATORS
    operand: Threshold  # a threshold, or the text of a category

    def is_satisfied(self, value: Any) -> bool:
        """Return whether a known ``value`` follows this branch."""
        if self.operator not in OPERATORS:
            is_equal = match_value(value, [self.operand]) == self.operand
            return bool(is_equal == (self.operator == "="))
        pair: Any = to_common_type(value, self.operand, self.attribute)
        return bool(OPERATORS[self.operator](*pair))

    def negate(self) -> Comparison:
        """Return the condition of the other branch."""
        return self._replace(operator=NEGATED_OPERATORS[self.operator])


class OutlineNode(NamedTuple):
    """A node of an outline. A leaf has no branches."""

    name: Any  # the label of a leaf; otherwise the dict key, which is a column name or a comparison
    branches: dict[BranchKey, OutlineNode]
    comparisons: dict[BranchKey, Comparison]  # empty unless the node reads as a comparison


def is_outline(tree: object) -> bool:
    """Return whether ``tree`` is a dict, but not a node from build_tree."""
    return isinstance(tree, dict) and not (len(tree) > 1 and "label" in tree and "counts" in tree)


def parse_outline(node: Any, path: tuple[tuple[Any, BranchKey], ...] = ()) -> OutlineNode:
    """Convert an outline dict, or a label. Raise ValueError for any other form.

    >>> root = parse_outline({"x <= 0.8": ["low", {"label": "high"}]})
    >>> root.comparisons[False], root.branches[False].name
    (Comparison(attribute='x', operator='>', operand=0.8), 'high')
    """
    if len(path) > MAX_DEPTH:
        raise ValueError(f"the depth of the tree must be at most {MAX_DEPTH}")
    if pd.api.types.is_scalar(node) or isinstance(node, pd.Interval):
        return OutlineNode(to_python_scalar(node), {}, {})
    if not isinstance(node, dict) or len(node) != 1:
        raise OutlineError(node, path)
    [(name, children)] = node.items()
    if isinstance(children, str) or (name == "label" and pd.api.types.is_scalar(children)):
        return parse_outline(children)
    if isinstance(children, (list, tuple)) and len(children) == 2 and parse_comparison(name):
        children = dict(zip([True, False], children))
    if not isinstance(children, dict) or not children:
        raise OutlineError(node, path)
    name = to_python_scalar(name)
    branches = {
        convert_key(key): parse_outline(child, (*path, (name, key)))
        for key, child in children.items()
    }
    return OutlineNode(name, branches, parse_comparisons(name, list(branches)))


def convert_key(key: Any) -> Any:
    """Return a branch key with Python scalars in place of NumPy scalars."""
    return (
        tuple(map(to_python_scalar, key))
        if isinstance(key, (tuple, frozenset))
        else to_python_scalar(key)
    )


def parse_comparisons(name: Any, keys: list[BranchKey]) -> dict[BranchKey, Comparison]:
    """Return the comparison of each of two complementary branches, or {} for any other node."""
    if len(keys) != 2:
        return {}
    first, second = map(parse_comparison, keys)
    if first and second and {first.operator, second.operator} == {"<", ">"}:
        first, second = (
            each._replace(operator="<=") if each.operator == "<" else each
            for each in (first, second)
        )
    if first and second and first.negate() == second and first.attribute in ("", str(name)):
        return {keys[0]: first._replace(attribute=name), keys[1]: second._replace(attribute=name)}
    question = parse_comparison(name)
    true_keys = [key for key in keys if str(key).lower() in TRUE_KEYS]
    false_keys = [key for key in keys if str(key).lower() in FALSE_KEYS]
    if question and question.attribute and true_keys and false_keys:
        return {true_keys[0]: question, false_keys[0]: question.negate()}
    return {}


def parse_comparison(text: object) -> Comparison | None:
    """Parse text such as "density <= 0.381", "≤0.381" or "sky == sun". Return None otherwise."""
    if not isinstance(text, str):
        return None
    text = text.rstrip("?？")
    normalized = text
    for spelling, symbol in OPERATOR_SPELLINGS.items():
        normalized = normalized.replace(spelling, symbol)
    match = INEQUALITY.fullmatch(normalized)
    if match and not match[1].strip().endswith("="):  # in age = <=30, the operand is a category
        attribute, symbol, threshold = map(str.strip, match.groups())
        with suppress(ValueError):
            return Comparison(attribute, symbol, float(threshold))
        return Comparison(attribute, symbol, threshold) if is_time_text(threshold) else None
    if match := EQUALITY.fullmatch(text.replace("≠", "!=")):
        attribute, symbol, category = map(str.strip, match.groups())
        return Comparison(attribute, symbol.replace("==", "="), category.strip("'\""))
    return None


def get_compared_attribute(node: OutlineNode) -> Scalar | None:
    """Return the attribute of the comparisons of ``node``, or None."""
    return next((comparison.attribute for comparison in node.comparisons.values()), None)


def iterate_outline_nodes(node: OutlineNode) -> Iterator[OutlineNode]:
    """Yield ``node`` and its descendants in preorder."""
    yield node
    for child in node.branches.values():
        yield from iterate_outline_nodes(child)


def outline_to_tree(outline: dict[Any, Any]) -> Tree:
    """Convert an outline to nodes with empty counts. The root's counts list all the labels.

    >>> outline_to_tree({"sky": {"sun": "go"}})["branches"]
    {'sun': {'label': 'go', 'counts': {}}}
    """

    def convert_node(node: OutlineNode) -> Tree:
        if not node.branches:
            return {"label": str(node.name), "counts": {}}
        children = {key: convert_node(child) for key, child in node.branches.items()}
        leaf = {"label": INTERNAL_NODE_LABEL, "counts": {}}
        return leaf | {"attribute": node.name, "branches": children}

    root = parse_outline(outline)
    labels = [str(node.name) for node in iterate_outline_nodes(root) if not node.branches]
    return convert_node(root) | {"counts": dict.fromkeys([*labels, INTERNAL_NODE_LABEL], 0)}


def predict_with_outline(outline: dict[Any, Any], data: pd.DataFrame | Row) -> Any:
    """Return the label of one row, or a Series of labels for a frame.

    >>> predict_with_outline({"sky": {"sun": "go", "rain": "stay"}}, {"sky": "rain"})
    'stay'
    """
    root = parse_outline(outline)
    if isinstance(data, pd.DataFrame):
        check_frame(data)
        labels = [follow_outline(root, row)[0] for row in data.to_dict("records")]
        return pd.Series(labels, data.index, name="predicted")
    check_row(data)
    label, _ = follow_outline(root, data)
    return label


def follow_outline(node: OutlineNode, row: Row) -> tuple[Any, list[BranchKey]]:
    """Return the label and the branch keys for ``row``. Raise ValueError if it has no branch."""
    path_keys = []
    while node.branches:
        is_column = node.name in row or not node.comparisons
        attribute = node.name if is_column else get_compared_attribute(node)
        value = get_column(row, attribute)
        keys = list_matching_keys(node, attribute, value)
        if not keys:
            raise ValueError(
                f"{format_value(attribute)!r} must be one of {format_list(node.branches)}, "
                f"got {value!r}"
            )
        path_keys.append(keys[0])
        node = node.branches[keys[0]]
    return node.name, path_keys


def list_matching_keys(node: OutlineNode, attribute: Any, value: Any) -> list[BranchKey]:
    """Return the branch keys of ``node`` that ``value`` of column ``attribute`` satisfies."""
    category = to_python_scalar(value)
    is_category_name = isinstance(category, str) and category in node.branches  # such as "<=30"
    if attribute == get_compared_attribute(node) and category is not None and not is_category_name:
        return [key for key, test in node.comparisons.items() if test.is_satisfied(value)]
    if category in node.branches:
        return [category]
    if category is not None and () in node.branches:  # the sibling of a branch for missing values
        return [()]
    return [key for key in node.branches if category in get_branch_categories(key)]
