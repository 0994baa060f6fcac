"""The encoded training set."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..utils.core import warn_on_numeric_text
from ..utils.messages import warn
from ..utils.runtime import map_in_threads
from ..utils.type_aliases import BoolArray, FloatArray, IntArray, Scalar
from ..utils.validation import check_column_names, check_nonempty_frame
from .binning import encode_with_bins
from .encoding import (
    MISSING_CODE,
    EncodedColumn,
    encode_categorical,
    encode_column,
    sort_categories,
)


class Dataset(NamedTuple):
    """A frame whose target and attributes are encoded as integers."""

    frame: pd.DataFrame  # the rows that have a class and a positive weight
    target: Hashable  # name of the class column
    classes: list[Scalar]  # (class_count,) in order of appearance; for MDL, sorted
    y: IntArray  # (row_count,) class index
    sample_weight: FloatArray  # (row_count,)
    unit_weight: float  # the weight that counts as one row: 1, or the smallest weight if lower
    attributes: list[Hashable]  # (attribute_count,) column names
    columns: list[EncodedColumn]  # (attribute_count,)
    joint_codes: IntArray  # (attribute_count, row_count) code * class_count + class index
    suspected_identifiers: Sequence[Hashable] = ()  # attributes to warn about if the tree uses them
    has_frequency_weights: bool = False  # each weight is a number of identical rows
    class_weight: FloatArray | None = None  # (class_count,) scales the counts that the tree stores


def encode_dataset(
    data: pd.DataFrame,
    target: Hashable,
    attributes: list[Hashable],
    sample_weight: FloatArray | None = None,
    is_mdl: bool = False,
) -> Dataset:
    """Encode ``target``, by default the last column, and ``attributes``.

    With ``is_mdl``, classes and categories are sorted, and long columns of floats are binned.
    """
    check_nonempty_frame(data)
    target = data.columns[-1] if target is None else target
    check_column_names([target, *attributes], data.columns)
    if target in attributes:
        raise ValueError(f"attributes must not include the target {target!r}")
    sample_weight = np.ones(len(data)) if sample_weight is None else sample_weight
    labels = encode_categorical(data[target], keep_order=False)
    if not (labels.codes.all() and sample_weight.all()):
        is_usable = mark_usable_rows(labels, sample_weight, target)
        return encode_dataset(data[is_usable], target, attributes, sample_weight[is_usable], is_mdl)
    if is_mdl:
        labels = sort_categories(labels)
    classes = list(labels.values[1:])
    y = labels.codes - 1
    raw_columns = [data[attribute] for attribute in attributes]
    encode = encode_for_mdl if is_mdl else encode_column
    columns = map_in_threads(encode, raw_columns, element_count=len(y) * len(attributes))
    return Dataset(
        frame=data,
        target=target,
        classes=classes,
        y=y,
        sample_weight=sample_weight,
        unit_weight=min(1.0, float(sample_weight.min())),
        attributes=attributes,
        columns=columns,
        joint_codes=compute_joint_codes(columns, y, len(classes)),
    )


def encode_for_mdl(column: pd.Series) -> EncodedColumn:
    """Encode an attribute with codes that do not depend on the order of the rows."""
    encoded = encode_with_bins(column)
    has_own_order = encoded.is_ordered or getattr(column.dtype, "ordered", False)
    return encoded if has_own_order else sort_categories(encoded)


def warn_on_numeric_text_columns(dataset: Dataset) -> None:
    """Warn about each attribute that holds numbers as text."""
    for attribute, column in zip(dataset.attributes, dataset.columns):
        if not column.is_ordered:
            warn_on_numeric_text(dataset.frame[attribute], column.values[1:], warn)


def replace_columns(
    dataset: Dataset, attributes: list[Hashable], columns: list[EncodedColumn]
) -> Dataset:
    """Return ``dataset`` with other attributes."""
    joint_codes = compute_joint_codes(columns, dataset.y, len(dataset.classes))
    return dataset._replace(attributes=attributes, columns=columns, joint_codes=joint_codes)


def take_rows(dataset: Dataset, rows: IntArray) -> Dataset:
    """Return the ``rows`` of ``dataset``, which may repeat. Every code keeps its meaning."""
    columns = [
        column._replace(
            codes=column.codes.take(rows),
            numbers=None if column.numbers is None else column.numbers.take(rows),
        )
        for column in dataset.columns
    ]
    return dataset._replace(
        frame=dataset.frame.take(rows),
        y=dataset.y.take(rows),
        sample_weight=dataset.sample_weight.take(rows),
        columns=columns,
        joint_codes=dataset.joint_codes.take(rows, axis=1),
    )


def mark_usable_rows(
    labels: EncodedColumn, sample_weight: FloatArray, target: Hashable
) -> BoolArray:
    """Return a mask of the rows with a class and a positive weight. Warn about unlabeled rows."""
    is_labeled = labels.codes > MISSING_CODE
    is_usable = is_labeled & (sample_weight > 0)
    if not is_usable.any():
        raise ValueError(f"target {target!r} must have a value in at least one row, got none")
    if not is_labeled.all():
        row_counts = f"{np.sum(~is_labeled)} of {len(is_labeled)} rows"
        warn(f"excluded {row_counts} with a missing value in target {target!r}")
    return is_usable


def compute_joint_codes(columns: list[EncodedColumn], y: IntArray, class_count: int) -> IntArray:
    """Return Dataset.joint_codes in the narrowest dtype. Histograms count these directly."""
    bin_count = max((column.bin_count for column in columns), default=1)
    dtype = np.min_scalar_type(bin_count * class_count)
    joint_codes = np.array([column.codes for column in columns], dtype)
    joint_codes = joint_codes.reshape(len(columns), len(y))
    joint_codes *= class_count
    joint_codes += y
    return joint_codes
