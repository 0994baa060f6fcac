"""Categories that a tree does not have: a warning, or an error if their type can never match."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from toolz import concat, pluck, unique

from ..utils.core import Tree, UnseenCategoryWarning, list_internal_nodes
from ..utils.messages import format_list, warn
from ..utils.scalars import get_branch_categories
from ..utils.type_aliases import Scalar

MAX_LISTED_CATEGORIES = 5
NUMBER_OR_BOOLEAN = re.compile(r"-?\d+\.?\d*|true|false", re.IGNORECASE)
INTERVAL = re.compile(r"[(\[]-?[\d.inf]+, -?[\d.inf]+[)\]]")  # str() of a pd.cut bin
ZERO_FRACTION = re.compile(r"\.0(?!\d)")


def warn_on_unseen_categories(tree: Tree, attribute: Scalar, row_counts: Mapping[Any, int]) -> None:
    """Warn once about the categories of ``attribute`` in ``row_counts`` that ``tree`` lacks."""
    known = collect_categories(list_internal_nodes(tree), attribute)
    unseen = [category for category in row_counts if category not in known]
    if not unseen or not known:
        return
    check_category_types(attribute, unseen, known)
    row_count = sum(row_counts[category] for category in unseen)
    warn(
        f"unseen category in column {attribute!r} ({row_count:,} "
        f"{'row' if row_count == 1 else 'rows'}): {format_list(unseen, MAX_LISTED_CATEGORIES)}; "
        f"the tree has {format_list(known, MAX_LISTED_CATEGORIES)}",
        UnseenCategoryWarning,
    )


def check_category_types(
    attribute: Scalar, unseen: list[Scalar], known: Collection[Scalar]
) -> None:
    """Raise ValueError for a number if ``known`` is all text, or for "1" if it has no text."""
    text_count = sum(isinstance(category, str) for category in known)
    for category in unseen:
        if isinstance(category, str):
            is_mismatch = text_count == 0 and NUMBER_OR_BOOLEAN.fullmatch(category) is not None
        else:
            is_mismatch = text_count == len(known)
        if is_mismatch:
            raise ValueError(
                f"column {attribute!r} must have the type of the tree's categories "
                f"{format_list(known)}, got {category!r}"
            )


def collect_categories(internal_nodes: list[Tree], attribute: Scalar) -> dict[Scalar, None]:
    """Return the categories in the branch keys of splits on ``attribute``, as an ordered set."""
    nodes = [node for node in internal_nodes if node["attribute"] == attribute]
    keys = unique(concat(pluck("branches", nodes)))
    return dict.fromkeys(concat(map(get_branch_categories, keys)))


def is_interval(category: object) -> bool:
    """Return whether ``category`` is the text of a numeric interval."""
    return isinstance(category, str) and INTERVAL.fullmatch(category) is not None


def match_intervals(categories: list[Any], known: Iterable[Scalar]) -> list[Any]:
    """Spell each interval as in ``known``. pandas makes the bounds floats next to a missing value.

    >>> match_intervals([None, "(0.0, 30.0]"], known=["(0, 30]", "(30, 60]"])
    [None, '(0, 30]']
    """
    spellings = {ZERO_FRACTION.sub("", str(text)): text for text in known if is_interval(text)}
    return [
        spellings.get(ZERO_FRACTION.sub("", category), category)
        if is_interval(category)
        else category
        for category in categories
    ]
