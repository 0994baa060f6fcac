"""decision_path, and the highlighted path of a plot."""

import pandas as pd
import pytest
from matplotlib.colors import to_hex

import id3
from id3 import build_tree, decision_path
from id3_extras.export.drawing import HIGHLIGHT_COLOR

from ..samples import MDL_OPTIONS, make_noisy_table

FIGURE_4_4 = build_tree(id3.watermelon())


@pytest.mark.filterwarnings("ignore:unseen category")
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["模糊", "蜷缩", "青绿"], ["纹理 = 模糊"]),
        (
            ["清晰", "稍蜷", "浅白"],
            ["纹理 = 清晰", "根蒂 = 稍蜷", "色泽 = 浅白"],
        ),  # an empty branch
        (["清晰", "new", "青绿"], ["纹理 = 清晰", "(unseen category in 根蒂)"]),
        (  # 9 of the 17 training rows are 清晰
            [None, "蜷缩", "青绿"],
            ["纹理 = 清晰", "根蒂 = 蜷缩", "(distributed over branches: 52.9% on this path)"],
        ),
    ],
)
def test_decision_path_follows_figure_4_4(values, expected):
    row = dict(zip(["纹理", "根蒂", "色泽"], values), 触感="硬滑")
    assert decision_path(FIGURE_4_4, row) == expected
    paths = decision_path(FIGURE_4_4, pd.DataFrame([row], index=["r"]))
    assert paths.to_dict() == {"r": " and ".join(expected).replace(" and (", " (")}


@pytest.mark.filterwarnings("ignore:unseen category")
@pytest.mark.parametrize("options", [{}, {"two_way": True}, MDL_OPTIONS])
@pytest.mark.parametrize("training_missing_rate", [0, 0.1])
def test_decision_path_is_equal_for_rows_and_frames(options, training_missing_rate):
    tree = build_tree(make_noisy_table(300, 0, training_missing_rate), **options)
    data = make_noisy_table(200, seed=1, missing_rate=0.2).replace("s", "new")

    def split_words(text):
        return text.replace("(", "").replace(")", "").replace(" and ", " ").split()

    for row, text in zip(data.to_dict("records"), decision_path(tree, data)):
        assert split_words(" ".join(decision_path(tree, row))) == split_words(text)


def test_each_row_satisfies_its_path_which_is_a_rule():
    data = make_noisy_table(300)[["x", "z", "y"]]
    tree = build_tree(data, max_depth=5)
    paths = decision_path(tree, data)
    assert set(paths) == set(id3.rules(tree)["condition"])
    for condition, rows in data.groupby(paths):
        assert data.query(condition).equals(rows)


def test_decision_path_of_single_leaf_and_of_empty_frame():
    leaf = build_tree(id3.watermelon(), max_depth=0)
    assert decision_path(leaf, {}) == []
    assert set(decision_path(leaf, id3.watermelon())) == {"all rows"}
    assert decision_path(FIGURE_4_4, id3.watermelon()[:0]).tolist() == []


@pytest.mark.parametrize("tree", [FIGURE_4_4, id3.outline(FIGURE_4_4)])
def test_plot_highlights_nodes_and_edges_of_path(tree):
    ax = id3.plot(tree, highlight={"纹理": "稍糊", "触感": "软粘"})
    box_colors = [to_hex(patch.get_edgecolor()) for patch in ax.patches]
    highlighted = [index for index, color in enumerate(box_colors) if color == HIGHLIGHT_COLOR]
    assert highlighted == [0, 10, 12]  # in preorder: the root, 稍糊, 软粘
    assert [line.get_color() for line in ax.lines].count(HIGHLIGHT_COLOR) == 2


def test_plot_says_that_highlighted_row_is_distributed():
    ax = id3.plot(FIGURE_4_4, highlight={"纹理": "稍糊", "触感": None})
    assert "80% on this path" in ax.texts[-1].get_text()
    with pytest.raises(TypeError, match="highlight must be a dict or a Series"):
        id3.plot(FIGURE_4_4, highlight=id3.watermelon())


def test_conditions_read_the_same_in_paths_text_and_pictures():
    cities = pd.DataFrame({"city": [*"abcdefghijk", "x"] * 30})
    numbers = pd.DataFrame({"n": [10, 30] * 30})
    for data, y, expected in [
        (cities, cities["city"] == "x", "city not in {x}"),
        (numbers, numbers["n"] == 10, "n <= 20.0"),
    ]:
        tree = build_tree(data.assign(y=y), **MDL_OPTIONS)
        assert decision_path(tree, data.iloc[0]) == [expected]
        assert expected in id3.to_text(tree)
        assert f'[label="{expected.partition(" ")[2]}"]' in id3.to_dot(tree)
