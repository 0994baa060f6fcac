"""A tree as a SQL query.

Each output column is a nested CASE with the shape of the tree. It is NULL for a row that has to be
distributed over several branches, and COALESCE then falls back to a weighted sum over the tree.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from typing import Any, NamedTuple

from toolz import concat, partition_all

from ..prediction.row_predictor import get_min_fraction
from ..prediction.unseen_categories import distributes_unseen_categories
from ..tree.nodes import Edge, compute_node_probabilities, get_row_count
from ..utils.core import (
    TIE_TOLERANCE,
    Tree,
    depth,
    list_internal_nodes,
    sort_values,
    validate_tree,
)
from ..utils.datetimes import (
    SECOND,
    get_threshold_type,
    is_tz_aware,
    threshold_to_float,
    to_time,
)
from ..utils.runtime import import_optional
from ..utils.scalars import get_branch_categories
from ..utils.type_aliases import BranchKey, Probabilities, Scalar
from ..utils.validation import check_choice

TABLE_ALIAS = "t"  # SQLite reads an absent column as a string, unless its name is qualified
INDENT = "  "
MAX_SQL_DEPTH = 50  # DuckDB and PostgreSQL can take many seconds to plan a query of this depth
MAX_TERM_COUNT = 20  # longer sums are parenthesized, because databases limit expression depth


class SqlDialect(NamedTuple):
    """The first four are templates that convert a column, {0}, for comparison with a threshold."""

    numbers: str
    dates: str
    tz_aware_dates: str
    durations: str  # to seconds
    maximum_function: str


# SQLite stores dates as text, and needs hyphens and two-digit fields: 2020/4/9 8:30 is rewritten.
FROM_DAY = "substr(ltrim(substr({0}, 6), '0123456789'), 2)"
FROM_HOUR = f"substr(ltrim({FROM_DAY}, '0123456789'), 2)"
AFTER_HOUR = f"coalesce(nullif(ltrim({FROM_HOUR}, '0123456789'), ''), ':00')"
SQLITE_DATES = (
    f"julianday(printf('%.4s-%02d-%02d %02d%s', {{0}}, substr({{0}}, 6), {FROM_DAY}, {FROM_HOUR}, "
    f"{AFTER_HOUR}))"
)
STANDARD_DIALECT = SqlDialect(
    numbers="NULLIF(CAST({0} AS DOUBLE PRECISION), 'NaN')",
    dates="CAST({0} AS TIMESTAMP)",
    tz_aware_dates="CAST({0} AS TIMESTAMPTZ)",
    durations="EXTRACT(EPOCH FROM {0})",
    maximum_function="GREATEST",
)
DIALECTS = {
    "sqlite": SqlDialect("CAST({0} AS DOUBLE)", SQLITE_DATES, SQLITE_DATES, "{0}", "MAX"),
    "duckdb": STANDARD_DIALECT,
    "postgres": STANDARD_DIALECT,
}


class QueryContext(NamedTuple):
    """What every part of one query depends on."""

    tree: Tree
    dialect: str  # a key of DIALECTS, and the name of sqlglot's dialect
    probabilities: dict[int, Probabilities]  # by node id
    tests: dict[int, SqlTests]  # by id of an internal node


class SqlTests(NamedTuple):
    """The SQL conditions of one internal node."""

    branches: dict[BranchKey, str]  # the row follows this branch and no other
    stops: str  # the node itself predicts, as for an unseen category; empty if that cannot happen
    is_distributed: str  # the row follows every branch; empty if that cannot happen


def to_sql(tree: Tree, table: str, *, dialect: str = "sqlite") -> str:
    """Return a query for the columns of ``table``, ``predicted``, and ``P(class)`` for each class.

    ``dialect`` is "sqlite", "duckdb" or "postgres".

    >>> import id3, sqlite3
    >>> database = sqlite3.connect(":memory:")
    >>> _ = id3.watermelon().to_sql("melons", database)
    >>> query = to_sql(id3.build_tree(id3.watermelon(), max_depth=1), "melons")
    >>> database.execute(query).fetchall()[6][-3:]
    ('否', 0.8, 0.2)
    >>> database.close()
    """
    validate_tree(tree)
    check_choice("dialect", dialect, DIALECTS)
    if depth(tree) > MAX_SQL_DEPTH:
        raise ValueError(
            f"the depth of the tree must be at most {MAX_SQL_DEPTH} for SQL, got {depth(tree)}; "
            "prune it, or limit its depth"
        )
    internal_nodes = list_internal_nodes(tree)
    tests = {id(node): format_tests(tree, node, dialect) for node in internal_nodes}
    context = QueryContext(tree, dialect, compute_node_probabilities(tree, internal_nodes), tests)
    columns = [f"{TABLE_ALIAS}.*", f"{format_prediction(context)} AS predicted"]
    for label in sort_values(tree["counts"]):
        name = quote_identifier(f"P({label})", dialect)
        columns.append(f"{format_probability(context, label)} AS {name}")
    select_list = f",\n{INDENT}".join(columns)
    query = (
        f"SELECT\n{INDENT}{select_list}\nFROM {quote_identifier(table, dialect)} AS {TABLE_ALIAS}"
    )
    if dialect == "sqlite" and (problem := find_sqlite_parse_error(query)):
        raise ValueError(
            f"a tree of depth {depth(tree)} with {len(tree['counts'])} classes is too deep or too "
            f"large for {problem}; prune it, or use another dialect"
        )
    return query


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


# Output columns -----------------------------------------------------------------------------------


def format_prediction(context: QueryContext) -> str:
    """Return the expression for the most probable class; on a tie, the first in the counts."""
    classes = list(context.tree["counts"])
    has_mixed_types = len({isinstance(label, str) for label in classes}) > 1

    def quote_label(label: Scalar) -> str:
        return quote_literal(str(label) if has_mixed_types else label, context.dialect)

    def format_fallback() -> str:
        """Compare rounded sums. With a subquery to name them, DuckDB would reorder the rows."""
        sums = [format_weighted_sum(context, context.tree, label) for label in classes]
        weights = context.tree.get("class_weights") or dict.fromkeys(classes, 1)
        units = [format_double(TIE_TOLERANCE / weights[label]) for label in classes]
        scores = [f"ROUND(({text}) / {unit})" for text, unit in zip(sums, units)]
        maximum = f"{DIALECTS[context.dialect].maximum_function}(0, {', '.join(scores)})"
        cases = [f"WHEN {score} THEN {quote_label(label)}" for label, score in zip(classes, scores)]
        return f"CASE {maximum} {' '.join(cases)} END"

    return format_output(context, lambda node: quote_label(node["label"]), format_fallback)


def format_probability(context: QueryContext, label: Scalar) -> str:
    """Return the expression for the probability of ``label``."""

    def format_node(node: Tree) -> str:
        return f"{context.probabilities[id(node)].get(label, 0):.15g}"

    def format_fallback() -> str:
        return format_weighted_sum(context, context.tree, label)

    return f"CAST({format_output(context, format_node, format_fallback)} AS DOUBLE PRECISION)"


def format_output(
    context: QueryContext, format_node: Callable[[Tree], str], format_fallback: Callable[[], str]
) -> str:
    """Return the nested CASE, with a fallback if a row can be distributed."""
    case = format_case(context, context.tree, format_node, margin=INDENT)
    if not any(tests.is_distributed for tests in context.tests.values()):
        return case
    comment = "-- for a row that is distributed over several branches:"
    return f"COALESCE({case},\n{INDENT}{comment}\n{INDENT}{format_fallback()})"


def format_case(
    context: QueryContext, node: Tree, format_node: Callable[[Tree], str], margin: str
) -> str:
    """Return a nested CASE that gives ``format_node`` of the node at which a row stops."""
    if "branches" not in node:
        return format_node(node)
    tests = context.tests[id(node)]
    inner_margin = margin + INDENT
    lines = ["CASE"]
    for key, child in node["branches"].items():
        if child["counts"]:
            result = format_case(context, child, format_node, inner_margin)
        else:
            result = format_node(node)
        lines.append(f"{inner_margin}WHEN {tests.branches[key]} THEN {result}")
    if tests.stops:
        lines.append(f"{inner_margin}WHEN {tests.stops} THEN {format_node(node)}")
    return "\n".join([*lines, f"{margin}END"])


def format_weighted_sum(
    context: QueryContext, node: Tree, label: Scalar, path: tuple[Edge, ...] = ()
) -> str:
    """Return the node's probability of ``label``, plus each child's change times its weight."""
    probability = context.probabilities[id(node)].get(label, 0)
    terms = [format_double(probability)]
    if "branches" not in node or not probability:
        return terms[0]
    tests = context.tests[id(node)]
    is_distributed = tests.is_distributed and tests.is_distributed + format_cutoff(
        context, node, path
    )
    for key, child in node["branches"].items():
        if not child["counts"]:
            continue
        edge = Edge(node, key)
        weight = f"WHEN {tests.branches[key]} THEN 1"
        if is_distributed:
            weight += f" WHEN {is_distributed} THEN {format_double(get_branch_fraction(edge))}"
        child_sum = format_weighted_sum(context, child, label, (*path, edge))
        terms.append(f"({child_sum} - {terms[0]}) * CASE {weight} ELSE 0 END")
    while len(terms) > MAX_TERM_COUNT:
        terms = [f"({' + '.join(group)})" for group in partition_all(MAX_TERM_COUNT, terms)]
    return " + ".join(terms)


def format_cutoff(context: QueryContext, node: Tree, path: tuple[Edge, ...]) -> str:
    """Return predict's condition that a fraction is large enough to distribute, if it can fail."""
    child_count = sum(bool(child["counts"]) for child in node["branches"].values())
    min_fraction = child_count * get_min_fraction(context.tree)
    if get_row_count(node) >= min_fraction * get_row_count(context.tree):
        return ""
    factors = [
        f"CASE WHEN {condition} THEN {format_double(get_branch_fraction(edge))} ELSE 1 END"
        for edge in path
        if (condition := context.tests[id(edge.parent)].is_distributed)
    ]
    return f" AND {' * '.join(factors) or 1} >= {format_double(min_fraction)}"


def get_branch_fraction(edge: Edge) -> float:
    """Return the fraction of its parent's training rows that ``edge`` has."""
    return get_row_count(edge.child) / get_row_count(edge.parent)


# Conditions ---------------------------------------------------------------------------------------


def format_tests(tree: Tree, node: Tree, dialect: str) -> SqlTests:
    """Return the conditions of the internal ``node``."""
    value = f"{TABLE_ALIAS}.{quote_identifier(str(node['attribute']), dialect)}"
    if "threshold" in node:
        value, threshold = format_operands(value, node["threshold"], dialect)
        branches: dict[Any, str] = {key: f"{value} {key} {threshold}" for key in node["branches"]}
    else:
        branches = {
            key: format_category_test(value, Edge(node, key), dialect) for key in node["branches"]
        }
    distributed = []
    if "gaps" in node:
        branches[node["gaps"]] += f" OR {value} IS NULL"
    elif None not in branches:
        distributed.append(f"{value} IS NULL")
    stops = ""
    if "threshold" not in node and "rest" not in node:
        if distributes_unseen_categories(tree):
            categories = tuple(concat(map(get_branch_categories, branches)))
            distributed.append(f"{value} NOT IN ({quote_literals(categories, dialect)})")
        else:
            stops = f"{value} IS NOT NULL"
    is_distributed = " OR ".join(distributed)
    return SqlTests(
        branches, stops, f"({is_distributed})" if len(distributed) > 1 else is_distributed
    )


def format_category_test(value: str, edge: Edge, dialect: str) -> str:
    """Return the condition on a known ``value`` for a branch of a categorical split."""
    if edge.key is None:
        return f"{value} IS NULL"
    excluded = edge.excluded_categories
    if excluded is not None:
        return (
            f"{value} NOT IN ({quote_literals(excluded, dialect)})"
            if excluded
            else f"{value} IS NOT NULL"
        )
    categories = get_branch_categories(edge.key)
    literals = quote_literals(categories, dialect)
    return f"{value} = {literals}" if len(categories) == 1 else f"{value} IN ({literals})"


def format_operands(column: str, threshold: Any, dialect: str) -> tuple[str, str]:
    """Return ``column`` and ``threshold`` as expressions of one type."""
    templates = DIALECTS[dialect]
    threshold_type = get_threshold_type(threshold)
    if threshold_type == "numbers":
        return templates.numbers.format(column), quote_literal(threshold, dialect)
    if threshold_type == "durations":
        seconds = threshold_to_float(threshold, is_utc=False) / SECOND
        return templates.durations.format(column), quote_literal(seconds, dialect)
    template = templates.tz_aware_dates if is_tz_aware(to_time(threshold)) else templates.dates
    literal = quote_literal(threshold, dialect)
    date = f"julianday({literal})" if dialect == "sqlite" else template.format(literal)
    return template.format(column), date


# Literals and identifiers -------------------------------------------------------------------------


def quote_identifier(name: str, dialect: str) -> str:
    """Return ``name`` as a quoted identifier."""
    return str(import_optional("sqlglot").exp.to_identifier(name, quoted=True).sql(dialect))


def quote_literal(value: Scalar, dialect: str) -> str:
    """Return ``value`` as a string, number or boolean literal."""
    return str(import_optional("sqlglot").exp.convert(value).sql(dialect))


def quote_literals(values: tuple[Scalar, ...], dialect: str) -> str:
    """Return ``values`` as literals, separated by commas."""
    return ", ".join(quote_literal(value, dialect) for value in values)


def format_double(number: float) -> str:
    """Return ``number`` with an exponent, since DuckDB would overflow a product of decimals."""
    text = f"{number:.15g}"
    return text if "e" in text else f"{text}e0"
