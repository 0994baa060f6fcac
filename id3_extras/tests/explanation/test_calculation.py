"""The worked solution, against the values printed by Zhou Zhihua and by Li Hang."""

import datetime
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from toolz import interleave

import id3
from id3 import build_tree, prune
from test_id3 import (
    FIGURE_4_5_ATTRIBUTES,
    VALIDATION_SET,
    WATERMELON,
    WATERMELON_MISSING,
    WATERMELON_NUMERIC,
    WEATHER,
    generate_tables,
    iterate_nodes,
    make_alternating_table,
    parse_table,
)

from ..samples import GROWTH_OPTIONS, make_noisy_table

TRAINING = WATERMELON.drop(index=VALIDATION_SET.index)
LOANS = parse_table(  # Li Hang's table 5.1
    "年龄,有工作,有自己的房子,信贷情况,类别 青年,否,否,一般,否 青年,否,否,好,否 青年,是,否,好,是 "
    "青年,是,是,一般,是 青年,否,否,一般,否 中年,否,否,一般,否 中年,否,否,好,否 中年,是,是,好,是 "
    "中年,否,是,非常好,是 中年,否,是,非常好,是 老年,否,是,非常好,是 老年,否,是,好,是 "
    "老年,是,否,好,是 老年,是,否,非常好,是 老年,否,否,一般,否"
)


def explain_on_one_line(data, **options):
    return " ".join(id3.explain(data, **options).split())


def explain_root(data, **options):
    return id3.explain(data, **options).split("\n\n")[1]


def parse_thresholds(text):
    """Read each table of thresholds down its columns."""
    pairs = []
    for lines in re.findall(r"^    t  +Gain.*\n((?:.*\n)+?)    The best is", text, re.M):
        rows = [re.findall(r"(\S.*?)  +(\d\.\d{3})", line) for line in lines.splitlines()]
        pairs += interleave(rows)
    return pairs


@pytest.mark.parametrize(
    ("data", "options", "phrases"),
    [
        (WATERMELON, {}, ["根蒂 0.855 0.143", "敲声 0.857 0.141", "纹理 0.617 0.381"]),
        (
            WATERMELON,
            {},
            ["脐部 0.708 0.289", "触感 0.991 0.006", "色泽 0.721 0.043", "0.433 0.331"],
        ),
        (
            WATERMELON,
            {},
            ["根蒂, 脐部, 触感 tie at 0.458", "all of one class", "its parent's label"],
        ),
        (WATERMELON, {}, ["D1 = {1, 4, 6, 10, 13, 17}, 6 rows (是: 3, 否: 3)"]),
        (WATERMELON, {}, ["Ent(D2) = -(4/6 × log2(4/6) + 2/6 × log2(2/6)) = 0.918"]),
        (WATERMELON, {}, ["0.998 - (6/17 × 1.000 + 6/17 × 0.918 + 5/17 × 0.722) = 0.108"]),
        (WATERMELON, {"attributes": ["色泽"]}, ["no attribute", "The classes tie"]),
        (WATERMELON, {"max_depth": 1}, ["Leaf 是, as it is at max_depth"]),
        (WATERMELON, {"min_gain": 0.5}, ["Leaf 否, as the best gain is below min_gain"]),
        (WATERMELON, {"min_rows": "60%"}, ["at least 10.2 rows", "branches of min_rows"]),
        (WATERMELON, {"criterion": "gini"}, ["9/17 × 0.346 + 5/17 × 0.320 + 3/17 × 0.000 = 0.277"]),
        (WATERMELON, {"criterion": "gini"}, ["Split on 纹理: it has the lowest Gini index."]),
        (WATERMELON, {"criterion": "gain_ratio"}, ["log2(12/17) + 5/17 × log2(5/17)) = 0.874"]),
        (WATERMELON, {"weights": [2] + [1] * 16}, ["{1 (2), 4, 6, 10, 13, 17}, 7 rows"]),
        (WATERMELON_NUMERIC, {}, ["密度 0.3815 0.735 0.262", "Split on 密度 at 0.3815"]),
        (WATERMELON_NUMERIC, {"criterion": "mdl"}, ["It takes 4 bits", "0.349 - 4/17 = 0.114"]),
        (
            WATERMELON,
            {"criterion": "mdl", "two_way": True},
            ["Leaf 否, as its best split, with those"],
        ),
        (
            WATERMELON_MISSING,
            {},
            ["-(6/14 × log2(6/14) + 8/14 × log2(8/14)) = 0.985", "14/17 × 0.306 = 0.252"],
        ),
        (
            WATERMELON_MISSING,
            {},
            ["{8, 10}, go down the branches with weights 7/15, 5/15, 3/15", "8 (0.467)"],
        ),
        (
            WATERMELON_MISSING,
            {"criterion": "gini"},
            ["Split on 纹理: it has the highest Gini gain."],
        ),
        (WEATHER, {"criterion": "gain_ratio"}, ["0.247/1.577 = 0.156", "average gain (0.119)"]),
    ],
)
def test_solution_contains_expected_text(data, options, phrases):
    text = explain_on_one_line(data, **options)
    assert [phrase for phrase in phrases if phrase not in text] == []


def test_li_hang_example_5_2():
    root = explain_root(LOANS)
    assert re.findall(r"Ent\(D\) = .* = (.*)", root) == ["0.971"]
    assert re.findall(r"Gain\(D, .* = (.*)", root) == ["0.083", "0.324", "0.420", "0.363"]


def test_li_hang_example_5_4():
    text = id3.explain(LOANS, criterion="gini", two_way=True)
    root = text.split("\n\n")[1]
    one_versus_rest = {
        value: float(index) for value, index in re.findall(r"= (\w+): Gini_.* = (.*)", root)
    }
    printed = {"青年": 0.44, "中年": 0.48, "老年": 0.44, "非常好": 0.36, "好": 0.47, "一般": 0.32}
    assert one_versus_rest == approx(printed, abs=0.005)
    best = re.findall(r"^ +Gini_index.* = (.*)", root, re.M)
    assert list(map(float, best)) == approx([0.44, 0.32, 0.27, 0.32], abs=0.005)
    assert re.findall(r"Split on (\w+)", text) == ["有自己的房子", "有工作"]


def test_thresholds_match_section_4_4_1():
    density = "244 294 351 381 420 459 518 574 600 621 636 648 661 681 708 746"
    sugar = "049 074 095 101 126 155 179 204 213 226 250 265 292 344 373 418"
    candidates = np.array(parse_thresholds(explain_root(WATERMELON_NUMERIC)), float)
    assert candidates[:, 0] == approx(
        [int(t) / 1000 for t in f"{density} {sugar}".split()], abs=0.00051
    )
    assert candidates[[3, 20], 1].tolist() == [0.262, 0.349]
    assert [candidates[:16, 1].max(), candidates[16:, 1].max()] == [0.262, 0.349]


DAYS = pd.to_timedelta([0, 2, 6, 12], unit="D")
DATES = pd.Timestamp("2026-03-01") + DAYS
MIDPOINTS = ["2026-03-02", "2026-03-05", "2026-03-10"]


@pytest.mark.parametrize(
    ("values", "thresholds"),
    [
        (DAYS, ["1 days", "4 days", "9 days"]),
        (DATES, MIDPOINTS),
        (DATES.to_period("D"), MIDPOINTS),
        ([datetime.date(2026, 3, 1), *DATES[1:]], MIDPOINTS),
        (DATES.tz_localize("Asia/Shanghai"), [f"{day}T00:00:00+08:00" for day in MIDPOINTS]),
        (np.array([0.1, 0.2, 0.7, 0.9], np.float32), ["0.15", "0.45", "0.8"]),
        (pd.array([1, 2, 4, 8], "Int64"), ["1.5", "3.0", "6.0"]),
    ],
)
def test_thresholds_of_each_column_type(values, thresholds):
    root = explain_root(pd.DataFrame({"x": values, "y": list("kkmm")}))
    assert parse_thresholds(root) == list(zip(thresholds, ["0.311", "1.000", "0.311"]))
    assert f"x <= {thresholds[1]}: D1 = {{0, 1}}" in root


def test_thresholds_violating_min_rows_are_omitted():
    data = pd.DataFrame({"x": range(6), "y": list("kmmmmm")})
    assert [threshold for threshold, _ in parse_thresholds(explain_root(data, min_rows=2))] == [
        "1.5",
        "2.5",
        "3.5",
    ]


def test_accuracies_match_section_4_3():
    text = id3.explain(
        TRAINING, validation=VALIDATION_SET, attributes=FIGURE_4_5_ATTRIBUTES, brief=True
    )
    step = r"on (\w+)\n  Accuracy: (\S+)% .*, (\S+)% .*\n  (\w+)"
    before, after = (re.findall(step, part) for part in text.split("Post-pruning", 1))
    assert before == [
        ("脐部", "42.9", "71.4", "Split"),
        ("色泽", "71.4", "57.1", "Leaf"),
        ("根蒂", "71.4", "71.4", "Leaf"),
    ]
    assert after == [
        ("纹理", "42.9", "57.1", "Prune"),
        ("色泽", "57.1", "57.1", "Keep"),
        ("色泽", "57.1", "71.4", "Prune"),
        ("根蒂", "71.4", "71.4", "Keep"),
        ("脐部", "71.4", "42.9", "Keep"),
    ]


def test_pruning_lists_correct_rows_and_ties():
    text = explain_on_one_line(
        TRAINING, validation=VALIDATION_SET, attributes=FIGURE_4_5_ATTRIBUTES
    )
    assert "as leaf 是 {4, 5, 8} 42.9% (3/7) if split {4, 5, 8, 11, 12} 71.4% (5/7)" in text
    assert "10 rows (是: 5, 否: 5). The classes tie" in text
    assert "Branch 脐部 = 稍凹 has 4 rows (是: 2, 否: 2). The classes tie" in text


@pytest.mark.parametrize("two_way", [False, True])
def test_final_accuracies_match_pruned_trees(two_way):
    data = make_noisy_table(300)
    validation = make_noisy_table(200, seed=1)
    validation.loc[0, "y"] = 7  # a class that the tree has not seen
    tree = build_tree(data, two_way=two_way)
    text = id3.explain(data, validation=validation, two_way=two_way)
    trees = [tree, id3.pre_prune(tree, validation), prune(tree, validation)]
    expected = [(round(200 * id3.accuracy(t, validation)), id3.leaf_count(t)) for t in trees]
    summary = re.findall(r"\((\d+)/200\) +(\d+)", text.split("The three trees")[1])
    assert [(int(correct_count), int(leaves)) for correct_count, leaves in summary] == expected


@pytest.mark.parametrize("brief", [False, True])
def test_summary_compares_figures_4_5_to_4_7(brief):
    options = {"validation": VALIDATION_SET, "attributes": FIGURE_4_5_ATTRIBUTES, "brief": brief}
    assert explain_on_one_line(TRAINING, **options).endswith(
        "No pruning 42.9% (3/7) 11 Pre-pruning 71.4% (5/7) 3 Post-pruning 71.4% (5/7) 7"
    )
    assert explain_on_one_line(TRAINING, language="zh", **options).endswith(
        "未剪枝 42.9% (3/7) 11 预剪枝 71.4% (5/7) 3 后剪枝 71.4% (5/7) 7"
    )


def test_small_tables_are_shown_with_row_labels():
    text = explain_on_one_line(TRAINING, validation=VALIDATION_SET, attributes=["纹理", "色泽"])
    assert "编号 纹理 色泽 好瓜 1 清晰 青绿 是 2 清晰 乌黑 是" in text.split("all rows")[0]
    assert "The validation rows == 编号 纹理 色泽 好瓜 4 清晰 青绿 是 5 清晰 浅白 是" in text
    assert "| 1 |  | 蜷缩 | 浊响 |" in id3.explain(WATERMELON_MISSING)._repr_markdown_()


def test_column_may_be_named_like_index_heading():
    assert "row row y 0 p k 1 q m" in explain_on_one_line(parse_table("row,y p,k q,m"))


def test_sorted_values_precede_midpoints():
    density = sorted(WATERMELON_NUMERIC["密度"])
    match = re.search(
        r"Sorted values: {(.*?)}.* midpoints .*formula 4\.7", explain_root(WATERMELON_NUMERIC)
    )
    assert list(map(float, match[1].split(", "))) == density
    assert "{2026-03-01, 2026-03-03, 2026-03-07, 2026-03-13}" in explain_on_one_line(
        pd.DataFrame({"x": DATES, "y": list("kkmm")})
    )


@pytest.mark.parametrize(
    ("values", "options", "reason"),
    [
        (list("ssssss"), {}, "only one value here"),
        (["s", None, "s", "s", "s", "s"], {}, "only one value here"),
        ([None] * 6, {}, "missing in every row here"),
        ([1, 2, 3, None, None, None], {}, "the rows with a value are of one class"),
        (["s", "t", "s", None, None, None], {"two_way": True}, "the rows with a value are of one"),
        (["s", "t", "s", None, None, None], {"min_rows": 2}, "no two branches of min_rows"),
        (["s", None, "s", "s", "s", "s"], {"min_rows": 2, "criterion": "mdl"}, "no two branches"),
    ],
)
def test_exclusion_reason_is_given(values, options, reason):
    data = pd.DataFrame({"a": list("pppqqq"), "b": values, "y": list("kkkmmm")})
    assert f"Not a candidate: b ({reason}" in explain_on_one_line(
        data, attributes=["a", "b"], **options
    )


def test_attribute_used_above_is_excluded():
    clear = id3.explain(WATERMELON).split("\n\n")[2]
    assert clear.startswith("纹理 = 清晰\n") and "Not a candidate: 纹理 (used above" in clear


def test_leaf_is_listed_under_parent():
    solution = id3.explain(WATERMELON_NUMERIC)
    headings = re.findall("^## (.*)", solution._repr_markdown_(), re.M)
    assert headings == ["all rows", "纹理 = 清晰", "纹理 = 稍糊"]  # the decisions of figure 4.8
    assert explain_root(WATERMELON_NUMERIC).endswith(
        "纹理 = 模糊: Leaf 否, as its rows are all of one class; 3 rows (否: 3)."
    )


def test_single_candidate_has_no_table():
    root = explain_root(parse_table("x,y 1,k 2,m").astype({"x": int}))
    assert "Split on x at 1.5: it is the only candidate (gain 1.000)." in root
    assert "Comparison" not in root and not parse_thresholds(root)


def test_validation_rows_with_missing_value_or_label():
    data = parse_table("a,y p,k p,k p,k q,m")
    validation = parse_table("a,y p, ,m q,m")
    with pytest.warns(UserWarning, match="excluded 1 of 3") as records:
        text = explain_on_one_line(data, validation=validation)
    assert len(records) == 1
    assert "as leaf k none 0.0% (0/2) if split {1 (0.25), 2} 62.5% (1.25/2)" in text


def test_identifier_column_labels_rows():
    with pytest.warns(UserWarning, match="excluded identifier column '编号'") as records:
        text = id3.explain(TRAINING.reset_index(), validation=VALIDATION_SET.reset_index())
    assert text == id3.explain(TRAINING, validation=VALIDATION_SET)
    assert [warning.filename for warning in records] == [__file__]


def test_weight_column_does_not_label_rows():
    assert "D = {0 (5), 1 (7)}" in id3.explain(parse_table("n,a,y 5,p,k 7,q,m"), weights="n")


def test_long_lists_are_truncated():
    data = make_noisy_table(4000).assign(code=lambda data: (data.index % 50).astype(str))
    text = id3.explain(data, "y")
    root = text.split("\n\n")[1]
    assert len(root.splitlines()) < 130
    assert max(map(len, root.splitlines())) < 400  # ten values of 17 digits
    assert "of 3,999." in root and "... 40 more" in root
    assert text.count("\n  D = ") == 300
    assert "  row  " not in text.split("\n\n")[0]
    assert text.splitlines()[-1].startswith("Only the top 300 of")


@given(generate_tables(), GROWTH_OPTIONS, st.booleans(), st.booleans())
@pytest.mark.filterwarnings("ignore:excluded")
def test_solution_matches_random_tree(data, options, two_way, by_mdl):
    options = options | {"two_way": two_way} | ({"criterion": "mdl"} if by_mdl else {})
    tree = build_tree(data, **options)
    text = id3.explain(data, **options)
    assert len(re.findall(r"Leaf \w, ", text, re.M)) == id3.leaf_count(tree)
    assert "-0.000" not in text
    split_attributes = [node["attribute"] for node in iterate_nodes(tree) if "branches" in node]
    assert re.findall(r"Split on (\w)", text) == split_attributes
    for expression, result in re.findall(
        r"= ([-+×/(). \d]*(?:log2[-+×/(). \d]*)*) = (\S+)$", text, re.M
    ):
        evaluated = eval(expression.replace("×", "*"), {"log2": np.log2})
        assert evaluated == approx(float(result), abs=0.02)


def test_single_leaf_and_depth_limit():
    assert "no attribute separates its rows; 3 rows (k: 2, m: 1)." in id3.explain(
        parse_table("y k k m")
    )
    with pytest.warns(UserWarning, match="depth.* 200"):
        solution = id3.explain(make_alternating_table(203))
    assert solution.count("the depth limit") == 1
    assert pickle.loads(pickle.dumps(solution))._repr_markdown_() == solution._repr_markdown_()


def test_tied_thresholds_are_named():
    data = pd.DataFrame({"x": [1.5, 2.5, 3.5, 4.5], "y": list("abba")})
    assert "The thresholds 2.0, 4.0 tie, and the lowest wins." in id3.explain(data)
