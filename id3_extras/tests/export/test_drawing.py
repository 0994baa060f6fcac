"""Plots, measured as matplotlib renders them."""

import itertools
import re
import sys

import matplotlib
import matplotlib.pyplot as plt
import pytest
from matplotlib import font_manager
from pytest import approx

import id3
from id3 import build_tree, prune
from test_id3 import (
    SPECIAL_CHARACTER_NAMES,
    WATERMELON_MISSING,
    WEATHER,
    iterate_nodes,
    parse_table,
)

from ..samples import FIGURES, build_figure_4_5_tree, build_tree_from_names, make_noisy_table


@pytest.mark.parametrize("inches", [None, (6, 4)])
@pytest.mark.parametrize(
    "tree",
    [
        FIGURES["4.4"][0],
        FIGURES["4.9"][0],
        FIGURES["4.10"][0],
        lambda: build_tree(make_noisy_table(900, missing_rate=0.1)),
        lambda: build_tree_from_names(SPECIAL_CHARACTER_NAMES),
        lambda: build_tree_from_names(["W" * 90, "i", "a long name " * 9]),
    ],
)
@pytest.mark.filterwarnings("error:Glyph", "ignore:no installed font", "ignore:only")
def test_plot_elements_do_not_overlap(tree, inches):
    ax = id3.plot(tree(), ax=inches and plt.subplots(figsize=inches)[1])
    ax.figure.canvas.draw()
    texts, boxes = ([a.get_window_extent() for a in group] for group in (ax.texts, ax.patches))
    for group in (texts, boxes):
        assert not any(a.overlaps(b) for a, b in itertools.combinations(group, 2))
    for text in texts:
        for frame in [ax.bbox, *filter(text.overlaps, boxes)]:
            assert frame.contains(*text.min) and frame.contains(*text.max)
    assert min(text.get_fontsize() for text in ax.texts) >= 4


def test_plot_shows_text_literally_and_keeps_rcparams():
    before = dict(matplotlib.rcParams)
    ax = id3.plot(build_tree_from_names([*SPECIAL_CHARACTER_NAMES[:7], "$\\oops$"]))
    ax.figure.canvas.draw()  # this would fail if $\oops$ were read as mathematics
    assert set(SPECIAL_CHARACTER_NAMES[:7]) <= {text.get_text() for text in ax.texts}
    assert dict(matplotlib.rcParams) == before


def test_missing_font_gives_one_warning(monkeypatch):
    fonts = [font for font in font_manager.fontManager.ttflist if "DejaVu" in font.name]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", fonts)
    with pytest.warns(UserWarning, match="install.*Noto Sans CJK") as records:
        id3.plot(build_figure_4_5_tree()).figure.canvas.draw()
    assert len(records) == 1


def test_missing_matplotlib_names_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.font_manager", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        id3.plot(build_figure_4_5_tree())


def test_plot_and_dot_use_same_colors():
    tree = build_tree(WATERMELON_MISSING)
    fills = [matplotlib.colors.to_hex(patch.get_facecolor()) for patch in id3.plot(tree).patches]
    assert fills == re.findall('fillcolor="(.*?)"', id3.to_dot(tree))


@pytest.mark.filterwarnings("error")
def test_plot_does_not_truncate_30_leaves():
    trees = [
        build_figure_4_5_tree(),
        FIGURES["4.7"][0](),
        prune(build_tree(make_noisy_table(900)), max_leaves=30),
    ]
    for tree, ax in zip(trees, plt.subplots(1, 3, figsize=(13.33, 5))[1]):
        assert len(id3.plot(tree, ax=ax).patches) == len(list(iterate_nodes(tree)))


def test_plot_truncates_large_tree():
    with pytest.warns(UserWarning, match=r"only \d+ of the tree's \d+ levels fit"):
        ax = id3.plot(build_tree(make_noisy_table(3000)))
    texts = [text.get_text() for text in ax.texts]
    assert {title for title, note in itertools.pairwise(texts) if "…" in note} == {"0", "1", "2"}
    truncated = [patch for patch in ax.patches if patch.get_linestyle() == "dashed"]
    assert len({patch.get_facecolor() for patch in truncated}) > 3


def test_plot_scales_with_axes():
    ax = id3.plot(build_tree(WEATHER), ax=plt.subplots(figsize=(13.33, 7.5))[1])
    boxes = matplotlib.transforms.Bbox.union([patch.get_window_extent() for patch in ax.patches])
    assert boxes.height > 0.9 * ax.bbox.height and boxes.width > 0.7 * ax.bbox.width
    points = ax.texts[0].get_fontsize()
    ax.figure.set_size_inches(13.33 / 2, 7.5 / 2)
    ax.figure.canvas.draw()
    assert points > 20 and ax.texts[0].get_fontsize() == approx(points / 2)


def test_plot_draws_single_leaf():
    assert id3.plot(build_tree(parse_table("a,y u,k"))).texts[0].get_text() == "k"


@pytest.mark.parametrize("setting", ["font.family", "font.sans-serif"])
def test_configured_font_has_priority(setting):
    with matplotlib.rc_context({setting: ["DejaVu Serif"]}):
        assert id3.plot(build_figure_4_5_tree()).texts[0].get_fontfamily()[0] == "DejaVu Serif"


@pytest.mark.filterwarnings("error")
def test_medium_weight_chinese_font_is_found(monkeypatch):
    fonts = [
        f for f in font_manager.fontManager.ttflist if re.match("DejaVu|WenQuanYi Zen", f.name)
    ]
    if not any("Zen" in font.name for font in fonts):
        pytest.skip("needs WenQuanYi Zen Hei")
    monkeypatch.setattr(font_manager.fontManager, "ttflist", fonts)
    ax = id3.plot(build_figure_4_5_tree())
    ax.figure.canvas.draw()
    assert ax.texts[0].get_text() == "脐部"


def test_max_splits_draws_first_splits_in_layout_of_whole_tree():
    tree = id3.build_tree(id3.watermelon())
    whole = id3.plot(tree, figures=False)
    texts_by_position = {text.get_position(): text.get_text() for text in whole.texts}
    revealed = []
    for max_splits, node_count in enumerate([1, 4, 7, 10, 12, 14, 14]):
        ax = id3.plot(tree, figures=False, max_splits=max_splits)
        assert len(ax.patches) == node_count
        assert (ax.axis(), ax.figure.bbox.bounds) == (whole.axis(), whole.figure.bbox.bounds)
        assert all(
            text.get_text() in ("?", texts_by_position[text.get_position()]) for text in ax.texts
        )
        revealed.append(
            [text.get_text() for text in ax.texts if text.get_text() in id3.watermelon()]
        )
    assert revealed[:3] == [[], ["纹理"], ["纹理", "根蒂"]]
    assert revealed[4] == ["纹理", "根蒂", "色泽", "触感"]
