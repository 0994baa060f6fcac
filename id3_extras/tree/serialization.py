"""Conversion of a tree to and from JSON."""

from __future__ import annotations

import itertools
import json
import math
import re
from collections.abc import Callable, Iterable
from typing import Any

from toolz import concat, groupby, pluck

from ..utils.core import (
    MAX_DEPTH,
    Tree,
    depth,
    get_children,
    list_internal_nodes,
    validate_tree,
)
from ..utils.datetimes import get_threshold_type, threshold_to_float
from ..utils.runtime import pause_garbage_collection
from ..utils.scalars import SCALAR_TYPES, THRESHOLD_KEYS, get_branch_categories
from .formats import get_table_format, is_valid_table_format
from .nodes import get_row_count, is_distilled_tree, is_mdl_tree, list_nodes
from .routing import ROUTING_KEYS, has_valid_routing

FORMAT_NAME = "id3.py tree"
FORMAT_VERSION = 5  # each version is a superset of the previous one, so one parser reads them all
CLASS_DICT_KEYS = {"counts", "class_weights", "probabilities"}  # saved as [class, number] pairs
LEAF_KEYS = {"target", "criterion", "prior", "weighted", "formats", "label", *CLASS_DICT_KEYS}
STRING_OR_INFINITY = re.compile(r'("(?:[^"\\]|\\.)*")|Infinity')


def to_json(tree: Tree) -> str:
    """Return ``tree`` as JSON, one node per line. A branch refers to its child by list index.

    >>> from id3 import build_tree, watermelon
    >>> print(to_json(build_tree(watermelon(), max_depth=0)))
    {"format": "id3.py tree", "version": 5, "nodes": [
    {"target": "好瓜", "label": "否", "counts": [["是", 8], ["否", 9]]}
    ]}
    """
    validate_tree(tree)
    encode = json.JSONEncoder(ensure_ascii=False).encode
    child_indices = itertools.count(1)
    lines = []
    for node in list_nodes(tree, list_internal_nodes(tree)):
        record = node | {name: list(node[name].items()) for name in node.keys() & CLASS_DICT_KEYS}
        if "branches" in node:
            record["branches"] = list(zip(node["branches"], child_indices))
        lines.append(encode(record))
    nodes = ",\n".join(lines)
    if "Infinity" in nodes:  # not valid JSON, whereas 1e999 is valid and overflows to infinity
        nodes = STRING_OR_INFINITY.sub(lambda match: match[1] or "1e999", nodes)
    return f'{{"format": "{FORMAT_NAME}", "version": {FORMAT_VERSION}, "nodes": [\n{nodes}\n]}}'


def from_json(text: str | bytes) -> Tree:
    """Return the tree that ``to_json`` wrote, in this release or an earlier one.

    >>> from id3 import build_tree, watermelon
    >>> tree = build_tree(watermelon())
    >>> from_json(to_json(tree)) == tree
    True
    """
    with pause_garbage_collection():
        tree = link_nodes(parse_node_records(text))
    if depth(tree) > MAX_DEPTH:
        raise ValueError(f"the saved tree's depth must be at most {MAX_DEPTH}, got {depth(tree)}")
    internal_nodes = list_internal_nodes(tree)
    all_nodes = list_nodes(tree, internal_nodes)
    if not has_valid_labels(tree, all_nodes):
        raise ValueError("the saved tree is corrupt: a label is not one of its classes")
    if not has_value_for_each_class(tree, all_nodes):
        raise ValueError("the saved tree is corrupt: a class has no weight or no probability")
    for attribute, nodes in groupby("attribute", internal_nodes).items():
        # A node with the key () only tests for a missing value, so it fits any column type.
        thresholds = [node.get("threshold") for node in nodes if () not in node["branches"]]
        if len(set(map(get_threshold_type, thresholds))) > 1:
            raise ValueError(f"the saved tree is corrupt: column {attribute!r} has two types")
    return tree


def parse_node_records(text: str | bytes) -> list[Tree]:
    """Parse the JSON document, check its format and version, and return its list of nodes."""
    try:
        document = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"text must be JSON from to_json: {error}") from None
    has_format = isinstance(document, dict) and document.get("format") == FORMAT_NAME
    if not has_format or not isinstance(document.get("nodes"), list):
        raise ValueError(f"text must be JSON from to_json, with format {FORMAT_NAME!r} and nodes")
    version = document.get("version")
    if version not in range(1, FORMAT_VERSION + 1):
        raise ValueError(
            f"the saved tree's version must be 1 to {FORMAT_VERSION}, got {version!r}; "
            "update id3.py and id3_extras"
        )
    return list(document["nodes"])


def link_nodes(records: list[Tree]) -> Tree:
    """Attach each node to its parent, from the last record to the first. Return the root."""
    unlinked: dict[int, Tree] = {}  # by index; popping makes a second reference to a node fail
    for index, record in reversed(list(enumerate(records))):
        try:
            node = decode_node(record, pop_child=unlinked.pop)
            is_valid = is_valid_leaf(node) and (node.keys() <= LEAF_KEYS or is_valid_split(node))
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
            is_valid = False
        if not is_valid:
            raise ValueError(f"the saved tree is corrupt at node {index}")
        unlinked[index] = node
    if list(unlinked) != [0] or not unlinked[0]["counts"]:
        raise ValueError("the saved tree is corrupt: it has no root")
    return unlinked[0]


def decode_node(record: Tree, pop_child: Callable[[int], Tree]) -> Tree:
    """Convert a JSON record to a node. ``pop_child`` returns the node with a given index."""
    node = record | {name: dict(record[name]) for name in record.keys() & CLASS_DICT_KEYS}
    if "branches" in record:
        node["branches"] = {decode_key(key): pop_child(index) for key, index in record["branches"]}
        node |= {name: decode_key(record[name]) for name in record.keys() & ROUTING_KEYS}
        if len(node["branches"]) < len(record["branches"]):
            raise ValueError("duplicate branch key")
    return node


def decode_key(key: Any) -> Any:
    """Convert a category subset from a JSON list back to a tuple."""
    return tuple(key) if isinstance(key, list) else key


def has_valid_labels(tree: Tree, nodes: list[Tree]) -> bool:
    """Return whether each label is a class with nonzero probability at its node."""
    if is_mdl_tree(tree):
        return all(node["label"] in tree["counts"] for node in nodes)
    return all(node["label"] in (node["counts"] or tree["counts"]) for node in nodes)


def has_value_for_each_class(tree: Tree, nodes: list[Tree]) -> bool:
    """Return whether any class weights and stored probabilities cover exactly the classes."""
    class_dicts: list[Any] = [tree.get("class_weights", tree["counts"])]
    if is_distilled_tree(tree):
        class_dicts += [node.get("probabilities", {}) for node in nodes]
    return all(class_dict.keys() == tree["counts"].keys() for class_dict in class_dicts)


def are_scalars(values: Iterable[object]) -> bool:
    """Return whether each value is a str, int, bool, or a float other than NaN."""
    return all(type(value) in SCALAR_TYPES and value == value for value in values)


def is_valid_leaf(node: Tree) -> bool:
    """Return whether build_tree could have produced the label and the numbers of ``node``."""
    counts = node["counts"]
    names = [node["label"], node.get("target", ""), node.get("criterion", ""), *counts]
    numbers = [*counts.values(), node.get("prior", 1), *node.get("class_weights", {}).values()]
    if "formats" in node and not is_valid_table_format(get_table_format(node)):
        return False
    if "probabilities" in node:
        probabilities = node["probabilities"].values()
        if min(probabilities) < 0 or not math.isclose(sum(probabilities), 1):
            return False
    return are_scalars(names) and all(0 < number < math.inf for number in numbers)


def is_valid_split(node: Tree) -> bool:
    """Return whether build_tree could have produced the branches of ``node``."""
    keys = tuple(node["branches"])
    if node.keys() - LEAF_KEYS - ROUTING_KEYS != {"attribute", "branches"}:
        is_finite = math.isfinite(threshold_to_float(node["threshold"], is_utc=False))
        if keys != THRESHOLD_KEYS or not is_finite:
            return False
    categories = list(concat(map(get_branch_categories, keys)))
    if not are_scalars([node["attribute"], *categories]):
        return False
    has_duplicates = len(set(categories)) < len(categories)
    if has_duplicates or not keys or not has_valid_routing(node):
        return False
    children = get_children(node)
    children_row_count = sum(map(get_row_count, children))
    children_classes = set(concat(pluck("counts", children)))
    has_equal_total = math.isclose(children_row_count, get_row_count(node), rel_tol=1e-6)
    return has_equal_total and children_classes <= node["counts"].keys()
