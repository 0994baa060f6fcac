"""Every valid choice at one node. Unlike training, this keeps all the splits that tie."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..backend import run_reference
from ..training.criterion import compute_impurities
from ..training.fitting import fit_tree, prepare_fit
from ..utils.core import (
    TIE_TOLERANCE,
    WEIGHT_COLUMN,
    call_criterion,
    compute_midpoint,
)
from ..utils.segments import divide_or_zero
from ..utils.type_aliases import BoolArray, FloatArray, IntArray
from .exercise import PLAIN_GAIN_RATIO, Exercise, Rows
from .splits import NodeState, Split

# The binary splits that a program compares: all subsets, each category against the rest as in Li
# Hang's book, or those of build_tree, which may miss the best for more than two classes.
SUBSET_SEARCHES = ("all", "one_versus_rest", "build_tree")
MAX_ENUMERATED_CATEGORIES = 12  # above this, "all" is "build_tree"
RATIO_CRITERIA = ("gain_ratio", PLAIN_GAIN_RATIO)


class AttributeScore(NamedTuple):
    """The best splits of one attribute at a node."""

    values: FloatArray  # (value_count,) the distinct known values, in ascending order
    counts: FloatArray  # (value_count, class_count)
    splits: list[Split]  # all that tie for the lowest impurity
    ratios: list[float]  # the gain ratio of each
    impurity: float  # their conditional entropy or Gini index
    gain: float
    is_splittable: bool  # as in id3.py


class NodeScores(NamedTuple):
    """The valid choices at a node. Dicts are keyed by attribute index."""

    attributes: dict[int, AttributeScore]  # of those that are available and have a split
    measure: str  # "gain", "gain_ratio", "gini_index", "gini_decrease" or "score"
    scores: dict[int, float]  # only for "gini_index" is lower better
    valid_splits: list[Split]
    best_gain: float  # what min_gain is compared with


def score_node(exercise: Exercise, state: NodeState) -> NodeScores:
    """Return the scores of a node, which depend only on its rows and on the options."""
    key = (
        exercise.criterion,
        exercise.two_way and exercise.subset_search,
        tuple(attribute.categories is None for attribute in exercise.attributes),
        state.used_attributes,
        *(array.tobytes() for array in state.training),
    )
    if key not in exercise.score_cache:
        available = [i for i in range(len(exercise.attributes)) if i not in state.used_attributes]
        scores = {index: score_attribute(exercise, state.training, index) for index in available}
        attributes = {index: score for index, score in scores.items() if score}
        exercise.score_cache[key] = compare_attributes(
            exercise, state.training, attributes, len(available)
        )
    node_scores: NodeScores = exercise.score_cache[key]
    return node_scores


def must_stop(exercise: Exercise, state: NodeState, scores: NodeScores) -> bool:
    """Return whether a limit makes the node a leaf, or no attribute is left."""
    is_below_min_gain = exercise.min_gain and scores.best_gain < exercise.min_gain - TIE_TOLERANCE
    return is_below_min_gain or state.depth == exercise.max_depth or not scores.valid_splits


def may_stop(exercise: Exercise, state: NodeState) -> bool:
    """Return whether the node can be a leaf of an unpruned tree."""
    is_pure = np.ptp(exercise.y.take(state.training.index)) == 0
    is_one_row = state.training.weight.sum() <= 1 + TIE_TOLERANCE
    if is_pure or is_one_row or state.depth == exercise.max_depth:
        return True
    scores = score_node(exercise, state)
    return must_stop(exercise, state, scores) or abs(scores.best_gain) <= TIE_TOLERANCE


# The splits of one attribute ----------------------------------------------------------------------


def score_attribute(exercise: Exercise, rows: Rows, attribute: int) -> AttributeScore | None:
    """Return the best splits of ``attribute``, or None if it has too few values for any."""
    column = exercise.attributes[attribute].values.take(rows.index)
    is_numeric = exercise.attributes[attribute].categories is None
    is_known = ~np.isnan(column)
    values, value_indices = np.unique(column[is_known], return_inverse=True)
    if len(values) < (2 if is_numeric else 1):
        return None
    counts = np.zeros((len(values), len(exercise.classes)))
    np.add.at(counts, (value_indices, exercise.y.take(rows.index[is_known])), rows.weight[is_known])
    candidates, make_split = list_candidates(exercise, attribute, values, counts)
    impurities = average_impurities(exercise, candidates)
    impurity = float(impurities.min())
    best_indices = np.flatnonzero(impurities <= impurity + TIE_TOLERANCE).tolist()
    class_counts = counts.sum(axis=0)
    decrease = average_impurities(exercise, class_counts[None, None]).item() - impurity
    gain = max(decrease, 0) * float(counts.sum() / rows.weight.sum())
    informations = compute_impurities(candidates[best_indices].sum(axis=2), "gain")
    ratios = divide_or_zero(np.full(len(informations), gain), informations).tolist()
    needs_two_classes = is_numeric or exercise.two_way
    is_splittable = len(values) > 1 and (
        int(np.count_nonzero(class_counts)) > 1 or not needs_two_classes
    )
    splits = list(map(make_split, best_indices))
    return AttributeScore(values, counts, splits, ratios, impurity, gain, is_splittable)


def list_candidates(
    exercise: Exercise, attribute: int, values: FloatArray, counts: FloatArray
) -> tuple[FloatArray, Callable[[int], Split]]:
    """Return the (candidate_count, branch_count, class_count) counts, and each one's split."""
    if exercise.attributes[attribute].categories is None:
        left_counts = counts.cumsum(axis=0)[:-1]
        right_counts = counts[::-1].cumsum(axis=0)[::-1][1:]
        return (
            np.stack([left_counts, right_counts], axis=1),
            lambda index: Split(attribute, compute_midpoint(*values[index : index + 2].tolist())),
        )
    if exercise.two_way and len(values) > 1:
        left_masks = list_subset_masks(exercise, counts)
        masks = np.stack([left_masks, ~left_masks], axis=1)
    else:
        masks = np.eye(len(values), dtype=bool)[None]

    def make_split(index: int) -> Split:
        groups = [tuple(values[mask].astype(int).tolist()) for mask in masks[index]]
        return Split(attribute, groups=tuple(groups))

    return masks @ counts, make_split


def list_subset_masks(exercise: Exercise, counts: FloatArray) -> BoolArray:
    """Return the (candidate_count, category_count) masks of the left branches to compare."""
    category_count = len(counts)
    if exercise.subset_search == "one_versus_rest" and category_count > 2:
        return np.eye(category_count, dtype=bool)
    if exercise.subset_search == "build_tree" or category_count > MAX_ENUMERATED_CATEGORIES:
        categories, y = counts.nonzero()
        table = pd.DataFrame({"category": categories, "y": y}, dtype="category")
        options = {"criterion": "gini" if exercise.criterion == "gini" else "gain", "max_depth": 1}
        dataset, params = prepare_fit(
            table,
            "y",
            attributes=["category"],
            weights=counts[categories, y],
            two_way=True,
            **options,
        )
        left_key, *_ = fit_tree(dataset, params).get("branches", [(0,)])
        return np.isin(np.arange(category_count), left_key)[None]
    masks = [(True, *others) for others in product([False, True], repeat=category_count - 1)]
    return np.array(masks[:-1])  # the last has no right branch


def average_impurities(exercise: Exercise, candidates: FloatArray) -> FloatArray:
    """Return the mean impurity of the branches of each candidate, from list_candidates' counts."""
    sizes = candidates.sum(axis=2)
    totals = sizes * compute_impurities(candidates, str(exercise.criterion))
    impurities: FloatArray = totals.sum(axis=1) / sizes.sum(axis=1)
    return impurities


def score_partition(exercise: Exercise, score: AttributeScore, branches: IntArray) -> float:
    """Return the impurity of the split that gives the attribute's values these ``branches``."""
    masks = branches == np.unique(branches)[:, None]
    return average_impurities(exercise, (masks @ score.counts)[None]).item()


# The comparison of the attributes -----------------------------------------------------------------


def compare_attributes(
    exercise: Exercise, rows: Rows, attributes: dict[int, AttributeScore], available_count: int
) -> NodeScores:
    """Return the splits that some order of breaking ties selects."""
    measure = str(exercise.criterion)
    gains = {index: score.gain for index, score in attributes.items()}
    if callable(exercise.criterion):
        measure = "score"
        gains = call_on_splittable(exercise, rows, attributes)
    scores = gains
    if exercise.criterion in RATIO_CRITERIA:
        measure = "gain_ratio"
        scores = {index: score.ratios[0] for index, score in attributes.items()}
    elif exercise.criterion == "gini":
        measure = "gini_decrease"  # with missing values, the Gini index does not rank attributes
        if not any(np.isnan(each.values.take(rows.index)).any() for each in exercise.attributes):
            measure = "gini_index"
            scores = {index: score.impurity for index, score in attributes.items()}
    best_gain = max(
        (scores if exercise.criterion == PLAIN_GAIN_RATIO else gains).values(), default=0
    )
    if abs(best_gain) <= TIE_TOLERANCE:  # then even a split with one branch ties
        selected = [index for index in attributes if gains.get(index, 0) >= -TIE_TOLERANCE]
    elif exercise.criterion in RATIO_CRITERIA:
        splits = select_by_gain_ratio(exercise, attributes, available_count)
        return NodeScores(attributes, measure, scores, splits, best_gain)
    else:
        selected = [index for index, gain in gains.items() if gain >= best_gain - TIE_TOLERANCE]
    splits = [split for index in selected for split in attributes[index].splits]
    return NodeScores(attributes, measure, scores, splits, best_gain)


def call_on_splittable(
    exercise: Exercise, rows: Rows, attributes: dict[int, AttributeScore]
) -> dict[int, float]:
    """Return the user's score of each attribute that build_tree would pass to the criterion."""
    categorical_names = [each.name for each in exercise.attributes if each.categories is not None]
    frame = exercise.frame.take(rows.index).assign(**{WEIGHT_COLUMN: rows.weight})
    frame = frame.astype(
        dict.fromkeys(frame[categorical_names].select_dtypes("number"), "category")
    )
    return {
        index: run_reference(
            call_criterion, exercise.criterion, frame, exercise.attributes[index].name
        )
        for index, score in attributes.items()
        if score.is_splittable
    }


def select_by_gain_ratio(
    exercise: Exercise, attributes: dict[int, AttributeScore], available_count: int
) -> list[Split]:
    """Return the splits that have the highest gain ratio for some choice among tied thresholds."""
    gains = [score.gain for score in attributes.values() if score.is_splittable]
    # Implementations differ on whether the average gain includes constant attributes.
    min_gains = [fmean(gains), sum(gains) / available_count]
    selected = []
    for min_gain in min_gains if exercise.criterion == "gain_ratio" else [0]:
        eligible = [
            score for score in attributes.values() if score.gain >= min_gain - TIE_TOLERANCE
        ]
        min_ratio = max(min(score.ratios) for score in eligible) - TIE_TOLERANCE
        for score in eligible:
            selected += [
                split for split, ratio in zip(score.splits, score.ratios) if ratio >= min_ratio
            ]
    return list(dict.fromkeys(selected))
