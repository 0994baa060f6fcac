"""to_sql against predict and predict_proba, on real SQLite and DuckDB databases."""

import contextlib
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest

import id3
from id3 import build_tree
from test_id3 import SPECIAL_CHARACTER_NAMES, WATERMELON, make_alternating_table, parse_table

from ..samples import MDL_OPTIONS, make_noisy_table

TABLE_NAME = '新 "rows"; --'
pytestmark = [
    pytest.mark.parametrize("dialect", ["sqlite", "duckdb"]),
    pytest.mark.filterwarnings("ignore::id3.UnseenCategoryWarning"),
]


def run_query(tree, data, dialect):
    """Load ``data`` into a new database, and return the result of the tree's query."""
    query = id3.to_sql(tree, TABLE_NAME, dialect=dialect)
    if dialect == "duckdb":
        with duckdb.connect() as database:
            database.register(TABLE_NAME, data)
            return database.sql(query).df()
    durations = {
        name: column.dt.total_seconds() for name, column in data.select_dtypes("m").items()
    }
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        data.assign(**durations).to_sql(TABLE_NAME, database, index=False)
        return pd.read_sql(query, database)


def assert_query_matches_predict(tree, data, dialect):
    result = run_query(tree, data, dialect)
    expected = id3.predict_proba(tree, data).rename(columns="P({})".format)
    assert list(result) == [*data, "rule", "predicted", *expected]
    assert result["predicted"].tolist() == id3.predict(tree, data).tolist()
    np.testing.assert_allclose(result[list(expected)].astype(float), expected, atol=1e-9)
    numbers = {condition: index + 1 for index, condition in id3.rules(tree)["condition"].items()}
    expected_rules = id3.decision_path(tree, data).map(numbers)  # NaN if the path has a note
    np.testing.assert_array_equal(result["rule"].astype(float), expected_rules)


def make_mixed_table(seed, missing_rate):
    """Make a table with quotes in names and values, dates, durations and 30 categories."""
    data = make_noisy_table(1500, seed, missing_rate).replace("p", "it's")
    rng = np.random.default_rng(seed)
    data.insert(0, "城市", rng.choice([f"市{index}" for index in range(30 + seed)], len(data)))
    data["y"] = (data["y"] + data["c"].isna() + (data["z"] > 5) + (data["城市"] < "市17")) % 3
    data["x"] = pd.Timestamp("2026-01-01") + pd.to_timedelta((data["x"] * 99).round(), "D")
    data["z"] = pd.to_timedelta(data["z"], "h")
    return data.rename(columns={"a": '6" pipe'})


@pytest.mark.parametrize("missing_rate", [0, 0.1])
@pytest.mark.parametrize("two_way", [False, True])
@pytest.mark.parametrize("criterion", ["gain", "mdl"])
def test_to_sql_matches_predict(criterion, two_way, missing_rate, dialect):
    max_depth = 6 if two_way else 3
    training = make_mixed_table(0, missing_rate)
    tree = build_tree(training, criterion=criterion, two_way=two_way, max_depth=max_depth)
    assert_query_matches_predict(tree, make_mixed_table(3, 0.4).replace("s", "new")[:300], dialect)


def test_to_sql_matches_predict_below_the_minimum_fraction(dialect):
    tree = build_tree(make_noisy_table(3000).query("a == 'p' or x < 0.02"), max_depth=9)
    assert_query_matches_predict(tree, make_noisy_table(200, 1, missing_rate=0.7), dialect)


def test_to_sql_keeps_names_and_values_as_text(dialect):
    names = [*SPECIAL_CHARACTER_NAMES, "'); DROP TABLE t; --", "{0}"]
    data = pd.DataFrame({'{0} "a"\n': names, "y": names[::-1]})
    assert_query_matches_predict(build_tree(data, attributes=list(data)[:1]), data, dialect)


@pytest.mark.parametrize("template", ["2020/04/{:02}", "2020/4/{}", "2020/4/9 {}:30"])
def test_to_sql_reads_dates_with_slashes(template, dialect):
    days = [template.format(day) for day in range(1, 21)]
    data = pd.DataFrame({"day": [*days, None], "y": list("a" * 9 + "b" * 12)})
    tree = build_tree(data[:20], **MDL_OPTIONS)
    assert "threshold" in tree
    if dialect == "sqlite":
        assert run_query(tree, data, dialect)["predicted"][:20].isna().all()
    else:
        assert_query_matches_predict(tree, data, dialect)


def test_to_sql_compares_time_zones_as_instants(dialect):
    times = pd.Series(pd.date_range("2026-03-01", periods=6, freq="h", tz="Asia/Shanghai"))
    tree = build_tree(pd.DataFrame({"time": times, "y": list("aaabbb")}))
    result = run_query(tree, pd.DataFrame({"time": times.dt.tz_convert("UTC")}), dialect)
    assert result["predicted"].tolist() == list("aaabbb")


@pytest.mark.parametrize("text", ["a,y True,0 False,1", "a,y 1,k 2,k", "a,y 9,k 10,m"])
def test_to_sql_handles_booleans_and_a_single_leaf(text, dialect):
    data = parse_table(text)
    assert_query_matches_predict(build_tree(data, attributes=["a"]), data, dialect)


def test_to_sql_handles_thousands_of_branches(dialect):
    data = make_alternating_table(1200).astype({"x": str})
    tree = build_tree(data, attributes=["x"])
    assert_query_matches_predict(tree, pd.DataFrame({"x": ["7", None, "new"]}), dialect)


def test_to_sql_query_fails_on_an_absent_column(dialect):
    with pytest.raises((duckdb.Error, pd.errors.DatabaseError), match="纹理"):
        run_query(build_tree(WATERMELON), WATERMELON.drop(columns="纹理"), dialect)


def test_to_sql_has_no_weighted_sum_if_no_row_is_distributed(dialect):
    data = pd.DataFrame({"x": [1, 2, None] * 20, "y": ["low", "high", "high"] * 20})
    query = id3.to_sql(build_tree(data, **MDL_OPTIONS), "rows", dialect=dialect)
    assert "ROUND" not in query


@pytest.mark.parametrize("depth", [12, 20, 51])
def test_to_sql_gives_a_working_query_or_a_depth_error(depth, dialect):
    data = make_alternating_table(depth + 1)
    tree = build_tree(data, attributes=["x"])
    has_fixed_parser_stack = dialect == "sqlite" and sqlite3.sqlite_version_info < (3, 46)
    if depth > 50 or (depth == 20 and has_fixed_parser_stack):
        with pytest.raises(ValueError, match=f"depth.* {depth}.*prune it"):
            id3.to_sql(tree, "rows", dialect=dialect)
    else:
        assert_query_matches_predict(tree, data.mask(data % 7 == 6), dialect)


def test_query_keeps_row_order_when_some_rows_are_distributed(dialect):
    data = make_noisy_table(5000, missing_rate=0.02)
    tree = build_tree(data.dropna(), max_depth=2)
    assert_query_matches_predict(tree, data, dialect)


@pytest.mark.parametrize("name", ["rule", "predicted", "P(是)"])
def test_query_fails_if_table_has_an_output_column(name, dialect):
    with pytest.raises((duckdb.Error, pd.errors.DatabaseError), match="(?i)ambiguous"):
        run_query(build_tree(WATERMELON), WATERMELON.assign(**{name: "old"}), dialect)


def test_output_names_avoid_columns_of_the_tree(dialect):
    data = parse_table("rule,predicted u,n v,y")
    result = run_query(build_tree(data), data, dialect)
    assert result[["new rule", "new predicted"]].to_numpy().tolist() == [[1, "n"], [2, "y"]]


@pytest.mark.parametrize(("table", "quoted"), [("mart.orders", '"mart"."orders"'), ('"v1.2"',) * 2])
def test_table_name_may_have_schema(table, quoted, dialect):
    database = duckdb.connect() if dialect == "duckdb" else sqlite3.connect(":memory:")
    with contextlib.closing(database):
        database.execute("ATTACH ':memory:' AS mart")
        database.execute(f"CREATE TABLE {quoted} AS SELECT 9 AS x")
        query = id3.to_sql(build_tree(parse_table("x,y 1,a 9,b")), table, dialect=dialect)
        assert database.execute(query).fetchall() == [(9, 2, "b", 0, 1)]


def test_cutoff_counts_the_children_of_a_node(dialect):
    # 5 of 2,005 rows reach the split on b: more than 1/1000, but less than that for each child.
    data = parse_table("a,b,c,y" + " p,u,k,n" * 2000 + " q,u,k,y q,u,m,y q,u,m,z q,v,k,n q,w,k,z")
    tree = build_tree(data)
    assert tree["branches"]["q"]["branches"]["u"]["attribute"] == "c"
    assert_query_matches_predict(tree, pd.DataFrame({"a": [None], "b": None, "c": "k"}), dialect)
