"""Training with the book's criteria."""

import copy
import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.tree import DecisionTreeClassifier

import id3
from id3 import build_tree, outline, predict, predict_proba, prune
from test_id3 import (
    FIGURE_4_4,
    WATERMELON,
    WATERMELON_MISSING,
    assert_counts_add_up,
    generate_tables,
    get_row_count,
    iterate_nodes,
    make_alternating_table,
    make_threshold_outline,
    parse_table,
)

from ..samples import FIGURES, GROWTH_OPTIONS, ROOT, make_noisy_table, run_python


@pytest.mark.parametrize("figure", FIGURES)
def test_build_tree_reproduces_published_trees(figure):
    build_figure_tree, expected_outline = FIGURES[figure]
    assert outline(build_figure_tree()) == expected_outline


def test_build_tree_excludes_identifier_without_modifying_frame():
    data = pd.read_csv(ROOT / "watermelon.csv")
    with pytest.warns(
        UserWarning, match="excluded identifier column '编号'.*attributes"
    ) as records:
        assert outline(build_tree(data)) == FIGURE_4_4
    assert records[0].filename == __file__
    pd.testing.assert_frame_equal(data, pd.read_csv(ROOT / "watermelon.csv"))


def test_tree_is_independent_of_hash_seed():
    code = "import id3; print(ascii(id3.build_tree(id3.watermelon('2.0a'))))"
    printed = {run_python("-c", code, PYTHONHASHSEED=seed).stdout.decode().strip() for seed in "12"}
    assert printed == {ascii(build_tree(WATERMELON_MISSING))}


@pytest.mark.parametrize(
    ("criterion", "sklearn_criterion"), [("gain", "entropy"), ("gini", "gini")]
)
def test_thresholds_match_scikit_learn(criterion, sklearn_criterion):
    rng = np.random.default_rng(1)
    x = pd.DataFrame(rng.integers(0, 10_000, (5000, 4)))
    y = (x[0] + x[1] - x[2] + rng.integers(0, 9000, 5000)) // 6000
    sklearn_tree = DecisionTreeClassifier(criterion=sklearn_criterion, max_depth=3).fit(x, y).tree_
    tree = build_tree(x.assign(y=y), criterion=criterion, max_depth=3)
    splits = [
        (n.get("attribute", -2), n.get("threshold", -2), get_row_count(n))
        for n in iterate_nodes(tree)
    ]
    assert splits == list(
        zip(sklearn_tree.feature, sklearn_tree.threshold, sklearn_tree.n_node_samples)
    )


@given(generate_tables(), GROWTH_OPTIONS, st.booleans(), st.booleans())
@pytest.mark.filterwarnings("ignore:excluded|the tree splits on|unseen categor")
def test_invariants_hold_for_random_trees(data, options, two_way, mdl):
    tree = build_tree(data, two_way=two_way, **options | ({"criterion": "mdl"} if mdl else {}))
    assert_counts_add_up(tree)
    assert repr(id3.from_json(id3.to_json(tree))) == repr(tree)
    assert "np." not in repr(tree)
    shuffled = data.apply(lambda column: column.sample(frac=1, random_state=0).values)
    queries = pd.concat([data, shuffled])
    rows = queries.to_dict("records")
    probabilities = predict_proba(tree, queries)
    assert probabilities.sum(axis=1).tolist() == approx([1] * len(queries))
    assert probabilities.to_dict("records") == [approx(predict_proba(tree, row)) for row in rows]
    assert predict(tree, queries).tolist() == [predict(tree, row) for row in rows]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,y u,yes u,yes v,no", {"a": {"u": "yes", "v": "no"}}),
        ("x,y 1.0,n 1.0,y 1.0,y", "y"),
        ("a,y u,n u,y", "n"),
        ("a,b,y ,p,n ,q,y", {"b": {"p": "n", "q": "y"}}),
        ("x,y 1,n inf,y", make_threshold_outline("x", 1.0, "n", "y")),
        ("label,counts,branches u,p,n v,p,y", {"label": {"u": "n", "v": "y"}}),
        ("a,y <=30,n >60,y", {"a": {"<=30": "n", ">60": "y"}}),
        (
            "c,a,b,y k,p,p,n k,p,q,y k,q,p,y k,q,q,n",
            {"a": {"p": {"b": {"p": "n", "q": "y"}}, "q": {"b": {"p": "y", "q": "n"}}}},
        ),
    ],
)
def test_build_tree_on_minimal_tables(text, expected):
    assert outline(build_tree(parse_table(text))) == expected


@pytest.mark.parametrize(("weight_delta", "expected"), [(1e-11, "a"), (1e-6, "b")])
def test_scores_within_tolerance_tie(weight_delta, expected):
    data = parse_table("a,b,y p,p,n q,q,y p,q,y q,p,y")
    assert build_tree(data, weights=[1, 1, 1 + weight_delta, 1])["attribute"] == expected


@pytest.mark.parametrize("order", list(itertools.permutations(range(4))))
def test_threshold_never_separates_equal_values(order):
    tree = build_tree(parse_table("x,y 1,n 2,n 2,y 3,y").iloc[list(order)])
    assert [node["threshold"] for node in iterate_nodes(tree) if "branches" in node] == [1.5, 2.5]


@pytest.mark.parametrize("text", ["a,y u,k v,k", "a,y u,k", "y k k m"])
def test_single_leaf_supports_every_function(text):
    data = parse_table(text)
    tree = build_tree(data)
    assert (id3.depth(tree), id3.leaf_count(tree), predict(tree, {})) == (0, 1, "k")
    assert set(predict(tree, data)) == set(id3.rules(tree)["label"]) == {"k"}
    assert prune(tree) == prune(tree, data) == id3.from_json(id3.to_json(tree)) == tree
    assert all("k" in output for output in (id3.to_text(tree), id3.to_dot(tree)))
    assert prune(tree, max_leaves=1) == id3.pre_prune(tree, data) == tree


def test_root_records_non_default_criterion():
    assert "criterion" not in build_tree(WATERMELON)
    tree = build_tree(WATERMELON, criterion="gini")
    assert tree["criterion"] == prune(tree, max_leaves=1)["criterion"] == "gini"


@pytest.mark.parametrize(("values", "branches"), [(20, 20), (21, 2)])
def test_empty_branches_are_limited_to_20_categories(values, branches):
    other_rows = [("p", f"v{i}", "n") for i in range(values)] * 3
    data = pd.DataFrame([*other_rows, ("q", "v0", "y"), ("q", "v1", "m")], columns=["a", "b", "y"])
    assert len(build_tree(data)["branches"]["q"]["branches"]) == branches


def test_training_stops_at_depth_limit():
    with pytest.warns(UserWarning, match="depth limit of 200"):
        tree = build_tree(pd.DataFrame({"day": range(730), "weekend": np.arange(730) % 7 > 4}))
    assert id3.depth(tree) == 200


def test_every_function_works_at_depth_limit():
    data = make_alternating_table(201)
    tree = build_tree(data)
    assert id3.depth(tree) == 200
    assert tree == copy.deepcopy(tree) == pickle.loads(pickle.dumps(tree))
    assert tree == id3.from_json(id3.to_json(tree)) == prune(tree, data)
    assert id3.depth(prune(tree)) < 200 and id3.depth(id3.pre_prune(tree, data)) < 200
    assert predict_proba(tree, {"x": None}) == approx({0: 101 / 201, 1: 100 / 201})
    assert predict(tree, data.assign(x=np.nan)).tolist() == [0] * 201
    assert len(id3.rules(tree)) == str(outline(tree)).count("<") + 1
    assert id3.to_text(tree).count("\n") == id3.to_dot(tree).count("->") == 400


@pytest.mark.filterwarnings("ignore:target 'y' looks continuous")
def test_histogram_keys_may_exceed_32_bits():
    data = pd.DataFrame({"x": np.arange(100_000) * 2.0, "y": np.arange(100_000) // 100})
    splits = sorted(
        node["threshold"] for node in iterate_nodes(build_tree(data)) if "branches" in node
    )
    assert splits == list(range(199, 199_800, 200))


def test_dropping_tiny_fractions_preserves_totals():
    tree = build_tree(make_noisy_table(1500, missing_rate=0.4))
    assert_counts_add_up(tree)
    assert get_row_count(tree) == 1500
    assert min(n for node in iterate_nodes(tree) for n in node["counts"].values()) > 0.0014


@pytest.mark.parametrize(("rare_count", "receives_fraction"), [(4_100, True), (3_900, False)])
def test_min_fraction_is_capped_at_one_25th(rare_count, receives_fraction):
    tree = build_tree(parse_table("a,y u,n v,y ,m"), weights=[100_000 - rare_count, rare_count, 1])
    assert ("m" in tree["branches"]["v"]["counts"]) == receives_fraction


@pytest.mark.parametrize(("rare_count", "receives_fraction"), [(110, True), (90, False)])
def test_min_fraction_grows_with_row_count(rare_count, receives_fraction):
    tree = build_tree(parse_table("a,y u,n v,y ,m"), weights=[10_000 - rare_count, rare_count, 1])
    assert ("m" in tree["branches"]["v"]["counts"]) == receives_fraction
