"""Saved trees of every format version."""

import json
import math
import random
from collections import Counter

import pandas as pd
import pytest
from pytest import approx

import id3
from id3 import build_tree, outline, predict, predict_proba, prune
from test_id3 import WATERMELON_NUMERIC, iterate_nodes, make_threshold_outline, parse_table

from ..samples import (
    DAYS,
    FIGURES,
    MARCH,
    VERSION_1,
    VERSION_1_DATES,
    VERSION_1_WATERMELON,
    corrupt_bytes,
    predict_as_row_and_frame,
)


def test_version_1_loads_completely():
    mixed = {"label": 1, "counts": {0: 0.5, 1: 1}}
    high = mixed | {"attribute": 7, "branches": {True: mixed, "x": {"label": 1, "counts": {}}}}
    branches = {"<=": {"label": 0, "counts": {0: 1.5}}, ">": high}
    root = {"label": 0, "counts": {0: 2, 1: 1}, "attribute": "密度", "threshold": 0.5}
    assert repr(id3.from_json(VERSION_1)) == repr(root | {"branches": branches})
    saved = json.loads(id3.to_json(root | {"branches": branches}))
    assert saved == json.loads(VERSION_1) | {"version": 5}


def test_released_version_1_files_predict_unchanged():
    watermelon_tree, dates = id3.from_json(VERSION_1_WATERMELON), id3.from_json(VERSION_1_DATES)
    assert (
        outline(watermelon_tree) == FIGURES["4.8"][1]
        and id3.accuracy(watermelon_tree, WATERMELON_NUMERIC) == 1
    )
    assert [predict_as_row_and_frame(dates, {"day": day}) for day in MARCH[:3]] == [
        "calm",
        "busy",
        "calm",
    ]
    assert predict(dates, pd.DataFrame({"day": MARCH[1:2].as_unit("ns")})).tolist() == ["busy"]
    for tree, text in (watermelon_tree, VERSION_1_WATERMELON), (dates, VERSION_1_DATES):
        assert json.loads(id3.to_json(tree))["nodes"] == json.loads(text)["nodes"]


VERSION_2 = """{"format": "id3.py tree", "version": 2, "nodes": [
{"target": "y", "label": "a", "counts": [["a", 2], ["b", 2]], "attribute": "t",
 "threshold": "2026-07-15T08:30:00+01:00", "branches": [["<=", 1], [">", 2]]},
{"label": "a", "counts": [["a", 1]]},
{"label": "b", "counts": [["a", 1], ["b", 2]], "attribute": "wait",
 "branches": [["1 days 00:00:00", 3], [Infinity, 4]]},
{"label": "a", "counts": [["a", 1]]},
{"label": "b", "counts": [["b", 2]]}
]}"""


def test_version_2_loads_completely():
    tree = id3.from_json(VERSION_2)
    late = {"wait": {"1 days 00:00:00": "a", math.inf: "b"}}
    assert outline(tree) == make_threshold_outline("t", "2026-07-15T08:30:00+01:00", "a", late)
    assert json.loads(id3.to_json(tree))["nodes"] == json.loads(VERSION_2)["nodes"]
    rows = [
        ("2026-07-15T07:29Z", math.inf),
        ("2026-07-15 08:31", math.inf),
        ("2027-01-01", DAYS[0]),
    ]
    assert [predict_as_row_and_frame(tree, {"t": t, "wait": wait}) for t, wait in rows] == list(
        "aba"
    )


VERSION_3 = """{"format": "id3.py tree", "version": 3, "nodes": [
{"target": "y", "criterion": "gini", "label": "a", "counts": [["a", 3], ["b", 1]], "attribute": "c",
 "branches": [[["p", 2], 1], [["q"], 2]]},
{"label": "a", "counts": [["a", 2]]},
{"label": "a", "counts": [["a", 1], ["b", 1]], "attribute": "wait", "threshold": "6 days",
 "branches": [["<=", 3], [">", 4]]},
{"label": "a", "counts": [["a", 1]]},
{"label": "b", "counts": [["b", 1]]}
]}"""


def test_version_3_has_subsets_durations_and_criterion():
    data = pd.DataFrame({"c": ["p", 2, "q", "q"], "wait": DAYS[[2, 2, 1, 2]], "y": list("aaab")})
    tree = build_tree(data, criterion="gini", two_way=True)
    assert json.loads(id3.to_json(tree))["nodes"] == json.loads(VERSION_3)["nodes"]
    assert id3.from_json(VERSION_3) == tree


def test_infinite_category_is_valid_json():
    values = [math.inf, -math.inf, 'say "Infinity"']
    tree = build_tree(pd.DataFrame({"Infinity": values, "y": list("abc")}))
    json.loads(id3.to_json(tree), parse_constant=pytest.fail)
    assert id3.from_json(id3.to_json(tree)) == tree


def test_integer_threshold_loads_as_float():
    tree = build_tree(parse_table("x,y 10,n 30,y 31,n"))
    text = id3.to_json(tree)
    assert "20.0" in text and "30.5" in text
    assert id3.from_json(text.replace("20.0", "20")) == tree


def test_from_json_rejects_excessive_depth():
    tree = leaf = {"label": 0, "counts": {0: 1}}
    for _ in range(201):
        tree = leaf | {"attribute": "a", "branches": {"u": tree}}
    with pytest.raises(ValueError, match="depth.* 200"):
        id3.from_json(id3.to_json(tree))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tree.json", "must be JSON from to_json:"),
        ("[" * 100_000, "must be JSON from to_json:"),
        (json.dumps({"label": 1, "counts": {}}), "with format 'id3.py tree'"),
        (VERSION_1.replace('"version": 1', '"version": 6'), "version must be 1 to 5, got 6"),
        (VERSION_1.replace('["x", 4]', '["x", 0]'), "corrupt at node 2"),
        (VERSION_1.replace('["x", 4]', '["x", 3]'), "corrupt at node 2"),
        (VERSION_1.replace("1.5", "-1.5"), "corrupt at node 1"),
        (VERSION_1.replace("1.5", "7.5"), "corrupt at node 0"),
        (VERSION_1.replace('": 0.5', '": "half"'), "corrupt at node 0"),
        (VERSION_1.replace('"attribute": 7', '"attribute": "密度"'), "two types"),
        (VERSION_1.replace('1, "counts": []', '5, "counts": []'), "corrupt: a label"),
        (VERSION_1.replace("[[0, 1.5]]", "[[0, 1], [5, 0.5]]"), "corrupt at node 0"),
        (VERSION_3.replace('["q"]', '["p"]'), "corrupt at node 0"),
        (VERSION_3.replace('["q"]', "[]"), "corrupt at node 0"),
        (VERSION_3.replace('["q"]', '[["q"]]'), "corrupt at node 0"),
    ],
    ids=range(15),
)
def test_from_json_rejects_invalid_document(text, message):
    with pytest.raises(ValueError, match=message):
        id3.from_json(text)


def test_corrupted_document_loads_validly_or_raises():
    rng, outcomes = random.Random(0), Counter()
    for _ in range(3000):
        try:
            tree = id3.from_json(corrupt_bytes(VERSION_1.encode(), rng))
        except ValueError as error:
            outcomes["tree" in str(error) or "to_json" in str(error)] += 1
        else:
            row = {node["attribute"]: None for node in iterate_nodes(tree) if "branches" in node}
            assert sum(predict_proba(prune(tree), row).values()) == approx(1)
            assert len(id3.rules(tree)) == id3.leaf_count(tree)
    assert list(outcomes) == [True]


VERSION_3_MDL = """{"format": "id3.py tree", "version": 3, "nodes": [
{"target": "y", "criterion": "mdl", "label": "b", "counts": [["a", 2], ["b", 9]], "attribute": "c",
 "branches": [[["p"], 1], [["q", "r"], 2]]},
{"label": "a", "counts": [["a", 2], ["b", 2]]},
{"label": "b", "counts": [["b", 7]]}
]}"""


def test_version_3_mdl_tree_is_not_smoothed():
    tree = id3.from_json(VERSION_3_MDL)
    assert [predict_as_row_and_frame(tree, {"c": value}) for value in ("p", "q", None)] == list(
        "abb"
    )
    assert predict_proba(tree, {"c": "q"}) == {"a": 0, "b": 1}


VERSION_4 = """{"format": "id3.py tree", "version": 4, "nodes": [
{"target": "y", "criterion": "mdl", "prior": 5, "weighted": true, "label": "a",
 "counts": [["a", 20], ["b", 20]], "attribute": "c", "gaps": ["p"], "rest": ["q", "r"],
 "branches": [[["p"], 1], [["q", "r"], 2]]},
{"label": "a", "counts": [["a", 15]]},
{"label": "b", "counts": [["a", 5], ["b", 20]], "attribute": "x", "rest": [],
 "branches": [[null, 3], [[], 4]]},
{"label": "a", "counts": [["a", 5]]},
{"label": "b", "counts": [["b", 20]]}
]}"""


def test_version_4_has_missing_branch_default_branch_and_prior():
    tree = id3.from_json(VERSION_4)
    assert json.loads(id3.to_json(tree)) == json.loads(VERSION_4) | {"version": 5}
    rules = id3.rules(tree)
    assert rules["condition"].tolist() == [
        "c = p or missing",
        "c not in {p} and x is missing",
        "c not in {p} and x is not missing",
    ]
    assert rules["P(a)"].tolist() == approx([17.5 / 20, (5 + 5 / 4) / 10, 5 / 4 / 25])
    rows = [(None, 1), ("new", None), ("q", 1)]
    assert [predict_as_row_and_frame(tree, {"c": c, "x": x}) for c, x in rows] == list("aab")


@pytest.mark.parametrize(
    ("valid", "corrupt"),
    [
        ('"gaps": ["p"]', '"gaps": ["z"]'),
        ('"rest": [],', ""),
        ('"prior": 5', '"prior": -5'),
        ('"prior": 5', '"prior": "5"'),
    ],
)
def test_from_json_rejects_invalid_version_4_keys(valid, corrupt):
    with pytest.raises(ValueError, match="corrupt"):
        id3.from_json(VERSION_4.replace(valid, corrupt))
