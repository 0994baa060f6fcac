"""Text, rules and DOT."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import id3
from id3 import build_tree, predict
from test_id3 import (
    FIGURE_4_4,
    SPECIAL_CHARACTER_NAMES,
    WATERMELON,
    WATERMELON_MISSING,
    parse_table,
)

from ..samples import FIGURES, MDL_OPTIONS, build_tree_from_names, make_category_names


def test_text_marks_empty_branches_and_escapes_control_characters():
    assert "|   |   色泽 = 浅白 -> 是, no rows (empty branch)" in id3.to_text(
        build_tree(WATERMELON)
    )
    text = id3.to_text(build_tree_from_names([*SPECIAL_CHARACTER_NAMES, "\x1b[2J"]))
    assert all(name.replace("\n", "\\n") in text for name in SPECIAL_CHARACTER_NAMES)
    assert "\\x1b[2J" in text and text.replace("\n", "").isprintable()


def test_text_and_rules_list_complete_subset():
    data = pd.DataFrame({"a": ["p", "q, r", "s", "t", "t"], "y": ["k", "k", "m", "n", "n"]})
    tree = build_tree(data, two_way=True)
    assert id3.rules(tree)["condition"].tolist() == ['a in {p, "q, r"}', "a = s", "a = t"]
    assert 'a in {p, "q, r"} -> k, 2 rows' in id3.to_text(tree)


def test_rules_merge_thresholds_into_ranges():
    assert id3.rules(FIGURES["4.10"][0]()).iloc[2].tolist() == [
        "0.126 < 含糖率 <= 0.2045 and 0.3815 < 密度 <= 0.56",
        *["是", 1, 1.0, 0.0, 1.0],
    ]
    stump = id3.rules(build_tree(WATERMELON, max_depth=1))
    assert stump["confidence"].tolist() == approx([7 / 9, 4 / 5, 1])
    assert stump["P(是)"].tolist() == approx([7 / 9, 1 / 5, 0])
    assert id3.rules(build_tree(WATERMELON)).query("rows == 0").iloc[0, 3:].isna().all()


def test_rules_rejects_outline():
    with pytest.raises(TypeError, match="a dict with 'label' and 'counts'"):
        id3.rules(FIGURE_4_4)


def list_dot_labels(tree):
    return re.findall('label="(.*?)"', id3.to_dot(tree))


def test_dot_shows_entropy_counts_and_purity():
    dot = id3.to_dot(build_tree(WATERMELON_MISSING), font="KaiTi")
    assert dot.count('fontname="KaiTi"') == 2 and "YaHei" not in dot
    labels = " ".join(re.findall('label="(.*?)"', dot)).replace("\\n", " ")
    assert set(re.findall("[A-Za-z]+", labels)) == {"Ent"}
    assert "Ent = 0.998 是: 8, 否: 9" in labels and "是: 6.467, 否: 1.467" in labels
    mixtures = build_tree(parse_table("a,y u,n u,n v,n v,n v,n v,y w,n w,y"))
    reds = [int(red, 16) for red in re.findall('fillcolor="#(..)', id3.to_dot(mixtures))]
    assert reds[0] == reds[3] == 255 and 255 - reds[2] == approx((255 - reds[1]) * 2 / 3, abs=1)


def test_large_tree_shows_percentages_and_title():
    tree = build_tree(
        parse_table("a,y u,no u,yes v,no v,yes v,maybe"), weights=[1988, 12, 620, 980, 400]
    )
    title, root, *others = list_dot_labels(tree)
    assert "color is its predicted y" in title
    assert root == r"a\nn = 4,000\nno: 65.2%\nyes: 24.8%\nmaybe: 10%"
    assert r"no\nn = 2,000\nno: 99.4%\nyes: 0.6%\nrule 1" in others


def test_leaf_heading_is_minority_rate():
    tree = build_tree(parse_table("a,y u,no u,yes v,no v,yes"), weights=[1988, 12, 62, 38])
    title, *labels = list_dot_labels(tree)
    assert "y is yes in 2.4% of all rows" in title and "Orange leaves are above" in title
    assert labels == [
        r"a\nn = 2,100\n2.4% yes",
        r"0.6% yes\nn = 2,000\nrule 1",
        "u",
        r"38% yes\nn = 100\nrule 2",
        "v",
    ]


@pytest.mark.parametrize(
    ("values", "edges"), [([0, 1, 1], ["= 0", "= 1"]), ([0, 1, 2], ["<= 0.5", "> 0.5"])]
)
def test_only_binary_column_is_shown_as_0_and_1(values, edges):
    data = pd.DataFrame({"x": values * 50, "y": list("nyy") * 50})
    tree = id3.from_json(id3.to_json(build_tree(data, **MDL_OPTIONS)))
    assert list_dot_labels(tree)[3::2] == edges


def test_edge_shows_missing_branch():
    tree = build_tree(parse_table("x,y" + " 1,n 2,y ,y" * 10), **MDL_OPTIONS)
    assert list_dot_labels(tree)[2::2] == ["<= 1.5", r"> 1.5\nor missing"]


def test_figures_false_equals_outline_plot():
    tree = build_tree(WATERMELON)
    outline = id3.outline(tree)
    assert id3.to_dot(outline).count("\\n") == 0
    assert list_dot_labels(outline) == re.findall('label="(.*?)"', id3.to_dot(tree, figures=False))
    assert list_dot_labels(outline)[:4] == ["纹理", "根蒂", "清晰", "是"]
    for ax in (id3.plot(outline), id3.plot(tree, figures=False)):
        assert [text.get_text() for text in ax.texts] == list_dot_labels(outline)


def test_outline_supports_depth_leaf_count_and_predict():
    assert (id3.depth(FIGURE_4_4), id3.leaf_count(FIGURE_4_4)) == (4, 9)
    assert predict(FIGURE_4_4, WATERMELON).tolist() == WATERMELON["好瓜"].tolist()
    assert predict({0: {1: True, 2: False}}, {0: 2}) is False
    for value in ("光滑", None):
        with pytest.raises(ValueError, match=f"'纹理' must be one of '模糊'.* got {value!r}"):
            predict(FIGURE_4_4, {"纹理": value})
    with pytest.raises(ValueError, match="a node must be .*'b': 1, 'c': 2"):
        id3.to_dot({"a": {"u": {"b": 1, "c": 2}}})


def test_color_shows_rate_relative_to_overall():
    tree = build_tree(parse_table("a,y u,no u,yes v,no v,yes"), weights=[1988, 12, 62, 38])
    _, *fills = map(bytes.fromhex, re.findall('fillcolor="#(.*?)"', id3.to_dot(tree)))
    assert ["blue" if blue > red else "orange" for red, _, blue in fills] == ["blue", "orange"]


def test_dot_shortens_subsets():
    data = pd.DataFrame({"a": make_category_names(200, 600), "y": np.arange(600) % 2})
    tree = build_tree(data, two_way=True)
    edge = list_dot_labels(tree)[3]
    hidden = int(re.search(r"… \(\+(\d+)\)", edge)[1])
    assert edge.count("D") + hidden == 100 and len(edge) < 130
    assert id3.rules(tree)["condition"][0].count("D") == 100


def test_gini_tree_shows_gini_impurity():
    root = list_dot_labels(build_tree(WATERMELON, criterion="gini"))[0]
    assert f"Gini = {2 * 8 / 17 * 9 / 17:.3f}" in root and "Ent" not in root


def render_graphviz_labels(tree):
    """Return the text that the real dot draws on each node and edge."""
    process = subprocess.run(["dot", "-Tsvg"], input=id3.to_dot(tree).encode(), capture_output=True)
    assert process.returncode == 0, process.stderr
    groups = ElementTree.fromstring(process.stdout).iterfind(".//{*}g[@class]")
    return ["\n".join(text.text for text in group.iterfind("{*}text")) for group in groups]


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_renders_text_literally():
    labels = render_graphviz_labels(
        build_tree_from_names([*SPECIAL_CHARACTER_NAMES, "纹理", "bell\a", "x" * 20_000])
    )
    for name in [*SPECIAL_CHARACTER_NAMES, "纹理", "bell\\x07"]:
        assert name in labels and f"{name}\n{name}: 1" in labels
