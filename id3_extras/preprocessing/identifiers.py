"""Detection of identifier columns, such as the book's 编号.

This extends the rule of id3.py with more column names, and with frequency weights.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from toolz import pluck

from ..utils.core import (
    IDENTIFIER_NAME,
    MIN_HIGH_CARDINALITY,
    MIN_UNIQUE_ROWS,
    Tree,
    is_high_cardinality,
    is_row_numbering,
    list_internal_nodes,
)
from ..utils.messages import Message, Parameter, format_list, warn
from ..utils.scalars import to_python_scalar
from ..utils.type_aliases import FloatArray, Weights
from .dataset import Dataset, replace_columns
from .encoding import MISSING_CODE, EncodedColumn

KEEP_COLUMN_HINT = Message("; to keep it, list it in ", Parameter("attributes", ...))
ENTITY_NAMES = "row|serial|record|case|customer|client|user|account|student|employee|patient|order"
EXTRA_IDENTIFIER_NAME = re.compile(
    rf"""
      ({ENTITY_NAMES}) [\W_]? (id|no|num|number) $
    | ^ (number|\#) $
    | [帐卡单考座证行] 号 $
    """,
    re.VERBOSE | re.IGNORECASE,
)


def exclude_identifiers(dataset: Dataset) -> Dataset:
    """Drop identifier columns, unless no attribute would remain. Record the suspected ones."""
    frequencies = dataset.sample_weight if dataset.has_frequency_weights else None
    identifiers = []
    suspected = []
    kept_columns = {}
    for index, (name, column) in enumerate(zip(dataset.attributes, dataset.columns)):
        if is_identifier(name, column, is_first=index == 0, frequencies=frequencies):
            identifiers.append(name)
            continue
        kept_columns[name] = column
        if is_suspected_identifier(name, column, is_first=index == 0):
            suspected.append(name)
    if len(dataset.attributes) == 1:  # the tree has no alternative, unless it is a leaf
        suspected = list(filter(has_identifier_name, suspected))
    if not kept_columns:
        return dataset
    if identifiers:
        warn(Message(f"excluded identifier column {format_list(identifiers)}", KEEP_COLUMN_HINT))
        dataset = replace_columns(dataset, list(kept_columns), list(kept_columns.values()))
    return dataset._replace(suspected_identifiers=suspected)


def is_identifier(
    name: Hashable, column: EncodedColumn, is_first: bool, frequencies: FloatArray | None
) -> bool:
    """Return whether ``column`` holds names, IDs or row numbers.

    ``frequencies`` are the (row_count,) counts of an aggregated table, as after GROUP BY. Its text
    may be distinct in every row although the original rows repeat it.
    """
    distinct_count = column.bin_count - 1
    row_count = len(column.codes)
    if distinct_count < min(row_count, MIN_HIGH_CARDINALITY) or not is_discrete(column):
        return False
    is_known = column.codes > MISSING_CODE
    if has_identifier_name(name):
        return distinct_count == row_count > 1 or is_high_cardinality(
            distinct_count, is_known.sum()
        )
    if not column.is_ordered:
        known_count = is_known.sum() if frequencies is None else frequencies[is_known].sum()
        return is_high_cardinality(distinct_count, known_count)
    if not is_first or distinct_count < row_count:
        return False
    return is_row_numbering(distinct_count, column.values[1], column.values[-1])


def has_identifier_name(name: Hashable) -> bool:
    """Return whether a column name is like id, No. or 编号."""
    return bool(IDENTIFIER_NAME.search(str(name)) or EXTRA_IDENTIFIER_NAME.search(str(name)))


def is_suspected_identifier(name: Hashable, column: EncodedColumn, is_first: bool) -> bool:
    """Return whether a column that is kept could still identify rows, or groups of rows."""
    distinct_count = column.bin_count - 1
    if distinct_count >= MIN_HIGH_CARDINALITY and has_identifier_name(name):
        return is_discrete(column)
    if not column.is_ordered:
        return is_high_cardinality(distinct_count, int(np.count_nonzero(column.codes)))
    is_unique = distinct_count == len(column.codes) >= MIN_UNIQUE_ROWS
    return is_first and is_unique and is_discrete(column)


def is_discrete(column: EncodedColumn) -> bool:
    """Return whether ``column`` holds categories or integers."""
    if not column.is_ordered:
        return True
    values = np.asarray(column.values[1:])
    return column.reference_time is None and bool((values == values.round()).all())


def warn_on_suspected_identifiers(tree: Tree, suspected: Sequence[Hashable]) -> None:
    """Warn about each of the ``suspected`` columns that ``tree`` splits on."""
    used_attributes = set(pluck("attribute", list_internal_nodes(tree))) if suspected else set()
    for name in suspected:
        if to_python_scalar(name) in used_attributes:
            problem = (
                f"the tree splits on {name!r}, which looks like an identifier; if it is one, "
                "exclude it with "
            )
            ignore = Parameter("ignore", python_text="DataFrame.drop")
            group = Parameter("group", python_text="GroupKFold")
            warn(Message(problem, ignore, ", and cross-validate repeated values with ", group))


def find_label_column(
    data: pd.DataFrame, used_columns: list[Hashable], weights: Weights
) -> Hashable:
    """Return the first column if it is unused and unique, and the index is pandas' default."""
    first = data.iloc[:, 0]
    weights_name = weights.name if isinstance(weights, pd.Series) else weights
    holds_weights = isinstance(weights_name, Hashable) and first.name == weights_name
    is_used = first.name in used_columns or holds_weights
    has_default_index = isinstance(data.index, pd.RangeIndex) and data.index.name is None
    return first.name if has_default_index and not is_used and first.is_unique else None


def index_by_label_column(frame: pd.DataFrame, label_column: Hashable) -> pd.DataFrame:
    """Return ``frame`` indexed by ``label_column``, if it has that column."""
    if label_column is None or label_column not in frame:
        return frame
    return frame.set_index(frame[label_column])
