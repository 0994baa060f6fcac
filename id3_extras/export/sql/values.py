"""The value of each attribute, from a column of any type.

A loader may have left a file's cells as text, or chosen its own types. Each cell is either read as
read_table would, or is missing, or is unreadable. An unreadable cell makes all outputs NULL.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from datetime import timedelta, timezone
from typing import Any, NamedTuple

import pandas as pd
from toolz import groupby, isdistinct

from ...prediction.unseen_categories import collect_categories
from ...tree.formats import (
    DEFAULT_DECIMAL_BY_DELIMITER,
    DEFAULT_NA_VALUES,
    NA_TOKENS,
    ColumnFormat,
    get_table_format,
)
from ...utils.core import Tree, list_internal_nodes
from ...utils.datetimes import get_threshold_type, is_time_text, is_tz_aware, to_time
from ...utils.scalars import to_canonical_text
from ...utils.type_aliases import Scalar, Threshold
from .dialects import (
    ROW,
    SqlDialect,
    format_double,
    format_membership,
    quote_identifier,
    quote_literal,
)

WHITESPACE_CODES = (9, 10, 13, 0xA0, 0x3000)  # trimmed, like the space
MAX_EXACT_NUMBER = 2**53  # a double cannot tell larger integers apart
BOOLEAN_SYNONYMS = {"true": ("yes", "y", "t"), "false": ("no", "n", "f")}  # as DuckDB reads them
BOOLEAN_NUMBERS = {"true": ("1", "1.0"), "false": ("0", "0.0")}  # as SQLite stores them


class Cell(NamedTuple):
    """One attribute's cell in a query."""

    dialect: SqlDialect
    name: str  # of the attribute's value, quoted
    column: str  # the cell in the table
    text_name: str  # of its trimmed text
    na_values: list[str]  # the texts that are missing values in a column of any type


class SqlValue(NamedTuple):
    """The expressions that read one attribute. Each may refer to those before it by name."""

    cell: Cell
    text: str
    value: str  # NULL if the cell is missing or unreadable
    is_readable: str
    has_text_categories: bool = False


def build_values(tree: Tree, dialect: SqlDialect) -> dict[Scalar, SqlValue]:
    """Return the expressions of each attribute that ``tree`` splits on."""
    table_format = get_table_format(tree)
    na_values = sorted(DEFAULT_NA_VALUES.union(table_format.missing))
    values = {}
    nodes_by_attribute = groupby("attribute", list_internal_nodes(tree))
    for index, (attribute, nodes) in enumerate(nodes_by_attribute.items()):
        name = quote_identifier(attribute, dialect)
        cell = Cell(dialect, name, f"{ROW}.{name}", f"id3_text_{index}", na_values)
        threshold = next((node["threshold"] for node in nodes if "threshold" in node), None)
        categories = list(collect_categories(nodes, attribute))
        if isinstance(threshold, str):
            values[attribute] = build_time_value(cell, threshold)
        elif threshold is not None or are_exact_numbers(categories):
            column_format = table_format.columns.get(attribute, ColumnFormat())
            decimal = column_format.decimal or DEFAULT_DECIMAL_BY_DELIMITER.get(
                table_format.delimiter, "."
            )
            values[attribute] = build_number_value(cell, column_format._replace(decimal=decimal))
        else:
            values[attribute] = build_category_value(cell, categories)
    return values


def are_exact_numbers(categories: list[Any]) -> bool:
    """Return whether there are ``categories``, and each is a number that a double identifies."""
    are_numbers = bool(categories) and set(map(type, categories)) <= {int, float}
    return are_numbers and max(map(abs, categories)) < MAX_EXACT_NUMBER


def format_trimmed_text(cell: Cell) -> str:
    """Return the expression for the text of ``cell``, without whitespace around it."""
    characters = [f"{cell.dialect.character_function}({code})" for code in WHITESPACE_CODES]
    return f"TRIM(CAST({cell.column} AS TEXT), ' ' || {' || '.join(characters)})"


def format_missing_test(cell: Cell, na_tokens: Collection[str] = NA_TOKENS) -> str:
    """Return the condition that the text of ``cell`` is a missing value."""
    tests = [f"{cell.text_name} IS NULL"]
    if cell.na_values:
        tests.append(format_membership(cell.text_name, cell.na_values, cell.dialect))
    if na_tokens:
        tests.append(format_membership(f"LOWER({cell.text_name})", sorted(na_tokens), cell.dialect))
    return " OR ".join(tests)


def build_number_value(cell: Cell, column_format: ColumnFormat) -> SqlValue:
    """Read a number, or the text of a plain number or of a percentage."""
    dialect = cell.dialect
    is_number = dialect.is_number.format(column=cell.column)
    number_text = cell.text_name
    if column_format.decimal == ",":  # a point is then ambiguous, so it becomes unreadable
        number_text = f"REPLACE(REPLACE({number_text}, '.', '?'), ',', '.')"
    is_readable = f"({cell.name} IS NOT NULL OR {format_missing_test(cell)})"
    if column_format.percent:  # as in read_table, a number without the sign must be a fraction
        number_text = f"REPLACE({number_text}, '%', 'e-2')"
        has_sign = f"{cell.text_name} <> REPLACE({cell.text_name}, '%', '')"
        is_readable += f" AND ({cell.name} IS NULL OR ABS({cell.name}) <= 1 OR {has_sign})"
    value = (
        f"CASE WHEN {is_number} THEN {dialect.cast_number.format(column=cell.column)} "
        f"ELSE {dialect.to_number.format(text=number_text)} END"
    )
    for number in parse_numbers(
        text.replace(column_format.decimal, ".") for text in cell.na_values
    ):
        value = f"NULLIF({value}, {format_double(number)})"
    text = f"CASE WHEN NOT {is_number} THEN {format_trimmed_text(cell)} END"
    return SqlValue(cell, text, value, is_readable)


def parse_numbers(texts: Iterable[str]) -> list[float]:
    """Return those of ``texts`` that are plain numbers, as floats."""
    numbers = pd.to_numeric(pd.Series(list(texts), dtype=object), errors="coerce")
    return list(map(float, numbers.dropna()))


def build_time_value(cell: Cell, threshold: str) -> SqlValue:
    """Read a duration, or a date that has a time zone if and only if ``threshold`` has one."""
    dialect = cell.dialect
    template = dialect.to_tz_aware_date if is_tz_aware(to_time(threshold)) else dialect.to_date
    if get_threshold_type(threshold) == "durations":
        template = dialect.to_seconds
    converted = template.format(text=cell.text_name, column=cell.column)
    value = f"CASE WHEN NOT ({format_missing_test(cell, na_tokens=())}) THEN {converted} END"
    for text in filter(is_time_text, cell.na_values):  # a loader may have respelled it
        if get_threshold_type(text) == get_threshold_type(threshold):
            value = f"NULLIF({value}, {format_threshold_literal(text, dialect)})"
    is_readable = f"({cell.name} IS NOT NULL OR {format_missing_test(cell)})"
    return SqlValue(cell, format_trimmed_text(cell), value, is_readable)


def format_threshold_literal(threshold: Threshold, dialect: SqlDialect) -> str:
    """Return ``threshold`` in the type that its attribute's value has."""
    if not isinstance(threshold, str):
        return format_double(float(threshold))
    time = to_time(threshold)
    if isinstance(time, timedelta):
        return format_double(time.total_seconds())
    if time.tzinfo is None:
        return dialect.date_literal.format(local=time.isoformat(" ", "microseconds"))
    utc_time = time.astimezone(timezone.utc).replace(tzinfo=None)
    return dialect.tz_aware_date_literal.format(utc=utc_time.isoformat(" ", "microseconds"))


def build_category_value(cell: Cell, categories: list[Scalar]) -> SqlValue:
    """Read a category as text. Another value is an unseen category only if it is plainly one.

    A loader may have changed 007 to 7, and read_table matches some other spellings of a category.
    """
    dialect = cell.dialect
    texts = list(map(str, categories))
    cell = cell._replace(na_values=[text for text in cell.na_values if text not in texts])
    text_name = cell.text_name
    is_text = dialect.is_text.format(column=cell.column)
    is_missing = format_missing_test(cell, na_tokens=())
    cases = {is_missing: "NULL"}
    if not categories:  # the tree only tests for a missing value, which NA may or may not be
        cases[f"NOT ({format_missing_test(cell)})"] = text_name
    else:
        if all(map(has_one_spelling, categories)):
            is_plain = f"{text_name} NOT LIKE '''%' AND {text_name} NOT LIKE '% 00:00:00'"
            cases[f"{is_text} AND {is_plain}"] = text_name
        is_category = format_membership(text_name, texts, dialect)
        if not isdistinct(parse_numbers(texts)):  # the number 7 could be the text 007 or 7
            is_category = f"{is_text} AND {is_category}"
        cases[is_category] = text_name
        cases |= format_boolean_cases(cell, texts)
    clauses = " ".join(f"WHEN {condition} THEN {result}" for condition, result in cases.items())
    has_outer_spaces = any(text != text.strip() for text in texts)
    text = f"CAST({cell.column} AS TEXT)" if has_outer_spaces else format_trimmed_text(cell)
    is_readable = f"({cell.name} IS NOT NULL OR {is_missing})"
    return SqlValue(cell, text, f"CASE {clauses} END", is_readable, has_text_categories=True)


def has_one_spelling(category: Scalar) -> bool:
    """Return whether ``category`` is text that is not a boolean or a date at midnight."""
    return category == to_canonical_text(category) and category not in ("TRUE", "FALSE")


def format_boolean_cases(cell: Cell, categories: list[str]) -> dict[str, str]:
    """Return the category that a loader has converted to a boolean, by its condition."""
    text_name = cell.text_name
    is_text = cell.dialect.is_text.format(column=cell.column)
    cases = {}
    for word, synonyms in BOOLEAN_SYNONYMS.items():
        matches = [category for category in categories if category.lower() in (word, *synonyms)]
        if len(matches) != 1:
            continue
        condition = f"NOT {is_text} AND {text_name} = '{word}'"
        if matches[0].lower() == word:
            is_number = format_membership(text_name, BOOLEAN_NUMBERS[word], cell.dialect)
            condition = f"LOWER({text_name}) = '{word}' OR NOT {is_text} AND {is_number}"
        cases[condition] = quote_literal(matches[0], cell.dialect)
    return cases
