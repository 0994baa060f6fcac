"""Header detection, and assembly of the rows after the header into a frame of strings."""

import re
from collections.abc import Collection, Iterable
from enum import Enum, auto
from typing import Any, Literal, NamedTuple

import pandas as pd
from numpy.typing import NDArray
from toolz import concat

from ..tree.formats import DEFAULT_NA_VALUES
from ..utils.messages import Message, Parameter, format_list, warn
from .date_parser import is_temporal
from .number_parser import drop_na_tokens, is_number
from .records import (
    RawTable,
    ReadOptions,
    SourceRow,
    count_nonempty,
    decode_cells,
)

HEADER_SAMPLE_ROW_COUNT = 200  # leading rows that header detection examines
DEFAULT_NAME_PREFIX = "column "
YEAR = re.compile(r"(19|20)\d\d")

# The Orange data mining toolkit writes three header rows: names, types and roles.
ORANGE_HEADER_ROW_COUNT = 3
ORANGE_TYPES = {"continuous", "discrete"}
ORANGE_ROLES = {"", "class", "meta", "ignore", "weight"}


class Header(NamedTuple):
    """The position of a table in its file, and its column names."""

    line_number: int  # 1-based line of the first row after any title rows
    data_start: int  # index of the first data row among all rows of the file
    names: list[str]  # (column_count,) column names; "" where the file has none
    cell_count: int  # of that first row, including trailing empty cells


class HeaderVote(Enum):
    """The evidence from one column on whether the first row is a header."""

    DATA = auto()  # the first cell resembles the cells below it
    PROBABLE_HEADER = auto()  # it does not resemble them
    CERTAIN_HEADER = auto()  # it is text, and they are all numbers, dates or durations


# Header detection ---------------------------------------------------------------------------------


def detect_header(
    sample_rows: list[SourceRow], options: ReadOptions, expected_columns: set[str]
) -> Header:
    """Locate the header in ``sample_rows``, the leading rows of a file.

    ``expected_columns`` holds the attribute names of a trained tree, or is empty.
    """
    rows = [[cell.strip() for cell in row.cells] for row in sample_rows]
    if not any(concat(rows)):
        raise ValueError("the file is empty")
    start = count_title_rows(rows, options.header)
    line_number = sample_rows[start].line_number
    first_cells, *later_rows = rows[start:]
    title_cell_count = max(map(count_nonempty, rows[:start]), default=0)
    skipped = "line 1" if line_number == 2 else f"lines 1-{line_number - 1}"
    title_message = f"skipped {skipped} as a title; the table starts on line {line_number}"
    if title_cell_count > 1:
        warn(title_message)

    unnamed_header = Header(line_number, start, [""] * len(first_cells), len(first_cells))
    if options.header is False:
        return unnamed_header
    names = first_cells[: find_last_nonempty_index(first_cells) + 1]
    if is_orange_header(*later_rows[:2]):
        warn(
            f"skipped the Orange type and role rows after line {line_number}; "
            "they do not select the target"
        )
        return Header(line_number, start + ORANGE_HEADER_ROW_COUNT, names, len(first_cells))
    first_row = SourceRow(line_number, first_cells)
    na_values = DEFAULT_NA_VALUES | options.missing
    if options.header or is_header_row(first_row, later_rows, na_values, expected_columns):
        return Header(line_number, start + 1, names, len(first_cells))
    if title_cell_count == 1:  # without a header below it, the title may be a row of data
        warn(Message(f"{title_message}; if it is data, pass ", Parameter("header", False)))
    warn(
        Message(
            f"line {line_number} looks like data, so the columns are named by position; "
            "if it is the header, pass ",
            Parameter("header", True),
        )
    )
    return unnamed_header


def find_last_nonempty_index(cells: list[str]) -> int:
    """Return the index of the last nonempty string in ``cells``."""
    return max(index for index, cell in enumerate(cells) if cell)


def count_title_rows(rows: list[list[str]], has_header: bool | None) -> int:
    """Return the number of title rows above the table.

    A title row has under half as many nonempty cells as the fullest row, or exactly half and ends
    in an earlier column. If ``has_header`` is False, any nonempty row of several cells is data,
    however many values it is missing.
    """
    fullest_row = max(rows, key=count_nonempty)
    half_count = count_nonempty(fullest_row) / 2
    last_index = find_last_nonempty_index(fullest_row)
    return next(
        row_index
        for row_index, cells in enumerate(rows)
        if count_nonempty(cells) > half_count
        or (count_nonempty(cells) == half_count and find_last_nonempty_index(cells) >= last_index)
        or (has_header is False and any(cells) and len(cells) > 1)
    )


def is_orange_header(types: Collection[str] = (), roles: Collection[str] = ()) -> bool:
    """Return whether the two rows after the column names are Orange's type and role rows."""
    has_orange_keyword = "class" in roles or not ORANGE_TYPES.isdisjoint(types)
    return has_orange_keyword and ORANGE_ROLES.issuperset(roles)


def is_header_row(
    first_row: SourceRow,
    later_rows: list[list[str]],
    na_values: Collection[str],
    expected_columns: set[str],
) -> bool:
    """Return whether ``first_row`` is a header, by a vote of the columns. Warn if uncertain."""
    if expected_columns and expected_columns.issubset(first_row.cells):
        return True
    nonempty_rows = list(filter(any, later_rows))
    data_rows = [cells for cells in nonempty_rows if cells != first_row.cells]
    column_numbers = find_column_numbers(first_row.cells)
    numbered_column_cells = []
    votes = []
    for first_cell, *later_cells in zip(first_row.cells, *data_rows):
        if first_cell in column_numbers:
            numbered_column_cells += drop_missing(later_cells, na_values)
        elif drop_missing([first_cell], na_values):
            votes.append(compute_header_vote(first_cell, drop_missing(later_cells, na_values)))
        if HeaderVote.CERTAIN_HEADER in votes:
            return True

    expects_default_names = expected_columns and all(
        name.startswith(DEFAULT_NAME_PREFIX) for name in expected_columns
    )
    equals_next_row = first_row.cells in nonempty_rows[:1]
    has_data_majority = votes.count(HeaderVote.DATA) > votes.count(HeaderVote.PROBABLE_HEADER)
    if expects_default_names or equals_next_row or has_data_majority:
        return False
    numbers_could_be_data = column_numbers and all(map(str.isdecimal, numbered_column_cells))
    if HeaderVote.DATA in votes or numbers_could_be_data:
        warn(
            Message(
                f"using line {first_row.line_number} as the header; if it is data, pass ",
                Parameter("header", False),
            )
        )
    return True


def drop_missing(cells: list[str], na_values: Collection[str]) -> list[str]:
    """Return the cells that are neither in ``na_values`` nor NA tokens."""
    return drop_na_tokens(cell for cell in cells if cell not in na_values)


def find_column_numbers(cells: list[str]) -> list[str]:
    """Return the integers in ``cells`` if they are consecutive from 0 or 1, or else [].

    >>> find_column_numbers(["0", "1", "label"]), find_column_numbers(["3", "5", "up"])
    (['0', '1'], [])
    """
    integers = list(filter(str.isdecimal, cells))
    offsets = {int(cell) - index for index, cell in enumerate(integers)}
    return integers if len(integers) > 1 and offsets in ({0}, {1}) else []


def compute_header_vote(first_cell: str, later_cells: list[str]) -> HeaderVote:
    """Compare the first cell of a column with the non-missing cells below it.

    >>> [compute_header_vote(cell, ["4", "7"]).name for cell in ("5", "2024", "age")]
    ['DATA', 'PROBABLE_HEADER', 'CERTAIN_HEADER']
    """
    token_types = set(map(classify_token, set(later_cells)))
    if not token_types or "text" in token_types:
        return HeaderVote.DATA if first_cell in later_cells else HeaderVote.PROBABLE_HEADER
    first_type = classify_token(first_cell)
    if first_type == "text":
        return HeaderVote.CERTAIN_HEADER
    return HeaderVote.DATA if first_type in token_types else HeaderVote.PROBABLE_HEADER


def classify_token(text: str) -> Literal["year", "number", "text"]:
    """Return the token type of a cell. Dates and durations count as numbers."""
    if YEAR.fullmatch(text):
        return "year"
    return "number" if text.isdecimal() or is_number(text) or is_temporal(text) else "text"


# Data rows ----------------------------------------------------------------------------------------


def build_raw_table(rows: list[SourceRow], cell_array: NDArray[Any], header: Header) -> RawTable:
    """Return the table of a worksheet, given all of its cells as ``rows`` of text and as values."""
    data_rows = rows[header.data_start :]
    check_has_data_rows(data_rows, header)
    check_row_lengths(data_rows, header)
    frame = pd.DataFrame([row.cells[: len(header.names)] for row in data_rows], dtype=object)
    frame = assign_column_names(frame, header)
    names = [name or make_default_name(index) for index, name in enumerate(header.names)]
    indices = [names.index(name) for name in frame.columns]
    typed_cells = pd.DataFrame(cell_array[header.data_start :, indices], dtype=object)
    return RawTable(frame, typed_cells=typed_cells)


def check_has_data_rows(data_rows: list[SourceRow], header: Header) -> None:
    """Raise ValueError if ``data_rows`` is empty."""
    if not data_rows:
        raise ValueError(f"there are no data rows after the header on line {header.line_number}")


def check_row_lengths(rows: Iterable[SourceRow], header: Header) -> None:
    """Raise ValueError for the first nonblank row whose length differs from the header's."""
    hint = Message("correct the line, delete any title rows, or pass ", Parameter("separator", ...))
    for row in rows:
        if not (matches_header_length(row.cells, header) or is_blank(row.cells)):
            raise make_row_length_error(row, header, hint)


def matches_header_length(cells: list[str], header: Header) -> bool:
    """Return whether there is a cell for each column, and any further cells are blank."""
    column_count = len(header.names)
    return len(cells) >= column_count and is_blank(cells[column_count:])


def make_row_length_error(row: SourceRow, header: Header, hint: str) -> ValueError:
    """Return the error for a row whose length differs from the header's, ending with ``hint``."""
    for index in range(len(header.names), min(len(row.cells), header.cell_count)):
        if row.cells[index].strip():
            return ValueError(
                f"line {row.line_number} has {row.cells[index]!r} in column {index + 1}, which has "
                f"no name on line {header.line_number}; name that column, or delete it"
            )
    if "，" in "".join(row.cells):
        hint = "a full-width ， is not a comma"
    return ValueError(
        Message(
            f"line {row.line_number} has {len(row.cells)} cells, "
            f"expected {len(header.names)} as on line {header.line_number}; ",
            hint,
        )
    )


def is_blank(cells: Iterable[str]) -> bool:
    """Return whether ``cells`` contain only whitespace."""
    return not "".join(cells).strip()


def make_default_name(column_index: int) -> str:
    """Return the name of an unnamed column: "column 1" for index 0."""
    return f"{DEFAULT_NAME_PREFIX}{column_index + 1}"


def assign_column_names(frame: pd.DataFrame, header: Header) -> pd.DataFrame:
    """Name the columns of ``frame``, and drop those that are both unnamed and blank."""
    name_by_index = dict(enumerate(header.names))
    unnamed_indices = [index for index, name in name_by_index.items() if not name]
    blank_indices = [index for index in unnamed_indices if is_blank(decode_cells(frame[index]))]
    name_by_index |= {index: make_default_name(index) for index in unnamed_indices}
    frame = frame.drop(columns=blank_indices).rename(columns=name_by_index)
    if not frame.columns.is_unique:
        duplicates = format_list(frame.columns[frame.columns.duplicated()])
        raise ValueError(
            Message(
                f"line {header.line_number}: duplicate column name {duplicates}; "
                "rename the column or, if the line is data, pass ",
                Parameter("header", False),
            )
        )
    return frame
