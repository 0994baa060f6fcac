"""The MDL criterion on tables that are large enough to be binned."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import id3
from id3_extras.preprocessing import binning
from test_id3 import iterate_nodes

from ..samples import MDL_OPTIONS

ROW_COUNT = binning.MIN_BINNED_ROW_COUNT


def make_table(x, y, seed=0):
    """Return ``x`` between two columns of noise."""
    noise = np.random.default_rng(seed).normal(size=(2, len(x)))
    return pd.DataFrame({"a": noise[0], "x": x, "b": noise[1], "y": y})


def make_column(name, rng):
    longitudes = 116.39 + rng.integers(0, 30_000, ROW_COUNT) / 1e6
    return {
        "skewed": rng.lognormal(sigma=3, size=ROW_COUNT),
        "longitude": longitudes,
        "two cities": longitudes - 190 * (rng.random(ROW_COUNT) < 0.3),
        "timestamp": 1.8e9 + 3600 * rng.random(ROW_COUNT),
        "float32": rng.normal(size=ROW_COUNT).astype(np.float32),
        "infinite": np.append(rng.normal(size=ROW_COUNT - 4), [np.inf, -np.inf, 1e308, -1e308]),
    }[name]


COLUMN_NAMES = ["skewed", "longitude", "two cities", "timestamp", "float32", "infinite"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", COLUMN_NAMES)
def test_bins_equal_binary_search(name):
    x = make_column(name, np.random.default_rng(0))
    x[::50] = np.nan
    column = binning.encode_with_bins(pd.Series(x))
    assert column.is_binned
    expected = np.where(np.isnan(x), 0, 1 + column.values[1:].searchsorted(x))
    assert np.array_equal(column.codes, expected)


@pytest.mark.parametrize("quantile", [0.0005, 0.437, 0.9995])
@pytest.mark.parametrize("name", COLUMN_NAMES)
def test_threshold_is_exact(name, quantile):
    x = make_column(name, np.random.default_rng(1))
    y = x > np.sort(x)[int(quantile * ROW_COUNT)]
    data = make_table(x, y)
    tree = id3.build_tree(data, **MDL_OPTIONS)
    assert id3.leaf_count(tree) == 2
    assert tree["threshold"] == id3.best_threshold(data, "x")
    assert id3.accuracy(tree, data) == 1


def test_several_intervals_within_one_bin_are_separated():
    x = np.random.default_rng(0).permutation(ROW_COUNT) + 0.5
    data = make_table(x, (abs(x - 25_100) < 100) & (x // 20 % 2 == 0))
    tree = id3.build_tree(data, **MDL_OPTIONS)
    assert (id3.leaf_count(tree), id3.accuracy(tree, data)) == (11, 1)


@pytest.mark.parametrize("missing_label", [0, 1, 2])
def test_missing_values_follow_best_branch(missing_label):
    x = np.random.default_rng(2).normal(size=ROW_COUNT)
    y = (x > 0.3) * 1
    x[::7], y[::7] = np.nan, missing_label
    data = make_table(x, y)
    tree = id3.build_tree(data, **MDL_OPTIONS)
    assert (id3.leaf_count(tree), id3.accuracy(tree, data)) == (len(set(y)), 1)


def test_noise_gives_single_leaf():
    rng = np.random.default_rng(3)
    data = make_table(rng.random(ROW_COUNT), rng.random(ROW_COUNT) < 0.3)
    assert id3.leaf_count(id3.build_tree(data, **MDL_OPTIONS)) == 1


@pytest.fixture(scope="module")
def noisy_table():
    rng = np.random.default_rng(4)
    data = make_table(rng.normal(size=ROW_COUNT), 0)
    y = (data["a"] + data["x"] * data["b"] > 0) * 1 + (rng.random(ROW_COUNT) < 0.1)
    return data.mask(rng.random(data.shape) < 0.05).assign(y=y)


def test_counts_are_those_of_rows_that_satisfy_thresholds(noisy_table):
    tree = id3.build_tree(noisy_table, min_rows=50, **MDL_OPTIONS)
    rows_by_id = {id(tree): noisy_table}
    for node in iterate_nodes(tree):
        rows = rows_by_id[id(node)]
        assert node["counts"] == Counter(rows["y"]) and len(rows) >= 50
        for key, child in node.get("branches", {}).items():
            values = rows[node["attribute"]]
            if "threshold" in node:
                is_selected = values.to_frame("x").eval(f"x {key} {node['threshold']}")
                is_selected |= values.isna() & (key == node.get("gaps"))
            else:
                is_selected = values.isna() == (key is None)
            rows_by_id[id(child)] = rows[is_selected]
    model = id3.ID3Classifier(max_leaves=15, min_rows=50)
    model.fit(noisy_table.drop(columns="y"), noisy_table["y"])
    assert model.tree_ == id3.prune(tree, max_leaves=15)


def test_binned_tree_is_independent_of_row_order(noisy_table):
    shuffled = noisy_table.sample(frac=1, random_state=0)
    assert id3.build_tree(shuffled, **MDL_OPTIONS) == id3.build_tree(noisy_table, **MDL_OPTIONS)


def test_explanation_adds_up_to_scores_of_grower(noisy_table):
    options = MDL_OPTIONS | {"max_depth": 2}
    text = id3.explain(noisy_table, **options)
    assert f"at {id3.build_tree(noisy_table, **options)['threshold']}:" in text
    equations = re.findall(r"Gain\(D, \w\) = (.*) = (.*)", text)
    assert len(equations) == 9  # 3 attributes at 3 nodes
    for expression, result in equations:
        value = pd.eval(expression.replace("×", "*"))
        assert value == pytest.approx(float(result), abs=0.002)


def test_float32_threshold_has_no_rounding_noise():
    x = (np.arange(ROW_COUNT) / 10).astype(np.float32)
    assert id3.build_tree(make_table(x, x > np.float32(1.1)), **MDL_OPTIONS)["threshold"] == 1.15
