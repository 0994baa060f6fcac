"""The assignment that a tree is checked against: the tables as arrays, and the options."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..backend import decode_dataset
from ..preprocessing.dataset import encode_dataset
from ..preprocessing.encoding import EncodedColumn, encode_categorical
from ..preprocessing.identifiers import find_label_column, index_by_label_column
from ..preprocessing.preparation import prepare_training
from ..utils.core import WEIGHT_COLUMN, Criterion, reference, to_int_if_integral, validate_options
from ..utils.datetimes import to_numeric_column
from ..utils.messages import format_list
from ..utils.scalars import match_value
from ..utils.type_aliases import FloatArray, IntArray
from ..utils.validation import check_choice, check_column_names

PRUNING_METHODS = ("post", "pre")
# Li Hang's C4.5, which does not first exclude the attributes of below-average gain.
PLAIN_GAIN_RATIO = "id3.gain_ratio"
MIN_CODE = -1
MAX_CODE = 9  # or the number of distinct values, if that is higher


class Attribute(NamedTuple):
    """One column of the training rows, followed by the validation rows."""

    name: Any
    values: FloatArray  # (row_count,) numbers, or indices into ``categories``; NaN if missing
    categories: list[Any] | None  # None for a numeric attribute


class Rows(NamedTuple):
    """Rows, or fractions of rows. Both fields are (instance_count,)."""

    index: IntArray  # type: ignore[assignment]
    weight: FloatArray


class Exercise(NamedTuple):
    """The tables and the options."""

    frame: pd.DataFrame  # the training rows: WEIGHT_COLUMN, the attributes, the target
    attributes: list[Attribute]
    classes: list[Any]
    y: IntArray  # (row_count,) class index; len(classes) for a class that only validation has
    criterion: str | Criterion
    min_gain: float
    max_depth: int | None
    two_way: bool
    pruning: str | None  # one of PRUNING_METHODS; None without validation rows
    score_cache: dict[Hashable, Any]  # shared by submissions, whose nodes often repeat
    subset_search: str = "all"  # with two_way; see scoring.SUBSET_SEARCHES


def prepare_exercise(
    data: pd.DataFrame,
    target: Hashable = None,
    criterion: str | Criterion = "gain",
    attributes: Iterable[Hashable] | None = None,
    min_gain: float = 0,
    max_depth: int | None = None,
    two_way: bool = False,
    validation: pd.DataFrame | None = None,
    pruning: str = "post",
) -> Exercise:
    """Validate the tables and the options, and select the columns as build_tree does."""
    validate_options(criterion, max_depth=None)
    dataset, params = prepare_training(
        data,
        target,
        attributes,
        criterion=criterion,
        min_gain=min_gain,
        max_depth=max_depth,
        two_way=two_way,
    )
    check_choice("pruning", pruning, PRUNING_METHODS)
    if not callable(criterion):
        criterion = params.criterion
    elif getattr(criterion, "__wrapped__", criterion) is reference.gain_ratio:
        criterion = PLAIN_GAIN_RATIO
    for attribute, column in zip(dataset.attributes, dataset.columns):
        if column.reference_time is not None:
            raise ValueError(f"check_tree needs numbers or categories, got times in {attribute!r}")
    label_column = find_label_column(data, [*dataset.attributes, dataset.target], weights=None)
    frame = decode_dataset(dataset)
    frame.index = index_by_label_column(dataset.frame, label_column).index
    frame.insert(0, WEIGHT_COLUMN, 1.0)
    columns = list(map(convert_column, frame.columns[1:-1], dataset.columns))
    y = dataset.y.astype(np.intp)
    if validation is not None:
        labeled = encode_dataset(validation, dataset.target, attributes=[])
        check_column_names(dataset.attributes, labeled.frame.columns)
        new_columns = [labeled.frame[name] for name in dataset.attributes]
        columns = list(map(append_values, columns, new_columns))
        y = np.append(y, encode_classes(labeled.classes, dataset.classes).take(labeled.y))
    pruning_method = None if validation is None else pruning
    return Exercise(
        frame,
        columns,
        dataset.classes,
        y,
        criterion,
        min_gain,
        max_depth,
        two_way,
        pruning_method,
        {},
    )


def convert_column(name: Hashable, column: EncodedColumn) -> Attribute:
    """Return an encoded training column as an Attribute."""
    if column.is_ordered:
        return Attribute(name, np.asarray(column.values, float).take(column.codes), None)
    indices = np.array([np.nan, *range(column.bin_count - 1)])
    return Attribute(name, indices.take(column.codes), list(column.values[1:]))


def append_values(attribute: Attribute, column: pd.Series) -> Attribute:
    """Return ``attribute`` followed by the values of ``column``, which may add categories."""
    if attribute.categories is None:
        values = to_numeric_column(column).values
        return attribute._replace(values=np.append(attribute.values, values))
    encoded = encode_categorical(column)
    matches = [match_value(value, attribute.categories) for value in encoded.values[1:]]
    categories = list(dict.fromkeys([*attribute.categories, *matches]))
    values = np.array([np.nan, *map(categories.index, matches)]).take(encoded.codes)
    return Attribute(attribute.name, np.append(attribute.values, values), categories)


def encode_classes(labels: list[Any], classes: list[Any]) -> IntArray:
    """Return the index of each validation label. Raise ValueError if none is one of ``classes``."""
    matches = [match_value(label, classes) for label in labels]
    if set(matches).isdisjoint(classes):
        raise ValueError(f"validation contains none of the classes {format_list(classes)}")
    return np.array([[*classes, match].index(match) for match in matches])


def is_coded(attribute: Attribute) -> bool:
    """Return whether a numeric attribute holds small integers, which may stand for categories."""
    if attribute.categories is not None:
        return False
    values = np.unique(attribute.values[~np.isnan(attribute.values)])
    return bool(np.isin(values, range(MIN_CODE, max(MAX_CODE, len(values)) + 1)).all())


def to_categorical(attribute: Attribute) -> Attribute:
    """Return a coded attribute with each integer as a category."""
    encoded = encode_categorical(pd.Series(attribute.values))
    integers = [None, *map(to_int_if_integral, encoded.values[1:])]
    return convert_column(attribute.name, encoded._replace(values=integers))
