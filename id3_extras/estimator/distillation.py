"""A small tree that imitates a teacher model (Breiman and Shang, 1996).

The teacher replaces each noisy label by class probabilities. Each row is repeated once per class,
weighted by that probability, and the MDL tree of those rows is the student. Cross-validation then
chooses between the student, the plain tree and a single leaf: the teacher underfits clean tables,
and both trees can overfit noise.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..prediction import predictor
from ..preprocessing.dataset import Dataset, replace_columns, take_rows
from ..preprocessing.folds import assign_folds
from ..preprocessing.identifiers import warn_on_suspected_identifiers
from ..preprocessing.parameters import DISTILLED_LEAF_COUNT, TreeParams
from ..training.fitting import fit_tree
from ..tree.nodes import assign_labels, compute_node_probabilities, copy_as_leaf, filter_splits
from ..utils.core import (
    COUNT_DECIMALS,
    Tree,
    UnseenCategoryWarning,
    get_children,
    list_internal_nodes,
    to_int_if_integral,
)
from ..utils.messages import Message, Parameter
from ..utils.type_aliases import FloatArray, IntArray
from .teacher import MIN_LEAF_ROW_COUNT, compute_soft_labels

FOLD_COUNT = 3
WEIGHT_PER_ROW = 200  # a soft label has no noise, so MDL treats it as this many rows of evidence
MIN_PROBABILITY = 0.001  # for log loss, so that one confident error does not decide
MAX_CLASS_COUNT = 30  # the teacher fits one model per class
MAX_ELEMENT_COUNT = 40_000_000  # rows × classes × attributes; this many take under a minute
MIN_ATTRIBUTE_COUNT = 10  # a narrower table takes about as long


class Selection(NamedTuple):
    """The result of distill_tree."""

    tree: Tree
    reason: str  # why it is the distilled or the plain tree


def distill_tree(
    dataset: Dataset,
    params: TreeParams,
    groups: pd.Series | None = None,
    track_progress: Callable[[range], Iterable[int]] = iter,
) -> Selection:
    """Return the distilled tree, or the plain one if that has a lower cross-validated log loss.

    Rows with the same value of ``groups``, which is indexed like the frame, share a fold.
    """
    if not (params.is_mdl and params.two_way):
        raise ValueError(
            Message(
                Parameter("distill"),
                " requires ",
                Parameter("criterion", "mdl"),
                " and ",
                Parameter("two_way", True),
            )
        )
    params = params._replace(max_leaves=params.max_leaves or DISTILLED_LEAF_COUNT)
    suspected_identifiers = dataset.suspected_identifiers
    dataset = dataset._replace(suspected_identifiers=())  # only the selected tree warns of them
    selection = select_tree(dataset, params, groups, track_progress)
    warn_on_suspected_identifiers(selection.tree, suspected_identifiers)
    return selection


def select_tree(
    dataset: Dataset,
    params: TreeParams,
    groups: pd.Series | None,
    track_progress: Callable[[range], Iterable[int]],
) -> Selection:
    """Cross-validate both trees if that is feasible, and grow the better one on all rows."""
    plain_tree = fit_tree(dataset, params)
    if "branches" not in plain_tree:
        return Selection(plain_tree, "the MDL criterion finds only noise")
    class_count = len(dataset.classes)
    attribute_count = max(len(dataset.attributes), MIN_ATTRIBUTE_COUNT)
    element_count = round(dataset.sample_weight.sum()) * class_count * attribute_count
    if class_count > MAX_CLASS_COUNT or element_count > MAX_ELEMENT_COUNT:
        return Selection(plain_tree, "the table has too many cells or classes for the teacher")
    dataset = normalize_rows(dataset)
    row_groups = None if groups is None else groups.loc[dataset.frame.index]
    folds = assign_folds(pd.Series(dataset.y), row_groups, FOLD_COUNT)
    if not all(can_hold_out(dataset.y, folds, fold) for fold in range(FOLD_COUNT)):
        return Selection(plain_tree, "the table is too small to cross-validate")
    losses = [
        compute_fold_losses(dataset, params, folds, fold)
        for fold in track_progress(range(FOLD_COUNT))
    ]
    leaf_loss, plain_loss, distilled_loss = np.mean(losses, axis=0)
    if leaf_loss <= min(plain_loss, distilled_loss):
        return Selection(copy_as_leaf(plain_tree), "no split lowers the cross-validated log loss")
    reason = f"cross-validated log loss {distilled_loss:.4f} distilled, {plain_loss:.4f} plain"
    is_better = distilled_loss < plain_loss
    return Selection(grow_student(dataset, params) if is_better else plain_tree, reason)


def normalize_rows(dataset: Dataset) -> Dataset:
    """Sort the rows, and repeat each by its frequency, so that neither changes the result."""
    keys = [
        column.codes if column.numbers is None else column.numbers for column in dataset.columns
    ]
    rows = np.lexsort([dataset.sample_weight, dataset.y, *keys])
    if not dataset.has_frequency_weights:
        return take_rows(dataset, rows)
    rows = rows.repeat(dataset.sample_weight.take(rows).astype(np.intp))
    return take_rows(dataset, rows)._replace(sample_weight=np.ones(len(rows)))


def can_hold_out(y: IntArray, folds: IntArray, fold: int) -> bool:
    """Return whether ``fold`` has rows, and the other folds allow the teacher a split."""
    training_y = y[folds != fold]
    return fold in folds and len(training_y) >= 2 * MIN_LEAF_ROW_COUNT and np.ptp(training_y) > 0


def compute_fold_losses(
    dataset: Dataset, params: TreeParams, folds: IntArray, fold: int
) -> list[float]:
    """Return the log loss on ``fold`` of a single leaf, the plain tree and the distilled tree."""
    training = take_rows(dataset, np.flatnonzero(folds != fold))
    test = take_rows(dataset, np.flatnonzero(folds == fold))
    losses = []
    plain_tree = fit_tree(training, params)
    for tree in (copy_as_leaf(plain_tree), plain_tree, grow_student(training, params)):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UnseenCategoryWarning)
            probabilities = predictor.predict_proba_array(tree, test.frame, test.classes)
        likelihoods = probabilities[np.arange(len(test.y)), test.y].clip(MIN_PROBABILITY)
        losses.append(float(np.average(-np.log(likelihoods), weights=get_row_weights(test))))
    return losses


def get_row_weights(dataset: Dataset) -> FloatArray:
    """Return the (row_count,) amounts that the rows add to the counts of a tree."""
    if dataset.class_weight is None:
        return dataset.sample_weight
    return dataset.sample_weight * dataset.class_weight.take(dataset.y)


def grow_student(dataset: Dataset, params: TreeParams) -> Tree:
    """Return the distilled tree, with the observed counts and the teacher's probabilities."""
    weights = get_row_weights(dataset)
    soft_counts = compute_soft_labels(dataset, weights) * weights[:, None]
    rows, y = soft_counts.nonzero()
    soft_dataset = take_rows(dataset._replace(frame=dataset.frame[[]]), rows)._replace(
        y=y.astype(dataset.y.dtype),
        sample_weight=WEIGHT_PER_ROW * soft_counts[rows, y],
        has_frequency_weights=True,
        class_weight=None,
    )
    soft_dataset = replace_columns(soft_dataset, dataset.attributes, soft_dataset.columns)
    tree = fit_tree(soft_dataset, params._replace(min_rows=WEIGHT_PER_ROW * params.min_rows))
    store_observed_counts(tree, dataset)
    return filter_splits(tree, lambda node: len(node["counts"]) > 1)


def store_observed_counts(student: Tree, dataset: Dataset) -> None:
    """Replace, in place, each node's soft counts by its probabilities and its observed counts."""
    probabilities = compute_node_probabilities(student, list_internal_nodes(student))
    nodes, rows, node_indices, _ = predictor.apply(student, dataset.frame)
    leaf_counts = np.zeros((len(nodes), len(dataset.classes)))
    np.add.at(leaf_counts, (node_indices, dataset.y[rows]), get_row_weights(dataset)[rows])
    counts_by_id = dict(zip(map(id, nodes), leaf_counts))
    for node in reversed(nodes):  # children first
        counts_by_id[id(node)] += sum(counts_by_id[id(child)] for child in get_children(node))
        counts = zip(dataset.classes, counts_by_id[id(node)].round(COUNT_DECIMALS).tolist())
        node["counts"] = {label: to_int_if_integral(count) for label, count in counts if count}
        node["probabilities"] = probabilities[id(node)]
    del student["prior"]
    if dataset.class_weight is not None:
        student["weighted"] = True
    assign_labels(student)
