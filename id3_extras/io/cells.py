"""The cells of delimited text, split by pandas' C parser.

A column is categorical if its values repeat, bytes if it seems to hold distinct numbers, and
otherwise objects. The first two avoid creating a string for each cell.
"""

import io
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import pandas as pd

from .number_parser import PLAIN_NUMBER
from .records import has_bytes

MIN_SAMPLE_ROW_COUNT = 100  # a shorter table is read as objects
MAX_NUMBER_LENGTH = 31
BYTES_DTYPE = f"S{MAX_NUMBER_LENGTH + 1}"  # the last byte shows whether a cell was truncated
ASCII_DELIMITER = "\x1f"  # replaces a delimiter of several bytes, which the parser rejects
END_OF_LINE = "\uf8fe"  # a private-use character


def select_dtypes(sample_rows: Sequence[list[str]], column_count: int) -> list[str]:
    """Return the dtype in which to read each column, given the first data rows."""
    dtypes = ["object"] * column_count
    if len(sample_rows) < MIN_SAMPLE_ROW_COUNT:
        return dtypes
    for index, cells in zip(range(column_count), zip_longest(*sample_rows, fillvalue="")):
        distinct_cells = set(cells)
        if 2 * len(distinct_cells) < len(cells):
            dtypes[index] = "category"
        elif 2 * sum(map(bool, map(PLAIN_NUMBER.fullmatch, distinct_cells))) > len(distinct_cells):
            dtypes[index] = BYTES_DTYPE
    return dtypes


def split_regular_lines(content: bytes, delimiter: str, dtypes: list[str]) -> pd.DataFrame | None:
    """Return split_cells if each line is one row with one cell per dtype, and otherwise None.

    The parser does not report the length of a row, so a marker cell is appended to each line.
    """
    marker = f"{delimiter}{END_OF_LINE}".encode()
    marked_content = content.replace(b"\n", marker + b"\n")
    line_count = (len(marked_content) - len(content)) // len(marker)
    try:
        frame = split_cells(marked_content, delimiter, [*dtypes, "category"])
    except pd.errors.ParserError:  # an unclosed quote
        return None
    marker_count = (frame.iloc[:, -1] == END_OF_LINE).sum()
    return frame.iloc[:, :-1] if marker_count == line_count else None


def split_cells(content: bytes, delimiter: str, dtypes: list[str]) -> pd.DataFrame:
    """Return the rows of UTF-8 ``content``, padded or truncated to one cell per dtype."""
    object_dtypes = ["object"] * len(dtypes)
    if not delimiter.isascii():
        content = content.replace(delimiter.encode(), ASCII_DELIMITER.encode())
        frame = split_cells(content, ASCII_DELIMITER, object_dtypes)
        return frame.replace(ASCII_DELIMITER, delimiter, regex=True)  # in quoted cells
    # This row sets the column count, and keeps pandas from converting categories to numbers.
    first_line = delimiter.join(['"_"'] * len(dtypes)).encode() + b"\n"
    frame = pd.read_csv(
        io.BytesIO(first_line + content),
        sep=delimiter,
        header=None,
        names=range(len(dtypes)),
        usecols=range(len(dtypes)),
        index_col=False,
        dtype=dict(enumerate(dtypes)),
        na_filter=False,
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
    )
    frame = frame.iloc[1:].reset_index(drop=True)
    if any(has_truncated_cell(cells) for _, cells in frame.items()):
        return split_cells(content, delimiter, object_dtypes)
    return frame


def has_truncated_cell(cells: pd.Series) -> bool:
    """Return whether a column of bytes has a cell of more than MAX_NUMBER_LENGTH."""
    if not has_bytes(cells):
        return False
    matrix = np.ascontiguousarray(cells, BYTES_DTYPE).view(np.uint8).reshape(len(cells), -1)
    return bool(matrix[:, MAX_NUMBER_LENGTH].any())


def measure_longest_text(frame: pd.DataFrame) -> int:
    """Return the length of the longest string in a result of split_cells."""
    texts = [
        cells.cat.categories if cells.dtype == "category" else cells
        for _, cells in frame.items()
        if not has_bytes(cells)
    ]
    return max((max(map(len, column.tolist())) for column in texts), default=0)
