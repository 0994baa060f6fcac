"""gzip and Parquet input."""

import gzip

import pandas as pd
import pytest

import id3
from id3_extras.io import compressed

from ..samples import WATERMELON_CSV


def test_gzip_file_is_read_like_its_contents(save):
    actual = id3.read_table(save(gzip.compress(WATERMELON_CSV.encode("gbk")), "table.csv.gz"))
    pd.testing.assert_frame_equal(actual, id3.read_table(save(WATERMELON_CSV)))


def test_parquet_keeps_types_and_named_index(save):
    data = pd.DataFrame(
        {"code": ["01", "?"], "x": [0.5, None], "day": pd.date_range("2026-03-01", periods=2)}
    )
    assert id3.read_table(save(data.set_index("code").to_parquet(), "t.parquet")).equals(data)
    assert id3.read_table(save(data[::-1].to_parquet(), "t.parquet")).shape == (2, 3)
    with_missing = id3.read_table(save(data.to_parquet(), "t.parquet"), missing=["?"])
    assert with_missing["code"].isna().tolist() == [False, True]


def test_parquet_columns_get_types_of_tree(save):
    tree = id3.build_tree(
        pd.DataFrame({"x": [1, 2, 2, 3], "code": list("1122"), "y": list("abab")})
    )
    path = save(pd.DataFrame({"x": ["2", "2"], "code": [1, 2]}).to_parquet(), "t.parquet")
    assert id3.predict(tree, id3.read_table(path, like=tree)).tolist() == ["b", "a"]


@pytest.mark.parametrize("name", ["t.csv.gz", "t.parquet"])
def test_decompressed_size_is_limited(name, save, monkeypatch):
    data = pd.DataFrame({"a": [1] * 100_000})
    content = data.to_parquet() if "parquet" in name else gzip.compress(data.to_csv().encode())
    monkeypatch.setattr(compressed, "MAX_DECOMPRESSED_BYTES", 500_000)
    with pytest.raises(ValueError, match="at most 500,000 bytes"):
        id3.read_table(save(content, name))


@pytest.mark.parametrize("name", ["t.csv.gz", "t.parquet"])
@pytest.mark.parametrize("content", [b"a,y\n1,2\n", gzip.compress(b"a,y\n1,2\n", mtime=0)[:-9]])
def test_corrupt_file_is_error(name, content, save):
    with pytest.raises(ValueError, match="cannot be read as"):
        id3.read_table(save(content, name))


def test_parquet_values_are_read_back_as_trained(save):
    data = pd.DataFrame(
        {"text": ["a ", "a", "a", "a"], "raw": [b"\xfc", b"\xfc", b"\xfd", b"\xfc"]}
    )
    data["time"] = pd.to_datetime(["8:00", "8:00", "8:00", "9:00"], format="%H:%M").time
    path = save(data.assign(y=list("pqrs")).to_parquet(), "t.parquet")
    tree = id3.build_tree(id3.read_table(path))
    assert "time <= 0 days 08:30:00" in id3.to_text(tree)
    assert id3.accuracy(tree, id3.read_table(path, like=tree)) == 1
