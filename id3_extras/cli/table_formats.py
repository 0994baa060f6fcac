"""Tables as CSV, Excel and Parquet files. Each ``encode_*`` function yields the file's bytes."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from pandas.api.types import is_float

from ..io.delimited import FALLBACK_DELIMITERS
from ..io.number_parser import DEFAULT_DECIMAL_BY_DELIMITER, is_number
from ..io.records import Dialect
from ..utils.runtime import import_optional

FORMULA_PREFIX = re.compile(r"\s*[-+=@＝＋－＠]\s*\S")
MAX_EXCEL_DATA_ROW_COUNT = 2**20 - 1  # one row is the header
MAX_EXCEL_CELL_LENGTH = 32_767
MAX_EXCEL_INTEGER = 10**15 - 1  # Excel keeps 15 digits
LITERAL_TEXT_OPTIONS = {"strings_to_formulas": False, "strings_to_urls": False}  # of XlsxWriter


def encode_table(chunks: Iterable[pd.DataFrame], suffix: str, dialect: Dialect) -> Iterator[bytes]:
    """Encode consecutive row ``chunks`` of one table. Only CSV uses ``dialect``."""
    if suffix == ".csv":
        return encode_csv(chunks, dialect)
    table = pd.concat(chunks).infer_objects()
    return encode_excel(table) if suffix == ".xlsx" else encode_parquet(table)


def encode_csv(chunks: Iterable[pd.DataFrame], dialect: Dialect) -> Iterator[bytes]:
    """Encode a table as CSV for Excel, with the delimiter and decimal separator of ``dialect``."""
    delimiter = dialect.delimiter
    if not delimiter or delimiter in FALLBACK_DELIMITERS:  # spreadsheets do not detect these
        delimiter = ","
    decimal = dialect.decimal or DEFAULT_DECIMAL_BY_DELIMITER.get(delimiter, ".")
    yield codecs.BOM_UTF8  # Excel needs the byte order mark to detect UTF-8
    for chunk_index, chunk in enumerate(chunks):
        buffer = io.StringIO()
        writer = csv.writer(buffer, delimiter=delimiter)
        if chunk_index == 0:
            writer.writerow(map(escape_formula, chunk.columns))
        columns = [format_csv_column(column, decimal) for _, column in chunk.items()]
        writer.writerows(zip(*columns))
        yield buffer.getvalue().encode()


def format_csv_column(column: pd.Series, decimal: str) -> list[object]:
    """Return the CSV cells of a (row_count,) ``column``. Each distinct value is formatted once.

    >>> format_csv_column(pd.Series([0.5, None, "=A1"]), decimal=",")
    ['0,5', '', "'=A1"]
    """
    try:
        codes, distinct_values = pd.factorize(column.array)
    except TypeError:  # a Parquet column of lists
        return format_csv_column(column.map(str, na_action="ignore"), decimal)
    cells = [
        str(value).replace(".", decimal) if is_float(value) else escape_formula(value)
        for value in np.asarray(distinct_values, None if column.dtype == np.float32 else object)
    ]
    return list(np.array([*cells, ""], object).take(codes))  # a missing value has code -1


def escape_formula(cell: object) -> object:
    """Prevent CSV injection: prefix an apostrophe to text that a spreadsheet would evaluate.

    >>> [escape_formula(cell) for cell in ("=1+1", "+Internet", "-$2.50", "-")]
    ["'=1+1", "'+Internet", '-$2.50', '-']
    """
    if isinstance(cell, str) and FORMULA_PREFIX.match(cell) and not is_number(cell.strip()):
        return f"'{cell}"
    return cell


def encode_excel(table: pd.DataFrame) -> Iterator[bytes]:
    """Encode ``table`` as a workbook, in which text is never a formula or a link."""
    import_optional("xlsxwriter")
    if len(table) > MAX_EXCEL_DATA_ROW_COUNT:
        raise ValueError(
            f"an .xlsx file holds at most {MAX_EXCEL_DATA_ROW_COUNT:,} rows, got {len(table):,}; "
            "use .csv or .parquet"
        )
    cells = pd.DataFrame({name: convert_for_excel(column) for name, column in table.items()})
    buffer = io.BytesIO()
    engine_options = {"options": LITERAL_TEXT_OPTIONS}
    with pd.ExcelWriter(buffer, engine="xlsxwriter", engine_kwargs=engine_options) as writer:
        cells.to_excel(writer, index=False, freeze_panes=(1, 0))
    yield buffer.getvalue()


def convert_for_excel(column: pd.Series) -> pd.Series:
    """Convert to text what Excel would alter: time zones, durations and long integers."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object).infer_objects()
    if column.dtype.kind == "O":
        length = max((len(cell) for cell in column.tolist() if isinstance(cell, str)), default=0)
        if length > MAX_EXCEL_CELL_LENGTH:
            raise ValueError(
                f"an .xlsx cell holds at most {MAX_EXCEL_CELL_LENGTH:,} characters, got "
                f"{length:,} in column {column.name!r}; use .csv or .parquet"
            )
    has_long_integers = column.dtype.kind in "iu" and (column.abs() > MAX_EXCEL_INTEGER).any()
    has_time_zone = column.dtype.kind == "M" and column.dt.tz is not None
    if has_long_integers or has_time_zone or column.dtype.kind == "m":
        return column.astype("string")
    return column


def encode_parquet(table: pd.DataFrame) -> Iterator[bytes]:
    """Encode ``table`` as Parquet. A column of both numbers and text becomes text."""
    import_optional("pyarrow")
    mixed_columns = [name for name, column in table.items() if has_numbers_and_text(column)]
    yield table.astype(dict.fromkeys(mixed_columns, "string")).to_parquet(index=False)


def has_numbers_and_text(column: pd.Series) -> bool:
    """Return whether ``column`` holds strings, and also values of another type."""
    if column.dtype != object:
        return False
    value_types = set(map(type, column.dropna()))
    return str in value_types and len(value_types) > 1
