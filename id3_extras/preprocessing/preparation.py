"""The entry point of this layer: from the arguments of build_tree to a Dataset and TreeParams."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

import pandas as pd

from ..utils.core import is_high_cardinality
from ..utils.messages import Message, Parameter, warn
from ..utils.scalars import infer_column_type
from ..utils.type_aliases import Weights
from ..utils.validation import check_column_names, check_nonempty_frame
from .dataset import Dataset, encode_dataset, replace_columns, warn_on_numeric_text_columns
from .encoding import reencode_for_mdl
from .identifiers import KEEP_COLUMN_HINT, exclude_identifiers
from .parameters import TreeParams, validate_params
from .sample_weight import SampleWeightInfo, factor_out_class_weight, resolve_sample_weight

MAX_CLASS_COUNT = 1000
MAX_NUMERIC_CLASS_COUNT = 20  # a numeric target with more distinct values looks continuous


def prepare_training(
    data: pd.DataFrame,
    target: Hashable = None,
    attributes: Iterable[Hashable] | None = None,
    weights: Weights = None,
    **options: Any,
) -> tuple[Dataset, TreeParams]:
    """Select and encode the columns of ``data``, and validate ``options`` (see TreeParams)."""
    check_nonempty_frame(data)
    weight_info = resolve_sample_weight(data, weights)
    if target is None:
        target = select_default_target(data, weight_info, weights)
    check_column_names([target], data.columns)
    selected_attributes = select_attributes(data, target, attributes, weight_info)
    is_mdl = options.get("criterion") == "mdl"
    dataset = encode_dataset(data, target, selected_attributes, weight_info.values, is_mdl)
    dataset = dataset._replace(has_frequency_weights=weight_info.are_frequencies)
    params = validate_params(dataset, **options)
    if params.is_mdl:
        dataset = prepare_for_mdl(dataset, params.two_way)
    if attributes is None:
        warn_on_numeric_text_columns(dataset)
        dataset = exclude_identifiers(dataset)
    check_class_count(dataset)
    return dataset, params


def select_default_target(
    data: pd.DataFrame, weight_info: SampleWeightInfo, weights: Weights
) -> Hashable:
    """Return the last column that does not hold the weights."""
    names = [name for name in data.columns.tolist() if name != weight_info.source_column]
    if not names:
        raise ValueError("data must have a target column, got only the column of weights")
    target: Hashable = names[-1]
    if target == weight_info.leaking_column:
        raise ValueError(
            f"the last column, {target!r}, is rank-correlated with the weights: pass "
            f"target={target!r} if it is the class, or weights={target!r} if it holds the weights"
        )
    if isinstance(weights, pd.Series) and weight_info.source_column == data.columns[-1]:
        warn(f"the last column holds the weights, so the target is {target!r}; pass target=")
    return target


def select_attributes(
    data: pd.DataFrame,
    target: Hashable,
    attributes: Iterable[Hashable] | None,
    weight_info: SampleWeightInfo,
) -> list[Hashable]:
    """Return ``attributes`` or, by default, all columns except the target and the weights."""
    if attributes is not None:
        if not pd.api.types.is_list_like(attributes):
            raise TypeError(f"attributes must be a list of column names, got {attributes!r}")
        return list(attributes)
    leaking_column = weight_info.leaking_column
    if leaking_column not in (None, target):
        problem = f"excluded column {leaking_column!r}, which is rank-correlated with the weights"
        warn(Message(problem, KEEP_COLUMN_HINT))
    excluded = (target, weight_info.source_column, leaking_column)
    return [name for name in data.columns.tolist() if name not in excluded]


def prepare_for_mdl(dataset: Dataset, two_way: bool) -> Dataset:
    """Re-encode the columns for the MDL criterion, and separate class weights from row weights."""
    columns = [
        reencode_for_mdl(dataset.frame[attribute], column, two_way)
        for attribute, column in zip(dataset.attributes, dataset.columns)
    ]
    if any(new.codes is not old.codes for new, old in zip(columns, dataset.columns)):
        dataset = replace_columns(dataset, dataset.attributes, columns)
    else:
        dataset = dataset._replace(columns=columns)
    if dataset.has_frequency_weights or (dataset.sample_weight == 1).all():
        return dataset
    sample_weight, class_weight = factor_out_class_weight(dataset.sample_weight, dataset.y)
    is_unweighted = (sample_weight == 1).all() and (class_weight == 1).all()
    return dataset._replace(
        sample_weight=sample_weight,
        unit_weight=float(sample_weight.min()),
        class_weight=None if is_unweighted else class_weight,
    )


def check_class_count(dataset: Dataset) -> None:
    """Raise ValueError for too many classes or a continuous target. Warn for many integers."""
    class_count = len(dataset.classes)
    has_many_values = class_count > MAX_NUMERIC_CLASS_COUNT or is_high_cardinality(
        class_count, len(dataset.y)
    )
    if has_many_values and infer_column_type(dataset.frame[dataset.target]) == "numeric":
        message = Message(
            f"target {dataset.target!r} looks continuous ({class_count:,} distinct values), and "
            "this tree only classifies: choose another target, bin the values or, if they are "
            "classes, use ",
            Parameter("categorical", python_text="astype('category')"),
        )
        if class_count > MAX_CLASS_COUNT or any(float(label) % 1 for label in dataset.classes):
            raise ValueError(message)
        warn(message)
    elif class_count > MAX_CLASS_COUNT:
        raise ValueError(
            f"target {dataset.target!r} must have at most {MAX_CLASS_COUNT:,} classes, "
            f"got {class_count:,}"
        )
