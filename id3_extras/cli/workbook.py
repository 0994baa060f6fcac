"""A table as an Excel workbook, in which no value is altered, and text is never a formula."""

import io
import math
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import pandas as pd

from ..utils.datetimes import to_time
from ..utils.runtime import import_optional
from .original_cells import factorize_cells

MAX_DATA_ROW_COUNT = 2**20 - 1  # one row is the header
MAX_COLUMN_COUNT = 2**14
MAX_CELL_LENGTH = 32_767
MAX_DIGIT_COUNT = 15  # Excel keeps this many
MIN_DATE = datetime(1900, 3, 1)  # Excel takes 1900 for a leap year, and has no earlier one
MILLISECOND = timedelta(milliseconds=1)  # the resolution of Excel's times
NUMBER_FORMATS = {  # a datetime is also a date
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}
TIME_COLUMN_WIDTH = 19  # characters; Excel shows ### for a date that does not fit


class ExactFloat(float):
    """A float that keeps its 17th digit, which XlsxWriter's format would round away."""

    def __format__(self, _: str) -> str:
        """Return the shortest text that identifies the number."""
        return repr(self)


def encode_excel(table: pd.DataFrame) -> Iterator[bytes]:
    """Encode ``table`` as a workbook of one sheet."""
    if len(table) > MAX_DATA_ROW_COUNT or table.shape[1] > MAX_COLUMN_COUNT:
        raise ValueError(
            f"an .xlsx file holds at most {MAX_DATA_ROW_COUNT:,} rows, got {len(table):,}, and "
            f"{MAX_COLUMN_COUNT:,} columns, got {table.shape[1]:,}; use .csv or .parquet"
        )
    buffer = io.BytesIO()
    with import_optional("xlsxwriter").Workbook(buffer, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        header_format = workbook.add_format({"bold": True})
        time_formats = {
            time_type: workbook.add_format({"num_format": number_format})
            for time_type, number_format in NUMBER_FORMATS.items()
        }
        for index, (name, column) in enumerate(table.items()):
            sheet.write_string(0, index, check_length(str(name), name), header_format)
            write_column(sheet, index, column, time_formats)
    yield buffer.getvalue()


def write_column(sheet: Any, index: int, column: pd.Series, time_formats: dict[Any, Any]) -> None:
    """Write ``column`` below its header: as text, if Excel would alter any of its values."""
    codes, values = factorize_cells(column)
    if not all(map(fits_in_cell, values)):
        values = list(map(str, values))

    def prepare_write(value: Any) -> tuple[Any, Any, Any]:
        """Return the worksheet method for ``value``, its argument and its format."""
        if isinstance(value, str):
            return sheet.write_string, check_length(value, column.name), None
        if isinstance(value, bool):
            return sheet.write_boolean, value, None
        for time_type, time_format in time_formats.items():
            if isinstance(value, time_type):
                sheet.set_column(index, index, TIME_COLUMN_WIDTH)
                return sheet.write_datetime, value, time_format
        return sheet.write_number, ExactFloat(value) if isinstance(value, float) else value, None

    writes = list(map(prepare_write, values))
    for row, code in enumerate(codes.tolist(), start=1):
        if code >= 0:
            write, value, cell_format = writes[code]
            write(row, index, value, cell_format)


def fits_in_cell(value: object) -> bool:
    """Return whether Excel stores ``value`` exactly.

    >>> [fits_in_cell(value) for value in (10**15 - 1, 10**15 + 1, date(1850, 3, 1), b"x")]
    [True, False, False, False]
    """
    if value is None or isinstance(value, str):
        return True
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, (int, Decimal)):
        return len(Decimal(value).as_tuple().digits) <= MAX_DIGIT_COUNT
    if not isinstance(value, tuple(NUMBER_FORMATS)) or getattr(value, "tzinfo", None):
        return False
    converted = to_time(value)
    offset = converted - MIN_DATE if isinstance(converted, datetime) else converted
    has_nanoseconds = getattr(value, "nanosecond", 0) or getattr(value, "nanoseconds", 0)
    return offset >= timedelta() and not offset % MILLISECOND and not has_nanoseconds


def check_length(text: str, column_name: object) -> str:
    """Return ``text``. Raise ValueError if a cell cannot hold it."""
    if len(text) > MAX_CELL_LENGTH:
        raise ValueError(
            f"an .xlsx cell holds at most {MAX_CELL_LENGTH:,} characters, got {len(text):,} in "
            f"column {column_name!r}; use .csv or .parquet"
        )
    return text
