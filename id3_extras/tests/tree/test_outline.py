"""The outline forms of homework programs, in each function that accepts them."""

import numpy as np
import pandas as pd
import pytest

import id3

DATA = pd.DataFrame({"x": [0.1, 0.3, 0.5, 0.7], "y": ["low", "low", "high", "high"]})
OUTLINES = [
    {"x": {"<= 0.4": "low", "> 0.4": "high"}},
    {"x": {"x≤0.4": {"label": "low"}, "x>0.4": {"label": "high"}}},
    {"x": {"<0.5": np.str_("low"), ">=0.5": np.str_("high")}},
    {"x<=0.4": {"是": "low", "否": "high"}},
    {"x<=0.4": {np.True_: "low", np.False_: "high"}},
    {"x <= 0.4": ["low", "high"]},
]


@pytest.mark.parametrize("outline", OUTLINES, ids=str)
def test_functions_accept_outline(outline):
    assert id3.predict(outline, DATA).tolist() == DATA["y"].tolist()
    assert id3.accuracy(outline, DATA) == 1
    assert (id3.depth(outline), id3.leaf_count(outline)) == (1, 2)
    assert id3.check_tree(outline, DATA).is_valid
    assert 'label="high"' in id3.to_dot(outline)
    assert [line.split(" -> ")[1] for line in id3.to_text(outline).splitlines()] == ["low", "high"]


def test_to_text_indents_and_truncates_outline():
    outline = {"sky": {"sun": {"wind": {"<=20": "go", ">20": "stay"}}, "rain": "stay"}}
    assert id3.to_text(outline).splitlines() == [
        "sky = sun",
        "|   wind <= 20.0 -> go",
        "|   wind > 20.0 -> stay",
        "sky = rain -> stay",
    ]
    assert id3.to_text(outline, max_depth=1) == "sky = sun ...\nsky = rain -> stay"


def test_unknown_form_shows_node():
    with pytest.raises(ValueError, match=r"a node must be .* got \[1, 2\]"):
        id3.depth({"sky": {"sun": [1, 2]}})
