"""Parquet files from other programs than pandas."""

import io
from datetime import date, datetime, time

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import id3
from id3_extras.io import compressed


@pytest.fixture
def read(save):
    def run(column, missing=(), **options):
        content = io.BytesIO()
        pq.write_table(pa.table({"x": column}), content, **options)
        return id3.read_table(save(content.getvalue(), "t.parquet"), missing=missing)["x"]

    return run


def test_integers_with_null_are_exact(read):
    ids = [1234567890123456789, 1234567890123456790]
    assert read([*ids, None]).tolist() == [*ids, pd.NA]


def test_int96_timestamp_is_exact(read):
    values = [datetime(9999, 12, 31)]
    assert read(values, use_deprecated_int96_timestamps=True).tolist() == values


def test_float32_is_read_as_its_decimal(read):
    assert read(pa.array([0.2], pa.float32())).tolist() == [0.2]


@pytest.mark.parametrize(
    "values",
    [
        [-999, 7],
        [-999.0, 7.5],
        ["-999", "k"],
        [date(1900, 1, 1), date(2026, 1, 1)],
        [time(0), time(9)],
    ],
)
def test_missing_option_applies_to_typed_values(values, read):
    assert read(values, missing=["-999", "1900-01-01", "00:00"]).isna().tolist() == [True, False]


@pytest.mark.parametrize("wrap", [str, lambda text: [text], lambda text: {"field": text}])
def test_repeated_strings_count_toward_size_limit(wrap, read, monkeypatch):
    monkeypatch.setattr(compressed, "MAX_DECOMPRESSED_BYTES", 500_000)
    assert len(read([wrap("a" * 1000)] * 100)) == 100
    with pytest.raises(ValueError, match="at most 500,000 bytes"):
        read([wrap("a" * 1000)] * 1000)


def test_delta_encoded_strings_are_read(read):
    options = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
    assert read(["ab", "ac"], **options).tolist() == ["ab", "ac"]


def test_arrow_dictionary_with_nulls_gives_tree_of_plain_values():
    columns = {"a": ["u", "v", None, "u"], "y": ["p", "q", "p", "p"]}
    content = io.BytesIO()
    pl.DataFrame(columns).cast({"a": pl.Categorical}).write_parquet(content)
    data = pd.read_parquet(content, dtype_backend="pyarrow")
    tree = id3.build_tree(data)
    assert tree == id3.build_tree(pd.DataFrame(columns))
    assert id3.accuracy(tree, data) == 1 and list(id3.split(data, "a")) == ["u", "v", None]


@pytest.mark.parametrize("function", [id3.predict, id3.predict_proba, id3.decision_path])
def test_polars_frame_error_names_conversion(function):
    with pytest.raises(TypeError, match=r"got polars.*\.to_pandas\(\)"):
        function(id3.build_tree(id3.watermelon()), pl.from_pandas(id3.watermelon()))
