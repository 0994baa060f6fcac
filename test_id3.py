"""Tests of id3.py as a standalone file, in section order. They need pytest and hypothesis.

Expected values come from Zhou Zhihua's *Machine Learning* (2016), chapter 4, from Quinlan's
*Induction of Decision Trees* (1986), or from independent calculations.
"""

import copy
import datetime
import doctest
import importlib.util
import io
import itertools
import math
import re
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def load_standalone_module():
    """Load id3.py as if id3_extras were not there, whether it is or not."""
    spec = importlib.util.spec_from_file_location("id3", Path(__file__).with_name("id3.py"))
    module = importlib.util.module_from_spec(spec)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "id3_extras", None)
        spec.loader.exec_module(module)
    return module


id3 = load_standalone_module()
build_tree = id3.build_tree
outline = id3.outline
predict = id3.predict
watermelon = id3.watermelon


# Tables, trees and helpers, which the tests of id3_extras share -----------------------------------


def parse_table(text):
    """Make a frame from rows separated by spaces and cells separated by commas."""
    return pd.read_csv(io.StringIO(text.replace(" ", "\n")))


def iterate_nodes(tree):
    yield tree
    for child in tree.get("branches", {}).values():
        yield from iterate_nodes(child)


def get_row_count(node):
    return sum(node["counts"].values())


def compute_impurity(counts, criterion="gain"):
    proportions = [n / sum(counts) for n in counts if n]
    return sum(p * (1 - p if criterion == "gini" else -math.log2(p)) for p in proportions)


def assert_counts_add_up(tree):
    for node in (node for node in iterate_nodes(tree) if "branches" in node):
        below = sum((Counter(child["counts"]) for child in node["branches"].values()), Counter())
        assert below == approx(node["counts"], abs=1e-6)


def make_alternating_table(rows):
    return pd.DataFrame({"x": range(rows), "y": [row % 2 for row in range(rows)]})


@st.composite
def generate_tables(
    draw, value_pools=("pqr", [0, 1], [0.5, 1, 2, 3, 5, 8, 13]), allow_missing=True
):
    rows = draw(st.integers(1, 19))

    def draw_column(values):
        return draw(st.lists(st.sampled_from(values), min_size=rows, max_size=rows))

    pools = draw(st.lists(st.sampled_from(value_pools), min_size=1, max_size=4))
    pools = [
        [*pool, None] if allow_missing and draw(st.booleans()) else list(pool) for pool in pools
    ]
    return pd.DataFrame(
        dict(zip("abcd", map(draw_column, pools))) | {"y": draw_column(list("KLM"))}
    )


def make_outline(attribute, yes="", no="", **subtrees):
    """Write an outline from the values that lead to 是, to 否 and to subtrees."""
    leaves = dict.fromkeys(yes.split(), "是") | dict.fromkeys(no.split(), "否")
    return {attribute: leaves | subtrees}


def make_threshold_outline(attribute, threshold, low, high):
    return {attribute: {f"<= {threshold}": low, f"> {threshold}": high}}


SPECIAL_CHARACTER_NAMES = [
    '6" pipe',
    "C:\\new\\",
    "\\N",
    "R&D",
    "&lt;",
    "<none>",
    "$a$",
    "two\nlines",
    "it's",
]
WEATHER = parse_table(  # Quinlan's table 1
    "outlook,temperature,humidity,windy,class sunny,hot,high,false,N sunny,hot,high,true,N "
    "overcast,hot,high,false,P rain,mild,high,false,P rain,cool,normal,false,P "
    "rain,cool,normal,true,N overcast,cool,normal,true,P sunny,mild,high,false,N "
    "sunny,cool,normal,false,P rain,mild,normal,false,P sunny,mild,normal,true,P "
    "overcast,mild,high,true,P overcast,hot,normal,false,P rain,mild,high,true,N"
)
WATERMELON, WATERMELON_MISSING, WATERMELON_NUMERIC = map(watermelon, ["2.0", "2.0a", "3.0"])
VALIDATION_SET = WATERMELON.loc[[4, 5, 8, 9, 11, 12, 13]]  # table 4.2
CLEAR = WATERMELON[WATERMELON["纹理"] == "清晰"]
FIGURE_4_5_ATTRIBUTES = ["脐部", "色泽", "根蒂", "敲声", "纹理", "触感"]
ROOT_SHAPE_SUBTREE = make_outline(
    "根蒂",
    "蜷缩",
    "硬挺",
    稍蜷=make_outline("色泽", "青绿 浅白", 乌黑=make_outline("触感", "硬滑", "软粘")),
)
FIGURE_4_4 = make_outline(
    "纹理", no="模糊", 清晰=ROOT_SHAPE_SUBTREE, 稍糊=make_outline("触感", "软粘", "硬滑")
)
COLOR_SUBTREE = make_outline("色泽", "青绿 浅白", 乌黑=make_outline("纹理", "稍糊 模糊", "清晰"))


def get_published_trees(id3):
    """Return a call for each published tree, with its outline."""

    def build_figure_4_5_tree():
        return id3.build_tree(
            WATERMELON.drop(index=VALIDATION_SET.index), attributes=FIGURE_4_5_ATTRIBUTES
        )

    return {
        "4.4": (lambda: id3.build_tree(WATERMELON), FIGURE_4_4),
        "4.5": (
            build_figure_4_5_tree,
            make_outline(
                "脐部",
                no="平坦",
                凹陷=make_outline("色泽", "青绿 乌黑", "浅白"),
                稍凹=make_outline("根蒂", "硬挺", "蜷缩", 稍蜷=COLOR_SUBTREE),
            ),
        ),
        "4.6": (
            lambda: id3.pre_prune(build_figure_4_5_tree(), VALIDATION_SET),
            make_outline("脐部", "凹陷 稍凹", "平坦"),
        ),
        "4.7": (
            lambda: id3.prune(build_figure_4_5_tree(), VALIDATION_SET),
            make_outline(
                "脐部",
                "凹陷",
                "平坦",
                稍凹=make_outline(
                    "根蒂", "硬挺", "蜷缩", 稍蜷=make_outline("色泽", "青绿 乌黑 浅白")
                ),
            ),
        ),
        "4.8": (
            lambda: id3.build_tree(WATERMELON_NUMERIC),
            make_outline(
                "纹理",
                no="模糊",
                清晰=make_threshold_outline("密度", 0.3815, "否", "是"),
                稍糊=make_outline("触感", "软粘", "硬滑"),
            ),
        ),
        "4.9": (
            lambda: id3.build_tree(WATERMELON_MISSING),
            make_outline(
                "纹理",
                清晰=ROOT_SHAPE_SUBTREE,
                稍糊=make_outline(
                    "敲声", no="沉闷 清脆", 浊响=make_outline("脐部", "稍凹 平坦", "凹陷")
                ),
                模糊=make_outline("色泽", "乌黑", "青绿 浅白"),
            ),
        ),
        "4.10": (
            lambda: id3.build_tree(WATERMELON_NUMERIC[["密度", "含糖率", "好瓜"]]),
            make_threshold_outline(
                "含糖率",
                0.126,
                "否",
                make_threshold_outline(
                    "密度",
                    0.3815,
                    "否",
                    make_threshold_outline(
                        "含糖率", 0.2045, make_threshold_outline("密度", 0.56, "是", "否"), "是"
                    ),
                ),
            ),
        ),
        "Quinlan 2": (
            lambda: id3.build_tree(WEATHER),
            {
                "outlook": {
                    "sunny": {"humidity": {"high": "N", "normal": "P"}},
                    "overcast": "P",
                    "rain": {"windy": {True: "N", False: "P"}},
                }
            },
        ),
    }


FIGURES = get_published_trees(id3)


def test_doctests_pass():
    result = doctest.testmod(id3, verbose=False)
    assert result.attempted > 0 == result.failed
    assert [name for name in id3.__all__ if ">>>" not in getattr(id3, name).__doc__] == []


# The measures -------------------------------------------------------------------------------------


def compute_split_information(data, attribute):
    return id3.gain(data, attribute) / id3.gain_ratio(data, attribute)


def compute_color_entropy(data, color):
    return id3.entropy(id3.split(data, "色泽")[color])


@pytest.mark.parametrize(
    ("measure", "data", "published_values"),
    [
        (id3.entropy, WATERMELON, {"好瓜": 0.998}),
        (id3.gain, WATERMELON, {"色泽": 0.109, "根蒂": 0.143, "敲声": 0.141, "纹理": 0.381}),
        (id3.gain, WATERMELON, {"脐部": 0.289, "触感": 0.006}),
        (id3.gain, WATERMELON.reset_index().astype(str), {"编号": 0.998}),
        (compute_color_entropy, WATERMELON, {"青绿": 1.0, "乌黑": 0.918, "浅白": 0.722}),
        (id3.gain, CLEAR, {"色泽": 0.043, "根蒂": 0.458, "敲声": 0.331}),
        (id3.gain, CLEAR, {"脐部": 0.458, "触感": 0.458}),
        (compute_split_information, WATERMELON, {"触感": 0.874, "色泽": 1.580}),
        (id3.gain, WATERMELON_NUMERIC, {"密度": 0.262, "含糖率": 0.349}),
        (id3.best_threshold, WATERMELON_NUMERIC, {"密度": 0.381, "含糖率": 0.126}),
        (
            id3.gain,
            WATERMELON_MISSING,
            {"色泽": 0.252, "根蒂": 0.171, "敲声": 0.145, "纹理": 0.424},
        ),
        (id3.gain, WATERMELON_MISSING, {"脐部": 0.289, "触感": 0.006}),
        (id3.entropy, WEATHER, {"class": 0.940}),
        (id3.gain, WEATHER, {"outlook": 0.246, "temperature": 0.029}),
        (id3.gain, WEATHER, {"humidity": 0.151, "windy": 0.048}),
        (id3.gain_ratio, WEATHER, {"outlook": 0.156}),
    ],
)
def test_measures_match_published_values(measure, data, published_values):
    assert {name: measure(data, name) for name in published_values} == approx(
        published_values, abs=0.001
    )


def test_gini_index_matches_manual_calculation():
    expected = 9 / 17 * (2 * 7 / 9 * 2 / 9) + 5 / 17 * (2 * 1 / 5 * 4 / 5)
    assert id3.gini_index(WATERMELON, "纹理") == approx(expected)


def test_gini_index_chooses_threshold_by_gini():
    data = pd.DataFrame({"x": range(8), "y": list("nnnnynny")})
    assert id3.best_threshold(data, "x") == 3.5  # which leaves a Gini index of 1/4
    assert id3.gini_index(data, "x") == approx(7 / 8 * (2 * 1 / 7 * 6 / 7))
    assert build_tree(data, criterion="gini")["threshold"] == 6.5


@pytest.mark.parametrize(
    "data",
    [
        {"yes": 9, "no": 5, "maybe": 0},
        WEATHER["class"],
        WEATHER["class"].value_counts(),
        [1] * 9 + [0] * 5,
    ],
)
def test_entropy_accepts_labels_or_counts(data):
    assert id3.entropy(data) == approx(0.940, abs=0.001)


@pytest.mark.parametrize("numbers", [[9, 5], [4] * 6, pd.Series({"yes": 1, "no": 1})])
def test_entropy_rejects_ambiguous_numbers(numbers):
    with pytest.raises(ValueError, match="labels or counts"):
        id3.entropy(numbers)


def test_uninformative_column_has_exactly_zero_gain():
    data = parse_table("a,y" + " u,k u,m u,m" * 3 + " v,k v,m v,m" * 7).assign(same=1, empty=None)
    for name in ("a", "same", "empty"):
        assert str(id3.gain(data, name, "y")) == str(id3.gain_ratio(data, name, "y")) == "0.0"


def test_unlabeled_rows_are_excluded():
    data = parse_table("a,y u,n w, , v,y")
    assert id3.gain(data, "a") == 1
    with pytest.warns(UserWarning, match="missing value in target 'y'"):
        assert outline(build_tree(data)) == {"a": {"u": "n", "v": "y"}}


def test_editing_entropy_changes_gains_and_thresholds(monkeypatch):
    monkeypatch.setattr(
        id3, "entropy", lambda data, target=None: id3._compute_gini(id3._count_classes(data))
    )
    data = pd.DataFrame({"x": range(8), "y": list("nnnnynny")})
    assert id3.best_threshold(data, "x") == build_tree(data)["threshold"] == 6.5
    assert id3.gain(data, "x") == approx(3 / 8 - 3 / 14)


# Splitting ----------------------------------------------------------------------------------------


def test_split_keeps_all_rows_and_sends_threshold_left():
    parts = id3.split(parse_table("x,y ,a 1,b 2,c 3,d"), "x", 2)
    assert {key: "".join(part["y"]) for key, part in parts.items()} == {
        "<=": "bc",
        ">": "d",
        None: "a",
    }


@given(st.lists(st.tuples(st.integers(0, 9), st.sampled_from("abc")), min_size=2, max_size=15))
def test_best_threshold_matches_brute_force(rows):
    def compute_children_entropy(threshold):
        sides = [Counter(y for x, y in rows if (x > threshold) == above) for above in (False, True)]
        return round(sum(side.total() * compute_impurity(side.values()) for side in sides), 9)

    rows = [*rows, (10, "a")]
    midpoints = [(a + b) / 2 for a, b in itertools.pairwise(sorted({x for x, _ in rows}))]
    assert id3.best_threshold(pd.DataFrame(rows), 0) == min(midpoints, key=compute_children_entropy)


@pytest.mark.parametrize(
    "values",
    [
        [1, math.nextafter(1, 2)],
        [1e308, 1.7e308],
        [-math.inf, 0],
        [0, math.inf],
        pd.array([1 + 2**-23, 1 + 2**-22], "float32"),
        pd.array([1, 2], "Int64"),
        pd.array([1, 2.5], object),
    ],
)
def test_threshold_is_finite_and_separates_values(values):
    data = pd.DataFrame({"x": values, "y": ["n", "y"]})
    tree = build_tree(data)
    assert math.isfinite(tree["threshold"]) and id3.accuracy(tree, data) == 1


def test_rows_8_and_10_are_distributed_as_in_book():
    sizes = {
        key: get_row_count(child)
        for key, child in build_tree(WATERMELON_MISSING)["branches"].items()
    }
    assert sizes == approx({"清晰": 7 + 2 * 7 / 15, "稍糊": 5 + 2 * 5 / 15, "模糊": 3 + 2 * 3 / 15})


# Training -----------------------------------------------------------------------------------------


@pytest.mark.parametrize("figure", FIGURES)
def test_build_tree_reproduces_published_trees(figure):
    tree, published = FIGURES[figure]
    assert outline(tree()) == published


@pytest.mark.parametrize("step", ["split", "entropy", "conditional_entropy"])
def test_build_tree_calls_public_functions(step, monkeypatch):
    monkeypatch.setattr(id3, step, lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        build_tree(WATERMELON)


@pytest.mark.parametrize("data", [WATERMELON, WATERMELON_NUMERIC, WATERMELON_MISSING])
def test_callable_criterion_receives_thresholds_and_weights(data):
    def compute_expected_gain(rows, name):
        weights = rows.groupby([name, "好瓜"])["<weight>"].sum()
        before = weights.sum() * compute_impurity(weights.groupby("好瓜").sum())
        after = sum(part.sum() * compute_impurity(part) for _, part in weights.groupby(name))
        return (before - after) / rows["<weight>"].sum()

    assert build_tree(data, criterion=compute_expected_gain) == build_tree(data)


def test_gain_ratio_requires_average_gain():
    data = WATERMELON.reset_index().astype(str)
    options = {"attributes": ["编号", "纹理"], "max_depth": 1}
    assert build_tree(data, criterion=id3.gain_ratio, **options)["attribute"] == "纹理"
    assert build_tree(data, criterion="gain_ratio", **options)["attribute"] == "编号"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,y u,yes u,yes v,no", {"a": {"u": "yes", "v": "no"}}),
        ("x,y 1.0,n 1.0,y 1.0,y", "y"),
        ("a,y u,n u,y", "n"),
        ("y k k m", "k"),
        ("x,y 1,n 2,n ,y", "n"),
        ("a,b,y ,p,n ,q,y", {"b": {"p": "n", "q": "y"}}),
        (
            "c,a,b,y k,p,p,n k,p,q,y k,q,p,y k,q,q,n",
            {"a": {"p": {"b": {"p": "n", "q": "y"}}, "q": {"b": {"p": "y", "q": "n"}}}},
        ),
    ],
)
def test_build_tree_on_minimal_tables(text, expected):
    assert outline(build_tree(parse_table(text))) == expected


@pytest.mark.parametrize("target", [None, pd.Index([3, 7])[-1]], ids=["default", "numpy-integer"])
def test_integer_column_names_are_stored_as_python_integers(target):
    tree = build_tree(pd.DataFrame({3: ["u", "v"], 7: ["no", "yes"]}), target)
    assert repr([tree["attribute"], tree["target"]]) == "[3, 7]"


def test_max_depth_and_min_gain_stop_growth():
    assert [id3.depth(build_tree(WATERMELON, max_depth=max_depth)) for max_depth in (0, 2, 9)] == [
        0,
        2,
        4,
    ]
    assert [
        id3.leaf_count(build_tree(WATERMELON, min_gain=min_gain)) for min_gain in (0.3, 0.4)
    ] == [
        6,
        1,
    ]


def test_training_stops_at_depth_limit():
    with pytest.warns(UserWarning, match="depth limit of 200"):
        tree = build_tree(make_alternating_table(202))
    assert id3.depth(tree) == 200 and id3.to_dot(tree).count("->") == 400


@pytest.mark.parametrize("name", ["编号", "Day"])
def test_identifier_column_is_excluded(name):
    with pytest.warns(UserWarning, match=f"excluded.*{name}"):
        assert outline(build_tree(WATERMELON.reset_index(names=name))) == FIGURE_4_4


def test_mixed_column_stays_categorical_in_subsets():
    data = pd.DataFrame({"a": list("ppqqqq"), "b": [1, 2, "x", "x", 1, 2], "y": list("nymmmm")})
    assert outline(build_tree(data))["a"]["p"] == {"b": {1: "n", 2: "y", "x": "n"}}


@given(generate_tables(), st.sampled_from(["gain", "gain_ratio", "gini"]))
def test_counts_add_up_and_frame_is_unmodified(data, criterion):
    before = data.copy()
    tree = build_tree(data, attributes=list(data)[:-1], criterion=criterion)
    assert_counts_add_up(tree)
    assert tree["counts"] == Counter(data["y"]) and "np." not in repr(tree)
    assert id3.predict_proba(tree, data).sum(axis=1).tolist() == approx([1] * len(data))
    pd.testing.assert_frame_equal(data, before)


# Predicting and pruning ---------------------------------------------------------------------------


def test_unseen_category_stops_at_node():
    tree = build_tree(parse_table("a,b,y p,u,yes p,u,yes p,v,no q,u,no q,u,no q,u,no q,w,no"))
    assert id3.predict_proba(tree, {"a": "p", "b": "w"}) == approx({"yes": 2 / 3, "no": 1 / 3})
    with pytest.warns(UserWarning, match="unseen category in column 'b': 'z'"):
        assert predict(tree, {"a": "p", "b": "z"}) == "yes"


def test_missing_value_averages_branches():
    row = {"纹理": None, "根蒂": "蜷缩", "色泽": "青绿", "触感": "硬滑"}
    assert id3.predict_proba(build_tree(WATERMELON), row) == approx({"是": 9 / 17, "否": 8 / 17})


def test_value_equal_to_threshold_goes_left_and_index_is_kept():
    rows = pd.DataFrame({"x": [2.1, 2]}, [7, 3])
    assert predict(build_tree(parse_table("x,y 1,n 3,y")), rows).to_dict() == {7: "y", 3: "n"}


def test_validation_accuracies_match_book():
    scores = [
        id3.accuracy(FIGURES[figure][0](), VALIDATION_SET) for figure in ("4.5", "4.6", "4.7")
    ]
    assert scores == approx([3 / 7, 5 / 7, 5 / 7])


@pytest.mark.parametrize(
    ("validation", "post", "pre"),
    [("v,y", 2, 2), ("v,n", 1, 1), ("v,y v,n", 2, 1), (",n v,y", 2, 2), (",n ,n ,n ,n v,y", 1, 1)],
)
def test_pruning_requires_strict_improvement(validation, post, pre):
    tree = build_tree(parse_table("a,y u,n u,n v,y"))
    before = copy.deepcopy(tree)
    rows = parse_table(f"a,y {validation}")
    assert id3.leaf_count(id3.prune(tree, rows)) == post
    assert id3.leaf_count(id3.pre_prune(tree, rows)) == pre
    assert tree == before


# Export ------- -----------------------------------------------------------------------------------


def test_dot_shows_each_node_with_its_impurity():
    dot = id3.to_dot(build_tree(WATERMELON, criterion="gini"), max_depth=1)
    root = rf"纹理\nGini = {2 * 8 / 17 * 9 / 17:.3f}\n是: 8, 否: 9"
    below = [r"是\n是: 7, 否: 2", "清晰", r"否\n是: 1, 否: 4", "稍糊", r"否\n否: 3", "模糊"]
    assert re.findall('label="(.*?)"', dot) == [root, *below]
    assert re.findall(r"\d -> \d", dot) == ["0 -> 1", "0 -> 2", "0 -> 3"]


def test_dot_rounds_counts_or_omits_statistics():
    tree = build_tree(WATERMELON_MISSING)
    assert f"是: {6 + 7 / 15:.3f}, 否: {1 + 7 / 15:.3f}" in id3.to_dot(tree)
    labels = re.findall('label="(.*?)"', id3.to_dot(tree, max_depth=1, figures=False))
    assert labels == ["纹理", "是", "清晰", "否", "稍糊", "否", "模糊"]


@pytest.mark.parametrize(
    ("value", "label"),
    [
        ("C:\\N", r"C:\\N"),
        ("&lt;", "&amp;lt;"),
        ("a\nb", r"a\nb"),
        ("\a", r"\\x07"),
        ("x" * 20_000, "x" * 3000),
    ],
    ids=range(5),
)
def test_dot_escapes_text(value, label):
    tree = build_tree(pd.DataFrame({"a": [value, "other"], "y": [0, 1]}))
    assert f'0 -> 1 [label="{label}"]' in id3.to_dot(tree)


# Errors of the standalone file --------------------------------------------------------------------

STUMP = build_tree(parse_table("a,y u,n v,y"))
SUBSET_STUMP = STUMP | {"branches": {(key,): child for key, child in STUMP["branches"].items()}}
DAYS = [datetime.date(2026, 1, day) for day in range(1, 18)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: build_tree(WATERMELON, two_way=True), "two_way.*needs id3_extras"),
        (lambda: build_tree(WATERMELON, criterion="mdl"), "mdl.*needs id3_extras"),
        (lambda: build_tree(WATERMELON.assign(色泽=DAYS)), "date or duration.*needs id3_extras"),
        (lambda: id3.prune(STUMP), "needs id3_extras"),
        (lambda: id3.prune(STUMP, WATERMELON, alpha=1), "needs id3_extras"),
        (lambda: predict(SUBSET_STUMP, {"a": "u"}), "needs id3_extras"),
        (lambda: id3.to_json, "to_json needs id3_extras"),
        (lambda: build_tree(WATERMELON, criterion=id3.gini_index), "'gini'.*higher is better"),
        (lambda: predict(STUMP, {"b": "u"}), "'b'.*got 'a'"),
        (lambda: build_tree(WATERMELON, max_depth=-1), "max_depth"),
        (lambda: build_tree(WATERMELON, "ripe"), "got 'ripe'"),
        (lambda: build_tree(WATERMELON, attributes=["色泽", "好瓜"]), "include the target '好瓜'"),
        (lambda: build_tree(WATERMELON_NUMERIC, "密度"), "continuous"),
        (lambda: build_tree(WATERMELON[:0]), "must have rows"),
        (lambda: id3.best_threshold(WATERMELON, "色泽"), "2 or more values"),
        (lambda: id3.accuracy(STUMP, parse_table("a,y u,0")), "contains none of"),
        (lambda: id3.depth(FIGURE_4_4), "tree must be a dict"),
    ],
)
def test_unsupported_input_raises_one_line_error(call, message):
    with pytest.raises((ValueError, TypeError, KeyError, ImportError), match=message) as records:
        call()
    assert "\n" not in str(records.value)
