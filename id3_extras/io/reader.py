"""The reading pipeline: load the cells, drop non-data rows, and parse each column."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from toolz import dissoc

from ..tree.formats import DEFAULT_NA_VALUES, ColumnFormats, TableFormat, get_table_format
from ..utils.core import Tree
from ..utils.messages import Message, Parameter, warn
from ..utils.scalars import infer_column_type
from .arff import parse_arff
from .column_formats import check_units, detect_column_format, inherit_dialect
from .compressed import decompress_gzip
from .decoding import decode_text
from .delimited import parse_delimited
from .excel import format_rows, read_excel_cells, read_matlab_cells
from .header import HEADER_SAMPLE_ROW_COUNT, build_raw_table, detect_header, make_default_name
from .inference import (
    TYPE_SAMPLE_SIZE,
    factorize_column,
    factorize_typed_column,
    infer_dialect,
    parse_column,
)
from .parquet import read_parquet
from .plain_numbers import parse_plain_numbers
from .records import (
    LAST_COLUMN,
    ColumnSchema,
    Dialect,
    RawTable,
    ReadOptions,
    TableSchema,
    decode_cells,
    get_message,
    has_bytes,
)
from .schemas import build_tree_schema, list_column_aliases, resolve_schema

EXCEL_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls")
ARFF_SUFFIXES = (".arff", ".arff.txt")
VALID_DELIMITER = re.compile(r'[^"\r\n]')
SUMMARY_ROW_LABEL = re.compile(
    r"(?i)((grand |sub)?totals?|sum|average|mean)\b|[合总小]计|总和|求和|汇总|平均|均值"
)


class ParsedTable(NamedTuple):
    """The parsed contents of a file, with its original cells and its format."""

    data: pd.DataFrame  # parsed data rows, indexed by their row index in ``raw.frame``
    raw: RawTable  # including non-data rows
    dialect: Dialect  # the conventions that its columns share
    table_format: TableFormat


def read_table(
    path: str | os.PathLike[str],
    *,
    encoding: str | None = None,
    missing: Iterable[str] = (),
    separator: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    day_first: bool | None = None,
    like: Tree | None = None,
) -> pd.DataFrame:
    """Read delimited text, an Excel workbook, Parquet, ARFF or a MATLAB cell array.

    ``encoding``, ``separator`` and ``header`` are detected if they are None. ``missing`` lists
    additional strings to read as missing values. ``sheet`` is the name of a worksheet.
    ``day_first`` specifies whether 03/04/2026 is April 3. ``like`` is a trained tree: its
    attributes and its target are parsed as the types and formats that they had in training.

    >>> read_table(Path(__file__).parents[2] / "watermelon.csv").loc[0, "色泽"]
    '青绿'
    """
    na_values = missing if pd.api.types.is_list_like(missing) else [missing]
    options = ReadOptions(
        encoding=encoding,
        missing=frozenset(map(str, na_values)),
        separator=separator,
        header=header,
        sheet=sheet,
        day_first=day_first,
    )
    schema = {}
    if like is not None:
        schema = build_tree_schema(like)
        options = add_trained_format(options, like)
    return read_file(Path(path), options, schema).data.reset_index(drop=True)


def add_trained_format(options: ReadOptions, tree: Tree) -> ReadOptions:
    """Return the options for a file that is read for ``tree``."""
    trained_format = get_table_format(tree)
    missing = options.missing.union(trained_format.missing)
    return options._replace(missing=missing, trained_format=trained_format)


def read_file(path: Path, options: ReadOptions, schema: TableSchema) -> ParsedTable:
    """Read and parse ``path``. The types of columns that are not in ``schema`` are inferred."""
    validate_options(options)
    try:
        raw_table = skip_absent_target(read_raw_table(path, options, schema), options, schema)
        table = parse_table(raw_table, options, schema)
    except ValueError as error:
        raise ValueError(Message(f"{path}: ", get_message(error))) from None
    name_by_alias = {alias: name for name in schema for alias in list_column_aliases(name)}
    return table._replace(data=table.data.rename(columns=name_by_alias))


def validate_options(options: ReadOptions) -> None:
    """Raise ValueError if ``header``, ``day_first`` or ``separator`` is invalid."""
    for name, value in {"header": options.header, "day_first": options.day_first}.items():
        if not isinstance(value, bool | None):
            raise ValueError(
                Message(Parameter(name), f" must be True, False or None, got {value!r}")
            )
    if options.separator is not None and not VALID_DELIMITER.fullmatch(options.separator):
        raise ValueError(
            Message(
                Parameter("separator"),
                " must be one character other than a double quote or a line break, "
                f"got {options.separator!r}",
            )
        )


def read_raw_table(path: Path, options: ReadOptions, schema: TableSchema) -> RawTable:
    """Load the cells of ``path``, in the format that its suffix indicates."""
    content = path.read_bytes()
    file_name = path.name.lower()
    if file_name.endswith(".gz"):
        content = decompress_gzip(content)
        file_name = file_name.removesuffix(".gz")
    if not content:
        raise ValueError("the file is empty")
    expected_columns = {str(name) for name in schema if schema[name].is_attribute}
    if file_name.endswith(".parquet"):
        return read_parquet(content, options.missing)
    if file_name.endswith(EXCEL_SUFFIXES):
        cell_array = read_excel_cells(content, options.sheet)
    elif file_name.endswith(".mat"):
        cell_array = read_matlab_cells(content)
    else:
        text = decode_text(content, options.encoding)
        if file_name.endswith(ARFF_SUFFIXES):
            frame = parse_arff(text.split("\n"), options.missing)
            return RawTable(frame, is_typed=True, typed_cells=frame)
        return parse_delimited(text, options, expected_columns)
    rows = format_rows(cell_array)
    header = detect_header(rows[:HEADER_SAMPLE_ROW_COUNT], options, expected_columns)
    return build_raw_table(rows, cell_array, header)


def skip_absent_target(raw_table: RawTable, options: ReadOptions, schema: TableSchema) -> RawTable:
    """If a file without a header lacks the tree's target, number its columns as in training."""
    frame = raw_table.frame
    names = list(map(make_default_name, range(frame.shape[1] + 1)))
    if list(frame.columns) != names[:-1]:
        return raw_table
    column_schemas = resolve_schema(names, dissoc(schema, LAST_COLUMN))
    for index, name in enumerate(names[:-1]):
        column_schema = column_schemas[name]
        is_target = column_schema.is_categorical and column_schema.categories
        later_schemas = [column_schemas[later_name] for later_name in names[index + 1 :]]
        precedes_attribute = is_target and any(later.is_attribute for later in later_schemas)
        if precedes_attribute and is_target_absent(frame, name, column_schema, options):
            warn(f"the table lacks the target {name!r}, so the later columns are renumbered")
            remaining_names = names[:index] + names[index + 1 :]
            return raw_table._replace(frame=frame.set_axis(remaining_names, axis="columns"))
    return raw_table


def is_target_absent(
    frame: pd.DataFrame, name: str, target_schema: ColumnSchema, options: ReadOptions
) -> bool:
    """Decide by the training column count or, without one, by whether ``name`` holds no class."""
    if training_column_count := options.trained_format.column_count:
        return frame.shape[1] == training_column_count - 1
    column = factorize_column(name, frame[name], DEFAULT_NA_VALUES | options.missing)
    labels = parse_column(column, target_schema, Dialect(decimal=".")).dropna()
    return not labels.empty and not labels.isin(list(target_schema.categories)).any()


def parse_table(raw_table: RawTable, options: ReadOptions, schema: TableSchema) -> ParsedTable:
    """Parse each column of the data rows as numbers, dates, durations or text."""
    frame = raw_table.frame
    column_schemas = resolve_schema(list(frame.columns), schema)
    plain_numbers: dict[str, pd.Series] = {}
    if raw_table.is_typed:  # only the types from a tree override the declared types
        columns = [
            factorize_typed_column(name, frame[name])
            for name, column_schema in column_schemas.items()
            if needs_conversion(frame[name], column_schema)
        ]
    else:
        frame = drop_non_data_rows(frame)
        plain_numbers = parse_plain_columns(frame, column_schemas, options)
        sample = frame.head(TYPE_SAMPLE_SIZE)  # all that the dialect needs of plain numbers
        na_values = DEFAULT_NA_VALUES | options.missing
        columns = [
            factorize_column(name, (sample if name in plain_numbers else frame)[name], na_values)
            for name in column_schemas
        ]

    dialect = infer_dialect(columns, raw_table.delimiter, options)
    series_by_name = dict(frame.items())
    for column in columns:
        column_schema = column_schemas[column.name]
        if column.name in plain_numbers:
            series_by_name[column.name] = plain_numbers[column.name].set_axis(frame.index)
        elif not column_schema.is_ignored:
            column_dialect = inherit_dialect(column, dialect, options.trained_format)
            if raw_table.is_typed and column.name in options.trained_format.columns:
                # Unlike a worksheet cell, this text cannot be a number that has lost its type.
                column_dialect = column_dialect._replace(delimiter=options.trained_format.delimiter)
            values = parse_column(column, column_schema, column_dialect)
            series_by_name[column.name] = values.set_axis(frame.index)
    data = pd.DataFrame(series_by_name, copy=False)
    text_columns = {column.name: column for column in columns}
    column_formats: ColumnFormats = {
        name: detect_column_format(values, text_columns.get(str(name)), dialect)
        for name, values in data.items()
        if infer_column_type(values) != "categorical"
    }
    for name, expected in options.trained_format.columns.items():
        threshold = column_schemas.get(str(name), ColumnSchema()).threshold
        if name in column_formats and isinstance(threshold, float):
            check_units(data[name], column_formats[name], expected, threshold)
    missing = sorted(options.missing)
    table_format = TableFormat(dialect.delimiter, frame.shape[1], missing, column_formats)
    return ParsedTable(data, raw_table, dialect, table_format)


def parse_plain_columns(
    frame: pd.DataFrame, schemas: dict[str, ColumnSchema], options: ReadOptions
) -> dict[str, pd.Series]:
    """Return the values of each column that holds only plain numbers, and needs no inference."""
    results = {
        name: parse_plain_numbers(frame[name], options.missing)
        for name, schema in schemas.items()
        if schema.accepts_numbers and has_bytes(frame[name])
    }
    return {name: numbers for name, numbers in results.items() if numbers is not None}


def needs_conversion(column: pd.Series, schema: ColumnSchema) -> bool:
    """Return whether a typed ``column`` may lack the type that a tree has for it."""
    if schema.threshold is None:
        return bool(schema.categories)
    expected_type = "temporal" if isinstance(schema.threshold, str) else "numeric"
    return infer_column_type(column) != expected_type


def drop_non_data_rows(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop empty rows and repeated header rows, and warn if the last row looks like a summary."""
    column_count = frame.shape[1]
    if column_count == 1:  # an empty row is then a missing value
        return frame
    header_rows = find_matching_rows(frame, list(frame.columns))
    if header_rows:
        warn(f"skipped rows that repeat the header ({len(header_rows)} in total)")
    empty_rows = find_matching_rows(frame, [""] * column_count)
    if header_rows or empty_rows:
        frame = frame.drop(index=header_rows + empty_rows)
    if frame.empty:
        raise ValueError("there are no data rows after the header")
    labels = frame.iloc[:, 0]
    last_label = decode_cells(labels.tail(1)).item()
    # A label that also occurs in another row is an ordinary category, such as "average".
    if SUMMARY_ROW_LABEL.match(last_label.strip()) and sum(decode_cells(labels) == last_label) == 1:
        warn(f"the last row, {last_label!r}, was read as data; if it is a summary row, delete it")
    return frame


def find_matching_rows(frame: pd.DataFrame, expected_cells: list[str]) -> list[int]:
    """Return the index labels of the rows whose stripped cells equal ``expected_cells``."""
    expected_by_name = dict(zip(frame, expected_cells))
    # A categorical column is compared first, since map visits each of its categories only once.
    for name in sorted(frame, key=lambda name: frame[name].dtype != "category"):
        texts = decode_cells(frame[name]).map(lambda cell: str(cell).strip())
        frame = frame[texts == expected_by_name[name]]
        if frame.empty:
            break
    return frame.index.tolist()
