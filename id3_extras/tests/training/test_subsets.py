"""Binary splits of categorical attributes."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import id3
from id3 import build_tree
from test_id3 import WEATHER, compute_impurity, generate_tables, iterate_nodes, parse_table

from ..samples import GROWTH_OPTIONS, make_noisy_table, strip_root_keys
from .oracle import build_expected_tree


def find_min_impurity(data, criterion):
    """Return the lowest impurity of any binary split of column a."""
    values = list(data["a"].unique())
    subsets = (g for n in range(1, len(values)) for g in itertools.combinations(values, n))
    return min(compute_children_impurity(data, subset, criterion) for subset in subsets)


def compute_children_impurity(data, subset, criterion):
    sides = data.groupby(data["a"].isin(subset))
    counts = [side.groupby("y")["w"].sum().tolist() for _, side in sides]
    return sum(sum(side) * compute_impurity(side, criterion) for side in counts)


@pytest.mark.parametrize("criterion", ["gain", "gini"])
@pytest.mark.parametrize("seed", range(20))
def test_two_class_subsets_match_brute_force(criterion, seed):
    rng = np.random.default_rng(seed)
    codes = rng.integers(0, 2 + seed % 5, 60)
    data = pd.DataFrame({"a": codes.astype(str), "w": rng.choice([1, 1, 2.5][: 1 + seed % 3], 60)})
    data["y"] = rng.random(60) < rng.random(7)[codes]
    tree = build_tree(data, weights="w", criterion=criterion, two_way=True, max_depth=1)
    first, second = tree["branches"]
    assert sorted(first + second) == sorted(data["a"].unique())
    actual = compute_children_impurity(data, first, criterion)
    assert actual == approx(find_min_impurity(data, criterion))


def test_multiclass_search_tries_order_of_each_class():
    # The majority class has the same proportion in every category, so its order is arbitrary.
    counts = {"p": "kkmm", "q": "kknn", "r": "kkmm", "s": "kknn"}
    data = pd.DataFrame([(a, y) for a, ys in counts.items() for y in ys], columns=["a", "y"])
    assert list(build_tree(data, two_way=True)["branches"]) == [("p", "r"), ("q", "s")]


def test_cart_splits_attribute_repeatedly():
    tree = build_tree(WEATHER, criterion="gini", two_way=True)
    assert list(tree["branches"]) == [("sunny", "rain"), ("overcast",)]  # Gini 0.357
    split_attributes = [node.get("attribute") for node in iterate_nodes(tree)]
    assert split_attributes[:2] == ["outlook", "humidity"] and split_attributes.count("outlook") > 1
    assert id3.accuracy(tree, WEATHER) == 1


def test_missing_value_is_distributed_over_subsets():
    tree = build_tree(parse_table("a,y p,n q,n q,n r,y ,y"), two_way=True, max_depth=1)
    counts = {key: child["counts"] for key, child in tree["branches"].items()}
    assert counts == {("p", "q"): {"n": 3, "y": 0.75}, ("r",): {"y": 1.25}}


def test_min_rows_applies_to_subsets_and_accepts_percentage():
    data = parse_table("a,y p,y q,n q,n q,y r,n r,n r,n")
    assert list(build_tree(data, two_way=True, min_rows=2)["branches"]) == [("p", "q"), ("r",)]
    data = make_noisy_table(600)
    assert build_tree(data, min_rows="5%") == build_tree(data, min_rows=30)
    assert build_tree(data, min_rows="5%", weights=[2] * 600) == build_tree(
        data, min_rows=60, weights=[2] * 600
    )


@settings(max_examples=300)
@given(
    generate_tables(value_pools=("pqrst", "uv", [0.5, 1, 2, 3, 5])),
    GROWTH_OPTIONS,
    st.booleans(),
    st.booleans(),
)
def test_binary_splits_and_min_rows_match_oracle(data, options, two_way, is_weighted):
    weights = np.resize([1, 2.5, 3] if is_weighted else [1], len(data))
    rows = list(zip(data.to_dict("records"), weights))
    tree = build_tree(
        data, "y", attributes=list(data)[:-1], weights=weights, two_way=two_way, **options
    )
    assert strip_root_keys(tree) == build_expected_tree(data, rows, two_way=two_way, **options)


@pytest.mark.parametrize("seed", range(12))
def test_multiclass_subsets_match_oracle(seed):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {"a": rng.choice(list("pqrstuvw"), 150), "y": rng.choice(list("KLMNO"), 150)}
    )
    options = {"criterion": "gain", "two_way": True, "min_rows": 0, "min_gain": 0, "max_depth": 2}
    rows = [(row, 1) for row in data.to_dict("records")]
    assert strip_root_keys(build_tree(data, **options)) == build_expected_tree(
        data, rows, **options
    )


def test_min_rows_below_one_is_fraction():
    data = make_noisy_table(600)
    assert build_tree(data, min_rows=0.2) == build_tree(data, min_rows=120) != build_tree(data)


def test_tied_categories_keep_order_of_appearance():
    # Only the order c, b, a has a split with two rows on each side.
    data = parse_table("c,y a,q a,q c,p b,q")
    trees = [build_tree(rows, two_way=True, min_rows=2) for rows in (data, data[::-1])]
    assert list(map(id3.leaf_count, trees)) == [1, 2]
