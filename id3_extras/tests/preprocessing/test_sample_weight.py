"""Unlabeled rows and sample weights."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from id3 import build_tree, outline, prune
from test_id3 import WATERMELON_MISSING, parse_table

from ..samples import FIGURES, make_noisy_table


def test_unlabeled_rows_are_excluded_with_warning():
    with pytest.warns(UserWarning, match="excluded 2 of 4 rows with a missing value in target 'y'"):
        assert build_tree(parse_table("a,y u,n w, w, v,y")) == build_tree(
            parse_table("a,y u,n v,y")
        )


@pytest.mark.parametrize(
    ("make_weights", "should_warn"),
    [(lambda n: "n", False), (lambda n: n, True), (lambda n: n[::-1] * 1.0, True)],
)
def test_weight_column_is_not_default_target(make_weights, should_warn, recwarn):
    data = parse_table("a,y,n u,yes,3 u,no,1 v,no,2")
    tree = build_tree(data, weights=make_weights(data["n"]))
    assert (tree["target"], tree["counts"]) == ("y", {"yes": 3, "no": 3})
    assert ["so the target is 'y'" in str(w.message) for w in recwarn] == [True] * should_warn


@pytest.mark.parametrize("make_weights", [list, np.log1p, lambda n: n / n.sum(), lambda n: 5 / n])
def test_rank_correlated_last_column_requires_target(make_weights):
    data = parse_table("a,y,n u,yes,5 u,no,1 v,no,1 v,yes,5")
    with pytest.raises(ValueError, match="'n', is rank-correlated.*target='n'.*weights='n'"):
        build_tree(data, weights=make_weights(data["n"]))
    assert build_tree(data, "n", weights=make_weights(data["n"]))["attribute"] == "y"
    with pytest.warns(UserWarning, match="excluded column 'n', which is rank-correlated"):
        assert build_tree(data, "y", weights=make_weights(data["n"]))["attribute"] == "a"


def test_class_weights_do_not_displace_target():
    data = parse_table("a,y u,0 u,0 v,1")
    assert build_tree(data, weights=data["y"].map({0: 0.75, 1: 1.5}))["counts"] == {0: 1.5, 1: 1.5}
    assert build_tree(parse_table("a,y u,2 v,3").astype(str), weights=[1, 5])["target"] == "y"
    assert build_tree(parse_table("a,y u,2 v,3 w,4"), weights=[1, 5, 2])["counts"] == {
        2: 1,
        3: 5,
        4: 2,
    }


@pytest.mark.parametrize("container", [dict, pd.Series])
def test_weights_are_aligned_by_index(container):
    tree = build_tree(parse_table("a,y u,k v,m w,n"), weights=container({2: 9, 1: 1, 0: 4, 7: 5}))
    assert tree["counts"] == {"k": 4, "m": 1, "n": 9}


def test_small_weights_are_rescaled():
    data = parse_table("a,y" + " u,n v,y" * 50)
    assert prune(build_tree(data, weights=[0.01] * 100)) == build_tree(data)


@pytest.mark.parametrize("missing_rate", [0, 0.2])
def test_frequency_weights_equal_full_table(missing_rate):
    data = make_noisy_table(500, missing_rate=missing_rate).drop(columns=["x", "z"])
    aggregated = data.groupby(list(data), dropna=False, sort=False).size().reset_index(name="n")
    assert outline(build_tree(aggregated, weights="n")) == outline(build_tree(data))


@pytest.mark.parametrize("criterion", ["gain", "gain_ratio", "gini"])
def test_unit_weights_equal_no_weights(criterion):
    data = make_noisy_table(60_000).assign(x=lambda data: data["x"] > 0.4)
    options = {"criterion": criterion, "max_depth": 4}
    tree = build_tree(data, **options)
    assert tree == build_tree(data, weights=np.ones(len(data)), **options)
    child = data[data[tree["attribute"]] == next(iter(tree["branches"]))]
    assert next(iter(tree["branches"].values()))["counts"] == Counter(child["y"])


def test_large_weights_are_counted_exactly():
    tree = build_tree(parse_table("x,y 1,n 2,y 3,y"), weights=[3e9, 3e9, 1])
    assert tree["counts"] == {"n": 3_000_000_000, "y": 3_000_000_001}


def test_tree_is_independent_of_small_weight_scale():
    assert outline(build_tree(WATERMELON_MISSING, weights=[1e-12] * 17)) == FIGURES["4.9"][1]
