"""The hyperparameters of training, and their validation."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..utils.core import Criterion
from ..utils.validation import check_choice, check_integer, check_number
from .dataset import Dataset

CRITERIA = ("gain", "entropy", "gain_ratio", "gini", "mdl")
MDL_OPTIONS = {"criterion": "mdl", "two_way": True}  # of --real-data, and the estimator's defaults
DISTILLED_LEAF_COUNT = 15  # the default max_leaves with distillation; it fits on a slide
PERCENTAGE = re.compile(r"\d*\.?\d+ *%")


class TreeParams(NamedTuple):
    """The validated options of build_tree."""

    criterion: str = "gain"  # one of CRITERIA, except "entropy"
    two_way: bool = False  # split categories into two subsets
    min_gain: float = 0.0  # a node whose best gain is lower becomes a leaf
    max_depth: int | None = None  # a node at this depth becomes a leaf
    min_rows: float = 0.0  # a split needs two branches with this weighted row count
    max_leaves: int | None = None  # prune best-first to this many leaves

    @property
    def is_mdl(self) -> bool:
        """Return whether splits have an MDL penalty, and missing values follow a single branch."""
        return self.criterion == "mdl"

    @property
    def uses_gain_ratio(self) -> bool:
        """Return whether the gain is divided by the split information."""
        return self.criterion == "gain_ratio"


def validate_params(
    dataset: Dataset,
    criterion: str | Criterion = "gain",
    two_way: bool = False,
    min_gain: float = 0.0,
    max_depth: int | None = None,
    min_rows: float | str = 0,
    max_leaves: int | None = None,
) -> TreeParams:
    """Return the options as TreeParams. Raise ValueError if one is invalid."""
    if callable(criterion):  # id3.py trains that tree, and chooses thresholds by information gain
        criterion = "gain"
    check_choice("criterion", criterion, CRITERIA)
    if criterion == "entropy":
        criterion = "gain"
    check_choice("two_way", two_way, [True, False])
    check_number("min_gain", min_gain)
    if max_depth is not None:
        check_integer("max_depth", max_depth)
    if max_leaves is not None:
        check_integer("max_leaves", max_leaves, minimum=1)
        max_leaves = int(max_leaves)
    min_row_count = resolve_min_rows(min_rows, float(dataset.sample_weight.sum()))
    return TreeParams(criterion, bool(two_way), min_gain, max_depth, min_row_count, max_leaves)


def resolve_min_rows(min_rows: float | str, total_weight: float) -> float:
    """Return ``min_rows`` as a row count. A percentage, or a number below 1, is a fraction."""
    if isinstance(min_rows, str) and PERCENTAGE.fullmatch(min_rows):
        return float(min_rows[:-1]) * total_weight / 100
    check_number("min_rows", min_rows)
    value = float(min_rows)
    return value * total_weight if value < 1 else value
