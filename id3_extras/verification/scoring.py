"""The valid choices at one node, computed with the measures of id3.py.

``rows`` is always a frame as id3.py's recursion passes it on: weights, attributes, target.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple

import pandas as pd
from toolz import valmap

from ..backend import gain_ratio, gini_index
from ..preprocessing.preparation import prepare_training
from ..training.grower import grow_tree
from ..utils.core import (
    GAIN_FUNCTIONS,
    TIE_TOLERANCE,
    WEIGHT_COLUMN,
    Criterion,
    Impurity,
    average_impurity,
    call_criterion,
    compute_entropy,
    compute_gain_ratios,
    compute_gini,
    count_by_threshold,
    count_by_value,
    count_classes,
    is_splittable,
    list_best,
)


class AttributeScores(NamedTuple):
    """The scores of the available attributes at a node."""

    measure: str  # "gain", "gain_ratio", "gini_index", "gini_decrease" or "score"
    scores: dict[Hashable, float]  # by attribute; only for "gini_index" is lower better
    best_attributes: list[Hashable]
    best_gain: float  # what min_gain is compared with


def get_impurity(criterion: str | Criterion) -> Impurity:
    """Return the impurity by which ``criterion`` chooses thresholds and category subsets."""
    return compute_gini if criterion == "gini" else compute_entropy


def score_attributes(
    rows: pd.DataFrame, attributes: list[Hashable], criterion: str | Criterion
) -> AttributeScores:
    """Score ``attributes``. One that cannot split the rows has a gain of 0."""
    candidates = [attribute for attribute in attributes if is_splittable(rows, attribute)]
    if callable(criterion):
        gains = {attribute: call_criterion(criterion, rows, attribute) for attribute in candidates}
        return AttributeScores("score", gains, list_best(gains), max(gains.values(), default=0))
    gains = {attribute: GAIN_FUNCTIONS[criterion](rows, attribute) for attribute in candidates}
    all_gains = dict.fromkeys(attributes, 0.0) | gains
    best_gain = max(all_gains.values(), default=0)
    if criterion == "gain_ratio" and best_gain > TIE_TOLERANCE:
        # Implementations differ on whether the average gain includes constant attributes.
        best = list_best(compute_gain_ratios(rows, gains))
        best += list_best(compute_gain_ratios(rows, all_gains))
        ratios = {attribute: gain_ratio(rows, attribute) for attribute in attributes}
        return AttributeScores(criterion, ratios, list(dict.fromkeys(best)), best_gain)
    if criterion != "gini":
        return AttributeScores(criterion, all_gains, list_best(all_gains), best_gain)
    if rows[attributes].isna().any(axis=None):  # the Gini index alone no longer ranks them
        return AttributeScores("gini_decrease", all_gains, list_best(all_gains), best_gain)
    indices = {attribute: gini_index(rows, attribute) for attribute in attributes}
    return AttributeScores("gini_index", indices, list_best(all_gains), best_gain)


def score_thresholds(
    rows: pd.DataFrame, attribute: Hashable, impurity: Impurity
) -> dict[float, float]:
    """Return the mean impurity of the known rows after a split at each midpoint."""
    candidates = count_by_threshold(count_by_value(rows, attribute))
    return dict(valmap(lambda counts: average_impurity(impurity, counts), candidates))


def score_partition(subsets: dict[Any, pd.DataFrame], impurity: Impurity) -> float:
    """Return the mean impurity of the nonempty ``subsets``, except that of the missing values."""
    branch_counts = {
        key: count_classes(subset)
        for key, subset in subsets.items()
        if key is not None and len(subset)
    }
    return average_impurity(impurity, branch_counts)


def find_best_subsets(
    rows: pd.DataFrame, attribute: Hashable, criterion: str | Criterion
) -> list[tuple[Any, ...]]:
    """Return the two category subsets of the best binary split, or [] if there is none."""
    dataset, params = prepare_training(
        rows.astype({rows.columns[-1]: "category"}),
        attributes=[attribute],
        weights=WEIGHT_COLUMN,
        criterion="gini" if criterion == "gini" else "gain",
        two_way=True,
        max_depth=1,
    )
    return list(grow_tree(dataset, params).get("branches", ()))


def merge_categories(column: pd.Series, subsets: list[tuple[Any, ...]]) -> pd.Series:
    """Return ``column`` with each category replaced by the index of its subset."""
    indices = {category: index for index, subset in enumerate(subsets) for category in subset}
    return column.astype(object).map(indices).astype("category")
