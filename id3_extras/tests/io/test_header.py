"""Detection of the header and of title rows."""

import pandas as pd
import pytest

from id3 import build_tree, predict, read_table
from test_id3 import WATERMELON

from ..samples import to_row_lists


@pytest.mark.parametrize(
    ("text", "expected_first_row"),
    [
        (WATERMELON.to_csv(sep="\t", header=False, index=False), WATERMELON.iloc[0].tolist()),
        ("4.2,1.1,small\n4.6,1.3,small\n6.1,2.2,large\n", [4.2, 1.1, "small"]),
        ("low,big,no\nlow,small,yes\nhigh,big,no\nlow,big,yes\n", ["low", "big", "no"]),
        ("900,1.1,k\n2,1.3,m\n3,2.2,m\n", [900, 1.1, "k"]),
        ("1 85 0\n2 80 0\n3 83 1\n", [1, 85, 0]),
        ("?,5.1,k\nu,4.9,k\nu,5.5,k\nv,5.0,m\n", [None, 5.1, "k"]),
    ],
)
def test_read_table_detects_absent_header(text, expected_first_row, save):
    with pytest.warns(UserWarning, match="line 1 looks like data.*header="):
        data = read_table(save(text))
    assert len(data) == len(text.splitlines())
    assert to_row_lists(data)[0] == expected_first_row
    assert list(data)[:2] == ["column 1", "column 2"]
    assert len(read_table(save(text), header=True)) == len(data) - 1


def test_read_table_treats_first_row_as_data_if_second_is_equal(save):
    with pytest.warns(UserWarning, match="line 1 looks like data"):
        assert len(read_table(save("up,yes\n" * 300 + "down,no\n"))) == 301


@pytest.mark.parametrize("header", ["2024,2025,trend", "2019,2023,trend", "0,1,2", "a,b,c"])
@pytest.mark.filterwarnings("error")
def test_read_table_detects_numeric_header(header, save):
    path = save(f"{header}\n3,5,up\n7,2,down\n4,9,up\n8,1,down\n")
    assert list(read_table(path)) == header.split(",")
    assert to_row_lists(read_table(path, header=False))[0][2] == header.split(",")[2]


@pytest.mark.parametrize("text", ["0,1,label\n0.5,1.5,k\n0.2,0.1,m\n", ",y\n0,k\n1,m\n"])
@pytest.mark.filterwarnings("error")
def test_read_table_detects_default_pandas_header(text, save):
    assert len(read_table(save(text))) == 2


@pytest.mark.parametrize(
    "text",
    [
        "0,1,yes\n1,1,no\n0,0,no\n",
        "1,Ann,F,yes\n2,Bob,M,no\n3,Cy,M,no\n",
        "1,2,yes\n2,3,no\n3,3,no\n4,5,no\n",
    ],
)
def test_read_table_warns_when_header_could_be_data(text, save):
    with pytest.warns(UserWarning, match="using line 1 as the header"):
        read_table(save(text))


@pytest.mark.parametrize(
    ("text", "expected_names", "message"),
    [
        ("Exported:,2024-01-01,,\na,b,c,y\n1,2,3,k\n", "abcy", "skipped line 1 as a title"),
        ("made by,me\na,b,c,d,y\n1,2,3,4,k\n", "abcdy", "skipped line 1 as a title"),
        ("made by,me\n\na,b,c,d,y\n1,2,3,4,k\n", "abcdy", "skipped lines 1-2 .* on line 3"),
    ],
)
def test_read_table_skips_title_rows(text, expected_names, message, save):
    with pytest.warns(UserWarning, match=message):
        assert list(read_table(save(text))) == list(expected_names)


def test_read_table_like_tree_recognizes_single_column_header(save):
    tree = build_tree(pd.DataFrame({"city": ["New York", "Los Angeles"], "y": [0, 1]}))
    data = read_table(save("city\nLos Angeles\nNew York\n"), like=tree)
    assert predict(tree, data).tolist() == [1, 0]


def test_read_table_like_tree_matches_unnamed_columns_by_index(save):
    tree = build_tree(pd.DataFrame([["u", "n"], ["v", "y"]]))
    data = read_table(save("v\nu\n"), header=False, like=tree)
    assert predict(tree, data).tolist() == ["y", "n"]


def test_cell_in_unnamed_trailing_column_is_error(save):
    with pytest.raises(ValueError, match="line 2 has 'note' in column 4, which has no name"):
        read_table(save("x,y,,\n1,a,,note\n9,b,,\n"))


def test_title_above_table_without_header_warns(save):
    path = save("5,,\n1,2,a\n3,4,b\n6,7,a\n")
    with pytest.warns(UserWarning) as caught:
        read_table(path)
    assert "skipped line 1 as a title" in str(caught[0].message)
    assert len(read_table(path, header=False)) == 4
