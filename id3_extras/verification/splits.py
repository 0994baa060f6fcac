"""A split as plain data, and the rows of its branches."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..utils.core import list_best
from ..utils.type_aliases import FloatArray, IntArray
from .exercise import Exercise, Rows

NO_BRANCH_INDEX = -1


class Split(NamedTuple):
    """A split at a threshold, or into groups of categories."""

    attribute: int  # index into Exercise.attributes
    threshold: float | None = None  # branch 0 is "<=", and branch 1 is ">"
    groups: tuple[tuple[int, ...], ...] = ()  # the category indices of each branch
    default_branch: int = NO_BRANCH_INDEX  # receives the categories that no group has


class NodeState(NamedTuple):
    """What the splits above a node leave for it."""

    training: Rows
    validation: Rows
    used_attributes: frozenset[int] = frozenset()  # by multiway splits, so no longer available
    depth: int = 0


def make_root_state(exercise: Exercise) -> NodeState:
    """Return the state with all rows."""
    training, validation = np.split(np.arange(len(exercise.y)), [len(exercise.frame)])
    return NodeState(
        Rows(training, np.ones(len(training))), Rows(validation, np.ones(len(validation)))
    )


def count_classes(exercise: Exercise, rows: Rows) -> FloatArray:
    """Return the (class_count,) weighted row counts."""
    class_count = len(exercise.classes)
    counts = np.bincount(exercise.y.take(rows.index), rows.weight, class_count)
    return counts[:class_count].astype(float)


def list_majority_classes(exercise: Exercise, state: NodeState) -> list[int]:
    """Return the indices of the classes that tie for the most training rows."""
    return list_best(dict(enumerate(count_classes(exercise, state.training).tolist())))


def assign_branches(split: Split, values: FloatArray) -> IntArray:
    """Return the branch index of each of ``values``; for a missing value, NO_BRANCH_INDEX."""
    if split.threshold is not None:
        branches = (values > split.threshold).astype(np.intp)
    else:
        branch_by_category = {
            category: branch for branch, group in enumerate(split.groups) for category in group
        }
        branches = np.array(
            [branch_by_category.get(value, split.default_branch) for value in values.tolist()],
            np.intp,
        )
    return np.where(np.isnan(values), NO_BRANCH_INDEX, branches)


def add_omitted_branches(exercise: Exercise, split: Split) -> Split:
    """Return ``split`` with a further branch for each category that it does not route."""
    categories = exercise.attributes[split.attribute].categories or []
    branches = assign_branches(split, np.arange(len(categories), dtype=float))
    omitted = np.flatnonzero(branches == NO_BRANCH_INDEX).tolist()
    return split._replace(groups=(*split.groups, *zip(omitted)))


def apply_split(exercise: Exercise, state: NodeState, split: Split) -> list[NodeState]:
    """Return the state of each branch. Rows with a missing value are distributed over them."""
    column = exercise.attributes[split.attribute].values
    branch_count = len(split.groups) if split.threshold is None else 2
    branches = assign_branches(split, column.take(state.training.index))
    sizes = np.array(
        [state.training.weight[branches == index].sum() for index in range(branch_count)]
    )

    def distribute(rows: Rows) -> list[Rows]:
        values = column.take(rows.index)
        row_branches = assign_branches(split, values)
        subsets = []
        for index, fraction in enumerate(sizes / (sizes.sum() or 1)):
            weights = rows.weight * np.where(np.isnan(values), fraction, row_branches == index)
            subsets.append(Rows(rows.index[weights > 0], weights[weights > 0]))
        return subsets

    used_attributes = state.used_attributes
    if split.threshold is None and not exercise.two_way:
        used_attributes |= {split.attribute}
    return [
        NodeState(training, validation, used_attributes, state.depth + 1)
        for training, validation in zip(distribute(state.training), distribute(state.validation))
    ]
