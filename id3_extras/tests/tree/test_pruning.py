"""The pruning methods."""

import copy
import itertools

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.tree import DecisionTreeClassifier

import id3
from id3 import build_tree, outline, predict_proba, prune
from test_id3 import (
    VALIDATION_SET,
    WATERMELON,
    WATERMELON_MISSING,
    WATERMELON_NUMERIC,
    assert_counts_add_up,
    compute_impurity,
    get_row_count,
    iterate_nodes,
    parse_table,
)

from ..samples import build_figure_4_5_tree, make_noisy_table


@pytest.mark.parametrize(
    ("validation", "after_prune", "after_pre_prune"),
    [
        ("a,y v,y", 2, 2),
        ("a,y v,n", 1, 1),
        ("a,y v,y v,n", 2, 1),
        ("a,y new,n", 2, 1),
        ("a,y ,n", 1, 1),
        ("a,y ,n v,y", 2, 2),
        ("a,y ,n ,n ,n ,n v,y", 1, 1),
    ],
)
@pytest.mark.filterwarnings("ignore:unseen categor")
def test_validation_pruning_requires_strict_improvement(validation, after_prune, after_pre_prune):
    tree = build_tree(parse_table("a,y u,n u,n v,y"))
    assert id3.leaf_count(prune(tree, parse_table(validation))) == after_prune
    assert id3.leaf_count(id3.pre_prune(tree, parse_table(validation))) == after_pre_prune


@pytest.mark.parametrize(
    ("counts", "leaves"),
    [
        ([6, 9, 1], 1),  # C4.5's own example: 3.273 errors expected of the leaves, 2.512 of one
        ([6, 9, 2], 3),  # 3.523 against 3.641
        ([9, 9, 2], 1),  # 3.570 against 3.667, within the margin of 0.1
    ],
)
def test_error_based_pruning_matches_c45(counts, leaves):
    tree = build_tree(parse_table("a,y u,d v,d w,r"), weights=counts)
    assert id3.leaf_count(prune(tree)) == leaves


def iterate_pruning_costs(node, alpha):
    """Yield Σ N Ent + alpha × leaves for every pruned version of a tree."""
    yield get_row_count(node) * compute_impurity(node["counts"].values()) + alpha
    if "branches" in node:
        child_costs = [
            list(iterate_pruning_costs(child, alpha)) for child in node["branches"].values()
        ]
        yield from map(sum, itertools.product(*child_costs))


@pytest.mark.parametrize("alpha", [0, 0.5, 1, 1.5, 2, 2.5, 3.2, 10])
@pytest.mark.parametrize("data", [WATERMELON, WATERMELON_MISSING, WATERMELON_NUMERIC.iloc[:, -3:]])
def test_alpha_minimizes_cost(data, alpha):
    tree = build_tree(data)
    leaves = [node for node in iterate_nodes(prune(tree, alpha=alpha)) if "branches" not in node]
    cost = sum(next(iterate_pruning_costs(leaf, alpha)) for leaf in leaves)
    assert cost == approx(min(iterate_pruning_costs(tree, alpha)))


def test_alpha_prefers_smaller_tree_on_tie():
    tree = build_tree(parse_table("a,y u,n v,y"))  # the split saves 2 bits
    assert [id3.leaf_count(prune(tree, alpha=alpha)) for alpha in (1.9, 2)] == [2, 1]
    with pytest.raises(ValueError, match="alpha"):
        prune(tree, alpha=-1)


@pytest.mark.parametrize("leaves", [2, 5, 15])
def test_max_leaves_matches_scikit_learn(leaves):
    data = make_noisy_table(2000).assign(
        a=lambda d: 1 * (d["a"] == "p"), x=lambda d: (4096 * d["x"]).round()
    )
    x = data[["a", "x", "z"]]
    peer = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=leaves, random_state=0)
    tree = prune(build_tree(x.assign(y=data["y"])), max_leaves=leaves)
    assert predict_proba(tree, x).to_numpy() == approx(peer.fit(x, data["y"]).predict_proba(x))


@pytest.mark.filterwarnings("ignore:merged categories")
def test_max_leaves_ranks_by_decrease_per_leaf():
    # Under 纹理, 根蒂 saves 9 x 0.458 bits for two more leaves, and 触感 5 x 0.722 for one.
    trees = [prune(build_tree(WATERMELON), max_leaves=n) for n in range(1, 10)]
    assert list(map(id3.leaf_count, trees)) == list(range(1, 10))
    assert outline(trees[1]) == {"纹理": {("清晰",): "是", ("稍糊", "模糊"): "否"}}
    assert trees[3]["branches"]["稍糊"]["attribute"] == "触感"
    assert id3.leaf_count(prune(build_figure_4_5_tree(), VALIDATION_SET, max_leaves=9)) == 7


def test_max_leaves_merges_categories():
    states = np.arange(400) % 20
    data = pd.DataFrame({"state": states.astype(str), "y": states % 2})
    with pytest.warns(UserWarning, match="'state'.*does not fit in 15 leaves.*two_way"):
        tree = prune(build_tree(data), max_leaves=15)
    even, odd = (tuple(map(str, range(first, 20, 2))) for first in (0, 1))
    assert outline(tree) == {"state": {even: 0, odd: 1}}
    assert tree == id3.from_json(id3.to_json(tree))


@pytest.mark.parametrize("leaves", [2, 3, 7, 29])
@pytest.mark.filterwarnings("ignore:merged categories")
def test_merged_tree_fits_and_preserves_counts(leaves):
    data = make_noisy_table(3000, missing_rate=0.1).assign(
        x=lambda d: (d["x"] * 30).round().astype("category")
    )
    tree = prune(build_tree(data), max_leaves=leaves)
    assert id3.leaf_count(tree) == leaves
    assert_counts_add_up(tree)
    assert tree == id3.from_json(id3.to_json(tree))


@pytest.mark.parametrize("leaves", [0, 2.5, "3"])
def test_invalid_max_leaves_raises(leaves):
    with pytest.raises(ValueError, match="max_leaves"):
        prune(build_figure_4_5_tree(), max_leaves=leaves)


def test_pruned_tree_does_not_alias_input():
    tree = build_tree(make_noisy_table(300))
    before = copy.deepcopy(tree)
    for pruned in (
        prune(tree),
        prune(tree, make_noisy_table(50, 1)),
        id3.pre_prune(tree, make_noisy_table(50, 1)),
    ):
        assert_counts_add_up(pruned)
        assert 1 < id3.leaf_count(pruned) < id3.leaf_count(tree)
        for node in iterate_nodes(pruned):
            node["counts"].clear()
    assert tree == before
