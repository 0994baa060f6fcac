"""Where a value goes at an internal node. No other module reads the keys "gaps" and "rest".

1. A missing value follows the missing branch. Without one, it is distributed over all branches.
2. A known value follows the branch whose key it matches, or else the default branch.
3. Without either, it is distributed in an MDL tree, and in any other tree it stops at the node.

A row also stops at the node if its branch is empty, or its fraction is too small to distribute.
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import Literal, NamedTuple, TypeAlias

from toolz import concat

from ..utils.core import Tree, get_children
from ..utils.scalars import get_branch_categories
from ..utils.type_aliases import BranchKey, Scalar
from .nodes import get_row_count, is_mdl_tree

# Up to this many training rows, no fractional instance is dropped, exactly as in id3.py.
MAX_EXACT_ROW_COUNT = 100
MIN_FRACTION = 0.000999  # a row is not distributed into fractions that average below 1/1000
ROUTING_KEYS = {"gaps", "rest"}  # node keys whose value is a branch key


class NoBranch(Enum):
    """The result of a lookup that finds no branch. None cannot be that, since it is a key."""

    NO_BRANCH = 0


NO_BRANCH: Literal[NoBranch.NO_BRANCH] = NoBranch.NO_BRANCH
OptionalKey: TypeAlias = BranchKey | NoBranch


class Routing(NamedTuple):
    """The branches of an internal node for the values that match no branch key."""

    missing_key: OptionalKey = NO_BRANCH  # receives missing values
    default_key: OptionalKey = NO_BRANCH  # receives unseen categories


def has_routing(node: Tree) -> bool:
    """Return whether an internal node has a missing branch or a default branch."""
    return "gaps" in node or "rest" in node or None in node["branches"]


def get_routing(node: Tree) -> Routing:
    """Return the routing of an internal node.

    >>> get_routing({"branches": {None: {}, (): {}}, "rest": ()})
    Routing(missing_key=None, default_key=())
    """
    missing_key = node.get("gaps", None if None in node["branches"] else NO_BRANCH)
    return Routing(missing_key, node.get("rest", NO_BRANCH))


def encode_routing(routing: Routing) -> Tree:
    """Return the items with which a node stores ``routing``. The branch None needs no item."""
    items: Tree = {}
    if routing.missing_key not in (NO_BRANCH, None):
        items["gaps"] = routing.missing_key
    if routing.default_key is not NO_BRANCH:
        items["rest"] = routing.default_key
    return items


def find_branch(node: Tree, value: Scalar | None) -> OptionalKey:
    """Return the key of the branch for a category, for "<=" or ">", or for None if missing."""
    if value in node["branches"]:
        return value
    if value is None:
        return get_routing(node).missing_key
    keys: Iterable[BranchKey] = node["branches"]
    for key in keys:
        if value in get_branch_categories(key):
            return key
    return get_routing(node).default_key


def list_excluded_categories(node: Tree, key: BranchKey) -> tuple[Scalar, ...] | None:
    """Return the categories of the other branches if ``key`` is the default branch, else None."""
    if key != get_routing(node).default_key:
        return None
    other_keys = [other_key for other_key in node["branches"] if other_key != key]
    return tuple(concat(map(get_branch_categories, other_keys)))


def has_valid_routing(node: Tree) -> bool:
    """Return whether training could have produced the routing of a loaded internal node."""
    keys = tuple(node["branches"])
    default_key = get_routing(node).default_key
    if "threshold" in node and default_key is not NO_BRANCH:
        return False
    if () in keys and keys != (None, default_key):  # () has no category of its own
        return False
    return all(node["branches"][node[name]]["counts"] for name in node.keys() & ROUTING_KEYS)


def distributes_unseen_categories(tree: Tree) -> bool:
    """Return whether a known value with no branch is distributed like a missing value."""
    return is_mdl_tree(tree)


def get_min_fraction(tree: Tree) -> float:
    """Return MIN_FRACTION, or 0 for a small tree, which is traversed exactly as in id3.py."""
    return MIN_FRACTION if get_row_count(tree) > MAX_EXACT_ROW_COUNT else 0.0


def list_nonempty_children(node: Tree) -> list[Tree]:
    """Return the children that have training rows, over which a row can be distributed."""
    return [child for child in get_children(node) if child["counts"]]
