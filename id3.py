"""ID3 decision trees, after chapter 4 of Zhou Zhihua's *Machine Learning*.

Pure functions turn a pandas frame, whose last column is the class, into a tree of nested dicts.

>>> data = watermelon()
>>> round(entropy(data), 3), round(gain(data, "纹理"), 3)
(0.998, 0.381)
>>> tree = build_tree(data)
>>> tree["attribute"], tree["branches"]["模糊"]
('纹理', {'label': '否', 'counts': {'否': 3}})

Every node has a "label", its majority class, and "counts", its training rows by class. An internal
node also has an "attribute" (a feature), "branches" and, for a numeric attribute, a "threshold".

This file needs only pandas and toolz. To change the algorithm, copy it to a directory of its own.
"""

from __future__ import annotations

import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from functools import cache, partial, wraps
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast, overload
from warnings import warn

import pandas as pd
from pandas.api.types import infer_dtype
from toolz import concat, dissoc, keyfilter, merge_with, valfilter, valmap

Tree: TypeAlias = dict[str, Any]
Counts: TypeAlias = Mapping[Any, float]  # row count by class, such as {"是": 8, "否": 9}
BranchCounts: TypeAlias = Mapping[Any, Counts]  # the class counts of each subset Dv of a split
Impurity: TypeAlias = Callable[[Counts], float]  # entropy or Gini impurity
Criterion: TypeAlias = Callable[[pd.DataFrame, Hashable], float]  # (rows, attribute) -> score
Row: TypeAlias = "Mapping[Any, Any] | pd.Series"
_Key = TypeVar("_Key")
_Function = TypeVar("_Function", bound=Callable[..., Any])

_TIE_TOLERANCE = 1e-9  # scores that differ by less are equal
_ROUNDING_ERROR = 1e-14  # a smaller information gain is 0
_WEIGHT_COLUMN = "<weight>"  # holds the weight of each row at a node (section 4.4.2)
_DISPATCHABLE_FUNCTIONS: list[Callable[..., Any]] = []


def _dispatchable(function: _Function) -> _Function:
    """Mark a function that id3_extras can speed up. Only the last section of this file uses it."""
    _DISPATCHABLE_FUNCTIONS.append(function)
    return function


# Split criteria (section 4.2) ---------------------------------------------------------------------


@_dispatchable
def entropy(data: pd.DataFrame | Counts | Iterable[Hashable], target: Hashable = None) -> float:
    """Return the information entropy (信息熵) in bits: Ent(D) = -Σ p log2 p, formula 4.1.

    In this file, information gain, gain ratio and thresholds all call this function.

    >>> round(entropy(watermelon()), 3)
    0.998
    >>> entropy(["yes", "no"]), round(entropy({"yes": 9, "no": 5}), 3)  # labels, or counts
    (1.0, 0.94)
    """
    probabilities = _normalize_counts(_count_classes(data, target))
    return sum(-p * math.log2(p) for p in probabilities.values())


@_dispatchable
def conditional_entropy(data: pd.DataFrame, attribute: Hashable, target: Hashable = None) -> float:
    """Return the conditional entropy (条件熵) after a split on ``attribute``: Σ |Dv|/|D| Ent(Dv).

    >>> round(conditional_entropy(watermelon(), "色泽"), 3)
    0.889
    """
    return _average_impurity(entropy, _count_by_branch(data, attribute, target, entropy))


@_dispatchable
def gain(data: pd.DataFrame, attribute: Hashable, target: Hashable = None) -> float:
    """Return the information gain (信息增益): entropy minus conditional entropy, formula 4.2.

    >>> data = watermelon()
    >>> {attribute: round(gain(data, attribute), 3) for attribute in data.columns[:-1]}
    {'色泽': 0.108, '根蒂': 0.143, '敲声': 0.141, '纹理': 0.381, '脐部': 0.289, '触感': 0.006}

    The book rounds before it subtracts, and so prints 0.109 for 色泽:

    >>> round(round(entropy(data), 3) - round(conditional_entropy(data, "色泽"), 3), 3)
    0.109

    A numeric attribute is split at its best threshold (formula 4.8). With missing values, the gain
    on the rows with a known value is multiplied by their fraction ρ of all rows (formula 4.12).

    >>> round(gain(watermelon("3.0"), "密度"), 3), round(gain(watermelon("2.0a"), "色泽"), 3)
    (0.262, 0.252)
    """
    known_counts, known_fraction = _count_known(data, attribute, target)
    if not known_counts:
        return 0.0
    decrease = entropy(known_counts) - conditional_entropy(data, attribute, target)
    return known_fraction * decrease if abs(decrease) > _ROUNDING_ERROR else 0.0


@_dispatchable
def gain_ratio(data: pd.DataFrame, attribute: Hashable, target: Hashable = None) -> float:
    """Return the gain ratio (增益率): Gain(D, a) / IV(a), formula 4.3, or 0 for a single branch.

    IV, the intrinsic value (固有值) or split information, is the entropy of the branch sizes.

    >>> round(gain_ratio(watermelon(), "纹理"), 3)
    0.263
    """
    branch_sizes = valmap(_sum_counts, _count_by_branch(data, attribute, target, entropy))
    return gain(data, attribute, target) / entropy(branch_sizes) if len(branch_sizes) > 1 else 0.0


@_dispatchable
def gini_index(data: pd.DataFrame, attribute: Hashable, target: Hashable = None) -> float:
    """Return the Gini index (基尼指数): Σ |Dv|/|D| Gini(Dv), formula 4.6. Lower is better.

    >>> round(gini_index(watermelon(), "纹理"), 3)
    0.277
    """
    branch_counts = _count_by_branch(data, attribute, target, _compute_gini)
    return _average_impurity(_compute_gini, branch_counts)


def _compute_gini(counts: Counts) -> float:
    """Return the Gini impurity (基尼值): Gini(D) = 1 - Σ p², formula 4.5."""
    return 1 - sum(p * p for p in _normalize_counts(counts).values())


def _compute_gini_gain(data: pd.DataFrame, attribute: Hashable) -> float:
    """Return the decrease in Gini impurity, scaled for missing values like information gain."""
    known_counts, known_fraction = _count_known(data, attribute, target=None)
    return known_fraction * (_compute_gini(known_counts) - gini_index(data, attribute))


def _average_impurity(impurity: Impurity, branch_counts: BranchCounts) -> float:
    """Return the mean impurity of the branches, weighted by their row counts."""
    branches = branch_counts.values()
    total = sum(map(_sum_counts, branches))
    return math.fsum(_sum_counts(counts) / total * impurity(counts) for counts in branches)


def _count_by_branch(
    data: pd.DataFrame, attribute: Hashable, target: Hashable, impurity: Impurity
) -> BranchCounts:
    """Return the class counts of each category, or of each side of the best threshold."""
    counts_by_value = _count_by_value(data, attribute, target)
    if _WEIGHT_COLUMN not in data:  # build_tree checks its columns once, not at every node
        _warn_on_numeric_text(data[attribute], counts_by_value)
    if len(counts_by_value) > 1 and _is_numeric(data[attribute]):
        _, branch_counts = _find_best_threshold(counts_by_value, impurity)
        return branch_counts
    return counts_by_value


# Splitting (section 4.1), with continuous (4.4.1) and missing values (4.4.2) ----------------------


@_dispatchable
def split(
    data: pd.DataFrame, attribute: Hashable, threshold: float | None = None
) -> dict[Any, pd.DataFrame]:
    """Split (划分) the rows by value, or at ``threshold``. Missing values go under the key None.

    >>> valmap(len, split(watermelon("2.0a"), "纹理"))
    {'清晰': 7, '稍糊': 5, '模糊': 3, None: 2}
    >>> valmap(len, split(watermelon("3.0"), "密度", 0.3815))
    {'<=': 4, '>': 13}
    """
    column = _get_column(data, attribute)
    if isinstance(threshold, str):
        raise ValueError(
            f"threshold must be a number; use split(data, {attribute!r})[{threshold!r}]"
        )
    if threshold is None:
        groups = dict(list(data.groupby(column, sort=False, observed=True)))
        subsets = {category: groups[category] for category in _list_categories(column)}
    else:
        values = column.astype(float)
        subsets = {"<=": data[values <= threshold], ">": data[values > threshold]}
    if column.hasnans:
        subsets[None] = data[column.isna()]
    return subsets


@_dispatchable
def best_threshold(data: pd.DataFrame, attribute: Hashable, target: Hashable = None) -> Any:
    """Return the threshold (划分点) with the highest information gain; the lowest on a tie.

    >>> best_threshold(watermelon("3.0"), "密度")
    0.3815
    """
    counts_by_value = _count_by_value(data, attribute, target)
    if not _is_numeric(data[attribute]) or len(counts_by_value) < 2:
        raise ValueError(f"attribute must be numeric with 2 or more values, got {attribute!r}")
    threshold, _ = _find_best_threshold(counts_by_value, entropy)
    return threshold


def _find_best_threshold(
    counts_by_value: BranchCounts, impurity: Impurity
) -> tuple[float, BranchCounts]:
    """Return the best threshold, and the class counts of its two branches."""
    candidates = _count_by_threshold(counts_by_value)
    # Formula 4.8: the lowest impurity after the split gives the highest gain.
    scores = valmap(lambda branch_counts: -_average_impurity(impurity, branch_counts), candidates)
    threshold = _argmax(scores)
    return threshold, candidates[threshold]


def _count_by_threshold(counts_by_value: BranchCounts) -> dict[float, BranchCounts]:
    """Return the class counts on both sides of each midpoint of adjacent values (formula 4.7)."""
    left_counts: Counter[Any] = Counter()
    right_counts: Counter[Any] = Counter(merge_with(sum, counts_by_value.values()))
    candidates: dict[float, BranchCounts] = {}
    for low, high in itertools.pairwise(sorted(counts_by_value)):
        moved_counts = Counter(counts_by_value[low])  # these rows move from right to left
        left_counts = left_counts + moved_counts
        right_counts = right_counts - moved_counts
        candidates[_compute_midpoint(low, high)] = {"<=": left_counts, ">": right_counts}
    return candidates


def _distribute_missing(subsets: dict[Any, pd.DataFrame]) -> dict[Any, pd.DataFrame]:
    """Add each row with a missing value to every branch, weighted by the size of that branch.

    >>> rows = _prepare_training_rows(watermelon("2.0a"), "好瓜", attributes=None)
    >>> subsets = _distribute_missing(split(rows, "纹理"))
    >>> [round(15 * subset["<weight>"][8]) for subset in subsets.values()]  # row 8, in fifteenths
    [7, 5, 3]
    """
    if None not in subsets:
        return subsets
    missing_rows = subsets[None]
    known_subsets = dissoc(subsets, None)
    known_weight = sum(subset[_WEIGHT_COLUMN].sum() for subset in known_subsets.values())
    distributed = {}
    for key, subset in known_subsets.items():
        fraction = subset[_WEIGHT_COLUMN].sum() / known_weight  # formula 4.11
        weights = missing_rows[_WEIGHT_COLUMN] * fraction
        distributed[key] = pd.concat([subset, missing_rows.assign(**{_WEIGHT_COLUMN: weights})])
    return distributed


# Training (figure 4.2) ----------------------------------------------------------------------------

_CRITERIA = ["gain", "entropy", "gain_ratio", "gini"]  # "entropy" is scikit-learn's "gain"
_MAX_CATEGORIES_WITH_EMPTY_BRANCHES = 20
_COUNT_DECIMALS = 10  # further digits of a sum of weights are rounding error
_MAX_DEPTH = 200  # copying a deeper tree would exceed Python's recursion limit


@_dispatchable
def build_tree(
    data: pd.DataFrame,
    target: Hashable = None,
    *,
    attributes: Iterable[Hashable] | None = None,
    criterion: str | Criterion = "gain",
    min_gain: float = 0.0,
    max_depth: int | None = None,
    two_way: bool = False,
    min_rows: float | str = 0,
    weights: Any = None,
) -> Tree:
    """Grow a decision tree (决策树), splitting each node on its best attribute; the first on a tie.

    target      the class column; by default the last column
    attributes  the columns to split on; by default all others, except identifier columns
    criterion   "gain" or "entropy" (ID3), "gain_ratio" (C4.5), "gini" (CART), or a function
    min_gain    a node whose best gain is lower becomes a leaf
    max_depth   a node at this depth becomes a leaf

    These options, and criterion="mdl", need id3_extras:

    two_way     split categories into two subsets, instead of one branch per category
    min_rows    a split needs two branches with at least this many rows
    weights     sample weights: a column name, or one number per row

    >>> outline(build_tree(watermelon(), max_depth=1))
    {'纹理': {'清晰': '是', '稍糊': '否', '模糊': '否'}}

    A scoring function takes a node's rows and an attribute name, and the highest score wins. A
    numeric attribute arrives as "<=" and ">" at its best threshold. To count rows, sum the column
    "<weight>", because rows with missing values have fractional weights.

    >>> def count_correct(rows, attribute):
    ...     counts = rows.groupby([attribute, "好瓜"])["<weight>"].sum()
    ...     return counts.groupby(attribute).max().sum()
    >>> build_tree(watermelon("3.0"), criterion=count_correct)["attribute"]
    '纹理'
    """
    if two_way or min_rows or weights is not None or criterion == "mdl":
        raise ValueError(f"each of two_way, min_rows, weights and criterion='mdl' {_NEEDS_EXTRAS}")
    _validate_options(criterion, max_depth)
    all_rows = _prepare_training_rows(data, _resolve_target(data, target), attributes)
    column_names = cast(list[Hashable], all_rows.columns.drop(_WEIGHT_COLUMN).tolist())
    attributes, target = column_names[:-1], column_names[-1]
    classes = all_rows[target].drop_duplicates().tolist()
    compute_gain: Criterion = _compute_gini_gain if criterion == "gini" else gain
    if callable(criterion):
        compute_gain = partial(_call_criterion, criterion)
    impurity = _compute_gini if criterion == "gini" else entropy

    def grow_subtree(rows: pd.DataFrame, node_depth: int) -> Tree:
        leaf = _make_leaf(_count_classes(rows), classes)
        if len(leaf["counts"]) == 1:  # case 1: all rows have the same class
            return leaf
        # Not in the book: stop where fractional rows add up to one row or less.
        if _sum_counts(leaf["counts"]) <= 1 + _TIE_TOLERANCE or node_depth == max_depth:
            return leaf
        candidates = [attribute for attribute in attributes if _is_splittable(rows, attribute)]
        if not candidates:  # case 2: no attribute separates the rows
            return leaf
        gains = {attribute: compute_gain(rows, attribute) for attribute in candidates}
        if min_gain and max(gains.values()) < min_gain - _TIE_TOLERANCE:
            return leaf
        if node_depth == _MAX_DEPTH:
            warn(f"training stopped at the depth limit of {_MAX_DEPTH}", stacklevel=2)
            return leaf

        scores = _compute_gain_ratios(rows, gains) if criterion == "gain_ratio" else gains
        best_attribute = _argmax(scores)
        node: Tree = leaf | {"attribute": best_attribute}
        if _is_numeric(rows[best_attribute]):
            counts_by_value = _count_by_value(rows, best_attribute)
            node["threshold"], _ = _find_best_threshold(counts_by_value, impurity)
        subsets = _distribute_missing(split(rows, best_attribute, node.get("threshold")))
        branches = {key: grow_subtree(subset, node_depth + 1) for key, subset in subsets.items()}
        if "threshold" not in node:  # case 3: a category with no rows at this node
            categories = _list_categories(all_rows[best_attribute])
            branches = _add_empty_branches(branches, categories, leaf["label"])
        return node | {"branches": branches}

    metadata = {"target": target}
    if criterion in ("gain_ratio", "gini"):
        metadata["criterion"] = criterion
    return metadata | grow_subtree(all_rows, node_depth=0)


def _make_leaf(counts: Counts, classes: list[Any]) -> Tree:
    """Return a leaf labeled with the majority class. Its counts are in the order of ``classes``."""
    counts = {label: round(counts[label], _COUNT_DECIMALS) for label in classes if label in counts}
    counts = valmap(_to_int_if_integral, counts)
    return {"label": _argmax(counts), "counts": counts}


def _is_splittable(rows: pd.DataFrame, attribute: Hashable) -> bool:
    """Return whether ``attribute`` has two or more known values in ``rows``.

    A categorical attribute that an ancestor has split on has only one. A numeric attribute also
    needs two classes among its known rows, since otherwise every threshold has a gain of 0.
    """
    column = rows[attribute]
    if _is_numeric(column):
        counts_by_value = _count_by_value(rows, attribute)
        known_classes = set(concat(counts_by_value.values()))
        return len(counts_by_value) > 1 and len(known_classes) > 1
    return len(set(_to_list(column)) - {None}) > 1


def _compute_gain_ratios(rows: pd.DataFrame, gains: dict[Hashable, float]) -> dict[Hashable, float]:
    """Return the gain ratio of each attribute whose gain is at least average (section 4.2.2)."""
    average_gain = sum(gains.values()) / len(gains)
    candidates = valfilter(lambda score: score >= average_gain - _TIE_TOLERANCE, gains)
    return {attribute: gain_ratio(rows, attribute) for attribute in candidates}


def _call_criterion(criterion: Criterion, rows: pd.DataFrame, attribute: Hashable) -> float:
    """Call the user's scoring function, with a numeric attribute replaced by "<=" and ">"."""
    discretized = rows.copy()
    column = rows[attribute]
    if _is_numeric(column):
        is_above = column > best_threshold(rows, attribute)
        discretized[attribute] = is_above.map({False: "<=", True: ">"}).where(column.notna())
    return criterion(discretized, attribute)


def _add_empty_branches(
    branches: dict[Any, Tree], categories: list[Any], parent_label: Any
) -> dict[Any, Tree]:
    """Return one branch per category, in order. A branch with no rows gets ``parent_label``."""
    if len(categories) > _MAX_CATEGORIES_WITH_EMPTY_BRANCHES:
        categories = [category for category in categories if category in branches]
    return {key: branches.get(key) or {"label": parent_label, "counts": {}} for key in categories}


def _argmax(scores: Mapping[_Key, float]) -> _Key:
    """Return the key with the highest score; the first on a tie."""
    return _list_best(scores)[0]


def _list_best(scores: Mapping[_Key, float]) -> list[_Key]:
    """Return the keys that tie for the highest score."""
    best_score = max(scores.values(), default=0)
    return [key for key, score in scores.items() if score >= best_score - _TIE_TOLERANCE]


# Prediction ---------------------------------------------------------------------------------------


class UnseenCategoryWarning(UserWarning):
    """A row to predict has a category for which the tree has no branch.

    >>> issubclass(UnseenCategoryWarning, UserWarning)
    True
    """


@overload
def predict(tree: Tree, data: pd.DataFrame) -> pd.Series: ...
@overload
def predict(tree: Tree, data: Row) -> Hashable: ...
@_dispatchable
def predict(tree: Tree, data: pd.DataFrame | Row) -> Any:
    """Predict (预测) the class of one row (a dict or a Series), or of each row of a frame.

    >>> predict(build_tree(watermelon()), {"纹理": "稍糊", "触感": "软粘"})
    '是'
    """
    _validate_book_tree(tree)
    if isinstance(data, pd.DataFrame):
        labels = [_argmax(_predict_node_proba(tree, row)) for row in data.to_dict("records")]
        return pd.Series(labels, data.index, name="predicted")
    return _argmax(_predict_node_proba(tree, data))


@overload
def predict_proba(tree: Tree, data: pd.DataFrame) -> pd.DataFrame: ...
@overload
def predict_proba(tree: Tree, data: Row) -> dict[Any, float]: ...
@_dispatchable
def predict_proba(tree: Tree, data: pd.DataFrame | Row) -> Any:
    """Return the class probabilities (类别概率): a dict for one row, or a frame for a frame.

    >>> predict_proba(build_tree(watermelon(), max_depth=1), {"纹理": "稍糊"})
    {'否': 0.8, '是': 0.2}
    """
    _validate_book_tree(tree)
    classes = _sort_values(tree["counts"])
    if isinstance(data, pd.DataFrame):
        records = [_predict_node_proba(tree, row) for row in data.to_dict("records")]
        return pd.DataFrame(records, data.index, classes)
    probabilities = _predict_node_proba(tree, data)
    return {label: probabilities[label] for label in classes}


@_dispatchable
def accuracy(tree: Tree, data: pd.DataFrame, target: Hashable = None) -> float:
    """Return the accuracy (精度): the fraction of labeled rows that are predicted correctly.

    >>> accuracy(build_tree(watermelon(), max_depth=1), watermelon()) == 14 / 17
    True
    """
    rows, target = _prepare_test_rows(tree, data, target)
    return float((predict(tree, rows) == rows[target]).mean())


def _predict_node_proba(node: Tree, row: Row) -> dict[Any, float]:
    """Return the class probabilities of ``row`` in the subtree rooted at ``node``.

    If the split attribute is missing, average the children, weighted by their training counts.
    """
    branch_weights = _get_branch_weights(node, row)
    if not branch_weights:  # leaf, empty branch or unseen category
        return _normalize_counts(node["counts"])
    probabilities = dict.fromkeys(node["counts"], 0.0)
    for key, weight in branch_weights.items():
        for label, probability in _predict_node_proba(node["branches"][key], row).items():
            probabilities[label] += weight * probability
    return probabilities


def _get_branch_weights(node: Tree, row: Row) -> dict[Any, float]:
    """Return the fraction of ``row`` that follows each branch, or {} if it stops at ``node``."""
    if "branches" not in node:
        return {}
    branch_sizes = {key: _sum_counts(child["counts"]) for key, child in node["branches"].items()}
    value = _get_column(row, node["attribute"])
    if pd.isna(value):
        return _normalize_counts(branch_sizes)
    if "threshold" in node:
        return {"<=" if float(value) <= node["threshold"] else ">": 1.0}
    if value not in branch_sizes:
        message = f"unseen category in column {node['attribute']!r}: {value!r}"
        warn(message, UnseenCategoryWarning, stacklevel=2)
    return {value: 1.0} if branch_sizes.get(value) else {}


def _sort_values(values: Iterable[Any]) -> list[Any]:
    """Return ``values`` in ascending order, numbers before strings."""
    return sorted(values, key=lambda value: (isinstance(value, str), value))


# Pruning (section 4.3) ----------------------------------------------------------------------------

_WeightedRows: TypeAlias = list[tuple[Mapping[Any, Any], float]]  # weights may be fractions


@_dispatchable
def pre_prune(tree: Tree, validation: pd.DataFrame, target: Hashable = None) -> Tree:
    """Apply pre-pruning (预剪枝): from the root down, keep splits that raise validation accuracy.

    >>> tree = build_tree(watermelon())
    >>> outline(pre_prune(tree, watermelon().loc[[1, 11]]))  # 纹理 alone classifies both rows
    {'纹理': {'清晰': '是', '稍糊': '否', '模糊': '否'}}
    """
    rows, target = _prepare_test_rows(tree, validation, target)
    return _pre_prune_subtree(tree, [(row, 1.0) for row in rows.to_dict("records")], target)


@_dispatchable
def prune(
    tree: Tree,
    validation: pd.DataFrame | None = None,
    target: Hashable = None,
    *,
    max_leaves: int | None = None,
    alpha: float | None = None,
) -> Tree:
    """Apply post-pruning (后剪枝): replace each subtree by a leaf if validation accuracy rises.

    With id3_extras, ``max_leaves`` prunes best-first, ``alpha`` prunes by cost complexity, and a
    call with only ``tree`` applies C4.5's error-based pruning.

    >>> validation = watermelon().loc[[4, 5, 8, 9, 11, 12, 13]]  # table 4.2
    >>> training = watermelon().drop(index=validation.index)
    >>> full = build_tree(training, attributes=["脐部", "色泽", "根蒂", "敲声", "纹理", "触感"])
    >>> trees = [full, pre_prune(full, validation), prune(full, validation)]  # figures 4.5 to 4.7
    >>> [(leaf_count(tree), round(accuracy(tree, validation), 3)) for tree in trees]
    [(11, 0.429), (3, 0.714), (7, 0.714)]
    """
    if validation is None or max_leaves is not None or alpha is not None:
        raise ValueError(f"pruning by max_leaves, by alpha or without validation {_NEEDS_EXTRAS}")
    rows, target = _prepare_test_rows(tree, validation, target)
    return _prune_subtree(tree, [(row, 1.0) for row in rows.to_dict("records")], target)


def _pre_prune_subtree(node: Tree, rows: _WeightedRows, target: Hashable) -> Tree:
    """Keep the split of ``node`` only if its children, as leaves, classify more rows correctly."""
    leaf = _to_leaf(node)
    if "branches" not in node:
        return leaf
    stump = node | {"branches": valmap(_to_leaf, node["branches"])}
    if _count_correct(stump, rows, target) <= _count_correct(leaf, rows, target) + _TIE_TOLERANCE:
        return leaf
    branches = {
        key: _pre_prune_subtree(child, _select_rows(node, key, rows), target)
        for key, child in node["branches"].items()
    }
    return node | leaf | {"branches": branches}


def _prune_subtree(node: Tree, rows: _WeightedRows, target: Hashable) -> Tree:
    """Prune the children, and then replace ``node`` by a leaf if that classifies more rows."""
    leaf = _to_leaf(node)
    if "branches" not in node:
        return leaf
    branches = {
        key: _prune_subtree(child, _select_rows(node, key, rows), target)
        for key, child in node["branches"].items()
    }
    subtree = node | leaf | {"branches": branches}
    if _count_correct(leaf, rows, target) > _count_correct(subtree, rows, target) + _TIE_TOLERANCE:
        return leaf
    return subtree


def _to_leaf(node: Tree) -> Tree:
    """Return a copy of ``node`` without its split."""
    leaf = keyfilter(lambda key: key not in ("attribute", "threshold", "branches"), node)
    return dict(leaf, counts=dict(node["counts"]))


def _select_rows(node: Tree, key: Any, rows: _WeightedRows) -> _WeightedRows:
    """Return the rows, or the fractions of rows, that follow the branch ``key`` of ``node``."""
    routed = [(row, weight * _get_branch_weights(node, row).get(key, 0)) for row, weight in rows]
    return [(row, weight) for row, weight in routed if weight]


def _count_correct(node: Tree, rows: _WeightedRows, target: Hashable) -> float:
    """Return the total weight of the rows that the subtree at ``node`` classifies correctly."""
    correct_count = 0.0
    for row, weight in rows:
        branch_weights = _get_branch_weights(node, row)
        if not branch_weights and row[target] == node["label"]:
            correct_count += weight
        for key, fraction in branch_weights.items():
            child = node["branches"][key]
            correct_count += _count_correct(child, [(row, weight * fraction)], target)
    return correct_count


# Inspection and export ----------------------------------------------------------------------------

_NodeStyle: TypeAlias = tuple[list[str], str, str]  # lines of text, Graphviz style, fill color
_FONTS = "Microsoft YaHei,PingFang SC,Noto Sans CJK SC,WenQuanYi Micro Hei,SimHei,sans-serif"
_COLORS = "#8fbcec #ffb066 #8fd982 #ff9896 #c5a8e0 #dbdb70 #f7a6cc #86d6e2 #c49c94 #b8b8b8".split()
_WHITE = "#ffffff"
_MAX_DOT_LABEL_LENGTH = 3000  # Graphviz rejects much longer labels
_DOT_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "&": "&amp;", "\n": r"\n"})
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")  # except the newline


@_dispatchable
def depth(tree: Tree) -> int:
    """Return the depth (深度): the number of splits on the longest path, or 0 for a single leaf.

    >>> depth(build_tree(watermelon()))
    4
    """
    _validate_tree(tree)
    tree_depth = 0
    level = _get_children(tree)
    while level:
        tree_depth += 1
        level = list(concat(map(_get_children, level)))
    return tree_depth


@_dispatchable
def leaf_count(tree: Tree) -> int:
    """Return the number of leaves (叶结点), including those of empty branches.

    >>> leaf_count(build_tree(watermelon()))
    9
    """
    _validate_tree(tree)
    internal_nodes = _list_internal_nodes(tree)
    node_count = 1 + sum(len(node["branches"]) for node in internal_nodes)  # root and all children
    return node_count - len(internal_nodes)


def outline(tree: Tree) -> Any:
    """Return the nested dict (嵌套字典) of tutorials: {attribute: {value: subtree or label}}.

    >>> outline(build_tree(watermelon("3.0")))["纹理"]["清晰"]
    {'密度': {'<= 0.3815': '否', '> 0.3815': '是'}}
    """
    _validate_tree(tree)
    if "branches" not in tree:
        return tree["label"]
    branches = {_format_edge(tree, key): outline(child) for key, child in tree["branches"].items()}
    return {tree["attribute"]: branches}


@_dispatchable
def to_dot(
    tree: Tree, *, max_depth: int | None = None, figures: bool = True, font: str = _FONTS
) -> str:
    r"""Return Graphviz DOT source for visualization (可视化). ``figures=False`` omits statistics.

    >>> print(to_dot(build_tree(watermelon())).splitlines()[4].strip())
    0 [label="纹理\nEnt = 0.998\n是: 8, 否: 9", style="filled,solid", fillcolor="#ffffff"]
    """
    _validate_tree(tree)
    is_gini = tree.get("criterion") == "gini"
    impurity_name, impurity = ("Gini", _compute_gini) if is_gini else ("Ent", entropy)
    class_colors = dict(zip(tree["counts"], itertools.cycle(_COLORS)))

    def style_node(node: Tree, is_terminal: bool) -> _NodeStyle:
        counts = [f"{label}: {round(count, 3)}" for label, count in node["counts"].items()]
        statistics = [", ".join(counts) or "0"] if figures else []
        if is_terminal:
            return [str(node["label"]), *statistics], "rounded", class_colors[node["label"]]
        if figures:
            statistics.insert(0, f"{impurity_name} = {impurity(node['counts']):.3f}")
        return [str(node["attribute"]), *statistics], "solid", _WHITE

    return _format_dot(tree, style_node, _format_edge, max_depth, font)


def _format_dot(
    tree: Tree,
    style_node: Callable[[Tree, bool], _NodeStyle],
    format_edge: Callable[[Tree, Any], Any],
    max_depth: int | None,
    font: str,
    title: str = "",
) -> str:
    """Return DOT source with a statement for each node and each edge, in depth-first order."""
    common = f'color="#555555", fontname={_quote_dot(font)}'
    lines = [
        "ordering=out nodesep=0.4",
        f"node [shape=box, {common}]",
        f"edge [fontsize=12, {common}]",
    ]
    if title:
        lines.append(f"graph [label={_quote_dot(title)}, labelloc=t, {common}]")
    node_ids = itertools.count()

    def add_subtree(node: Tree, node_depth: int, parent_id: int | None, edge_label: Any) -> None:
        node_id = next(node_ids)
        is_terminal = "branches" not in node or node_depth == max_depth
        text_lines, style, color = style_node(node, is_terminal)
        label = _quote_dot("\n".join(text_lines))
        lines.append(f'{node_id} [label={label}, style="filled,{style}", fillcolor="{color}"]')
        if parent_id is not None:
            lines.append(f"{parent_id} -> {node_id} [label={_quote_dot(edge_label)}]")
        if not is_terminal:
            for key, child in node["branches"].items():
                add_subtree(child, node_depth + 1, node_id, format_edge(node, key))

    add_subtree(tree, node_depth=0, parent_id=None, edge_label=None)
    return "\n  ".join(["digraph tree {", *lines]) + "\n}"


def _format_edge(node: Tree, key: Any) -> Any:
    """Return the label of a branch: its category, or a comparison such as "<= 0.3815"."""
    return f"{key} {node['threshold']}" if "threshold" in node else key


def _quote_dot(value: object) -> str:
    r"""Return ``value`` as a DOT string literal, with control characters made visible.

    >>> print(_quote_dot('6" R&D'))
    "6\" R&amp;D"
    """
    text = _CONTROL_CHARACTERS.sub(lambda match: ascii(match[0]).strip("'"), str(value))
    return '"' + text[:_MAX_DOT_LABEL_LENGTH].translate(_DOT_ESCAPES) + '"'


def _get_children(node: Tree) -> Collection[Tree]:
    """Return the children of ``node``; a leaf has none."""
    return node["branches"].values() if "branches" in node else ()


def _list_internal_nodes(tree: Tree) -> list[Tree]:
    """Return the nodes that have branches, in breadth-first order."""
    internal_nodes = [tree] if "branches" in tree else []
    for node in internal_nodes:  # the list is also the queue
        for child in node["branches"].values():
            if "branches" in child:
                internal_nodes.append(child)
    return internal_nodes


# Counting -----------------------------------------------------------------------------------------


def _count_classes(
    data: pd.DataFrame | Counts | Iterable[Hashable], target: Hashable = None
) -> Counts:
    """Return the weighted row count of each class, given a frame, labels, or the counts."""
    if isinstance(data, Mapping):
        return data
    if isinstance(data, pd.DataFrame):
        labels = _to_list(_get_column(data, _resolve_target(data, target)))
        counts: dict[Any, float] = {}
        for label, weight in zip(labels, _get_weights(data)):
            counts[label] = counts.get(label, 0) + weight
        return dict(dissoc(counts, None))
    values = _to_series(data)
    if values.name in ("count", "proportion"):  # the result of value_counts
        return values.to_dict()
    is_binary = values.isin([0, 1]).all() and _is_numeric(values.index.to_series())
    if _is_numeric(values) and not is_binary:
        raise ValueError("numeric data could be labels or counts: pass Counter(labels), or a dict")
    return values.value_counts().to_dict()


def _count_by_value(
    data: pd.DataFrame, attribute: Hashable, target: Hashable = None
) -> BranchCounts:
    """Return the contingency table: the class counts of each known value of ``attribute``.

    >>> _count_by_value(watermelon(), "触感")
    {'硬滑': {'是': 6.0, '否': 6.0}, '软粘': {'是': 2.0, '否': 3.0}}
    """
    labels = _to_list(_get_column(data, _resolve_target(data, target)))
    column = _get_column(data, attribute)
    is_numeric = _is_numeric(column)
    counts_by_value: dict[Any, dict[Any, float]] = {}
    for value, label, weight in zip(_to_list(column), labels, _get_weights(data)):
        if value is not None and label is not None:
            counts = counts_by_value.setdefault(float(value) if is_numeric else value, {})
            counts[label] = counts.get(label, 0) + weight
    return counts_by_value


def _count_known(data: pd.DataFrame, attribute: Hashable, target: Hashable) -> tuple[Counts, float]:
    """Return the class counts of the rows with known values, and their fraction ρ (formula 4.9)."""
    known_counts = merge_with(sum, _count_by_value(data, attribute, target).values())
    return known_counts, _sum_counts(known_counts) / _sum_counts(_count_classes(data, target))


def _normalize_counts(counts: Counts) -> dict[Any, float]:
    """Return each nonzero count as a proportion of the total."""
    total = _sum_counts(counts)
    return {key: count / total for key, count in counts.items() if count}


def _sum_counts(counts: Counts) -> float:
    """Return |D|: the weighted row count over all classes."""
    return sum(counts.values())


def _get_weights(data: pd.DataFrame) -> list[float]:
    """Return the weight of each row: 1, unless a missing value has distributed the row."""
    return data[_WEIGHT_COLUMN].tolist() if _WEIGHT_COLUMN in data else [1.0] * len(data)


def _to_int_if_integral(count: float) -> float:
    """Return 3.0 as 3, so that it prints as an integer."""
    return count if count % 1 else int(count)


def _compute_midpoint(low: float, high: float, digits: int = 15, epsilon: float = 2**-52) -> float:
    """Return the midpoint without rounding error. The result satisfies low <= result < high.

    ``digits`` and ``epsilon`` are the decimal precision and the machine epsilon of the values.

    >>> (0.198 + 0.211) / 2, _compute_midpoint(0.198, 0.211)
    (0.20450000000000002, 0.2045)
    """
    if low == -math.inf:
        return min(high - 1, math.nextafter(high, low))
    midpoint = low / 2 + high / 2
    if midpoint % 0.5 > 0:  # multiples of 0.5 are exact in binary
        magnitude = max(-low, high)
        rounded = round(midpoint, digits - 1 - math.floor(math.log10(magnitude)))
        if low <= rounded < high and abs(rounded - midpoint) <= epsilon * magnitude:
            return rounded
    return midpoint if low <= midpoint < high else low


# Input validation ---------------------------------------------------------------------------------

# Results of pandas' infer_dtype.
_NUMERIC_TYPES = ("integer", "floating", "mixed-integer-float", "decimal")
_TEMPORAL_TYPES = ("date", "datetime", "datetime64", "period", "time", "timedelta", "timedelta64")
_MIXED_TYPES = ("mixed", "mixed-integer")

_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|no\.?)$|^(row|index|unnamed: 0)$)|[a-z](Id|ID|No)$|[编序学工账]号$"
)
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?")  # with a leading 0, it is a code
_FRAME_HINT = "use pd.DataFrame(rows, columns=[...]), or another library's .to_pandas()"
_MIN_UNIQUE_ROWS = 5  # in fewer rows, all values may be distinct by coincidence
_MIN_HIGH_CARDINALITY = 10  # below this count, a distinct ratio over 50% may be coincidental


def _get_column(data: pd.DataFrame | Row, name: Any) -> Any:
    """Return a column of a frame or a value of a row. The KeyError lists the available names."""
    if isinstance(name, (list, pd.Series, pd.DataFrame)):
        raise TypeError(f"expected a column name, got {type(name).__name__}; use X.assign(label=y)")
    if name not in data:
        raise KeyError(f"column must be one of {list(data.keys())}, got {name!r}")
    return data[name]


def _to_list(column: pd.Series) -> list[Any]:
    """Return the values of ``column`` as Python objects, with None for a missing value."""
    return list(column.to_numpy(object, na_value=cast(Any, None)))


def _to_series(labels: Iterable[Any]) -> pd.Series:
    """Return ``labels`` as a Series. Raise TypeError for a list of rows."""
    if isinstance(labels, pd.Series):
        return labels
    values = list(labels)
    if values and pd.api.types.is_list_like(values[0]):
        raise TypeError(
            f"data must be labels, counts or a DataFrame, got rows such as {values[0]!r}; "
            f"{_FRAME_HINT}"
        )
    return pd.Series(values)


def _list_categories(column: pd.Series) -> list[Any]:
    """Return the distinct values in order of appearance, or in an ordered categorical's order."""
    is_ordered = getattr(column.dtype, "ordered", False)
    return pd.factorize(column, sort=is_ordered)[1].tolist()


def _is_numeric(column: pd.Series) -> bool:
    """Return whether ``column`` is a continuous attribute, which is split at a threshold."""
    inferred_type = infer_dtype(column)
    if inferred_type in _TEMPORAL_TYPES:
        raise TypeError(f"the date or duration column {column.name!r} {_NEEDS_EXTRAS}")
    return inferred_type in _NUMERIC_TYPES


def _resolve_target(data: pd.DataFrame, target: Hashable) -> Hashable:
    """Return the name of the class column: ``target``, or by default the last column."""
    if not isinstance(data, pd.DataFrame):
        raise ValueError(f"data must be a pandas DataFrame, got {type(data)}; {_FRAME_HINT}")
    if data.empty or not data.columns.is_unique:
        raise ValueError(f"data must have rows and unique column names, got {data.shape=}")
    return data.columns[-1] if target is None else target


def _drop_unlabeled(data: pd.DataFrame, target: Hashable) -> pd.DataFrame:
    """Return the rows that have a class. Warn if some have none."""
    if not _get_column(data, target).hasnans:
        return data
    warn(f"excluded the rows with a missing value in target {target!r}", stacklevel=2)
    return data[data[target].notna()]


def _prepare_training_rows(
    data: pd.DataFrame, target: Hashable, attributes: Iterable[Hashable] | None
) -> pd.DataFrame:
    """Return the labeled rows, with these columns: a weight of 1, the attributes, the target."""
    rows = _drop_unlabeled(data, target)
    attributes = _select_attributes(rows, target) if attributes is None else list(attributes)
    if target in attributes:
        raise ValueError(f"attributes must not include the target {target!r}")
    has_fractions = rows[target].dtype.kind == "f" and (rows[target] % 1).any()
    if has_fractions and _is_high_cardinality(rows[target].nunique(), len(rows)):
        raise ValueError(f"target must hold classes, but {target!r} looks continuous")
    rows = rows[[*attributes, target]]
    # A column of numbers and text must stay categorical in a subset that has only its numbers.
    mixed_columns = [name for name in attributes if infer_dtype(rows[name]) in _MIXED_TYPES]
    rows = rows.astype(dict.fromkeys(mixed_columns, "category"))
    rows.insert(0, _WEIGHT_COLUMN, 1.0)
    return rows


def _select_attributes(data: pd.DataFrame, target: Hashable) -> list[Hashable]:
    """Return all columns except the target and identifier columns, such as the book's 编号."""
    names = [name for name in data.columns if name != target]
    for name in names:
        _warn_on_numeric_text(data[name], _list_categories(data[name]))
    identifiers = [name for name in names if _is_identifier(data[name], is_first=name == names[0])]
    if not identifiers or identifiers == names:
        return list(names)
    warn(
        f"excluded identifier columns {identifiers}; list them in attributes= to keep them",
        stacklevel=2,
    )
    return [name for name in names if name not in identifiers]


def _is_identifier(column: pd.Series, is_first: bool) -> bool:
    """Return whether ``column`` holds names or IDs, or is the first and holds row numbers."""
    distinct_count = column.nunique()
    has_fractions = _is_numeric(column) and (column.dropna().astype(float) % 1).any()
    if has_fractions or distinct_count < min(len(column), _MIN_HIGH_CARDINALITY):
        return False
    is_unique = distinct_count == len(column) > 1
    if _IDENTIFIER_NAME.search(str(column.name)):
        return is_unique or _is_high_cardinality(distinct_count, column.count())
    if not _is_numeric(column):
        return _is_high_cardinality(distinct_count, column.count())
    return is_first and is_unique and _is_row_numbering(distinct_count, column.min(), column.max())


def _is_row_numbering(distinct_count: int, minimum: float, maximum: float) -> bool:
    """Return whether distinct integers start at 0 or 1, and cover most of their range."""
    return minimum in (0, 1) and _is_high_cardinality(distinct_count, maximum - minimum + 1)


def _is_high_cardinality(distinct_count: int, row_count: float) -> bool:
    """Return whether a column has too many distinct values for them to be categories."""
    are_all_distinct = distinct_count == row_count and row_count >= _MIN_UNIQUE_ROWS
    are_most_distinct = distinct_count >= _MIN_HIGH_CARDINALITY and 2 * distinct_count > row_count
    return are_all_distinct or are_most_distinct


def _warn_on_numeric_text(
    column: pd.Series, categories: Collection[Any], warn: Callable[[str], None] = warn
) -> None:
    """Warn if a text column has many ``categories``, and all of them are numbers."""
    has_many = len(categories) >= max(min(len(column), _MIN_HIGH_CARDINALITY), _MIN_UNIQUE_ROWS)
    are_numbers = (isinstance(value, str) and _NUMBER.fullmatch(value) for value in categories)
    if has_many and column.dtype != "category" and all(are_numbers):
        warn(
            f"column {column.name!r} holds numbers as text, so each is a category; convert it "
            "with pd.to_numeric or, if they are categories, with astype('category')"
        )


def _prepare_test_rows(
    tree: Tree, data: pd.DataFrame, target: Hashable
) -> tuple[pd.DataFrame, Hashable]:
    """Return the labeled rows of a test or validation set, and the name of its class column."""
    _validate_book_tree(tree)
    target = _resolve_target(data, tree.get("target") if target is None else target)
    classes = list(tree["counts"])
    labels = _list_categories(_get_column(data, target))
    unknown_labels = [label for label in labels if label not in classes]
    if unknown_labels == labels:
        raise ValueError(f"target {target!r} contains none of the tree's classes {classes}")
    if unknown_labels:
        warn(f"target {target!r} has {unknown_labels}, not in the classes {classes}", stacklevel=2)
    return _drop_unlabeled(data, target), target


def _validate_options(criterion: str | Criterion, max_depth: int | None) -> None:
    """Raise ValueError if ``criterion`` or ``max_depth`` is invalid."""
    is_impurity = criterion in (entropy, conditional_entropy, gini_index)  # lower is better
    if is_impurity or not (callable(criterion) or criterion in _CRITERIA):
        raise ValueError(
            f"criterion must be one of {_CRITERIA}, or a function for which higher is "
            f"better, got {criterion!r}"
        )
    if max_depth is not None and (max_depth < 0 or max_depth % 1):
        raise ValueError(f"max_depth must be an integer >= 0, got {max_depth!r}")


def _validate_tree(tree: Tree) -> None:
    """Raise TypeError if ``tree`` is not a node."""
    if not (isinstance(tree, dict) and "label" in tree and "counts" in tree):
        raise TypeError(
            "tree must be a dict with 'label' and 'counts', from build_tree or an estimator's "
            f"tree_, got {type(tree).__name__}"
        )


def _validate_book_tree(tree: Tree) -> None:
    """Raise ValueError for a tree from id3_extras, which this file would predict wrongly."""
    _validate_tree(tree)
    nodes = _list_internal_nodes(tree)
    has_subsets = any(isinstance(key, tuple) for node in nodes for key in node["branches"])
    has_dates = any(isinstance(node.get("threshold"), str) for node in nodes)
    if has_subsets or has_dates or tree.keys() & _EXTRAS_TREE_KEYS:
        raise ValueError(
            f"a tree with criterion='mdl', distill, two_way, class weights or dates {_NEEDS_EXTRAS}"
        )


# The book's datasets ------------------------------------------------------------------------------

# Table 4.3. A * marks each value that is missing in table 4.4.
_WATERMELON = """\
色泽  根蒂  敲声  纹理  脐部  触感  密度  含糖率 好瓜
青绿* 蜷缩  浊响  清晰  凹陷  硬滑  0.697 0.460  是
乌黑  蜷缩  沉闷  清晰  凹陷  硬滑* 0.774 0.376  是
乌黑  蜷缩  浊响* 清晰  凹陷  硬滑  0.634 0.264  是
青绿  蜷缩  沉闷  清晰  凹陷  硬滑  0.608 0.318  是
浅白* 蜷缩  浊响  清晰  凹陷  硬滑  0.556 0.215  是
青绿  稍蜷  浊响  清晰  稍凹* 软粘  0.403 0.237  是
乌黑  稍蜷  浊响  稍糊  稍凹  软粘  0.481 0.149  是
乌黑  稍蜷  浊响  清晰* 稍凹  硬滑  0.437 0.211  是
乌黑  稍蜷* 沉闷  稍糊  稍凹  硬滑  0.666 0.091  否
青绿  硬挺  清脆  清晰* 平坦  软粘  0.243 0.267  否
浅白  硬挺  清脆  模糊  平坦  硬滑* 0.245 0.057  否
浅白  蜷缩  浊响* 模糊  平坦  软粘  0.343 0.099  否
青绿* 稍蜷  浊响  稍糊  凹陷  硬滑  0.639 0.161  否
浅白  稍蜷  沉闷  稍糊  凹陷  硬滑  0.657 0.198  否
乌黑  稍蜷  浊响  清晰  稍凹* 软粘  0.360 0.370  否
浅白  蜷缩  浊响  模糊  平坦  硬滑  0.593 0.042  否
青绿  蜷缩* 沉闷  稍糊  稍凹  硬滑  0.719 0.103  否
"""


def watermelon(version: str = "2.0") -> pd.DataFrame:
    """Return a version of the book's watermelon dataset (西瓜数据集).

    "2.0" is table 4.1, "2.0a" is table 4.4 (missing values), "3.0" is table 4.3 (two more, numeric
    attributes), and "3.0a" is table 4.5 (only the numeric attributes).

    >>> watermelon().loc[1].tolist()  # color, root, sound, texture, navel, touch; is it ripe?
    ['青绿', '蜷缩', '浊响', '清晰', '凹陷', '硬滑', '是']
    """
    version = str(version).replace("α", "a")
    if version not in ("2.0", "2.0a", "3.0", "3.0a"):
        raise ValueError(f"version must be '2.0', '2.0a', '3.0' or '3.0a', got {version!r}")
    header, *rows = [line.split() for line in _WATERMELON.splitlines()]
    numeric_columns = ["密度", "含糖率"]
    data = pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="编号"), header)
    if version == "2.0a":
        data = data.mask(data.map(lambda value: "*" in value))
    data = data.replace(r"\*", "", regex=True)
    data = data.astype(dict.fromkeys(numeric_columns, float))
    if version == "3.0a":
        return data[[*numeric_columns, "好瓜"]]
    return data if version == "3.0" else data.drop(columns=numeric_columns)


# Dispatch to id3_extras ---------------------------------------------------------------------------
# If the id3_extras package is next to this file, each @_dispatchable function is wrapped so that it
# calls id3_extras.backend. The backend validates the arguments. It then runs the code above for a
# textbook-sized table or a callable criterion, and otherwise a vectorized engine that gives the
# same results, except that a row with missing values skips the branches that would get almost
# none of its weight. The package also provides the names in _EXTRAS.

__version__ = "6.0.0"
_EXTRAS = """ID3Classifier check_tree decision_path explain from_json main plot read_table rules
to_json to_sql to_text""".split()
# The root keys of the package's smoothed, distilled and weighted trees, which this file refuses.
_EXTRAS_TREE_KEYS = {"prior", "probabilities", "weighted", "class_weights"}
_NEEDS_EXTRAS = (
    "needs id3_extras: copy that directory next to id3.py, or pip install both. Edits to id3.py "
    "then apply only to textbook-sized tables, and not to explain or check_tree"
)
__all__ = """entropy conditional_entropy gain gain_ratio gini_index split best_threshold build_tree
predict predict_proba accuracy pre_prune prune depth leaf_count outline to_dot watermelon
UnseenCategoryWarning""".split()


def _has_adjacent_extras() -> bool:
    """Return whether id3_extras is importable, and in the same directory as this file."""
    origin = getattr(find_spec("id3_extras"), "origin", None)
    directory = Path(globals().get("__file__", "")).parent  # a notebook cell has no __file__
    expected_origin = directory / "id3_extras" / "__init__.py"
    return origin is not None and Path(origin).resolve() == expected_origin.resolve()


def _wrap_with_backend(reference: Callable[..., Any]) -> Callable[..., Any]:
    """Return a function that calls the backend function with the same name as ``reference``."""

    @cache
    def import_backend_function() -> Any:
        return getattr(import_module("id3_extras.backend"), reference.__name__)

    @wraps(reference)
    def dispatch(*args: Any, **kwargs: Any) -> Any:
        return import_backend_function()(*args, **kwargs)

    return dispatch


def __getattr__(name: str) -> Any:
    """Import one of _EXTRAS on first use, such as id3.plot."""
    if name not in _EXTRAS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if not _HAS_EXTRAS:
        raise ImportError(f"{name} {_NEEDS_EXTRAS}")
    return getattr(import_module("id3_extras"), name)


def __dir__() -> list[str]:
    """List the names of this module, including those that __getattr__ imports."""
    return sorted({*globals(), *__all__})


_HAS_EXTRAS = _has_adjacent_extras()
if _HAS_EXTRAS:
    __all__ += _EXTRAS[1:]  # without ID3Classifier, so that import * does not need scikit-learn
    globals().update(
        {function.__name__: _wrap_with_backend(function) for function in _DISPATCHABLE_FUNCTIONS}
    )
if TYPE_CHECKING:
    from id3_extras import *  # noqa: F403
    from id3_extras import ID3Classifier as ID3Classifier

if __name__ == "__main__":
    raise SystemExit(__getattr__("main")() if _HAS_EXTRAS else f"python -m id3 {_NEEDS_EXTRAS}")
