"""check_tree against an independent ID3, and against the book's values."""

import json
import random

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import id3
from id3 import build_tree, check_tree, outline
from test_id3 import (
    FIGURE_4_4,
    WATERMELON,
    WATERMELON_MISSING,
    WATERMELON_NUMERIC,
    make_outline,
    parse_table,
)

from ..samples import make_noisy_table
from .student_id3 import BUGS, build_student_tree

CLEAR = (("纹理", "清晰"),)


def make_random_table(rng):
    return [
        {
            "a": rng.choice("pqr"),
            "b": rng.choice("uv"),
            "c": rng.choice("jklm"),
            "d": rng.choice("st"),
            "x": rng.choice([0.5, 1.5, 2.5, 4.5, 7.5]),
            "y": rng.choice("AABBC"),
        }
        for _ in range(rng.randint(8, 25))
    ]


def replace_branch(key, subtree, tree=FIGURE_4_4):
    return {"纹理": tree["纹理"] | {key: subtree}}


def list_errors(tree, data=WATERMELON, **options):
    errors = check_tree(tree, data, **options).errors
    return [(error.path, error.kind, error.actual, error.expected) for error in errors]


@pytest.mark.parametrize("bug", [None, *BUGS])
def test_check_tree_agrees_with_independent_id3(bug):
    invalid_count = 0
    for seed in range(40):
        rng = random.Random(seed)
        table = make_random_table(rng)
        tree, wrong_paths = build_student_tree(table, rng, bug)
        result = check_tree(tree, pd.DataFrame(table))
        assert {error.path for error in result.errors} == wrong_paths, seed
        assert result.is_valid == bool(result) == (not wrong_paths)
        depths = [len(error.path) for error in result.errors]
        assert depths == sorted(depths)
        invalid_count += bool(wrong_paths)
    assert invalid_count >= 5 if bug else invalid_count == 0


@pytest.mark.parametrize("criterion", ["gain", "gain_ratio", "gini", id3.gain_ratio])
@pytest.mark.parametrize("options", [{}, {"max_depth": 2}, {"min_gain": 0.3}])
def test_check_tree_accepts_the_result_of_build_tree(criterion, options):
    noisy_table = make_noisy_table(30, missing_rate=0.1)
    large_table = make_noisy_table(150)
    for data in (WATERMELON, WATERMELON_NUMERIC, WATERMELON_MISSING, noisy_table, large_table):
        tree = build_tree(data, criterion=criterion, **options)
        assert check_tree(tree, data, criterion=criterion, **options).errors == []


@pytest.mark.parametrize("criterion", ["gain", "gain_ratio", "gini"])
def test_check_tree_accepts_binary_splits_of_build_tree(criterion):
    for data in (WATERMELON, WATERMELON_MISSING, make_noisy_table(30)):
        tree = outline(build_tree(data, criterion=criterion, two_way=True))
        assert check_tree(tree, data, criterion=criterion, two_way=True).errors == []


def test_check_tree_rejects_suboptimal_subsets():
    tree = {"纹理": {("模糊",): "否", ("清晰", "稍糊"): "是"}}
    [(path, kind, _, expected)] = list_errors(tree, max_depth=1, two_way=True)
    assert (path, kind, expected) == ((), "wrong_subsets", [(("清晰",), ("稍糊", "模糊"))])


def test_check_tree_comments_on_a_suboptimal_attribute():
    tree = replace_branch("清晰", make_outline("敲声", "浊响 沉闷", "清脆"))
    result = check_tree(tree, WATERMELON)
    assert str(result).splitlines() == [
        "The tree is not valid.",
        "纹理 = 清晰 (rows 1, 2, 3, 4, 5, 6, 8, 10, 15): "
        "敲声 has gain 0.331; expected 根蒂, 脐部 or 触感 (0.458).",
    ]
    expected_scores = {"色泽": 0.043, "根蒂": 0.458, "敲声": 0.331, "脐部": 0.458, "触感": 0.458}
    assert result.errors[0].scores == approx(expected_scores, abs=0.001)
    chinese = str(check_tree(tree, WATERMELON, language="zh"))
    assert "敲声 的信息增益为 0.331；应选 根蒂、脐部 或 触感（0.458）" in chinese


@pytest.mark.parametrize(
    ("key", "subtree", "kind", "actual", "expected"),
    [
        ("清晰", "是", "premature_leaf", "是", ["根蒂", "脐部", "触感"]),
        ("模糊", "是", "wrong_label", "是", ["否"]),
        ("模糊", make_outline("触感", no="硬滑 软粘"), "split_of_pure_node", "触感", ["否"]),
        ("稍糊", make_outline("纹理", no="稍糊"), "suboptimal_attribute", "纹理", ["触感"]),
        (
            "稍糊",
            make_outline("touch", "软粘"),
            "unknown_attribute",
            "touch",
            list(WATERMELON)[:-1],
        ),
        ("new", "是", "unknown_category", "new", ["清晰", "稍糊", "模糊"]),
    ],
)
@pytest.mark.parametrize("language", ["en", "zh"])
def test_check_tree_names_the_kind_of_error(key, subtree, kind, actual, expected, language):
    tree = replace_branch(key, subtree)
    assert list_errors(tree) == [((("纹理", key),), kind, actual, expected)]
    assert f"纹理 = {key}" in str(check_tree(tree, WATERMELON, language=language))


def test_check_tree_reports_a_missing_branch_and_still_checks_its_siblings():
    tree = {"纹理": {"清晰": "是", "稍糊": FIGURE_4_4["纹理"]["稍糊"]}}
    assert [error[:2] for error in list_errors(tree)] == [
        (CLEAR, "premature_leaf"),
        ((("纹理", "模糊"),), "missing_branch"),
    ]


def test_check_tree_rejects_a_split_beyond_the_limits():
    assert list_errors(FIGURE_4_4, min_gain=0.4) == [((), "split_beyond_limit", "纹理", ["否"])]
    assert list_errors(FIGURE_4_4, max_depth=1)[0][:2] == (CLEAR, "split_beyond_limit")


def test_check_tree_warns_about_an_omitted_empty_branch():
    data = parse_table("a,b,y p,u,yes p,u,yes p,v,no q,u,no q,u,no q,u,no q,w,no")
    result = check_tree({"a": {"p": {"b": {"u": "yes", "v": "no"}}, "q": "no"}}, data)
    assert result.is_valid
    [warning] = result.warnings
    assert (warning.path, warning.expected) == ((("a", "p"), ("b", "w")), ["yes"])
    wrong_tree = {"a": {"p": {"b": {"u": "yes", "v": "no", "w": "no"}}, "q": "no"}}
    assert "its parent's majority class, yes" in str(check_tree(wrong_tree, data))


def test_check_tree_lists_the_ties_of_figure_4_4():
    ties = check_tree(FIGURE_4_4, WATERMELON).ties
    assert [tie.expected for tie in ties] == [["根蒂", "脐部", "触感"], ["色泽", "触感"]]


@pytest.mark.parametrize(("threshold", "is_valid"), [(0.381, True), (0.36, True), (0.35, False)])
def test_check_tree_accepts_a_threshold_with_the_same_partition(threshold, is_valid):
    subtree = {f"密度<={threshold}": {"是": "否", "否": "是"}}
    expected = [] if is_valid else [(CLEAR, "wrong_threshold", threshold, [0.3815])]
    assert list_errors(replace_branch("清晰", subtree), WATERMELON_NUMERIC) == expected


@pytest.mark.parametrize(
    "branches",
    [
        {"<=0.381": "否"},
        {"<=0.381": "否", ">0.5": "是"},
        {0.243: "否", 0.697: "是"},
    ],
)
def test_check_tree_requires_a_threshold_for_a_continuous_attribute(branches):
    tree = replace_branch("清晰", {"密度": branches})
    expected = (CLEAR, "wrong_threshold", tuple(branches), [0.3815])
    assert list_errors(tree, WATERMELON_NUMERIC) == [expected]
    assert "its best one here is 0.3815" in str(check_tree(tree, WATERMELON_NUMERIC))


def test_check_tree_rejects_one_branch_per_continuous_value():
    tree = {"密度": dict(zip(WATERMELON_NUMERIC["密度"], WATERMELON_NUMERIC["好瓜"]))}
    assert "密度 is numeric, and needs a threshold" in str(check_tree(tree, WATERMELON_NUMERIC))


def test_check_tree_rejects_merged_categories_in_a_multiway_tree():
    tree = {"纹理": {("清晰",): FIGURE_4_4["纹理"]["清晰"], ("稍糊", "模糊"): "否"}}
    [(path, kind, actual, _)] = list_errors(tree)
    assert (path, kind, actual) == ((), "wrong_subsets", ("稍糊", "模糊"))
    assert "one branch per category" in str(check_tree(tree, WATERMELON))


def test_check_tree_accepts_each_tied_threshold():
    data = pd.DataFrame({"x": [1.5, 2.5, 3.5, 4.5], "y": list("abba")})
    result = check_tree({"x < 4": [{"x >= 2": ["b", "a"]}, "a"]}, data)
    assert result.is_valid and result.ties[0].expected == [2.0, 4.0]


def test_check_tree_accepts_a_leaf_or_a_split_at_zero_gain():
    data = parse_table("a,b,y p,u,0 p,v,1 q,u,1 q,v,0")
    tree = {"b": {"u": {"a": {"p": 0, "q": 1}}, "v": {"a": {"p": 1, "q": 0}}}}
    assert all(check_tree(candidate, data) for candidate in (tree, 0, {"label": 1}))


def test_check_tree_treats_integer_codes_as_categories_even_after_json():
    data = WATERMELON.apply(lambda column: pd.factorize(column)[0])
    tree = outline(build_tree(data.astype("category")))
    assert check_tree(tree, data) and check_tree(json.loads(json.dumps(tree)), data)


def test_check_tree_keeps_comparisons_as_categories_of_a_text_column():
    data = pd.DataFrame({"age": ["<=30", ">30"], "y": [np.True_, np.False_]})
    assert check_tree({"age": {"<=30": np.True_, ">30": np.False_}}, data)


def test_check_tree_names_another_criterion_that_fits():
    # a and b both have gain 1, but their intrinsic values are 2 and 1.
    data = parse_table("a,b,y p,u,k q,u,k r,v,m s,v,m")
    tree = {"a": {"p": "k", "q": "k", "r": "m", "s": "m"}}
    result = check_tree(tree, data, criterion="gain_ratio")
    assert not result.is_valid
    assert "It is valid with criterion='gain' or criterion='gini'." in str(result)


def test_check_tree_rejects_invalid_options():
    with pytest.raises(ValueError, match="language must be one of 'en', 'zh', got 'fr'"):
        check_tree(FIGURE_4_4, WATERMELON, language="fr")
    with pytest.raises(ValueError, match="criterion must be .* got 'mdl'"):
        check_tree(FIGURE_4_4, WATERMELON, criterion="mdl")
