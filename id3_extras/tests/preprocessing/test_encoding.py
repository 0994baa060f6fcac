"""Encoding of each column type."""

import decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import id3
from id3 import build_tree, outline, predict

from ..samples import make_noisy_table, predict_as_row_and_frame


@pytest.mark.parametrize(
    "convert",
    [
        lambda data: data.astype(object),
        lambda data: data.astype(object).mask(data.isna(), pd.NA),
        lambda data: data.convert_dtypes(),
        lambda data: data.convert_dtypes(dtype_backend="pyarrow"),
        lambda data: data.astype({"a": "string[python]", "b": "string[pyarrow]"}),
        lambda data: data.astype({"a": pd.CategoricalDtype(list("zsrqp")), "y": "category"}),
        lambda data: data.set_axis([7] * len(data)),
    ],
)
def test_tree_is_independent_of_dtype_and_index(convert):
    data = make_noisy_table(80, missing_rate=0.1).assign(flag=[True, False, None, True] * 20)
    tree = build_tree(data, "y")
    assert repr(build_tree(convert(data), "y")) == repr(tree)
    assert predict(tree, convert(data)).tolist() == predict(tree, data).tolist()


@pytest.mark.parametrize(
    ("values", "keys"),
    [
        ([1, "one"], [1, "one"]),
        (pd.Categorical([1, 2]), [1, 2]),
        (pd.cut([1, 9], [0, 5, 10]), ["(0, 5]", "(5, 10]"]),
        (
            pd.Categorical(pd.to_datetime(["2020", "2021"])),
            [f"202{y}-01-01 00:00:00" for y in "01"],
        ),
    ],
)
def test_other_values_are_categorical(values, keys):
    data = pd.DataFrame({"a": values, "y": ["n", "y"]})
    tree = id3.from_json(id3.to_json(build_tree(data)))
    assert list(tree["branches"]) == keys
    assert (predict(tree, data).tolist(), predict(tree, data.iloc[1])) == (["n", "y"], "y")


def test_all_missing_markers_are_equivalent():
    data = pd.DataFrame({"a": ["u", "v", None, np.nan, pd.NA, pd.NaT], "y": list("nynnnn")})
    assert build_tree(data)["branches"]["v"]["counts"] == {"n": 2, "y": 1}


@pytest.mark.parametrize(
    ("values", "keys"),
    [
        (
            pd.Categorical(["high", "low", "mid"], ["low", "mid", "high"], True),
            ["low", "mid", "high"],
        ),
        (pd.cut([25, 5, 15], [0, 10, 20, 30]), ["(0, 10]", "(10, 20]", "(20, 30]"]),
    ],
)
def test_branches_follow_order_of_ordered_categorical(values, keys):
    data = pd.DataFrame({"a": values, "y": [0, 1, 2]})
    assert list(build_tree(data)["branches"]) == list(id3.split(data, "a")) == keys


def test_decimals_are_numeric():
    values = [decimal.Decimal(text) for text in ("1.5", "2.5", "9.0")]
    for column in values, pd.array(values, pd.ArrowDtype(pa.decimal128(5, 1))):
        tree = build_tree(pd.DataFrame({"x": column, "y": list("nny")}))
        assert (tree["threshold"], predict_as_row_and_frame(tree, {"x": values[2]})) == (5.75, "y")


def test_long_double_target_is_stored_as_float():
    data = pd.DataFrame({"a": ["u", "v"], "y": np.array([0.5, 2], np.longdouble)})
    assert repr(outline(build_tree(data))) == "{'a': {'u': 0.5, 'v': 2.0}}"
