"""A tree as a SQL query. Start at stages."""

from __future__ import annotations

import csv
from contextlib import closing

from toolz import pluck

from ...utils.core import Tree, depth, list_internal_nodes, sort_values, validate_tree
from ...utils.validation import check_choice
from ..text import make_unique_name
from .dialects import DIALECTS, SqlDialect, quote_identifier
from .nodes import INDENT
from .stages import Stage, build_stages

MAX_SQL_DEPTH = 50  # DuckDB and PostgreSQL can take many seconds to plan a query of this depth
NULL_COMMENT = "-- The results are NULL for a row with a cell that the query cannot read exactly."


def to_sql(tree: Tree, table: str, *, dialect: str = "sqlite") -> str:
    """Return a query for the columns of ``table``, ``rule``, ``predicted``, and each ``P(class)``.

    ``table`` may have a schema: "mart.orders". ``dialect`` is "sqlite", "duckdb" or "postgres".

    >>> import id3, sqlite3
    >>> database = sqlite3.connect(":memory:")
    >>> _ = id3.watermelon().to_sql("melons", database)
    >>> query = to_sql(id3.build_tree(id3.watermelon(), max_depth=1), "melons")
    >>> database.execute(query).fetchall()[6][-4:]
    (2, '否', 0.8, 0.2)
    >>> database.close()
    """
    validate_tree(tree)
    check_choice("dialect", dialect, DIALECTS)
    if depth(tree) > MAX_SQL_DEPTH:
        raise ValueError(
            f"the depth of the tree must be at most {MAX_SQL_DEPTH} for SQL, got {depth(tree)}; "
            "prune it, or limit its depth"
        )
    stages = build_stages(tree, DIALECTS[dialect])
    query = format_query(stages, list_output_names(tree), table, DIALECTS[dialect])
    if dialect == "sqlite" and (problem := find_sqlite_parse_error(query)):
        raise ValueError(
            f"a tree of depth {depth(tree)} with {len(tree['counts'])} classes is too deep or too "
            f"large for {problem}; prune it, or use another dialect"
        )
    return query


def list_output_names(tree: Tree) -> list[str]:
    """Return the names of the added columns, which avoid those of the tree's own columns."""
    names = ["rule", "predicted", *map("P({})".format, sort_values(tree["counts"]))]
    column_names = {tree.get("target"), *pluck("attribute", list_internal_nodes(tree))}
    return [make_unique_name(name, column_names) for name in names]


def find_sqlite_parse_error(query: str) -> str:
    """Return the SQLite version and the limit that ``query`` exceeds, or "". It is not run."""
    import sqlite3  # the command line imports this module, and some Python builds lack sqlite3

    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute(f"EXPLAIN {query}")
        except sqlite3.OperationalError as error:
            if not str(error).startswith("no such table"):
                return f"SQLite {sqlite3.sqlite_version} ({error})"
    return ""


def format_query(stages: list[Stage], names: list[str], table: str, dialect: SqlDialect) -> str:
    """Return the query that adds the columns of the last stage to ``table``, under ``names``."""
    [table_parts] = csv.reader([table], delimiter=".")  # a part in double quotes may have dots
    table = ".".join(quote_identifier(part, dialect) for part in table_parts)
    definitions = []
    for index, stage in enumerate(stages):
        columns = ",".join(f"\n{INDENT}{value} AS {name}" for name, value in stage.items())
        template = dialect.next_stage if index else dialect.first_stage
        select = template.format(columns=columns, table=table, previous=f"id3_stage_{index - 1}")
        definitions.append(f"id3_stage_{index} AS ({select})")
    names = [quote_identifier(name, dialect) for name in names]
    outputs = [
        f"{dialect.output.format(value=value, index=index)} AS {name}"
        for index, (value, name) in enumerate(zip(stages[-1], names))
    ]
    # If the table has one of the names, these make it ambiguous, so that the query fails.
    name_check = f"(SELECT {', '.join(f'0 AS {name}' for name in names)}) AS id3_new_columns"
    name_condition = f"0 IN ({', '.join(names)})"
    return dialect.query.format(
        table=table,
        stages=",\n".join(definitions),
        last_stage=f"id3_stage_{len(stages) - 1}",
        values=", ".join(stages[-1]),
        outputs=", ".join(outputs),
        name_check=name_check,
        name_condition=name_condition,
        comment=NULL_COMMENT,
    )
