"""One function for each @_dispatchable function of id3.py, with the same name and signature.

Each validates its arguments. It then runs the reference implementation, which is the code in
id3.py, for a textbook-sized table or a callable criterion, and the vectorized engine otherwise.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from contextvars import ContextVar
from typing import Any

import numpy as np
import pandas as pd

from .export.node_style import prepare_plot
from .prediction import predictor
from .prediction.row_predictor import predict_row, predict_row_proba
from .prediction.validation_set import (
    UNKNOWN_CLASS,
    LabeledRows,
    measure_improvement,
    select_labeled_rows,
)
from .preprocessing.dataset import (
    Dataset,
    encode_dataset,
    warn_on_numeric_text_columns,
)
from .preprocessing.encoding import EncodedColumn, group_row_indices
from .preprocessing.identifiers import warn_on_suspected_identifiers
from .preprocessing.preparation import prepare_training
from .training.best_first import prune_best_first
from .training.fitting import fit_tree
from .training.measures import compute_measure, count_classes, find_root_threshold
from .tree.nodes import get_row_count
from .tree.outline import is_outline, outline_to_tree, predict_with_outline
from .tree.pruning import (
    apply_post_pruning,
    apply_pre_pruning,
    prune_by_cost_complexity,
    prune_by_estimated_error,
)
from .tree.routing import MAX_EXACT_ROW_COUNT
from .utils.core import (
    FONTS,
    WEIGHT_COLUMN,
    Counts,
    Criterion,
    Row,
    Tree,
    format_dot,
    list_internal_nodes,
    reference,
    validate_tree,
)
from .utils.datetimes import is_time_text, to_numeric_column
from .utils.scalars import SCALAR_TYPES, to_python_scalar
from .utils.validation import (
    check_column_names,
    check_counts,
    check_frame,
    check_integer,
    check_nonempty_frame,
    check_not_crosstab,
    check_number,
    check_weights,
    to_labels_or_counts,
)

MAX_TEXTBOOK_CELL_COUNT = 200  # rows × attributes
REFERENCE_KEYS = {"target", "criterion", "label", "counts", "attribute", "threshold", "branches"}

# True while the reference implementation runs. The frames that it passes on are already validated.
is_nested_call = ContextVar("is_nested_call", default=False)


# Split criteria and splitting ---------------------------------------------------------------------


def entropy(data: pd.DataFrame | Counts | Iterable[Hashable], target: Hashable = None) -> Any:
    """Count the classes of a frame or of labels, or validate the given counts."""
    if isinstance(data, Mapping):
        check_counts(data)
        return float(reference.entropy(data))
    if not isinstance(data, pd.DataFrame):
        return entropy(to_labels_or_counts(data), target)
    if is_nested_call.get():
        return reference.entropy(data, target)
    if target is None:
        check_not_crosstab(data)
    return reference.entropy(count_classes(encode_for_measure(data, target, [])))


def conditional_entropy(data: pd.DataFrame, attribute: Hashable, target: Hashable = None) -> Any:
    """Compute the conditional entropy of one attribute."""
    return run_measure(reference.conditional_entropy, data, attribute, target)


def gain(data: pd.DataFrame, attribute: Hashable, target: Hashable = None) -> Any:
    """Compute the information gain of one attribute."""
    return run_measure(reference.gain, data, attribute, target)


def gain_ratio(data: pd.DataFrame, attribute: Hashable, target: Hashable = None) -> Any:
    """Compute the gain ratio of one attribute."""
    return run_measure(reference.gain_ratio, data, attribute, target)


def gini_index(data: pd.DataFrame, attribute: Hashable, target: Hashable = None) -> Any:
    """Compute the Gini index of one attribute."""
    return run_measure(reference.gini_index, data, attribute, target)


def best_threshold(data: pd.DataFrame, attribute: Hashable, target: Hashable = None) -> Any:
    """Find the best threshold of one attribute."""
    return run_measure(reference.best_threshold, data, attribute, target)


def split(data: pd.DataFrame, attribute: Hashable, threshold: Any = None) -> Any:
    """Partition the rows of a frame."""
    if is_nested_call.get():
        return reference.split(data, attribute, threshold)
    check_frame(data)
    check_column_names([attribute], data.columns)
    column = data[attribute]
    if isinstance(threshold, str) and not is_time_text(threshold):
        raise ValueError(
            f"threshold must be a number, a date or a duration, got {threshold!r}; for the rows "
            f"of one category, use split(data, {attribute!r})[{threshold!r}]"
        )
    is_numeric_split = type(threshold) in (int, float) and column.dtype.kind in "if"
    is_supported = threshold is None or is_numeric_split
    if is_textbook_sized(len(data), 1) and is_supported and has_python_scalars(column):
        return reference.split(data, attribute, threshold)
    return {key: data.take(rows) for key, rows in group_row_indices(column, threshold).items()}


def run_measure(
    measure: Callable[..., Any], data: pd.DataFrame, attribute: Hashable, target: Hashable
) -> Any:
    """Run the reference function ``measure``, or its equivalent in the engine."""
    if is_nested_call.get():
        return measure(data, attribute, target)
    dataset = encode_for_measure(data, target, [attribute])
    warn_on_numeric_text_columns(dataset)
    if can_reference_train(dataset):
        rows = decode_dataset(dataset)
        rows.insert(0, WEIGHT_COLUMN, 1.0)  # like the rows of a node, which are not checked again
        return run_reference(measure, rows, to_python_scalar(attribute))
    if measure is reference.best_threshold:
        return find_root_threshold(dataset)
    return compute_measure(dataset, measure.__name__)


def encode_for_measure(data: pd.DataFrame, target: Hashable, attributes: list[Hashable]) -> Dataset:
    """Encode ``data``. As in id3.py, a WEIGHT_COLUMN holds the weights of the rows."""
    check_nonempty_frame(data)
    if WEIGHT_COLUMN not in data:
        return encode_dataset(data, target, attributes)
    weights = to_numeric_column(data[WEIGHT_COLUMN]).values
    check_weights(weights, len(data))
    return encode_dataset(data.drop(columns=WEIGHT_COLUMN), target, attributes, weights)


# Training and pruning -----------------------------------------------------------------------------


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
    """Train a tree."""
    options = {"criterion": criterion, "min_gain": min_gain, "max_depth": max_depth}
    dataset, params = prepare_training(
        data, target, attributes, weights, two_way=two_way, min_rows=min_rows, **options
    )
    needs_engine = params.two_way or params.min_rows or params.is_mdl or weights is not None
    if callable(criterion) and needs_engine:
        raise ValueError("two_way, min_rows and weights need a named criterion, got a function")
    if not callable(criterion) and (needs_engine or not can_reference_train(dataset)):
        return fit_tree(dataset, params)
    rows = decode_dataset(dataset)
    tree: Tree = run_reference(reference.build_tree, rows, attributes=list(rows)[:-1], **options)
    warn_on_suspected_identifiers(tree, dataset.suspected_identifiers)
    return tree


def pre_prune(tree: Tree, validation: pd.DataFrame, target: Hashable = None) -> Any:
    """Prune from the root down by a validation set."""
    rows = select_labeled_rows(tree, validation, target)
    if can_reference_score(tree, rows):
        return reference.pre_prune(tree, rows.frame, rows.target)
    return apply_pre_pruning(tree, measure_improvement(tree, rows))


def prune(
    tree: Tree,
    validation: pd.DataFrame | None = None,
    target: Hashable = None,
    *,
    max_leaves: int | None = None,
    alpha: float | None = None,
) -> Tree:
    """Prune by ``validation``, then ``alpha``, then ``max_leaves``; given none, by error bounds."""
    validate_tree(tree)
    if validation is None and alpha is None and max_leaves is None:
        return prune_by_estimated_error(tree)
    if validation is not None:
        rows = select_labeled_rows(tree, validation, target)
        if can_reference_score(tree, rows):
            tree = reference.prune(tree, rows.frame, rows.target)
        else:
            tree = apply_post_pruning(tree, measure_improvement(tree, rows))
    if alpha is not None:
        check_number("alpha", alpha)
        tree = prune_by_cost_complexity(tree, alpha)
    if max_leaves is not None:
        check_integer("max_leaves", max_leaves, minimum=1)
        tree = prune_best_first(tree, int(max_leaves))
    return tree


# Prediction ---------------------------------------------------------------------------------------


def predict(tree: Tree, data: pd.DataFrame | Row) -> Any:
    """Predict the class of one row, or of each row of a frame."""
    if is_outline(tree):
        return predict_with_outline(tree, data)
    validate_tree(tree)
    if can_reference_predict(tree, data):
        return reference.predict(tree, data)
    if isinstance(data, pd.DataFrame):
        return predictor.predict(tree, data)
    return predict_row(tree, data)


def predict_proba(tree: Tree, data: pd.DataFrame | Row) -> Any:
    """Compute the class probabilities of one row, or of each row of a frame."""
    validate_tree(tree)
    if can_reference_predict(tree, data):
        return reference.predict_proba(tree, data)
    if isinstance(data, pd.DataFrame):
        return predictor.predict_proba(tree, data)
    return predict_row_proba(tree, data)


def accuracy(tree: Tree, data: pd.DataFrame, target: Hashable = None) -> Any:
    """Score a tree or an outline dict on the labeled rows."""
    if is_outline(tree):
        dataset = encode_dataset(data, target, attributes=[])
        labels = predict_with_outline(tree, dataset.frame).tolist()
        y_true = np.array(dataset.classes, object).take(dataset.y)
        return float(np.mean(np.array(labels, object) == y_true))
    rows = select_labeled_rows(tree, data, target)
    if can_reference_score(tree, rows):
        return reference.accuracy(tree, rows.frame, rows.target)
    return float(np.mean(predictor.predict_class_indices(tree, rows.frame) == rows.y_true))


# Inspection and export ----------------------------------------------------------------------------


def depth(tree: Tree) -> Any:
    """Return the depth of a tree or of an outline dict."""
    return reference.depth(outline_to_tree(tree) if is_outline(tree) else tree)


def leaf_count(tree: Tree) -> Any:
    """Return the leaf count of a tree or of an outline dict."""
    return reference.leaf_count(outline_to_tree(tree) if is_outline(tree) else tree)


def to_dot(
    tree: Tree, *, max_depth: int | None = None, figures: bool = True, font: str = FONTS
) -> str:
    """Export a tree or an outline dict, in the same style as plot."""
    tree, style = prepare_plot(tree, max_depth, figures)
    return format_dot(tree, style.style_node, style.format_edge, max_depth, font, style.title)


# Running the reference implementation -------------------------------------------------------------


def run_reference(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call a reference ``function``, with the measures that it calls bypassing validation."""
    token = is_nested_call.set(True)
    try:
        return function(*args, **kwargs)
    finally:
        is_nested_call.reset(token)


def is_textbook_sized(row_count: int, attribute_count: int) -> bool:
    """Return whether the reference implementation is fast, and gives the engine's exact result."""
    cell_count = row_count * attribute_count
    return row_count <= MAX_EXACT_ROW_COUNT and cell_count <= MAX_TEXTBOOK_CELL_COUNT


def can_reference_train(dataset: Dataset) -> bool:
    """Return whether ``dataset`` is textbook-sized and unweighted, without times or float32."""
    if not is_textbook_sized(len(dataset.y), len(dataset.attributes)):
        return False
    if WEIGHT_COLUMN in dataset.frame or (dataset.sample_weight != 1).any():
        return False
    return all(
        column.reference_time is None and np.asarray(column.values).dtype == float
        for column in dataset.columns
        if column.is_ordered
    )


def can_reference_score(tree: Tree, rows: LabeledRows) -> bool:
    """Return whether the reference implementation can compare its predictions with ``rows``."""
    if UNKNOWN_CLASS in rows.y_true:  # it would warn a second time
        return False
    return can_reference_predict(tree, rows.frame) and has_python_scalars(rows.frame[rows.target])


def can_reference_predict(tree: Tree, data: pd.DataFrame | Row) -> bool:
    """Return whether ``tree`` and ``data`` are textbook-sized, and every value has a branch."""
    has_mixed_classes = len(set(map(type, tree["counts"]))) > 1
    if get_row_count(tree) > MAX_EXACT_ROW_COUNT or has_mixed_classes:
        return False
    if isinstance(data, pd.DataFrame):
        if data.empty or not (is_textbook_sized(*data.shape) and data.columns.is_unique):
            return False
        columns = {name: column.tolist() for name, column in data.items()}
    elif isinstance(data, dict):
        columns = {name: [value] for name, value in data.items()}
    else:
        return False
    internal_nodes = list_internal_nodes(tree)
    has_branches = all(has_branch_for_each_value(node, columns) for node in internal_nodes)
    return tree.keys() <= REFERENCE_KEYS and has_branches


def has_branch_for_each_value(node: Tree, columns: dict[Hashable, list[Any]]) -> bool:
    """Return whether id3.py can match each known value of the node's column to a branch."""
    if node["attribute"] not in columns or not node.keys() <= REFERENCE_KEYS:
        return False
    values = [value for value in columns[node["attribute"]] if to_python_scalar(value) is not None]
    if "threshold" in node:
        return set(map(type, [node["threshold"], *values])) <= {int, float}
    keys = node["branches"]
    are_scalars = set(map(type, [*keys, *values])) <= set(SCALAR_TYPES)
    return are_scalars and all(value in keys for value in values)


def has_python_scalars(column: pd.Series) -> bool:
    """Return whether the values of ``column`` are already in the form that a tree stores."""
    if column.dtype == object:
        return set(map(type, column.dropna())) <= {str}
    return isinstance(column.dtype, pd.StringDtype) or column.dtype in (np.int64, float, bool)


def decode_dataset(dataset: Dataset) -> pd.DataFrame:
    """Return the attributes and then the target, with names and values as a tree stores them."""
    labels = EncodedColumn(dataset.y + 1, [None, *dataset.classes])
    encoded_columns = zip([*dataset.attributes, dataset.target], [*dataset.columns, labels])
    columns = {
        to_python_scalar(name): decode_column(dataset.frame[name], encoded)
        for name, encoded in encoded_columns
    }
    return pd.DataFrame(columns, dataset.frame.index)


def decode_column(column: pd.Series, encoded: EncodedColumn) -> Any:
    """Return an array of the values of ``column`` as Python scalars."""
    if encoded.reference_time is not None:
        raise ValueError(f"the date or duration column {column.name!r} needs a named criterion")
    if has_python_scalars(column):
        return column.array
    if encoded.is_ordered:
        return np.asarray(encoded.values, float).take(encoded.codes)
    categories = pd.Index(encoded.values[1:], dtype=object)
    return pd.Categorical.from_codes(encoded.codes.astype(int) - 1, categories, ordered=True)
