"""The text reports of --test, --folds and --predict."""

import math
from collections import defaultdict
from collections.abc import Hashable
from functools import cache
from statistics import mean
from typing import Any

import pandas as pd
from toolz import dissoc, unique

from ..backend import predict
from ..export.text import format_count, format_percent, iterate_rules
from ..io.reader import ParsedTable
from ..prediction.predictor import TerminalNodes, predict_all
from ..prediction.validation_set import compute_validation_weights
from ..tree.nodes import (
    compute_minority_rate,
    compute_node_probabilities,
    get_class_proportions,
    get_majority_class,
    get_minority_name,
)
from ..utils.core import Tree, leaf_count, list_internal_nodes
from ..utils.datetimes import get_threshold_type
from ..utils.messages import format_value
from ..utils.scalars import to_python_scalar
from ..utils.type_aliases import Scalar
from .metrics import (
    ClassificationMetrics,
    compute_class_metrics,
    compute_metrics,
    find_majority_class,
)

MAX_REPORTED_RULE_COUNT = 30  # the --test report of a tree with more leaves has no rule table
RULE_TABLE_ALIGNMENTS = {  # by column heading
    "rule": "right",
    "rate of": "left",
    "predicted probability": "right",
    "observed rate": "right",
    "test rows": "right",
    "condition": "left",
}


def format_test_report(tree: Tree, data: pd.DataFrame, target: Hashable) -> str:
    """Return the metrics, the confusion matrix and, for a small tree, the rule table."""
    predictions = predict_all(tree, data)
    y_true = data[target]
    # The counts of a weighted tree do not tell the most frequent class.
    majority_class = find_majority_class(y_true) if "weighted" in tree else get_majority_class(tree)
    metrics = compute_metrics(predictions, y_true, majority_class)
    report = format_metrics(metrics, majority_class, list(tree["counts"]))
    if 1 < leaf_count(tree) <= MAX_REPORTED_RULE_COUNT:
        report += f"\n\n{format_rule_table(tree, predictions.terminals, y_true)}"
    return report


def format_cross_validation_report(
    tree: Tree, metrics: ClassificationMetrics, fold_count: int, y_true: pd.Series
) -> str:
    """Return the --folds report. ``y_true`` has the (row_count,) labels of the full table."""
    classes = list(map(to_python_scalar, y_true.dropna().unique().tolist()))
    report = format_metrics(metrics, find_majority_class(y_true), classes)
    heading = f"cross-validated over {fold_count} folds (stratified k-fold)"
    return "\n".join([heading, *list_date_warnings(tree), report])


def list_date_warnings(tree: Tree) -> list[str]:
    """Return a line for each date column that ``tree`` splits on. Folds ignore the time order."""
    names = unique(
        node["attribute"]
        for node in list_internal_nodes(tree)
        if get_threshold_type(node.get("threshold")) == "dates"
    )
    return [
        f"the tree splits on the date {name!r}: later rows all take one branch, so this score is "
        "optimistic for them; score a later period with --test, or use --ignore"
        for name in names
    ]


def format_metrics(
    metrics: ClassificationMetrics, majority_class: object, classes: list[Any]
) -> str:
    """Return the summary, the confusion matrix and the metrics of each class.

    ``classes`` are those that can be predicted.
    """
    tables = [
        format_summary(metrics, majority_class),
        format_confusion_matrix(metrics, classes),
        format_class_metrics(metrics, classes),
    ]
    return "\n\n".join(tables)


def format_summary(metrics: ClassificationMetrics, majority_class: object) -> str:
    """Return one line each for the accuracy, the majority-class baseline and the AUC."""
    accuracy = format_accuracy(metrics.correct_count, metrics.confusion.total())
    baseline = format_accuracy(metrics.baseline_correct_count, metrics.confusion.total())
    if not metrics.aucs:
        auc_line = "AUC undefined: each set of test rows has only one class"
    else:
        class_count = len({actual for actual, _ in metrics.confusion})
        averaging = "" if class_count == 2 else ", one-vs-rest macro average"
        auc_line = f"AUC {mean(metrics.aucs):.3f}{averaging} (random baseline 0.5)"
    if len(metrics.aucs) > 1:
        auc_line += f", from {min(metrics.aucs):.3f} to {max(metrics.aucs):.3f} over the folds"
    return (
        f"accuracy {accuracy}\n"
        f"majority-class baseline {baseline}, always predicting {format_value(majority_class)}\n"
        f"{auc_line}"
    )


def format_accuracy(correct_count: int, row_count: int) -> str:
    """Return an accuracy as a percentage and as counts.

    >>> format_accuracy(14, 17)
    '82.35% (14 of 17)'
    """
    return f"{correct_count / row_count:.2%} ({correct_count} of {row_count})"


def format_confusion_matrix(metrics: ClassificationMetrics, classes: list[Any]) -> str:
    """Return a table with a row per actual class, and a column for each of ``classes``."""
    actual_classes = unique([*classes, *(actual for actual, _ in metrics.confusion)])
    rows = [
        [format_value(actual), *(metrics.confusion[actual, predicted] for predicted in classes)]
        for actual in actual_classes
    ]
    headings = ["actual \\ predicted", *map(format_value, classes)]
    return f"confusion matrix:\n{format_labeled_rows(rows, headings)}"


def format_class_metrics(metrics: ClassificationMetrics, classes: list[Any]) -> str:
    """Return a table of precision, recall and F1, starting with ``classes``. "-" is undefined."""
    metrics_by_class = compute_class_metrics(metrics.confusion)
    rows = []
    for label in unique([*classes, *metrics_by_class]):
        if label in metrics_by_class:
            *ratios, row_count = metrics_by_class[label]
            cells = ["-" if math.isnan(ratio) else f"{ratio:.3f}" for ratio in ratios]
            rows.append([format_value(label), *cells, row_count])
    return format_labeled_rows(rows, ["class", "precision", "recall", "F1", "rows"])


def format_importances(importances: dict[Scalar, float]) -> str:
    """Return a table of the attributes that lower the entropy, the most important first."""
    names = sorted(importances, key=importances.__getitem__, reverse=True)
    rows = [[format_value(name), f"{importances[name]:.3f}"] for name in names]
    return format_labeled_rows(rows, ["attribute", "importance"])


def format_rule_table(tree: Tree, terminals: TerminalNodes, y_true: pd.Series) -> str:
    """Return a table of each rule's predicted probability and its observed rate in ``y_true``.

    Both refer to the rule's label or, if the tree has minority classes, to those
    classes. ``terminals`` gives the terminal nodes of the (row_count,) rows of ``y_true``.
    """
    minority_name = get_minority_name(tree)
    probabilities_by_node = compute_node_probabilities(tree, list_internal_nodes(tree))
    row_counts, class_weights = count_test_rows_by_node(tree, terminals, y_true)

    def format_rate(distribution: dict[Scalar, float], label: Scalar) -> str:
        """Return the percentage of ``distribution`` that belongs to the reported class."""
        rate = (
            compute_minority_rate(tree, distribution)
            if minority_name
            else distribution.get(label, 0)
        )
        return format_percent(rate)

    rows = []
    for rule_number, (leaf, condition) in enumerate(iterate_rules(tree), start=1):
        if not leaf["counts"]:  # an empty branch
            continue
        label = leaf["label"]
        observed_distribution = get_class_proportions({"counts": class_weights[id(leaf)]})
        rows.append(
            [
                str(rule_number),
                minority_name or format_value(label),
                format_rate(probabilities_by_node[id(leaf)], label),
                format_rate(observed_distribution, label) if observed_distribution else "-",
                format_count(row_counts[id(leaf)]),
                condition,
            ]
        )
    headings = list(RULE_TABLE_ALIGNMENTS)
    table = format_text_table(rows, headings, list(RULE_TABLE_ALIGNMENTS.values()))
    if "weighted" in tree:
        return f"{table}\nprobabilities and rates are weighted"
    return table


def count_test_rows_by_node(
    tree: Tree, terminals: TerminalNodes, y_true: pd.Series
) -> tuple[dict[int, float], dict[int, dict[Scalar, float]]]:
    """Return the test row count, and the weight of each class, by ``id`` of the terminal node.

    ``y_true`` has shape (row_count,). A row with missing values may count fractionally at several
    nodes.
    """
    labels = y_true.to_numpy(object)
    classes = pd.Index(list(tree["counts"]), dtype=object)
    sample_weights = compute_validation_weights(
        dissoc(tree, "class_weights"), classes.get_indexer(pd.Index(labels))
    )
    instances = pd.DataFrame(
        {
            "row_count": terminals.fraction,
            "weight": terminals.fraction * sample_weights.take(terminals.row),
        }
    )
    totals = instances.groupby([terminals.node, labels.take(terminals.row)], sort=False).sum()
    row_counts: dict[int, float] = defaultdict(float)
    class_weights: dict[int, dict[Scalar, float]] = defaultdict(dict)
    for (node_index, label), row_count, weight in totals.itertuples():
        node_id = id(terminals.nodes[node_index])
        row_counts[node_id] += row_count
        if weight:
            class_weights[node_id][label] = weight
    return row_counts, class_weights


def format_labeled_rows(rows: list[list[Any]], headings: list[str]) -> str:
    """Return a text table whose first column holds names, and whose other columns hold numbers."""
    return format_text_table(rows, headings, ["left"] + ["right"] * (len(headings) - 1))


def format_text_table(rows: list[list[Any]], headings: list[str], alignments: list[str]) -> str:
    """Return ``rows`` as aligned plain text, with one heading and one alignment per column."""
    from tabulate import tabulate  # slow to import, and most commands do not need it

    return tabulate(rows, headings, tablefmt="plain", colalign=alignments, disable_numparse=True)


def format_predictions(tree: Tree, table: ParsedTable) -> str:
    """Return one line per row of the file: its predicted class, or nothing for a non-data row."""
    y_pred = predict(tree, table.data)
    label_by_row = dict(zip(y_pred.index.tolist(), y_pred.tolist()))
    format_label = cache(format_value)
    return "\n".join(
        format_label(label_by_row[row_index]) if row_index in label_by_row else ""
        for row_index in range(len(table.raw.frame))
    )
