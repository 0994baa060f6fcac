"""The worked solution for the MDL criterion, against values that are computed here."""

import re
from math import log2

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import id3
from test_id3 import generate_tables

BOTH_SPLIT_TYPES = pytest.mark.parametrize("two_way", [False, True])
GRADES = pd.CategoricalDtype(["A", "B", "C", "D"], ordered=True)


def make_repeated_table(**columns):
    """Return each row four times, so that a split can outweigh its penalty."""
    frame = pd.DataFrame({name: list(values) for name, values in columns.items()})
    return pd.concat([frame] * 4, ignore_index=True)


def explain_in_both_languages(data, **options):
    """Return the solution in English and in Chinese, pruned by its own rows."""
    options |= {"criterion": "mdl", "validation": data}
    english, chinese = (id3.explain(data, language=name, **options) for name in ("en", "zh"))
    assert english.encode("cp1252") and chinese.encode("gbk")
    return " ".join(english.split()), " ".join(chinese.split())


def compute_entropy(*sizes):
    return -sum(size / sum(sizes) * log2(size / sum(sizes)) for size in sizes)


@BOTH_SPLIT_TYPES
@pytest.mark.parametrize(
    ("classes", "condition", "side", "chinese_side"),
    [("kkmmm", "x > 2.5", "above", "较大一侧"), ("kkmmk", "x <= 2.5", "below", "较小一侧")],
)
def test_missing_values_follow_one_branch(two_way, classes, condition, side, chinese_side):
    data = make_repeated_table(x=[1, 2, 3, 4, None], b="pqpqp", y=classes)
    english, chinese = explain_in_both_languages(data, two_way=two_way)
    penalty = log2(2 * 3 + 1) / 20  # 3 thresholds × 2 missing branches, or missing against known
    gain = compute_entropy(2, 3)
    assert f"x 2.5 {side} {gain:.3f} {penalty:.3f} {gain - penalty:.3f}" in english
    assert f"({condition} or missing): Leaf {classes[-1]}" in english
    assert f"({condition} or missing) -> {classes[-1]}" in english.split("Pre-pruning")[1]
    assert f"x 2.5 {chinese_side}" in chinese
    assert "go down the branches" not in english and "each fraction is scored" not in english


def test_thresholds_are_scored_with_missing_branch():
    english, _ = explain_in_both_languages(make_repeated_table(x=[1, 2, 3, 4, None], y="kkmmm"))
    lowest = compute_entropy(2, 3) - 4 / 5 * compute_entropy(1, 3)
    highest = compute_entropy(2, 3) - 3 / 5 * compute_entropy(2, 1)
    assert f"1.5 {lowest:.3f} 2.5 {compute_entropy(2, 3):.3f} 3.5 {highest:.3f}" in english
    assert "Sorted values: {1, 2, 3, 4}" in english and "Missing values count on" in english


@pytest.mark.parametrize(
    ("values", "two_way"), [([1, 2], False), ([1, 2], True), (["p", "q"], True), ([7, 7], False)]
)
def test_missingness_is_a_split(values, two_way):
    data = make_repeated_table(x=[*values, None, None], b="pqpq", y="kkmm")
    english, chinese = explain_in_both_languages(data, two_way=two_way)
    assert "x missing or not own branch 1.000" in english
    assert "x is missing: Leaf m" in english and "x is not missing: Leaf k" in english
    assert "x 是否缺失 单独分支 1.000" in chinese


def test_multiway_split_has_branch_for_missing():
    english, _ = explain_in_both_languages(
        make_repeated_table(x=["p", "q", None, None], b="pqpq", y="kkmm")
    )
    assert f"x own branch 1.000 {2 / 16:.3f}" in english  # two bits for a third branch


def test_subsets_show_missing_branch():
    data = make_repeated_table(c=["p", "q", "r", None], b="sttt", y="kkmm")
    english, chinese = explain_in_both_languages(data, two_way=True)
    assert "c {r} / {p, q} {r} 1.000" in english
    assert "(c = r or missing): Leaf m" in english and "c in {p, q}: Leaf k" in english
    assert "c ∈ {p, q}：8 个样例（k：8）" in chinese


def test_ordinal_split_lists_reachable_categories():
    data = make_repeated_table(g="AAABCD", y="kkkmmk").astype({"g": GRADES})
    english, chinese = explain_in_both_languages(data, two_way=True)
    assert "The best split in the order of its values: g = A: D1" in english
    assert "g in {B, C}: D1" in english and "g in {B, C}: Leaf m" in english
    assert "{A, B, C}" not in english and "按取值的顺序二分" in chinese
    assert "in the order of its values" not in explain_in_both_languages(data)[0]


@BOTH_SPLIT_TYPES
def test_tie_resolved_by_smoothing_is_explained(two_way):
    data = make_repeated_table(a="ppqqqqqq", y="kmmmmmmm")
    english, chinese = explain_in_both_languages(data, two_way=two_way)
    k = (4 + 5 * 4 / 32) / (8 + 5)  # five rows are added in the parent's proportions
    assert "a = p: Leaf m" in english
    assert (
        english.count(f"(k: {k:.3f}, m: {1 - k:.3f}), so m is most probable") == 2
    )  # and in pruning
    assert f"（k：{k:.3f}，m：{1 - k:.3f}），故取“m”" in chinese
    assert "the first in" not in english and "排序在前" not in chinese


def test_non_majority_label_is_explained():
    data = pd.DataFrame({"a": list("p" * 5 + "q" * 40), "y": list("kkkmm" + "m" * 40)})
    english, _ = explain_in_both_languages(data)
    k = (3 + 5 * 3 / 45) / (5 + 5)
    assert f"(k: 3, m: 2). Smoothing toward its parent gives (k: {k:.3f}," in english


def test_remaining_tie_goes_to_first_class():
    english, _ = explain_in_both_languages(make_repeated_table(a="ppqqrr", y="kmkkmm"))
    assert "8 rows (k: 4, m: 4). The classes tie, and the first in sorted order wins: k." in english
    english, _ = explain_in_both_languages(
        make_repeated_table(a="pppqqqqqq", y="nkmkkkmmm"), min_gain=0
    )
    assert "gives a tie (k: " in english and "first in sorted order wins: k" in english


@BOTH_SPLIT_TYPES
def test_class_weights_are_explained(two_way):
    data = make_repeated_table(a="ppqq", y="kkmm")
    english, chinese = explain_in_both_languages(data, two_way=two_way, weights=[3, 3, 1, 1] * 4)
    assert "these class weights: k: 1.5, m: 0.5." in english and "k：1.5，m：0.5" in chinese
    assert "16 rows (k: 8, m: 8) Ent(D)" in english
    assert "a = p: Leaf k, as its rows are all of one class; 12 rows (k: 12)" in english.replace(
        "a not in {q}", "a = p"
    )
    counted, _ = explain_in_both_languages(
        data.assign(n=[3, 3, 1, 1] * 4), two_way=two_way, weights="n"
    )
    assert "32 rows (k: 24, m: 8) Ent(D)" in counted and "class weights" not in counted


@given(generate_tables(), st.booleans(), st.booleans())
@pytest.mark.filterwarnings("ignore:excluded", "ignore:unseen categor")
def test_solution_matches_random_tree_and_pruning(data, two_way, is_ordered):
    if is_ordered:
        data = data.astype({"a": pd.CategoricalDtype(ordered=True)})
    training = pd.concat([data] * 4, ignore_index=True)
    validation = data.assign(y=data["y"].to_numpy()[::-1])
    tree = id3.build_tree(training, criterion="mdl", two_way=two_way)
    text = id3.explain(training, validation=validation, criterion="mdl", two_way=two_way)
    trees = [tree, id3.pre_prune(tree, validation), id3.prune(tree, validation)]
    summary = re.findall(r"\(([\d.]+)/\d+\) +(\d+)$", text, re.M)
    assert [int(leaves) for _, leaves in summary] == list(map(id3.leaf_count, trees))
    if "each fraction is scored" not in text:
        correct_counts = [id3.accuracy(each, validation) * len(validation) for each in trees]
        assert [float(rows) for rows, _ in summary] == pytest.approx(correct_counts)
    for before, terms, result in re.findall(r"Gain\(D, \w\) = (\S+) - \((.*)\) = (\S+)", text):
        if "..." not in terms:
            after = eval(terms.replace("×", "*"))
            assert float(before) - after == pytest.approx(float(result), abs=0.002)
