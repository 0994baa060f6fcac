"""Classification metrics, and stratified cross-validation."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable
from statistics import mean
from typing import Any, NamedTuple, cast

import pandas as pd

from ..prediction.predictor import Predictions, predict_all
from ..preprocessing.folds import assign_folds
from ..utils.core import Tree
from ..utils.scalars import to_python_scalar
from ..utils.type_aliases import BoolArray
from .writers import track_progress


class ClassificationMetrics(NamedTuple):
    """The performance of a tree on labeled rows."""

    confusion: Counter[tuple[Any, Any]]  # row count by (actual class, predicted class)
    baseline_correct_count: int  # rows that belong to the majority class
    aucs: list[float]  # macro-averaged one-vs-rest ROC AUC of each fold that has several classes

    @property
    def correct_count(self) -> int:
        """Return the number of rows that the tree classifies correctly."""
        return sum(n for (actual, predicted), n in self.confusion.items() if actual == predicted)


class ClassMetrics(NamedTuple):
    """The performance on one class. A ratio whose denominator is 0 is NaN."""

    precision: float
    recall: float
    f1: float
    row_count: int  # rows that belong to the class


def compute_class_metrics(confusion: Counter[tuple[Any, Any]]) -> dict[Any, ClassMetrics]:
    """Return the metrics of each class that occurs in ``confusion``, as actual or as predicted.

    >>> compute_class_metrics(Counter({("a", "a"): 1, ("a", "b"): 3}))["a"]
    ClassMetrics(precision=1.0, recall=0.25, f1=0.4, row_count=4)
    """
    actual_counts: Counter[Any] = Counter()
    predicted_counts: Counter[Any] = Counter()
    for (actual, predicted), count in confusion.items():
        actual_counts[actual] += count
        predicted_counts[predicted] += count
    metrics = {}
    for label, total_count in (actual_counts + predicted_counts).items():
        correct_count = confusion[label, label]
        metrics[label] = ClassMetrics(
            precision=correct_count / (predicted_counts[label] or math.nan),
            recall=correct_count / (actual_counts[label] or math.nan),
            f1=2 * correct_count / total_count,
            row_count=actual_counts[label],
        )
    return metrics


def compute_metrics(
    predictions: Predictions, y_true: pd.Series, majority_class: object
) -> ClassificationMetrics:
    """Score ``predictions`` and the baseline against ``y_true``, of shape (row_count,)."""
    true_labels = list(map(to_python_scalar, y_true.tolist()))
    auc = compute_macro_auc(predictions.probabilities, true_labels)
    return ClassificationMetrics(
        confusion=Counter(zip(true_labels, predictions.labels.tolist())),
        baseline_correct_count=true_labels.count(to_python_scalar(majority_class)),
        aucs=[] if auc is None else [auc],
    )


def compute_macro_auc(probabilities: pd.DataFrame, true_labels: list[Any]) -> float | None:
    """Return the mean one-vs-rest AUC of the classes in ``true_labels``, or None for one class.

    ``probabilities`` has shape (row_count, class_count), with the tree's classes as its columns.
    """
    codes, classes = pd.factorize(pd.Series(true_labels, dtype=object))
    if len(classes) == 1:
        return None
    # A class that was not seen in training has probability 0.
    probabilities = probabilities.reindex(columns=classes, fill_value=0.0)
    return mean(
        compute_auc(probabilities[label], codes == code) for code, label in enumerate(classes)
    )


def compute_auc(scores: pd.Series, is_positive: BoolArray) -> float:
    """Return the ROC AUC, from the Mann-Whitney U statistic. Both arguments are (row_count,).

    >>> compute_auc(pd.Series([0.9, 0.4, 0.4, 0.1]), pd.array([True, True, False, False]))
    0.875
    """
    positive_count = int(is_positive.sum())
    negative_count = len(scores) - positive_count
    rank_sum = float(scores.rank()[is_positive].sum())
    min_rank_sum = positive_count * (positive_count + 1) / 2
    return (rank_sum - min_rank_sum) / (positive_count * negative_count)


def cross_validate(
    train_tree: Callable[[pd.DataFrame], Tree],
    data: pd.DataFrame,
    target: Hashable,
    fold_count: int,
    groups: pd.Series | None,
) -> ClassificationMetrics:
    """Run stratified k-fold cross-validation. Sum the counts of the folds, and list their AUCs.

    Rows with the same value in the (row_count,) ``groups`` are in the same fold.
    """
    data = data[data[target].notna()]
    if fold_count > len(data):
        raise ValueError(
            f"--folds must be at most the number of labeled rows ({len(data)}), got {fold_count}"
        )
    groups = None if groups is None else groups.loc[data.index]
    if groups is not None and fold_count > (group_count := groups.nunique(dropna=False)):
        raise ValueError(
            f"--folds must be at most the number of groups ({group_count}), got {fold_count}"
        )
    fold_indices = assign_folds(data[target], groups, fold_count)
    majority_class = find_majority_class(data[target])
    fold_metrics = []
    for fold_index in track_progress(range(fold_count), "cross-validating"):
        is_held_out = fold_indices == fold_index
        tree = train_tree(data[~is_held_out])
        test_rows = data[is_held_out]
        predictions = predict_all(tree, test_rows)
        fold_metrics.append(compute_metrics(predictions, test_rows[target], majority_class))
    return ClassificationMetrics(
        confusion=sum((metrics.confusion for metrics in fold_metrics), Counter()),
        baseline_correct_count=sum(metrics.baseline_correct_count for metrics in fold_metrics),
        aucs=[auc for metrics in fold_metrics for auc in metrics.aucs],
    )


def find_majority_class(labels: pd.Series) -> Hashable:
    """Return the most frequent of the (row_count,) ``labels``; in a tie, the first to occur."""
    [(label, _)] = Counter(labels.dropna().tolist()).most_common(1)
    return cast(Hashable, label)
