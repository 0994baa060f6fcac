"""What differs between databases, as templates for str.format.

In a conversion, {text} is a cell's trimmed text. The result is NULL unless the text has a form that
predict reads in the same way.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ...utils.runtime import import_optional
from ...utils.type_aliases import Scalar

ROW = "id3_row"  # the table's alias; SQLite would read an absent, unqualified column as a string


class SqlDialect(NamedTuple):
    """The templates of one database."""

    name: str  # also the name of sqlglot's dialect
    query: str  # format_query fills it in
    first_stage: str  # selects {columns} of the table's row
    next_stage: str  # adds {columns} to {previous}; each must be computed only once
    output: str  # reads the column {value} of the last stage, which has the 0-based {index}
    is_number: str  # {column} converts to a double; a 32-bit float is read from its text instead
    cast_number: str
    is_text: str
    to_number: str
    to_date: str  # without a time zone
    to_tz_aware_date: str
    to_seconds: str  # of a duration or a time of day; may also read {column}
    date_literal: str  # from the {local} or the {utc} time, to the microsecond
    tz_aware_date_literal: str
    look_up: str  # the item of {items} with the 1-based {index}; empty if there are no arrays
    contains: str  # {value} is one of {items}
    character_function: str
    maximum_function: str


NUMBER_PATTERN = "[-+]?(([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?|inf|Infinity)"
DATE_PATTERN = "[0-9]{4}[-/][0-9][0-9]?[-/][0-9][0-9]?"
SECONDS_PATTERN = ":[0-5][0-9]([.][0-9]{1,6})?"
TIME_PATTERN = f"([01]?[0-9]|2[0-3]):[0-5][0-9]({SECONDS_PATTERN})?"
ZONE_PATTERN = "(Z|[-+][0-9][0-9](:[0-9][0-9])?)"
ELAPSED_TIME_PATTERN = f"[-+]?[0-9]+:[0-5][0-9]{SECONDS_PATTERN}"
DURATION_PATTERN = f"(-?[0-9]+ days?)? ?({TIME_PATTERN}|{ELAPSED_TIME_PATTERN})?"


def convert_if_matches(pattern: str, conversion: str) -> str:
    """Return a template that applies ``conversion`` to a {text} that matches ``pattern``."""
    escaped_pattern = pattern.replace("{", "{{").replace("}", "}}")
    return f"CASE WHEN {{text}} SIMILAR TO '{escaped_pattern}' THEN {conversion} END"


POSTGRES = SqlDialect(
    name="postgres",
    query="""\
-- If this query is slow, run SET jit = off first.
{comment}
SELECT id3_row.*, {outputs}
FROM {table} AS id3_row, {name_check}, LATERAL (
WITH {stages}
SELECT * FROM {last_stage}) AS id3_result
WHERE {name_condition}""",
    first_stage="SELECT{columns}\nOFFSET 0",
    next_stage="SELECT *,{columns}\nFROM {previous} OFFSET 0",
    output="{value}",
    is_number="pg_typeof({column}) IN ('float8', 'int2', 'int4', 'int8', 'numeric')",
    cast_number="NULLIF(CAST({column} AS DOUBLE PRECISION), 'NaN')",
    is_text="pg_typeof({column}) IN ('text', 'varchar', 'bpchar')",
    to_number=convert_if_matches(NUMBER_PATTERN, "CAST({text} AS DOUBLE PRECISION)"),
    to_date=convert_if_matches(f"{DATE_PATTERN}([T ]{TIME_PATTERN})?", "CAST({text} AS TIMESTAMP)"),
    to_tz_aware_date=convert_if_matches(
        f"{DATE_PATTERN}[T ]{TIME_PATTERN}{ZONE_PATTERN}", "CAST({text} AS TIMESTAMPTZ)"
    ),
    to_seconds=convert_if_matches(
        DURATION_PATTERN,
        "ROUND(1e6 * EXTRACT(EPOCH FROM CAST(REPLACE({text}, '+', '') AS INTERVAL))) / 1e6",
    ),
    date_literal="TIMESTAMP '{local}'",
    tz_aware_date_literal="TIMESTAMPTZ '{utc}+00'",
    look_up="(ARRAY[{items}])[{index}]",
    contains="{value} IN ({items})",
    character_function="CHR",
    maximum_function="GREATEST",
)

# DuckDB would reorder the rows of a lateral join, so each stage passes the row on as a struct.
DUCKDB = POSTGRES._replace(
    name="duckdb",
    query="""\
{comment}
WITH {stages}
SELECT id3_row.*, {outputs}
FROM {last_stage}
WHERE NOT EXISTS (FROM {table}, {name_check} WHERE {name_condition} LIMIT 0)""",
    first_stage="SELECT id3_row,{columns}\nFROM {table} AS id3_row",
    next_stage="SELECT *,{columns}\nFROM {previous}",
    is_number="regexp_matches(typeof({column}), '^(DOUBLE|BOOLEAN|.*INT|U?INTEGER)$')",
    is_text="regexp_matches(typeof({column}), '^(VARCHAR|ENUM)')",
    contains="list_contains([{items}], {value})",  # DuckDB 1.5 is slow to optimize IN
)

# SQLite stores dates as text. They are compared in UTC, and datetime() drops fractions of a second.
SQLITE_DATE = (
    "CASE WHEN date(substr({text}, 1, 10), '+0 days') = substr({text}, 1, 10) AND "
    "substr({text}, 11) NOT GLOB '*[-+Zz]*' THEN "
    "datetime(substr({text}, 1, 19) || ltrim(substr({text}, 20), '.0123456789')) || "
    "printf('.%06d', ('0' || substr({text}, 20)) * 1e6 + 1e-4) END"
)
SQLITE_PADDED_TIME = "substr('0', 1, instr({text}, ':') = 2) || {text}"

# SQLite has no lateral join, but json_each can turn a correlated subquery into columns.
SQLITE = SqlDialect(
    name="sqlite",
    query="""\
{comment}
SELECT id3_row.*, {outputs}
FROM {table} AS id3_row, {name_check}, json_each((
WITH {stages}
SELECT json_array(json_array({values})) FROM {last_stage})) AS id3_result
WHERE {name_condition}""",
    first_stage="SELECT{columns}\nLIMIT 1 OFFSET 0",
    next_stage="SELECT *,{columns}\nFROM {previous} LIMIT 1 OFFSET 0",
    output="json_extract(id3_result.value, '$[{index}]')",
    is_number="typeof({column}) IN ('integer', 'real')",
    cast_number="CAST({column} AS REAL)",
    is_text="typeof({column}) = 'text'",
    to_number="CASE WHEN CAST({text} AS REAL) = {text} THEN CAST({text} AS REAL) END",
    to_date=SQLITE_DATE,
    to_tz_aware_date=SQLITE_DATE.replace("NOT GLOB", "GLOB"),
    to_seconds=(  # pandas writes integers, in a unit that depends on the dtype
        "CASE WHEN typeof({column}) = 'real' THEN {column} "
        "WHEN {text} GLOB '*:*' AND ltrim({text}, ':.0123456789') = '' THEN "
        f"strftime('%s', '1970-01-01 ' || substr({SQLITE_PADDED_TIME}, 1, 8)) + "
        f"('0' || substr({SQLITE_PADDED_TIME}, 9)) END"
    ),
    date_literal="'{local}'",
    tz_aware_date_literal="'{utc}'",
    look_up="",
    contains="{value} IN ({items})",
    character_function="CHAR",
    maximum_function="MAX",
)
DIALECTS = {dialect.name: dialect for dialect in (SQLITE, DUCKDB, POSTGRES)}


def quote_identifier(name: object, dialect: SqlDialect) -> str:
    """Return ``name`` as a quoted identifier."""
    identifier = import_optional("sqlglot").exp.to_identifier(str(name), quoted=True)
    return str(identifier.sql(dialect.name))


def quote_literal(value: Scalar, dialect: SqlDialect) -> str:
    """Return ``value`` as a string, number or boolean literal."""
    if isinstance(value, float):
        return format_double(value)
    return str(import_optional("sqlglot").exp.convert(value).sql(dialect.name))


def format_double(number: float) -> str:
    """Return ``number`` with an exponent. Without one, DuckDB would read it as a decimal."""
    text = repr(number).replace("inf", "1e999")
    return text if "e" in text else f"{text}e0"


def format_membership(value: str, items: Iterable[Scalar], dialect: SqlDialect) -> str:
    """Return the condition that ``value`` is one of ``items``."""
    literals = [quote_literal(item, dialect) for item in items]
    if len(literals) == 1:
        return f"{value} = {literals[0]}"
    return dialect.contains.format(value=value, items=", ".join(literals))
