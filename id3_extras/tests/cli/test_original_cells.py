"""A scored file returns the input's cells, for each pair of input and output formats."""

import csv
import io
import json
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ..samples import make_multisheet_workbook, run_cli

OUTPUT_SUFFIXES = pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
PROPERTY = settings(
    max_examples=15, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@pytest.fixture
def score(save, capsys, tmp_path):
    def run(content, input_suffix, output_suffix):
        """Return the columns of the scored file by name, with None for an empty cell."""
        path = tmp_path / f"scored.{output_suffix}"
        arguments = "--predict", save(content, f"new.{input_suffix}"), "-o", path
        status, _, errors = run_cli(capsys, save("x,y\n1,a\n9,b\n"), *arguments)
        assert status == 0, errors
        if output_suffix == "parquet":
            return pq.read_table(path).to_pydict()
        if output_suffix == "xlsx":
            rows = openpyxl.load_workbook(path).active.values
        else:
            rows = csv.reader(io.StringIO(path.read_text("utf-8-sig")))
        return {
            name: [cell if cell != "" else None for cell in cells] for name, *cells in zip(*rows)
        }

    return run


def make_parquet(arrays, **options):
    content = io.BytesIO()
    row_count = len(next(iter(arrays.values())))
    pq.write_table(pa.table({"x": [1] * row_count} | arrays), content, **options)
    return content.getvalue()


def list_spellings(value):
    """Return the texts that identify a typed cell. A worksheet cannot tell 7 from 7.0."""
    if isinstance(value, bool):
        return {str(value), str(value).upper()}
    text = str(value)
    return {text, text.removesuffix(".0"), text.removesuffix(" 00:00:00"), f"{text}.0"}


def assert_cells_equal(actual_cells, expected_cells):
    for actual, expected in zip(actual_cells, expected_cells, strict=True):
        if actual is None or expected is None:
            assert actual is expected
        elif isinstance(actual, str) or isinstance(expected, str):
            assert list_spellings(actual) & list_spellings(expected)
        else:
            assert actual == expected or pd.Timestamp(actual) == pd.Timestamp(expected)


def generate_columns(*value_strategies):
    return st.tuples(
        *(st.lists(st.none() | each, min_size=3, max_size=3) for each in value_strategies)
    )


TEXTS = st.sampled_from(
    "+4915112345678 3.10 3.1 007 7 07:55 1e3 NA ? 5% $1,200 TRUE 1900-01-01 1850-03-01 2026-03-01 "
    "2026/3/1 12345678901234567890 0.30000000000000004 是 1_0 nan".split()
)
FLOATS = st.floats(allow_nan=False, allow_infinity=False, allow_subnormal=False)


@OUTPUT_SUFFIXES
@PROPERTY
@given(
    generate_columns(TEXTS, TEXTS, st.integers().map(str), FLOATS.map(repr), st.dates().map(str))
)
def test_text_input_keeps_its_cells(suffix, score, columns):
    data = pd.DataFrame({"x": 1} | {f"c{index}": cells for index, cells in enumerate(columns)})
    result = score(data.to_csv(index=False), "csv", suffix)
    for index, cells in enumerate(columns):
        assert_cells_equal(result[f"c{index}"], cells)
        assert len(set(result[f"c{index}"])) == len(set(cells))


@OUTPUT_SUFFIXES
@PROPERTY
@given(
    generate_columns(
        TEXTS,
        TEXTS | st.integers(-999, 999) | st.booleans(),
        st.integers(-(10**6), 10**6).map(lambda number: number / 100),
        st.dates(date(1901, 1, 1)),
        st.datetimes(datetime(1901, 1, 1)).map(lambda value: value.replace(microsecond=0)),
        st.sampled_from([time(7, 55), time(23, 59, 59)]),
        st.sampled_from([timedelta(hours=45), timedelta(days=2, minutes=1)]),
    )
)
def test_workbook_input_keeps_its_values(suffix, score, columns):
    names = [f"c{index}" for index in range(len(columns))]
    content = make_multisheet_workbook([["x", *names], *zip([1] * 3, *columns)])
    result = score(content, "xlsx", suffix)
    for name, cells in zip(names, columns):
        assert_cells_equal(result[name], cells)
    if suffix != "csv":
        assert result["c0"] == columns[0]  # "7" stays text


@OUTPUT_SUFFIXES
@PROPERTY
@given(
    generate_columns(
        TEXTS,
        st.integers(-(2**63), 2**63 - 1),
        FLOATS,
        st.booleans(),
        st.dates(),
        st.datetimes(),
        st.times(),
    )
)
def test_parquet_input_keeps_its_values(suffix, score, columns):
    arrays = {f"c{index}": cells for index, cells in enumerate(columns)}
    result = score(make_parquet(arrays), "parquet", suffix)
    for name, cells in arrays.items():
        assert_cells_equal(result[name], cells)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
@pytest.mark.parametrize("text", ["+4915112345678", "3.10", "07:55", "5%"])
def test_text_that_would_change_stays_text(text, suffix, score):
    assert score(f"x,note\n1,{text}\n", "csv", suffix)["note"] == [text]


def test_workbook_has_text_for_early_dates_and_long_decimals(score):
    amount = Decimal("12345678901234567890")
    content = make_parquet({"a": [date(1900, 1, 1)], "b": [date(1850, 3, 1)], "c": [amount]})
    result = score(content, "parquet", "xlsx")
    assert [result[name] for name in "abc"] == [["1900-01-01"], ["1850-03-01"], [str(amount)]]


def test_parquet_output_keeps_nullable_integers_for_pandas(score, tmp_path):
    ids = [1234567890123456789, 1234567890123456790, None]
    score(make_parquet({"id": ids}), "parquet", "parquet")
    assert pd.read_parquet(tmp_path / "scored.parquet")["id"].tolist() == [*ids[:2], pd.NA]


def test_nested_values_are_whole(score):
    items = list(range(2000))
    pairs = pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int64()))
    content = make_parquet({"list": [items], "map": pairs})
    assert json.loads(score(content, "parquet", "csv")["list"][0]) == items
    result = score(content, "parquet", "parquet")
    assert (result["list"], result["map"]) == ([items], [[("k", 1)]])


@OUTPUT_SUFFIXES
def test_pandas_types_keep_their_values(suffix, score):
    data = pd.DataFrame({"x": [1], "month": pd.Period("2026-03"), "size": pd.Categorical(["S"])})
    result = score(data.set_index(pd.Index(["k"], name="key")).to_parquet(), "parquet", suffix)
    assert (result["key"], result["size"]) == (["k"], ["S"])
    assert result["month"] == ["2026-03"] or suffix == "parquet"


def test_timestamp_beyond_python_range_is_text(score):
    content = make_parquet({"until": pa.array([2**62], pa.timestamp("us"))})
    assert isinstance(score(content, "parquet", "xlsx")["until"][0], str)


def test_arff_input_keeps_its_values(score):
    content = "@relation r\n@attribute x real\n@attribute n string\n@data\n1.5,'007'\n"
    result = score(content, "arff", "xlsx")
    assert (result["x"], result["n"]) == ([1.5], ["007"])
