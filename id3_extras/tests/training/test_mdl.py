"""Training with the minimum description length criterion."""

import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import id3
from id3 import build_tree, outline, predict, predict_proba, prune
from test_id3 import get_row_count, iterate_nodes, make_threshold_outline, parse_table

from ..samples import MARCH, MDL_OPTIONS, make_noisy_table, predict_as_row_and_frame
from .mdl_oracle import build_expected_tree, to_canonical_tree


def build_mdl_tree(data, **options):
    return build_tree(data, **MDL_OPTIONS | options)


def list_conditions(tree):
    return id3.rules(tree)["condition"].tolist()


@pytest.mark.parametrize("two_way", [False, True])
@pytest.mark.parametrize("seed", range(30))
def test_mdl_matches_oracle(seed, two_way):
    rng = np.random.default_rng(seed)
    data = make_noisy_table([60, 150, 300][seed % 3], seed, missing_rate=[0, 0.15][seed % 2])
    data["x"] = data["x"].round(1)
    data.insert(0, "wide", rng.choice(list("ghijklm"), len(data), p=np.arange(1, 8) / 28))
    data["y"] = (data["y"] + data["wide"].isin(["g", "l"]) + data["z"].isna()) % (2 + seed % 5)
    assert to_canonical_tree(build_mdl_tree(data, two_way=two_way)) == build_expected_tree(
        data, two_way
    )


@pytest.mark.parametrize("two_way", [False, True])
def test_mdl_selects_net_gain_over_gain_ratio(two_way):
    y = np.arange(400) < 200
    data = pd.DataFrame({"rare": np.arange(400) < 60, "even": y ^ (np.arange(400) % 4 == 0)})
    data = data.assign(noise=np.arange(400) % 3, y=y)
    assert build_tree(data, criterion="gain_ratio")["attribute"] == "rare"
    assert id3.gain(data, "rare") < id3.gain(data, "even")
    assert build_mdl_tree(data, two_way=two_way)["attribute"] == "even"


@pytest.mark.parametrize("two_way", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_mdl_tree_is_independent_of_row_order(seed, two_way):
    data = make_noisy_table(300, seed, missing_rate=0.1)
    data.insert(0, "wide", np.random.default_rng(seed).choice(list("ghijklmnopqr"), len(data)))
    data["y"] = (data["y"] + 3 * data["wide"].isin(list("ghij"))) % (2 + seed)
    tables = [data, data.sample(frac=1, random_state=seed)]
    first, second = (id3.to_json(build_mdl_tree(table, two_way=two_way)) for table in tables)
    assert first == second


@pytest.mark.parametrize(("outlier_index", "leaves"), [(0, 2), (4, 1)])
def test_mdl_penalizes_threshold(outlier_index, leaves):
    # Among 9 values a split costs 3 + 1 bits. An outlier costs 4.53; 3.61 remain if central.
    data = pd.DataFrame({"x": np.arange(9) + 0.5, "y": np.arange(9) == outlier_index})
    assert id3.leaf_count(build_tree(data, criterion="mdl")) == leaves


def test_mdl_penalizes_attribute_choice():
    # The split saves 4 bits. It costs 1 bit, and 3 more to identify one of 8 attributes.
    data = parse_table("a,y u,n u,n v,y v,y")
    copies = [data.assign(**dict.fromkeys(names, data["a"])) for names in ("bcdefg", "bcdefgh")]
    assert [id3.leaf_count(build_tree(c, "y", criterion="mdl")) for c in copies] == [2, 1]


def test_mdl_learns_interaction_and_ignores_noise():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(list(itertools.product("pqr", "pqr")) * 40, columns=["a", "b"])
    equal = data.assign(y=data["a"] == data["b"])
    assert id3.gain(equal, "a") == 0
    assert id3.accuracy(build_tree(equal, **MDL_OPTIONS), equal) == 1
    noise = data.assign(x=rng.random(360), c=rng.integers(0, 40, 360).astype(str))
    assert id3.leaf_count(build_tree(noise.assign(y=rng.random(360) < 0.3), **MDL_OPTIONS)) == 1


@pytest.mark.parametrize("two_way", [False, True])
@pytest.mark.parametrize("classes", [2, 3, 6, 20])
def test_random_labels_give_single_leaf(classes, two_way):
    rng = np.random.default_rng(classes)
    numbers = pd.DataFrame(rng.integers(0, 5, (2000, 5)))
    for data in (numbers, numbers.astype(str)):
        tree = build_mdl_tree(data.assign(y=rng.integers(0, classes, 2000)), two_way=two_way)
        assert id3.leaf_count(tree) == 1


@pytest.mark.parametrize("values", [10, 50, 200])
def test_high_cardinality_noise_is_not_split(values):
    rng = np.random.default_rng(values)
    data = pd.DataFrame(
        {"noise": rng.integers(0, values, 1000).astype(str), "a": rng.random(1000) < 0.5}
    )
    data["y"] = rng.random(1000) < np.where(data["a"], 0.65, 0.35)
    assert outline(build_mdl_tree(data, two_way=False)) == {"a": {False: False, True: True}}


def test_small_subsets_have_low_penalty():
    rows = [("A", i < 90) for i in range(100)] + [("B", i < 10) for i in range(100)]
    rows += [(f"rare {i}", y) for i in range(100) for y in (True, False)]
    tree = build_mdl_tree(pd.DataFrame(rows, columns=["a", "y"]))
    probabilities = predict_proba(tree, pd.DataFrame({"a": ["A", "B", "rare 7", "new"]}))[True]
    assert probabilities.tolist() == approx([0.9, 0.1, 0.5, 0.5], abs=0.025)
    assert sorted(list_conditions(tree)) == ["a = A", "a = B", "a not in {A, B}"]


# Missing values -----------------------------------------------------------------------------------


@pytest.mark.parametrize("two_way", [False, True])
@pytest.mark.parametrize(
    "known", [np.arange(100) + 0.5, [7] * 100, ["k"] * 100, MARCH[[0, 9] * 50]]
)
def test_missingness_can_be_a_split(known, two_way):
    data = pd.DataFrame({"income": [*known, *[None] * 100], "y": ["good"] * 100 + ["bad"] * 100})
    tree = id3.from_json(id3.to_json(build_mdl_tree(data, two_way=two_way)))
    assert id3.accuracy(tree, data) == id3.accuracy(tree, data[:100]) == 1
    assert list_conditions(tree)[0] == "income is missing"
    assert [predict(tree, data.iloc[row]) for row in (0, 150)] == ["good", "bad"]


@pytest.mark.parametrize(
    ("label", "expected"),
    [("n", ["x <= 1.5 or missing", "x > 1.5"]), ("y", ["x <= 1.5", "x > 1.5 or missing"])],
)
def test_missing_values_follow_better_branch(label, expected):
    tree = build_mdl_tree(parse_table("x,y" + f" 1,n 2,y ,{label}" * 10))
    assert list_conditions(tree) == expected
    assert sorted(id3.rules(tree)["rows"]) == [10, 20]
    assert predict_as_row_and_frame(tree, {"x": None}) == label


def test_missing_value_is_distributed_if_unseen_in_training():
    tree = build_mdl_tree(parse_table("x,y" + " 1,n 1,n 1,n 2,y" * 10))
    # (0 + 5/4) / 35 on the left, and (10 + 5/4) / 15 on the right
    assert predict_proba(tree, {"x": None})["y"] == approx(3 / 4 / 28 + 1 / 4 * 3 / 4)


@pytest.mark.parametrize("two_way", [False, True])
@pytest.mark.parametrize("leaves", [3, 99])
@pytest.mark.filterwarnings("ignore:merged categories", "ignore:unseen categor")
def test_row_frame_and_rule_predictions_agree(two_way, leaves):
    data, test_data = (make_noisy_table(1500, seed, missing_rate=0.2) for seed in (1, 2))
    data["y"] = (data["y"] + (data["z"].isna() & (data["b"] == "q"))) % 3
    test_data = test_data.replace({"a": {"s": "new"}})
    tree = prune(build_mdl_tree(data, two_way=two_way), max_leaves=leaves)
    assert id3.from_json(id3.to_json(tree)) == tree
    assert {type(rows) for node in iterate_nodes(tree) for rows in node["counts"].values()} == {int}
    probabilities = predict_proba(tree, test_data)
    rows = test_data.to_dict("records")
    assert probabilities.to_dict("records") == [approx(predict_proba(tree, row)) for row in rows]
    assert predict(tree, test_data).tolist() == [predict(tree, row) for row in rows]
    assert predict(tree, test_data).tolist() == probabilities.idxmax(axis=1).tolist()
    assert 0 < probabilities.min(axis=None) and probabilities.max(axis=None) < 1
    # The training rows match the row count and the probabilities of each rule.
    actual = Counter(predict_proba(tree, data)[0].round(9))
    rules = id3.rules(tree).query("rows > 0")
    assert actual == rules.groupby(rules["P(0)"].round(9))["rows"].sum().to_dict()
    for pruned in (prune(tree), prune(tree, test_data), prune(tree, alpha=30)):
        assert id3.from_json(id3.to_json(pruned)) == pruned and pruned["prior"] == 5


# Values -------------------------------------------------------------------------------------------


@pytest.mark.filterwarnings("ignore::id3.UnseenCategoryWarning")
def test_other_columns_decide_for_unseen_category():
    rows = itertools.product(["FR", "DE", "UK", "US"], [20, 60], range(10))
    data = pd.DataFrame(rows, columns=["country", "age", "y"])
    data["y"] = np.select([data["country"] == "US", data["age"] > 40], ["us", "old"], "young")
    tree = build_mdl_tree(data)
    assert "country in {DE, FR, UK} and age > 40.0" in list_conditions(tree)
    assert [predict_as_row_and_frame(tree, {"country": "JP", "age": age}) for age in (20, 60)] == [
        "young",
        "old",
    ]
    for rows in ({"country": 81, "age": 20}, parse_table("country,age 81,20")):
        with pytest.raises(ValueError, match="column 'country' must have the type.*got 81"):
            predict(tree, rows)


def test_subset_lists_most_frequent_categories_first():
    tree = build_mdl_tree(parse_table("a,y" + " p,n q,n q,n q,n r,n r,n s,y t,y t,y" * 9))
    assert list(tree["branches"]) == [("q", "r", "p"), ("t", "s")]
    assert list_conditions(tree) == ["a in {q, r, p}", "a in {t, s}"]


def test_ordinal_split_respects_order():
    sizes = pd.CategoricalDtype(["XS", "S", "M", "L", "XL"], ordered=True)
    data = parse_table("size,y" + " XS,no M,no L,yes XL,other" * 20).astype({"size": sizes})
    tree = build_mdl_tree(data)
    assert outline(tree) == {
        "size": {("XS", "S", "M"): "no", ("L", "XL"): {"size": {("L",): "yes", ("XL",): "other"}}}
    }
    assert predict_as_row_and_frame(tree, {"size": "S"}) == "no"


@pytest.mark.parametrize("template", ["2026-03-{:02}", "2026/3/{}", "2026/03/{:02} 0:00"])
def test_iso_date_text_gets_threshold(template):
    days = list(map(template.format, MARCH.day))
    data = pd.DataFrame({"a": "u", "day": days, "y": ["a"] * 18 + ["b"] * 12})
    tree = build_mdl_tree(data)
    assert outline(tree) == make_threshold_outline("day", "2026-03-18", "a", "b")
    assert predict_as_row_and_frame(tree, {"day": "2026-04-15"}) == "b"
    assert "threshold" not in build_mdl_tree(
        parse_table("code,y" + " 2026-13-45,a 2026-01-01,b" * 9)
    )


# Weights ------------------------------------------------------------------------------------------


def make_imbalanced_table(seed=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.random((2000, 4)), columns=list("abcd"))
    return data.assign(y=rng.random(2000) < np.where(data["a"] > 0.8, 0.2, 0.02))


@pytest.mark.parametrize("large_weight", [5, 20, 20.01, 200])
@pytest.mark.parametrize("factor", [1, 10, 0.003])
def test_class_weights_do_not_change_splits(large_weight, factor):
    data = make_imbalanced_table()
    unweighted = build_mdl_tree(data)
    tree = build_mdl_tree(data, weights=factor * np.where(data["y"], large_weight, 1))
    assert list_conditions(tree) == list_conditions(unweighted) and id3.leaf_count(tree) == 2
    for node, unweighted_node in zip(iterate_nodes(tree), iterate_nodes(unweighted)):
        odds = unweighted_node["counts"][True] / unweighted_node["counts"][False]
        assert node["counts"][True] / node["counts"][False] == approx(large_weight * odds)
    assert tree["weighted"] and get_row_count(tree) == approx(2000)


def test_only_integer_weight_column_counts_rows():
    data = parse_table("a,y u,n u,n u,y v,n v,y v,y")
    assert build_mdl_tree(data, weights=[10] * 6) == build_mdl_tree(data)
    counted = build_mdl_tree(data.assign(n=10), weights="n")
    assert counted == build_mdl_tree(pd.concat([data] * 10)) and id3.leaf_count(counted) == 2


@pytest.mark.parametrize("as_column", [False, True])
def test_survey_weights_affect_splits_but_not_pruning(as_column):
    data = make_imbalanced_table()
    weights = 1000 * np.random.default_rng(1).lognormal(size=2000)
    tree = (
        build_mdl_tree(data.assign(w=weights), weights="w")
        if as_column
        else build_mdl_tree(data, weights=weights)
    )
    assert id3.leaf_count(tree) == 2 and tree["threshold"] == approx(0.8, abs=0.03)
    both = parse_table("a,b,y" + " p,p,n q,q,y" * 20 + " p,q,n q,p,y p,q,y q,p,n" * 5)
    large_weight = [np.where((both[name] == "q") == (both["y"] == "y"), 9, 1) for name in "ab"]
    assert [build_mdl_tree(both, weights=w, max_depth=1)["attribute"] for w in large_weight] == [
        "a",
        "b",
    ]


@pytest.mark.parametrize("pruning", [id3.prune, id3.pre_prune])
def test_validation_rows_are_reweighted_for_weighted_tree(pruning):
    data = parse_table("a,y" + " p,good" * 400 + " q,good" * 80 + " q,bad" * 20)
    weights = np.where(data["y"] == "bad", 24.0, 1.0)
    tree = build_mdl_tree(data, weights=weights)
    assert outline(pruning(tree, data)) == {"a": {("p",): "good", ("q",): "bad"}}
    solution = id3.explain(data, validation=data, weights=weights, brief=True, **MDL_OPTIONS)
    balanced_accuracy = (400 / 480 + 1) / 2
    assert solution.count(f"{balanced_accuracy:.1%} (458.333/500)       2") == 3
