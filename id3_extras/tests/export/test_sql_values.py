"""to_sql on a CSV file that each common loader has loaded, against --predict on that file."""

import contextlib
import shutil
import sqlite3
import subprocess

import duckdb
import pandas as pd
import pytest

import id3

from ..samples import run_cli

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def query_sqlite_shell(tree, path):
    if not shutil.which("sqlite3"):
        pytest.skip("needs the sqlite3 shell")
    database_path = path.with_suffix(".db")
    command = ["sqlite3", database_path.name, f".import --csv {path.name} loaded"]
    subprocess.run(command, cwd=path.parent, check=True)
    with contextlib.closing(sqlite3.connect(database_path)) as database:
        return pd.read_sql(id3.to_sql(tree, "loaded"), database)


def query_sqlite_frame(tree, data):
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        data.to_sql("loaded", database)
        return pd.read_sql(id3.to_sql(tree, "loaded"), database)


def query_duckdb(tree, source, **frames):
    with duckdb.connect() as database:
        database.execute("SET TimeZone = 'America/New_York'")
        for name, frame in frames.items():
            database.register(name, frame)
        database.execute(f"CREATE TABLE loaded AS FROM {source}")
        return database.sql(id3.to_sql(tree, "loaded", dialect="duckdb")).df()


LOADERS = {
    "shell": query_sqlite_shell,
    "read_csv to_sql": lambda tree, path: query_sqlite_frame(tree, pd.read_csv(path)),
    "read_table to_sql": lambda tree, path: query_sqlite_frame(tree, read_like(path, tree)),
    "duckdb": lambda tree, path: query_duckdb(tree, f"read_csv('{path}', header=true)"),
    "duckdb text": lambda tree, path: query_duckdb(
        tree, f"read_csv('{path}', header=true, all_varchar=true)"
    ),
    "duckdb frame": lambda tree, path: query_duckdb(tree, "data", data=read_like(path, tree)),
}
SQLITE_TEXT = {"shell", "read_csv to_sql"}
ALL_TEXT = {*SQLITE_TEXT, "duckdb", "duckdb text"}
INSTANTS = ["2026-03-01 10:00:00+08:00", "2026-03-01 12:00:00+08:00"]

# The training values of one row of class a and three of class b, the values to predict, and the
# loaders that may give NULL.
CASES = {
    "numbers": (["1", "9"], ["2", "", "7.5", "-1e3", "5"], ()),
    "NA tokens": (["1", "9"], ["2", "NA", "?", "#DIV/0!", "-", " 8 ", "nan"], ()),
    "percentages": (["5%", "50%"], ["10%", "27.5%", "27.6%", "150%", ""], set(LOADERS) - ALL_TEXT),
    "decimal commas": (["0,5", "9,5"], ["1,5", "8", ""], ()),
    "currency": (["$10.50", "$2,000.00"], ["$12.00", "$1,500.00", ""], ALL_TEXT),
    "times": (["06:00", "18:00"], ["06:00", "9:05", "12:00", "12:01", ""], {"read_table to_sql"}),
    "seconds": (["6:00:00", "6:00:02"], ["6:00:01", "6:00:01.001"], {"read_table to_sql"}),
    "durations": (
        ["1 days", "9 days"],
        ["5 days 00:00:00", "5 days 00:00:01", "-1 days +23:00:00", "145:10:00"],
        {*SQLITE_TEXT, "read_table to_sql"},
    ),
    "dates": (["2026-03-01", "2026-03-09"], ["2026-03-05", "2026-03-06", ""], ()),
    "day first": (["13/01/2026", "13/03/2026"], ["02/03/2026", "25/01/2026"], ALL_TEXT),
    "milliseconds": (
        ["2026-03-01 10:00:00.001", "2026-03-01 10:00:00.002"],
        ["2026-03-01 10:00:00.001", "2026-03-01T10:00:00.0015", "2026-03-01 10:00:00.0016"],
        (),
    ),
    "time zones": (INSTANTS, ["2026-03-01 03:00:00Z", "2026-03-01 05:00:01+02:00"], ()),
    "short offset": (INSTANTS, ["2026-03-01 10:30:00+08", "2026-03-01 11:30:00+08"], SQLITE_TEXT),
    "zone in tree": (INSTANTS, ["2026-03-01 10:30:00", "2026-03-01 11:30:00"], set(LOADERS)),
    "zone in table": (["2026-03-01 10:00", "2026-03-01 12:00"], INSTANTS, set(LOADERS)),
    "TRUE": (["TRUE", "FALSE"], ["TRUE", "FALSE", "false", ""], ()),
    "Yes": (["Yes", "No"], ["Yes", "No", ""], ()),
    "text": (["u", "v"], ["u", "v ", "new", "?", ""], ()),
    "codes": (["007", "x"], ["007", "7", "8"], set(LOADERS) - {"shell", "duckdb text"}),
    "escaped": (["+ve", "-ve"], ["'+ve", "-ve"], ALL_TEXT),
}


def read_like(path, tree):
    return id3.read_table(path, like=tree)


@pytest.fixture
def train(save, capsys, tmp_path):
    def run(low, high, *options):
        data = pd.DataFrame({"x": [low, high, high, high], "y": list("abbb")})
        tree_path = tmp_path / "tree.json"
        run_cli(capsys, save(data.to_csv(index=False)), "-o", tree_path, *options)
        return id3.from_json(tree_path.read_bytes())

    return run


@pytest.fixture
def save_values(save):
    return lambda values: save(pd.DataFrame({"x": values}).to_csv(index_label="row"), "new.csv")


@pytest.mark.parametrize("loader", LOADERS)
@pytest.mark.parametrize("case", CASES)
def test_query_gives_prediction_or_null(case, loader, train, save_values):
    training_values, values, nullable_loaders = CASES[case]
    tree = train(*training_values)
    assert id3.leaf_count(tree) == 2
    path = save_values(values)
    expected = id3.predict_proba(tree, read_like(path, tree))["a"]
    result = LOADERS[loader](tree, path)
    is_answered = result["predicted"].notna()
    assert is_answered.all() or loader in nullable_loaders
    assert result["P(a)"][is_answered].tolist() == pytest.approx(expected[is_answered].tolist())
    assert result.loc[~is_answered, ["rule", "P(a)", "P(b)"]].isna().all(axis=None)


@pytest.mark.parametrize("loader", sorted(ALL_TEXT))
@pytest.mark.parametrize(
    ("training_values", "value"),
    [
        (["1", "9"], "10%"),
        (["1", "9"], "5 kg"),
        (["5%", "50%"], "13.99"),
        (["06:00", "18:00"], "600"),
        (["2026-03-01", "2026-03-09"], "20260305"),
        (["2026-03-01", "2026-03-09"], "now"),
    ],
)
def test_unreadable_cell_gives_null(training_values, value, loader, train, save_values):
    result = LOADERS[loader](train(*training_values), save_values([value]))
    assert result["predicted"].isna().all()


@pytest.mark.parametrize("loader", LOADERS)
def test_stored_missing_value_is_distributed(loader, train, save_values):
    result = LOADERS[loader](train("1", "9", "--missing", "-999"), save_values(["-999", "2"]))
    assert result["P(a)"].tolist() == [0.25, 1] and result["rule"].isna().tolist() == [True, False]


def test_real_column_is_read_as_its_decimal(train):
    result = query_duckdb(train("0.1", "0.3"), "(SELECT CAST(0.2 AS REAL) AS x)")
    assert result["predicted"].tolist() == ["a"]


@pytest.mark.parametrize("loader", LOADERS)
@pytest.mark.parametrize(
    ("training_values", "marker"),
    [(["0,5", "9,5"], "-9,9"), (["06:00", "18:00"], "00:00"), (INSTANTS, "1900-01-01 00:00Z")],
)
def test_stored_missing_value_never_has_a_rule(training_values, marker, loader, train, save_values):
    result = LOADERS[loader](train(*training_values, f"--missing={marker}"), save_values([marker]))
    assert result["rule"].isna().all()


def test_number_that_could_be_two_categories_gives_null(train, save_values):
    result = LOADERS["read_csv to_sql"](train("007", "7"), save_values(["007"]))
    assert result["predicted"].isna().all()
