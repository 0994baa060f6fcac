"""The user's own cells, as a scored file returns them. No conversion may lose information."""

import json
import re
from datetime import date, datetime
from typing import Any

import numpy as np
import pandas as pd

from ..io.inference import MAX_EXACT_FLOAT_INTEGER
from ..io.parquet import convert_to_decimal_doubles
from ..io.reader import ParsedTable
from ..io.records import decode_cells
from ..tree.formats import DEFAULT_DECIMAL_BY_DELIMITER
from ..utils.runtime import import_optional
from ..utils.type_aliases import IntArray

INTEGER = re.compile(r"(?a)0|-?[1-9]\d{0,14}")
DATE = re.compile(r"(?a)\d{4}-\d\d-\d\d")
DATETIME = re.compile(r"(?a)\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")


def select_original_cells(table: ParsedTable, suffix: str) -> pd.DataFrame:
    """Return the cells of ``table`` for an output format. Only CSV keeps the non-data rows."""
    raw = table.raw
    if raw.typed_cells is None:
        cells = raw.frame.apply(decode_cells)
        if suffix == ".csv":
            return cells
        decimal = table.dialect.decimal or DEFAULT_DECIMAL_BY_DELIMITER.get(raw.delimiter, ".")
        columns = cells.loc[table.data.index].items()
        return pd.DataFrame({name: convert_text_column(texts, decimal) for name, texts in columns})
    cells = raw.typed_cells.set_axis(raw.frame.columns, axis="columns")
    if raw.is_typed:
        return cells
    if suffix == ".csv":
        return raw.frame
    values = np.frompyfunc(convert_worksheet_cell, 1, 1)(cells.loc[table.data.index].to_numpy())
    return pd.DataFrame(values, table.data.index, cells.columns, dtype=object)


def convert_worksheet_cell(cell: object) -> object:
    """Return an empty cell as None, and an integer, which a worksheet stores as a float, as int."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) <= MAX_EXACT_FLOAT_INTEGER:
        return int(cell)
    return None if cell == "" else cell


def convert_text_column(cells: pd.Series, decimal: str) -> pd.Series:
    """Return ``cells`` as numbers or dates if those print exactly as the cells, else as text.

    >>> convert_text_column(pd.Series(["3,1", "", "7"]), decimal=",").tolist()
    [3.1, None, 7.0]
    >>> convert_text_column(pd.Series(["3.10", "", "7"]), decimal=".").tolist()
    ['3.10', None, '7']
    """
    codes, distinct_cells = pd.factorize(cells.mask(cells == ""))
    texts = distinct_cells.tolist()
    try:
        values = parse_losslessly(texts, decimal)
    except ValueError:
        values = texts
    return pd.Series(np.array([*values, None], object).take(codes), cells.index, object)


def parse_losslessly(texts: list[str], decimal: str) -> list[Any]:
    """Return ``texts`` as values of one type. Raise ValueError unless they can be restored."""
    if all(map(INTEGER.fullmatch, texts)):
        return list(map(int, texts))
    if all(map(DATE.fullmatch, texts)):
        return list(map(date.fromisoformat, texts))
    if all(map(DATETIME.fullmatch, texts)):
        return list(map(datetime.fromisoformat, texts))
    numbers = [float(text.replace(decimal, ".")) for text in texts]
    printed = [repr(number).replace(".", decimal) for number in numbers]
    shortened = [text.removesuffix(f"{decimal}0") for text in printed]
    if texts not in (printed, shortened) or not np.isfinite(numbers).all():
        raise ValueError("the numbers print differently")
    return numbers


def factorize_cells(column: pd.Series) -> tuple[IntArray, list[Any]]:
    """Return the (row_count,) codes, -1 if missing, and the distinct values as Python objects.

    A nested value becomes JSON text, and a float32 the number that it prints as.
    """
    if column.dtype == object and len(set(map(type, column.dropna()))) > 1:  # True equals 1
        return np.where(column.isna(), -1, np.arange(len(column))), column.tolist()
    if not isinstance(column.dtype, pd.ArrowDtype):
        codes, distinct_values = pd.factorize(column)
        return codes, distinct_values.tolist()
    pyarrow = import_optional("pyarrow")
    array = pyarrow.array(column)
    if pyarrow.types.is_float32(array.type):
        array = convert_to_decimal_doubles(column)
    try:
        values = array.to_pylist()
    except OverflowError:  # such as DuckDB's infinite timestamp
        values = array.cast("string").to_pylist()
    if pyarrow.types.is_nested(array.type):
        encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
        values = [None if value is None else encode(value) for value in values]
    return factorize_cells(pd.Series(values, dtype=object))
