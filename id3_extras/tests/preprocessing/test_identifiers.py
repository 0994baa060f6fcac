"""Detection of identifier columns."""

import warnings

import numpy as np
import pandas as pd
import pytest

from id3 import build_tree
from test_id3 import parse_table

from ..samples import make_category_names


def classify_column(name, values, is_first=True, **options):
    """Return "excluded", "suspected" or "kept" for a column that determines the class."""
    values = pd.Series(values)
    data = pd.DataFrame({name: values, "a": "p", "y": values.rank(method="dense") > 1})
    data = data[[name, "a", "y"] if is_first else ["a", name, "y"]].assign(
        **options.pop("extra_columns", {})
    )
    with warnings.catch_warnings(record=True) as records:
        warnings.simplefilter("always")
        tree = build_tree(data, "y", **options)
    messages = " ".join(str(warning.message) for warning in records)
    if f"excluded identifier column {name!r}" in messages:
        assert "branches" not in tree
        return "excluded"
    assert tree["attribute"] == name
    return "suspected" if f"splits on {name!r}" in messages else "kept"


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("name", make_category_names(5, 5), "excluded"),
        ("name", make_category_names(4, 4), "kept"),
        ("name", make_category_names(9, 10), "kept"),
        ("name", make_category_names(10, 19), "excluded"),
        ("name", make_category_names(10, 20), "kept"),
        ("name", make_category_names(10, 19) + [None] * 50, "excluded"),
        ("n", range(5), "excluded"),
        ("n", range(1, 6), "excluded"),
        ("n", range(1, 5), "kept"),
        ("n", range(2, 12), "suspected"),
        ("n", range(1, 20, 2), "excluded"),
        ("n", [*range(1, 18, 2), 20], "suspected"),
        ("n", [*range(1, 30), 5], "kept"),
        ("n", np.arange(9) + 0.5, "kept"),
        ("n", [0, 0.5, 1, 2, 4], "kept"),
        ("Day", [1, 2, 8, 9, 11], "suspected"),
        ("n", [700, 31, 455, 9, 86, 240], "suspected"),
        ("day", pd.date_range("2026", periods=9), "kept"),
        ("id", pd.date_range("2026", periods=9), "kept"),
        ("id", [8, 3], "excluded"),
        ("id", ["b", "a"], "excluded"),
        ("id", [8, 3, 3], "kept"),
        ("id", [*range(100, 110), 100], "excluded"),
        ("id", np.arange(9) + 0.5, "kept"),
    ],
)
def test_identifier_rules(name, values, expected):
    assert classify_column(name, values) == expected
    assert classify_column(name, values, attributes=[name, "a"]) == "kept"


@pytest.mark.parametrize(
    "name",
    ["ID", "No.", "Roll No", "user_id", "PassengerId", "RowNumber", "customer number", "studentid"]
    + ["index", "#", "Unnamed: 0", "编号", "序号", "学号", "订单号"],
)
def test_integers_with_identifier_name_are_excluded(name):
    assert classify_column(name, range(1001, 1201), is_first=False) == "excluded"


@pytest.mark.parametrize("name", ["Reynolds number", "鞋号", "信号", "paid", "casino", "n"])
def test_integers_with_other_name_are_kept(name):
    assert classify_column(name, range(1, 21), is_first=False) == "kept"


def test_only_attributes_are_never_excluded(recwarn):
    data = pd.DataFrame({"id": range(9), "name": make_category_names(9, 9), "y": np.arange(9) > 3})
    assert build_tree(data)["attribute"] == build_tree(data[["id", "y"]])["attribute"] == "id"
    assert build_tree(data[["id", "y"]].set_axis(["x", "y"], axis=1) + [20, 0])["attribute"] == "x"
    assert not recwarn


def test_unused_suspected_identifier_gives_no_warning(recwarn):
    assert build_tree(parse_table("n,a,y 9,p,0 4,q,1 30,p,0 15,q,1 2,p,0"))["attribute"] == "a"
    assert not recwarn


@pytest.mark.parametrize("weights", [[1, 4], [2, 2], [50, 1], [0.7, 1.9], range(20, 50)])
def test_weights_do_not_affect_identifier_detection(weights):
    assert (
        classify_column("name", make_category_names(600, 600), weights=np.resize(weights, 600))
        == "excluded"
    )


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        (range(40, 70), "suspected"),
        ([3, 4, 5] * 10, "suspected"),
        (1, "excluded"),
        (20.5, "excluded"),
    ],
)
def test_frequency_weights_count_as_rows(counts, expected):
    assert (
        classify_column(
            "city", make_category_names(30, 30), extra_columns={"n": counts}, weights="n"
        )
        == expected
    )
