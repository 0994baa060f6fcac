"""Column type inference, and parsing with the types of a trained tree (``like=``)."""

import itertools
import math

import pandas as pd
import pytest

import id3
from id3 import build_tree, predict, read_table

from ..samples import VERSION_1_DATES, run_cli, to_row_lists


def make_threshold_stump(threshold):
    """Return a tree that splits attribute "x" once, at ``threshold``."""
    branches = {key: {"label": key, "counts": {key: 1}} for key in ("<=", ">")}
    return {
        "target": "y",
        "label": "<=",
        "counts": {"<=": 1, ">": 1},
        "attribute": "x",
        "threshold": threshold,
        "branches": branches,
    }


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["u", "?", "？", "", "unknown"], ["u", None, None, None, None]),
        (["", "?"], [None, None]),
        (["０．５", "１２"], [0.5, 12.0]),
        (["1", "NA", "N/A", "NaN", "null", "-"], [1, None, None, None, None, None]),
        (["EU", "None", "+", "-"], ["EU", "None", "+", "-"]),
        (
            ["$10.50", '"$1,200.00"', "(3.00)", "-$4", "($5)", "$ 6"],
            [10.5, 1200.0, -3.0, -4.0, -5.0, 6.0],
        ),
        (['"12,50 €"', '"1.200,00 €"', '"1\xa0300,5\xa0€"'], [12.5, 1200.0, 1300.5]),
        (["¥80", "¥9"], [80, 9]),
        (["80元", "9.5元"], [80.0, 9.5]),
        (["12.00 USD", "USD 3.50"], [12.0, 3.5]),
        (["$", "$$", "$$$"], ["$", "$$", "$$$"]),
        (["(1)", "(2)"], ["(1)", "(2)"]),
        (["A12", "B7", "1_000", "1$2"], ["A12", "B7", "1_000", "1$2"]),
        (["01", "2"], ["01", "2"]),
        (["110101199003070011", "2"], ["110101199003070011", "2"]),
        (["1519267447000000.0", "2.5"], [1519267447000000.0, 2.5]),
        (["1e3", "-.5", "inf", "12.5%"], [1000.0, -0.5, math.inf, 0.125]),
        (['"1,234"', "999.5"], [1234.0, 999.5]),
        (['"1,5"', '"1.234,5"'], [1.5, 1234.5]),
        (['"a,b"', '"two\nlines"', '6" pipe', "it's"], ["a,b", "two\nlines", '6" pipe', "it's"]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_read_table_infers_column_type(cells, expected, save):
    path = save("a,y\n" + "".join(f"{cell},k\n" for cell in cells))
    column = read_table(path, missing=["unknown"])["a"].astype(object)
    actual = column.where(column.notna(), None).tolist()
    assert repr(actual) == repr(expected)  # repr distinguishes 1 from 1.0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,y\nAa,k\nAA,m\n", "only in case.*'Aa', 'AA'"),
        ("a,y\nhigh,k\nｈｉｇｈ,m\n", "'high', 'ｈｉｇｈ'"),
        ("a,y\nhigh,k\nhigh.,m\n", "'high', 'high.'"),
        ("a,y\n1,k\n2,k\n3,k\n4,k\n5,k\n6o,k\n", "'a' was read as text because it contains '6o'"),
        ("hour,y\n08,k\n09,k\n10,m\n", "'hour' was read as text because it contains '08'"),
        ("p,y\n$5,k\n€6,m\n", "use one currency"),
        ("v,y\n3.1,old\n3.10,new\n", "'3.1', '3.10' in column 'v' were read as the same number"),
        ("a,y\nu,YES\nv,NO\nw,NA\n", "'NA' in column 'y' was read as a category.*missing="),
        ("a,y\n青绿,是\n-,否\n", "'-' in column 'a' was read as a category.*missing="),
    ],
)
def test_read_table_warns_on_suspicious_values(text, message, save):
    with pytest.warns(UserWarning, match=message):
        read_table(save(text))


@pytest.mark.parametrize(
    ("last_cell", "expected_dtype_kind"),
    [
        ("7", "i"),
        ("", "i"),
        ("NA", "i"),
        ("0.5", "f"),
        ("007", "O"),
        ("1" * 18, "O"),
        ("x", "O"),
        ("$5", "i"),
        (' "8"', "i"),
        (" ?", "i"),
    ],
)
@pytest.mark.filterwarnings("ignore:column 'n' was read as text")
def test_read_table_dtype_depends_on_cells_beyond_sample(last_cell, expected_dtype_kind, save):
    text = "n,y\n" + "".join(f"{number},k\n" for number in range(1000)) + f"{last_cell},m\n"
    data = read_table(save(text))
    assert (len(data), data["n"].dtype.kind) == (1001, expected_dtype_kind)


@pytest.mark.parametrize(("suffix", "last_cell"), [("", "-007"), ("", "+08"), (".5", "007")])
@pytest.mark.parametrize("blank_line", ["", "\n"])
def test_read_table_detects_leading_zeros_beyond_sample(suffix, last_cell, blank_line, save):
    numeric_lines = "".join(f"{number}{suffix},k\n" for number in range(250))
    path = save(f"n,y\n{numeric_lines}{blank_line}{last_cell},m\n")
    with pytest.warns(UserWarning, match="remove the leading zeros"):
        assert read_table(path)["n"].tolist()[-2:] == [f"249{suffix}", last_cell]


def test_read_table_keeps_long_digit_column_as_text_after_non_numeric_cell(save):
    data = read_table(save("code,y\nnone,k\n" + "01,k\n" * 600_000))
    assert data["code"].unique().tolist() == ["none", "01"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a;b;y\n1.200;0,5;k\n", [1200, 0.5]),
        ("a\tb\ty\n1,200\t0.5\tk\n", [1200, 0.5]),
        ("a\tb\ty\n1.200\t0.5\tk\n", [1.2, 0.5]),
        ("a,b,y\n03/04/2026,13/04/2026,k\n", [pd.Timestamp(2026, 4, 3), pd.Timestamp(2026, 4, 13)]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_read_table_resolves_ambiguous_value_from_other_column(text, expected, save):
    assert to_row_lists(read_table(save(text))) == [[*expected, "k"]]


@pytest.mark.parametrize("repeat_count", [5, 300])
@pytest.mark.filterwarnings("error")
def test_read_table_does_not_infer_decimal_separator_from_text_column(repeat_count, save):
    text = "note;x\n2.0;1,125\n" + "new;2,250\nold;2,250\n" * repeat_count
    assert read_table(save(text))["x"].unique().tolist() == [1.125, 2.25]


def test_integral_float_classes_become_integers(save, capsys):
    _, stdout, _ = run_cli(capsys, save("a,y\nu,0.0\nv,1.0\n"))
    assert stdout.startswith("2 rows (0: 1, 1: 1)")


def test_classes_beyond_integer_range_stay_distinct(save, capsys):
    path = save("a,y\nu,1e30\nv,2e30\n")
    _, stdout, _ = run_cli(capsys, path, "--predict", path)
    assert stdout == "1e+30\n2e+30\n"


def test_read_table_like_tree_uses_training_types(save):
    rows = list(itertools.product([True, False], ["1", "x"], [8, 12]))
    training = pd.DataFrame(rows, columns=["on", "code", 7])
    tree = build_tree(training.assign(y=[False, True, True, False, True, False, False, True]))
    data = read_table(save("on,code,7,y\nTRUE,1,08,false\nFALSE,1,9,TRUE\n"), like=tree)
    assert to_row_lists(data) == [[True, "1", 8, False], [False, "1", 9, True]]
    assert id3.accuracy(tree, data) == 1


def test_read_table_like_version_1_tree_matches_date_categories(save):
    tree = id3.from_json(VERSION_1_DATES)
    data = read_table(save("day,state\n2026-03-02,busy\n"), like=tree)
    assert predict(tree, data).tolist() == ["busy"]


def test_read_table_like_tree_matches_categories_in_subsets(save):
    leaf = {"label": "k", "counts": {"k": 1}}
    tree = leaf | {"target": "y", "attribute": "a", "branches": {(1, 2): leaf, (3,): leaf}}
    assert read_table(save("a\n2.0\n3\n"), like=tree)["a"].tolist() == [2, 3]


@pytest.mark.parametrize("values", [[1, 2, 3, 4], ["1", "01", "x", "2"], [1.5, 2.5, 3.5, 4.0]])
def test_read_table_like_binary_tree_round_trips_categories(values, save):
    data = pd.DataFrame({"a": pd.Categorical(values * 3), "y": [0, 1] * 6})
    tree = build_tree(data, two_way=True)
    assert id3.accuracy(tree, read_table(save(data.to_csv(index=False)), like=tree)) == 1


def test_read_table_like_tree_parses_durations_for_duration_threshold(save):
    data = read_table(save("x\n08:10\n2 days\n"), like=make_threshold_stump("0 days 08:30:00"))
    assert data["x"].dt.total_seconds().tolist() == [29_400, 172_800]


@pytest.mark.filterwarnings("error")
def test_read_table_like_tree_does_not_infer_decimal_separator_from_threshold(save):
    data = read_table(save("x;z\n1,125;u\n"), like=make_threshold_stump(1000.0))
    assert to_row_lists(data) == [[1.125, "u"]]


@pytest.mark.parametrize("threshold", [5.0, "2026-03-01", "0 days 08:30:00"])
def test_read_table_like_tree_allows_all_missing_column(threshold, save):
    data = read_table(save("x,z\n,u\nNA,v\n"), like=make_threshold_stump(threshold))
    assert to_row_lists(data) == [[None, "u"], [None, "v"]]


def test_read_table_like_tree_parses_signed_numbers_with_leading_zeros(save):
    data = read_table(save("x\n-007\n+08\n"), like=make_threshold_stump(5.0))
    assert data["x"].tolist() == [-7, 8]
