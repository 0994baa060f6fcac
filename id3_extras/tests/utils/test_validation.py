"""Errors and warnings for invalid input."""

import math

import numpy as np
import pandas as pd
import pytest

import id3
from id3 import build_tree, predict, predict_proba
from test_id3 import WATERMELON, make_alternating_table, parse_table

from ..samples import DAYS, MARCH


@pytest.mark.parametrize(
    ("data", "options", "error", "message"),
    [
        (WATERMELON, {"target": "ripe"}, KeyError, "'好瓜'.*got 'ripe'"),
        (WATERMELON, {"target": WATERMELON["好瓜"]}, TypeError, "a column name"),
        ("melons.csv", {}, TypeError, "read_table"),
        (WATERMELON, {"attributes": ["size"]}, KeyError, "'色泽'.*got 'size'"),
        (WATERMELON, {"attributes": "色泽"}, TypeError, "list of column names"),
        (WATERMELON, {"attributes": ["好瓜"]}, ValueError, "include the target '好瓜'"),
        (WATERMELON, {"criterion": "log_loss"}, ValueError, "'gain_ratio'.*got 'log_loss'"),
        (WATERMELON, {"max_depth": -1}, ValueError, "max_depth"),
        (WATERMELON, {"max_depth": 1.5}, ValueError, "max_depth"),
        (WATERMELON, {"min_gain": math.nan}, ValueError, "min_gain"),
        (WATERMELON, {"min_rows": None}, ValueError, "min_rows must be a number"),
        (WATERMELON, {"min_rows": "few"}, ValueError, "min_rows must be a number"),
        (WATERMELON, {"two_way": "yes"}, ValueError, "two_way"),
        (WATERMELON.values.tolist(), {}, TypeError, r"pd.DataFrame\(rows, columns="),
        (
            make_alternating_table(1001).astype(str),
            {"target": "x"},
            ValueError,
            "at most 1,000 classes, got 1,001",
        ),
        (WATERMELON, {"weights": [-1] + [1] * 16}, ValueError, "weights.*-1"),
        (WATERMELON, {"weights": [1, 2]}, ValueError, "per row \\(17\\), got 2"),
        (WATERMELON, {"weights": [0] * 17}, ValueError, "all zero"),
        (WATERMELON[["色泽", "色泽", "好瓜"]], {}, ValueError, "got duplicate '色泽'"),
        (WATERMELON[:0], {}, ValueError, "must have rows"),
        (WATERMELON.assign(y=None), {}, ValueError, "'y' must have a value"),
        (WATERMELON.to_numpy(), {}, TypeError, "DataFrame, got numpy.ndarray"),
        (pd.DataFrame({"a": [[1], [2]], "y": [0, 1]}), {}, TypeError, "column 'a'"),
        (WATERMELON, {"weights": pd.Series([1] * 17)}, ValueError, "cover the index of data"),
        (WATERMELON, {"weights": {1: 2}}, ValueError, "cover the index of data"),
        (make_alternating_table(1001), {"target": "x"}, ValueError, "1,001 distinct values"),
        (make_alternating_table(21) / 2, {"target": "x"}, ValueError, "21 distinct values"),
    ],
)
def test_build_tree_rejects_invalid_input(data, options, error, message):
    with pytest.raises(error, match=message):
        build_tree(data, **options)


@pytest.mark.parametrize(
    ("training_values", "row", "error", "message"),
    [
        (["1", "2"], {"a": 2}, ValueError, "column 'a' must have the type.*got 2"),
        (pd.Categorical([1, 2]), {"a": "2"}, ValueError, "column 'a' must have the type.*got '2'"),
        ([True, False], {"a": "true"}, ValueError, "column 'a' must have the type.*got 'true'"),
        ([1, 2], {"a": "big"}, ValueError, "column 'a' must hold numbers.*big"),
        ([1, 2], {"a": pd.Timedelta(days=2)}, ValueError, "column 'a' must hold numbers"),
        ([1, 2], {"a": pd.Timestamp("2026")}, ValueError, "column 'a' must hold numbers"),
        (MARCH[:2], {"a": DAYS[0]}, ValueError, "column 'a' must hold dates"),
        (DAYS[:2], {"a": 3}, ValueError, "column 'a' must hold durations"),
        (MARCH[:2], {"a": "soon"}, ValueError, "column 'a' must hold dates"),
        (
            pd.cut([5, 25], [0, 20, 40]),
            {"a": 22},
            ValueError,
            "column 'a' must have the type.*got 22",
        ),
        ([1, 2], {"b": 1}, KeyError, "'b'.*got 'a'"),
    ],
)
def test_predict_rejects_invalid_input(training_values, row, error, message):
    tree = build_tree(pd.DataFrame({"a": training_values, "y": ["n", "y"]}))
    for data in (row, pd.DataFrame([row])):
        with pytest.raises(error, match=message):
            predict(tree, data)


def test_continuous_target_raises():
    y = [4.5, 4.75, 4.91, 5.34, 5.8, 7.05, 7.9, 8.23, 8.7, 9.0]  # Li Hang's exercise 5.2
    data = pd.DataFrame({"x": range(1, 11), "y": y})
    with pytest.raises(ValueError, match="looks continuous.*only classifies"):
        build_tree(data)
    assert id3.leaf_count(build_tree(data.astype({"y": "category"}))) == 10


@pytest.mark.parametrize(
    ("classes", "rows", "should_warn"),
    [(200, 4000, True), (21, 400, True), (20, 400, False), (6, 6, True)],
)
def test_integer_target_with_many_values_warns(classes, rows, should_warn, recwarn):
    build_tree(pd.DataFrame({"a": "u", "y": np.arange(rows) % classes}))
    assert ["looks continuous" in str(w.message) for w in recwarn] == [True] * should_warn


@pytest.mark.parametrize("function", [predict, predict_proba])
def test_predict_warns_on_unseen_category(function):
    tree = build_tree(parse_table("a,b,y u,p,n u,q,y v,p,y v,q,n"))
    cases = [
        ({"a": "U"}, ["'a' (1 row): 'U'"]),
        ({"a": None, "b": "P"}, ["'b' (1 row): 'P'"]),
        (parse_table("a,b u,p U,q V,p v,Q"), ["'a' (2 rows): 'U', 'V'", "'b' (1 row): 'Q'"]),
    ]
    for data, messages in cases:
        with pytest.warns(UserWarning) as records:
            function(tree, data)
        for warning, message in zip(records, messages, strict=True):
            assert message in str(warning.message)
            assert warning.filename == __file__


def test_training_rows_give_no_unseen_category_warning(recwarn):
    other_rows = [("p", f"v{i}", "n") for i in range(30)] * 3
    data = pd.DataFrame([*other_rows, ("q", "v0", "y"), ("q", "v1", "m")], columns=["a", "b", "y"])
    assert id3.accuracy(build_tree(data), data) == 1
    assert not recwarn
