"""Parquet files."""

import io
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..utils.datetimes import threshold_to_float, to_numeric_column, to_time
from ..utils.runtime import import_optional
from ..utils.scalars import infer_column_type
from ..utils.type_aliases import BoolArray
from .compressed import check_decompressed_size
from .records import RawTable

MIN_BYTES_PER_VALUE = 8  # in a frame, although Parquet may store a repeated value only once
SIZE_HINT = "use pandas.read_parquet"


def read_parquet(content: bytes, na_values: Collection[str]) -> RawTable:
    """Return the columns of a Parquet file, including a named index."""
    pyarrow = import_optional("pyarrow")
    import_optional("pandas.core.arrays.arrow.extension_types")  # registers periods and intervals
    try:
        check_expanded_size(content)
        table = import_optional("pyarrow.parquet").read_table(
            pyarrow.BufferReader(content), coerce_int96_timestamp_unit="us"
        )
        frame = table.to_pandas()
    except (OSError, pyarrow.ArrowException) as error:
        raise ValueError(f"cannot be read as .parquet: {error}") from None
    if frame.empty:
        raise ValueError("there are no data rows")
    index_names = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(index_names).reset_index(drop=True).rename(columns=str)
    typed_cells = frame.copy(deep=False)
    for name in frame.columns:
        if name in table.column_names and not hasattr(table[name].type, "extension_name"):
            typed_cells[name] = pd.arrays.ArrowExtensionArray(table[name])
        frame[name] = convert_column(frame[name], typed_cells[name], na_values)
    return RawTable(frame, is_typed=True, typed_cells=typed_cells)


def convert_column(column: pd.Series, cells: pd.Series, na_values: Collection[str]) -> pd.Series:
    """Return pandas' ``column`` of the Arrow ``cells`` with the values that a text file gives."""
    if column.dtype == np.float32:  # 0.2, and not 0.20000000298
        column = convert_to_decimal_doubles(column).to_pandas()
    elif pd.api.types.infer_dtype(column) == "time":
        column = pd.to_timedelta(column.astype("string"))
    is_missing = mark_missing_values(column, na_values)
    if cells.dtype.kind in "iu" and (cells.isna() | is_missing).any():  # floats would round them
        column = cells.astype("UInt64" if cells.dtype.kind == "u" else "Int64")
    return column.mask(is_missing) if is_missing.any() else column


def convert_to_decimal_doubles(column: pd.Series) -> Any:
    """Return an Arrow array of the decimal numbers that a column of float32 prints as."""
    return import_optional("pyarrow").array(column).cast("string").cast("double")


def mark_missing_values(column: pd.Series, na_values: Collection[str]) -> BoolArray:
    """Return a mask of the values that one of the texts ``na_values`` stands for."""
    is_missing = np.zeros(len(column), bool)
    column_type = infer_column_type(column) if na_values else ""
    for text in na_values:
        if column_type == "categorical":
            is_missing |= column.isin([text]).to_numpy()
            continue
        with suppress(ValueError):  # the text is of another type than the column
            reference = float(text) if column_type == "numeric" else to_time(text)
            values, is_utc = to_numeric_column(column, reference)
            is_missing |= values == threshold_to_float(reference, is_utc)
    return is_missing


def check_expanded_size(content: bytes) -> None:
    """Raise ValueError if the values would be too large, without expanding repeated ones."""
    parquet = import_optional("pyarrow.parquet")
    metadata = parquet.read_metadata(io.BytesIO(content))
    byte_count = 0
    text_paths = []
    for index in range(metadata.num_columns):
        column = metadata.schema.column(index)
        chunks = [metadata.row_group(i).column(index) for i in range(metadata.num_row_groups)]
        value_size = max(column.length, MIN_BYTES_PER_VALUE)
        for chunk in chunks:
            byte_count += max(chunk.total_uncompressed_size, chunk.num_values * value_size)
        # Arrow cannot read a delta encoding as a dictionary.
        is_delta = any("DELTA" in encoding for chunk in chunks for encoding in chunk.encodings)
        if column.physical_type == "BYTE_ARRAY" and not is_delta:
            text_paths.append(column.path)
    check_decompressed_size(byte_count, SIZE_HINT)
    file = parquet.ParquetFile(io.BytesIO(content), read_dictionary=text_paths)
    for index in range(metadata.num_row_groups):
        for array in file.read_row_group(index, text_paths).columns:
            byte_count += sum(map(measure_text_bytes, array.chunks))
    check_decompressed_size(byte_count, SIZE_HINT)


def measure_text_bytes(array: Any) -> int:
    """Return the total length of the strings in an Arrow array of possibly nested dictionaries."""
    types = import_optional("pyarrow").types
    if types.is_dictionary(array.type):
        lengths = import_optional("pyarrow.compute").binary_length(array.dictionary)
        return int(lengths.take(array.indices).sum().as_py() or 0)
    if types.is_struct(array.type):
        return sum(map(measure_text_bytes, array.flatten()))
    return measure_text_bytes(array.values) if types.is_nested(array.type) else 0
