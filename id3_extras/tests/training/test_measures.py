"""The public measures and split, and the inputs of entropy."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import id3
from id3 import build_tree, outline, predict
from test_id3 import WATERMELON, WATERMELON_MISSING, WEATHER, parse_table


@pytest.mark.parametrize(
    "counts",
    [
        {"yes": 9, "no": 5, "maybe": 0},
        Counter([7] * 9 + [3] * 5),
        dict(enumerate([9, 5])),
        WEATHER["class"].value_counts(),
        WEATHER["class"].value_counts(normalize=True),
    ],
)
def test_entropy_accepts_counts(counts):
    assert id3.entropy(counts) == approx(0.940, abs=0.001)


INTEGER_LABELED = WATERMELON.assign(好瓜=WATERMELON["好瓜"].map({"是": 2, "否": 4}))


@pytest.mark.parametrize(
    "labels",
    [
        [0] * 8 + [1] * 9,
        np.array([1] * 8 + [0] * 9),
        [True] * 8 + [False] * 9,
        [1] * 8 + [-1] * 9,
        INTEGER_LABELED["好瓜"],
        INTEGER_LABELED["好瓜"][::-1],
        INTEGER_LABELED["好瓜"].reset_index(drop=True),
        INTEGER_LABELED["好瓜"].rename(index="m{:02}".format),
        (INTEGER_LABELED["好瓜"] // 4).rename(index="m{:02}".format),
        predict(build_tree(INTEGER_LABELED), INTEGER_LABELED),
        predict(build_tree(INTEGER_LABELED), INTEGER_LABELED.reset_index()),
    ],
)
def test_entropy_accepts_labels(labels):
    assert id3.entropy(labels) == approx(0.998, abs=0.001)


def test_entropy_accepts_short_column_and_class_indices():
    assert (
        id3.entropy(parse_table("y 9 5")["y"])
        == id3.entropy(INTEGER_LABELED["好瓜"][7:9] // 4)
        == 1
    )
    assert id3.entropy([0, 1, 2, 3] * 3) == 2


@pytest.mark.parametrize(
    "numbers",
    [
        [9, 5],
        (4, 4, 4, 4, 4, 4),
        [2, 1, 0],
        np.array([0.5, 0.25, 0.25]),
        pd.Series([9, 5]),
        pd.Series([1 / 6] * 6),
        pd.crosstab(WATERMELON["色泽"], WATERMELON["好瓜"]).loc["青绿"],
        pd.crosstab(INTEGER_LABELED["色泽"], INTEGER_LABELED["好瓜"]).loc["乌黑"],
        pd.crosstab(pd.Series(["u", "u"]), pd.Series(["n", "y"])).loc["u"],
        pd.crosstab(pd.Series(list("uuvvvvvvv")), pd.Series(list("aabcdefgh"))).loc["u"],
        parse_table("y a a b").groupby("y").size(),
        WATERMELON.groupby("好瓜", sort=False)["色泽"].count(),
        parse_table("yes,no 9,5").iloc[0],
        [Fraction(9, 14), Fraction(5, 14)],
    ],
)
def test_entropy_rejects_ambiguous_numbers(numbers):
    with pytest.raises(ValueError, match=r"labels or counts.*Counter.*dict\(enumerate"):
        id3.entropy(numbers)


def test_entropy_rejects_crosstab():
    with pytest.raises(ValueError, match="looks like a crosstab"):
        id3.entropy(pd.crosstab(WATERMELON["好瓜"], WATERMELON["纹理"]))


@pytest.mark.parametrize(
    "measure", [id3.conditional_entropy, id3.gain, id3.gain_ratio, id3.gini_index]
)
def test_measure_requires_attribute_and_returns_float(measure):
    assert (
        type(measure(WATERMELON_MISSING, "纹理")) is type(id3.entropy(WATERMELON_MISSING)) is float
    )
    with pytest.raises(TypeError, match="attribute"):
        measure(WATERMELON)


def test_target_may_be_any_column():
    data = parse_table("y,a yes,p no,p yes,q yes,q")
    assert (id3.entropy(data, "y"), id3.gain(data, "a", "y")) == approx((0.811, 0.311), abs=1e-3)
    assert outline(build_tree(data, "y")) == {"a": {"p": "yes", "q": "yes"}}


@pytest.mark.parametrize("values", [[1, 1], ["u", "u"], [None, None], [np.nan, np.nan], [1, None]])
def test_constant_column_has_zero_gain(values):
    data = pd.DataFrame({"a": values, "y": ["n", "y"]})
    assert (id3.gain(data, "a"), id3.gain_ratio(data, "a")) == (0, 0)


def test_independent_column_has_exactly_zero_gain():
    for repeats in range(1, 30):
        data = parse_table("a,y" + " u,k u,m u,m" * repeats + " v,k v,m v,m" * 7)
        assert str(id3.gain(data, "a")) == "0.0"


def test_split_keeps_all_rows_and_sends_threshold_left():
    parts = id3.split(parse_table("x,y ,a 1,b 2,c 3,d"), "x", 2)
    assert [(key, "".join(part["y"])) for key, part in parts.items()] == [
        ("<=", "bc"),
        (">", "d"),
        (None, "a"),
    ]


def test_best_threshold_of_one_class_is_lowest():
    assert id3.best_threshold(parse_table("x,y 5,k 1,k 2,k"), "x") == 1.5
