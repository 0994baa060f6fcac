"""check_tree with the options of an assignment, and with the notations of homework."""

import pandas as pd
import pytest

import id3
from id3 import build_tree, check_tree, outline
from test_id3 import FIGURE_4_4, WATERMELON, WATERMELON_MISSING, WATERMELON_NUMERIC, parse_table

from ..samples import make_noisy_table

VALIDATION = WATERMELON.loc[[4, 5, 8, 9, 11, 12, 13]]
TRAINING = WATERMELON.drop(index=VALIDATION.index)
FIGURE_4_6 = {"脐部": {"凹陷": "是", "稍凹": "是", "平坦": "否"}}
COLOR_SPLIT = {"色泽": {"青绿": "是", "乌黑": "是", "浅白": "是"}}
ROOT_SPLIT = {"根蒂": {"稍蜷": COLOR_SPLIT, "蜷缩": "否", "硬挺": "是"}}
FIGURE_4_7 = {"脐部": FIGURE_4_6["脐部"] | {"稍凹": ROOT_SPLIT}}


def check_pruned(tree, pruning, **options):
    return check_tree(tree, TRAINING, validation=VALIDATION, pruning=pruning, **options)


def test_pruned_figures_are_valid_with_validation_rows():
    assert check_pruned(FIGURE_4_6, "pre") and check_pruned(FIGURE_4_7, "post")
    assert not check_tree(FIGURE_4_6, TRAINING) and not check_tree(FIGURE_4_7, TRAINING)


def test_pruning_errors_give_accuracies_of_figure_4_6():
    assert "57.1% with a split on 色泽" in str(check_pruned("是", "pre"))
    assert "42.9% with the leaf 是" in str(check_pruned("是", "pre"))
    color_split = {"色泽": {"青绿": "是", "乌黑": "是", "浅白": "否"}}
    result = check_pruned(
        {"脐部": FIGURE_4_6["脐部"] | {"凹陷": color_split}}, "pre", language="zh"
    )
    assert [(error.kind, error.path) for error in result.errors] == [
        ("unpruned_split", (("脐部", "凹陷"),))
    ]
    assert "按 色泽 划分时验证集精度为 57.1%，不划分时为 71.4%" in str(result)


def test_unpruned_tree_is_valid_without_validation():
    result = check_pruned(build_tree(TRAINING), "post")
    assert not result and "It is valid with validation=None." in str(result)


@pytest.mark.parametrize("two_way", [False, True])
@pytest.mark.parametrize("criterion", ["gain", "gain_ratio", "gini"])
@pytest.mark.parametrize(("pruning", "prune"), [("pre", id3.pre_prune), ("post", id3.prune)])
@pytest.mark.filterwarnings("ignore::id3.UnseenCategoryWarning")
def test_pruned_tree_with_missing_values_is_valid(pruning, prune, criterion, two_way):
    options = {"criterion": criterion, "two_way": two_way}
    for seed in range(3):
        training, validation = (make_noisy_table(25, 2 * seed + i, 0.1) for i in (0, 1))
        tree = prune(build_tree(training, **options), validation)
        assert check_tree(tree, training, validation=validation, pruning=pruning, **options)


def test_binary_tree_needs_two_way():
    tree = build_tree(WATERMELON, criterion="gini", two_way=True)
    result = check_tree(tree, WATERMELON, criterion="gini")
    assert not result and "It is valid with two_way=True." in str(result)
    assert "two_way=True" in str(check_tree(tree, WATERMELON))
    assert "expected two branches" in str(check_tree(FIGURE_4_4, WATERMELON, two_way=True))


def test_one_category_against_the_rest_is_valid_with_two_way():
    data = parse_table("a,y p,y q,y r,n s,n")
    rest = {"a = q": ["y", "n"]}
    for tree in ({"a==p": {"yes": "y", "no": rest}}, {"a": {("p", "q"): "y", ("r", "s"): "n"}}):
        assert check_tree(tree, data, criterion="gini", two_way=True)
        assert id3.accuracy(tree, data) == 1


@pytest.mark.parametrize("two_way", [False, True])
def test_overlapping_subsets_are_invalid(two_way):
    tree = {"a": {("p",): "y", ("p", "q"): "n"}}
    assert "overlap" in str(check_tree(tree, parse_table("a,y p,y q,n"), two_way=two_way))


def test_only_codes_and_category_columns_are_split_by_value():
    data = pd.DataFrame({"Temperature": [64, 65, 68, 68], "y": list("yny" + "y")})
    tree = {"Temperature": {64: "y", 65: "n", 68: "y"}}
    assert "Temperature is numeric, and needs a threshold" in str(check_tree(tree, data))
    assert check_tree(tree, data.astype("category"))
    assert check_tree({"a": {0: "y", 1: "n", 2: "y"}}, parse_table("a,y 0,y 1,n 2,y"))
    threshold_tree = {"a<=0.5": ["y", {"a<=1.5": ["n", "y"]}]}
    assert check_tree(threshold_tree, parse_table("a,y 0,y 1,n 2,y"))
    assert not check_tree(threshold_tree, parse_table("a,y 0,y 1,n 2,y").astype("category"))


@pytest.mark.parametrize("criterion", ["gain", "gain_ratio", id3.gain_ratio, lambda *_: 0])
def test_split_with_one_branch_and_zero_gain_is_valid(criterion):
    assert check_tree({"a": {"p": "y"}}, parse_table("a,y p,y p,y p,n"), criterion=criterion)


@pytest.mark.parametrize(
    ("values", "keys"),
    [
        (["True", "False"], [True, False]),
        (["TRUE", "FALSE"], ["true", "false"]),
        ([True, False], ["TRUE", "FALSE"]),
        (["0", "x"], [0, "x"]),
        ([0, 1], ["0", "1"]),
    ],
)
def test_values_match_however_they_are_spelled(values, keys):
    data = pd.DataFrame({"windy": values, "play": values})
    assert check_tree({"windy": dict(zip(keys, keys))}, data)


def test_both_conventions_for_the_average_gain_are_valid():
    # rare has the higher ratio. Its gain is above average only if the constants count.
    y = [index < 20 for index in range(40)]
    data = pd.DataFrame({"rare": [index < 8 for index in range(40)], "k": "k", "m": "m"})
    data["even"] = [label ^ (index % 5 == 0) for index, label in enumerate(y)]
    for name in ("rare", "even"):
        tree = {name: {True: True, False: False}}
        assert check_tree(tree, data.assign(y=y), criterion="gain_ratio", max_depth=1)


def test_unknown_labels_name_both_sets():
    with pytest.raises(
        ValueError, match="'好瓜', '坏瓜', but the table has the classes '是', '否'"
    ):
        check_tree({"纹理": {"清晰": "好瓜", "稍糊": "坏瓜", "模糊": "坏瓜"}}, WATERMELON)


def test_unreadable_notation_names_path_in_language():
    with pytest.raises(ValueError, match=r"纹理 = 清晰：结点应为类别.*\[1, 2\]"):
        check_tree({"纹理": {"清晰": [1, 2]}}, WATERMELON, language="zh")
    tree = {"纹理": FIGURE_4_4["纹理"] | {"清晰": {"密度": {"left": "否", "right": "是"}}}}
    heading, line = str(check_tree(tree, WATERMELON_NUMERIC)).splitlines()
    assert heading == "The tree cannot be graded." and line.startswith("纹理 = 清晰 (rows")


def test_valid_result_does_not_list_its_ties():
    for data in (WATERMELON, WATERMELON_MISSING):
        heading, note = str(check_tree(build_tree(data), data)).splitlines()
        assert heading == "The tree is valid." and "are allowed" in note


def test_rows_are_named_by_identifier_column():
    tree = outline(build_tree(TRAINING, attributes=["脐部"]))
    with pytest.warns(UserWarning, match="excluded identifier column '编号'"):
        assert "脐部 = 凹陷 (rows 1, 2, 3, 14)" in str(check_tree(tree, TRAINING.reset_index()))


def test_empty_branch_for_category_outside_table_is_valid():
    data = parse_table("a,y p,y p,y q,n")
    assert check_tree({"a": {"p": "y", "q": "n", "r": "y"}}, data)
    assert check_tree({"a": {("p", "r"): "y", ("q",): "n"}}, data, two_way=True)
    assert "cannot be graded" in str(check_tree({"a": {"p": "y", "Q": "y"}}, data))


def test_post_pruning_reports_deepest_wrong_decision():
    tree = build_tree(TRAINING, criterion="gini")  # its root is worse than a leaf until pruned
    paths = [error.path for error in check_pruned(tree, "post", criterion="gini").errors]
    assert paths and () not in paths
