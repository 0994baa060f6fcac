"""Records, constants and helpers that the modules of this package share."""

from collections.abc import Collection, Hashable
from typing import NamedTuple

import pandas as pd

from ..tree.formats import TableFormat
from ..utils.messages import Message

LAST_COLUMN = object()  # TableSchema key for the last column, which is the default target
OTHER_COLUMNS = object()  # TableSchema key for every column that has no entry of its own


class Dialect(NamedTuple):
    """The formatting conventions that were inferred from a file."""

    delimiter: str = ""  # field delimiter; empty unless the file is delimited text
    decimal: str | None = None  # decimal separator, "." or ","; None if undetermined
    day_first: bool | None = None  # whether 03/04 is April 3; None if undetermined


class ReadOptions(NamedTuple):
    """The options of ``read_table``."""

    encoding: str | None  # text encoding; None to detect it
    missing: frozenset[str]  # strings that are missing values, besides DEFAULT_NA_VALUES
    separator: str | None  # field delimiter; None to detect it
    header: bool | None  # whether the first row holds column names; None to detect it
    sheet: str | None  # worksheet name; None for the first sheet that holds a table
    day_first: bool | None  # whether 03/04 is April 3; None to infer it
    trained_format: TableFormat = TableFormat()  # stored in the tree that the file is read for


class ColumnSchema(NamedTuple):
    """What is known about a column before it is parsed."""

    threshold: float | str | None = None  # a tree's largest threshold for it; gives its type
    categories: Collection[Hashable] = ()  # the categories or classes that a tree has for it
    is_categorical: bool = False  # its values are labels, so 3.1 and 3.10 are distinct
    is_ignored: bool = False  # it is not used, so it is left unparsed

    @property
    def accepts_numbers(self) -> bool:
        """Whether this column is parsed, and a number in it is not a label or a year."""
        is_label = self.is_categorical or self.categories
        return not (self.is_ignored or is_label or isinstance(self.threshold, str))

    @property
    def is_attribute(self) -> bool:
        """Whether this schema describes a split attribute of a trained tree."""
        return not self.is_categorical and not self.is_ignored


TableSchema = dict[Hashable, ColumnSchema]  # by column name, LAST_COLUMN or OTHER_COLUMNS


class SourceRow(NamedTuple):
    """One row of a text file or a worksheet."""

    line_number: int  # 1-based line on which the row starts
    cells: list[str]  # unparsed cell text


class RawTable(NamedTuple):
    """A table before type inference."""

    frame: pd.DataFrame  # cell text as strings or bytes, including empty rows
    delimiter: str = ""  # field delimiter; empty unless the file is delimited text
    is_typed: bool = False  # ``frame`` is already parsed, as for ARFF and Parquet
    typed_cells: pd.DataFrame | None = None  # the exact values, unless the file is delimited text


def count_nonempty(cells: list[str]) -> int:
    """Return the number of nonempty strings in ``cells``."""
    return sum(map(bool, cells))


def has_bytes(cells: pd.Series) -> bool:
    """Return whether the nonempty column ``cells`` holds UTF-8 bytes instead of strings."""
    return isinstance(cells.iloc[0], bytes)


def decode_cells(cells: pd.Series) -> pd.Series:
    """Return a nonempty column of a RawTable, with any bytes converted to strings."""
    if not has_bytes(cells):
        return cells
    return pd.Series(list(map(bytes.decode, cells.tolist())), cells.index, object)


def get_message(exception: BaseException) -> str:
    """Return the text of an error or a warning, as a Message if it was created with one."""
    if exception.args and isinstance(exception.args[0], Message):
        return exception.args[0]
    return str(exception)
