"""A worked solution as plain data, without wording or layout, and the limits on its size."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..preprocessing.parameters import TreeParams
from ..tree.nodes import Edge, get_class_proportions
from ..utils.core import Counts, Tree, list_best
from ..utils.type_aliases import BranchKey, FloatArray, IntArray, Probabilities
from .trace import Candidate

RowLabels: TypeAlias = NDArray[np.object_]  # (row_count,) what the solution calls each row

MAX_LIST_LENGTH = 20  # of rows, branches or thresholds; a longer list is truncated
TRUNCATED_LIST_LENGTH = 10
MAX_CALCULATED_NODES = 300  # deeper nodes show only their scores
MAX_SHOWN_LEAVES = 50
MAX_SHOWN_ROWS = 30
MAX_SHOWN_COLUMNS = 12


class RowSet(NamedTuple):
    """A set of rows, truncated for display."""

    labels: list[object]  # of the shown rows
    weights: list[float]  # of the shown rows
    row_count: int  # of the complete set


class Subset(NamedTuple):
    """Training rows with their statistics."""

    rows: RowSet
    counts: Counts
    impurity: float  # entropy or Gini impurity


class BinarySplit(NamedTuple):
    """One threshold, or one category against the rest."""

    value: BranchKey  # the threshold or the category
    sizes: list[float]  # weighted row count of each branch
    impurities: list[float]  # of each branch
    children_impurity: float  # conditional entropy or Gini index


class SplitCalculation(NamedTuple):
    """The intermediate values of one candidate's score."""

    known: Subset  # the rows with a value
    missing: RowSet  # the other rows
    known_fraction: float  # the book's rho
    sorted_values: list[str]  # the shown values of an attribute that has thresholds
    alternatives: list[BinarySplit]  # the shown binary splits that satisfy min_rows
    alternative_count: int  # all thresholds or categories
    branches: list[tuple[Edge, Subset]]  # the shown branches
    sizes: list[float]  # weighted row count of every branch
    children_impurity: float  # conditional entropy or Gini index
    split_information: float  # the book's IV

    @property
    def has_missing(self) -> bool:
        """Return whether some rows of the node have no value for the attribute."""
        return self.missing.row_count > 0


class NodeExplanation(NamedTuple):
    """How one node was decided. The last three fields are empty beyond MAX_CALCULATED_NODES."""

    node: Tree  # in the unpruned tree
    path: tuple[Edge, ...]
    children: list[NodeExplanation]
    probabilities: Probabilities  # which determine its label
    stop_reason: str = "empty"  # of a leaf
    candidates: Sequence[Candidate] = ()
    subset: Subset | None = None  # all rows of the node
    calculations: Sequence[SplitCalculation] = ()  # one per candidate
    exclusion_reasons: Mapping[Hashable, str] = {}  # by attribute that is not a candidate

    @property
    def has_majority_label(self) -> bool:
        """Return whether the label is the only majority class, and so needs no explanation."""
        if len(self.node["counts"]) <= 1:
            return True
        return list_best(get_class_proportions(self.node)) == [self.node["label"]]


class ValidationScore(NamedTuple):
    """The result of one version of the tree on the validation set."""

    correct_count: float  # in the whole tree
    correct_rows: RowSet | None  # at one node, if that has its calculation


class PruningStep(NamedTuple):
    """One pruning decision: to split a leaf, or to replace a subtree by a leaf."""

    explanation: NodeExplanation
    validation_rows: RowSet | None  # that reach the node, if that has its calculation
    before: ValidationScore
    after: ValidationScore
    is_applied: bool


class PruningResult(NamedTuple):
    """The steps and the result of one pruning method."""

    steps: list[PruningStep]
    tree: Tree
    correct_count: float


class PruningComparison(NamedTuple):
    """No pruning, pre-pruning and post-pruning with one validation set."""

    table: pd.DataFrame | None  # the labeled validation rows, if they are few
    rows: RowSet
    has_fractional_rows: bool  # a missing value distributes some row over branches
    unpruned: PruningResult
    pre_pruning: PruningResult
    post_pruning: PruningResult


class Solution(NamedTuple):
    """Everything that a worked solution shows."""

    table: pd.DataFrame | None  # the training rows, if they are few
    attributes: list[Hashable]
    params: TreeParams
    class_weights: Counts  # for the MDL criterion, if the weights are not frequencies
    nodes: list[NodeExplanation]  # in preorder
    pruning: PruningComparison | None


def count_shown(length: int) -> int:
    """Return how many items of a list of ``length`` are shown.

    >>> count_shown(20), count_shown(21)
    (20, 10)
    """
    return length if length <= MAX_LIST_LENGTH else TRUNCATED_LIST_LENGTH


def make_row_set(labels: RowLabels, rows: IntArray, weights: FloatArray) -> RowSet:
    """Return the RowSet of the row indices ``rows``, which have ``weights``."""
    shown_count = count_shown(len(rows))
    return RowSet(labels[rows[:shown_count]].tolist(), weights[:shown_count].tolist(), len(rows))


def select_if_small(frame: pd.DataFrame, columns: list[Hashable]) -> pd.DataFrame | None:
    """Return those ``columns`` that ``frame`` has, or None if they are too large to show."""
    present_columns = [name for name in columns if name in frame]
    is_small = len(frame) <= MAX_SHOWN_ROWS and len(present_columns) <= MAX_SHOWN_COLUMNS
    return frame[present_columns] if is_small else None
