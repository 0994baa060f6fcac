"""Tables as CSV, Excel and Parquet files. Each ``encode_*`` function yields the file's bytes."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime

import numpy as np
import pandas as pd
from pandas.api.types import is_float

from ..io.delimited import FALLBACK_DELIMITERS
from ..io.excel import format_cell
from ..io.number_parser import PLAIN_NUMBER, is_number
from ..io.records import Dialect
from ..tree.formats import DEFAULT_DECIMAL_BY_DELIMITER
from ..utils.datetimes import to_time
from ..utils.runtime import import_optional
from .original_cells import factorize_cells
from .workbook import encode_excel

FORMULA_PREFIX = re.compile(r"\s*[-+=@＝＋－＠]\s*\S")


def encode_table(chunks: Iterable[pd.DataFrame], suffix: str, dialect: Dialect) -> Iterator[bytes]:
    """Encode consecutive row ``chunks`` of one table. Only CSV uses ``dialect``."""
    if suffix == ".csv":
        return encode_csv(chunks, dialect)
    table = pd.concat(chunks)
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
    codes, distinct_values = factorize_cells(column)
    cells = [
        str(value).replace(".", decimal) if is_float(value) else escape_formula(value)
        for value in distinct_values
    ]
    return list(np.array([*cells, ""], object).take(codes))  # a missing value has code -1


def escape_formula(cell: object) -> object:
    """Prevent CSV injection: prefix an apostrophe to text that a spreadsheet would evaluate.

    >>> [escape_formula(cell) for cell in ("=1+1", "+Internet", "-$2.50", "-")]
    ["'=1+1", "'+Internet", '-$2.50', '-']
    """
    if not (isinstance(cell, str) and FORMULA_PREFIX.match(cell)):
        return cell
    return cell if PLAIN_NUMBER.fullmatch(cell) or is_number(cell.strip()) else f"'{cell}"


def encode_parquet(table: pd.DataFrame) -> Iterator[bytes]:
    """Encode ``table`` as Parquet. A column with values of incompatible types becomes text."""
    pyarrow = import_optional("pyarrow")
    arrow_table = pyarrow.table(
        {name: pyarrow.array(unify_types(column)) for name, column in table.items()}
    )
    # Without pandas' metadata, read_parquet would convert integers with a null to floats.
    nullable_integers = {
        field.name: pd.array(np.zeros(0, field.type.to_pandas_dtype()))
        for field, column in zip(arrow_table.schema, arrow_table.columns)
        if pyarrow.types.is_integer(field.type) and column.null_count
    }
    schema = pyarrow.Schema.from_pandas(pd.DataFrame(nullable_integers), preserve_index=False)
    arrow_table = arrow_table.replace_schema_metadata(schema.metadata)
    buffer = io.BytesIO()
    import_optional("pyarrow.parquet").write_table(arrow_table, buffer)
    yield buffer.getvalue()


def unify_types(column: pd.Series) -> pd.Series:
    """Return ``column`` with values of one type: as floats, as timestamps, or failing that text."""
    if column.dtype != object:
        return column
    value_types = set(map(type, column.dropna()))
    if value_types == {date, datetime}:
        return column.map(to_time, na_action="ignore")
    if len(value_types) <= 1 or value_types == {int, float}:
        return column
    return column.map(format_cell, na_action="ignore")
