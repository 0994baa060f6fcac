"""Prediction for rows and for frames."""

import copy

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import id3
from id3 import build_tree, outline, predict, predict_proba, prune
from id3_extras.prediction import predictor
from test_id3 import VALIDATION_SET, WATERMELON, parse_table

from ..samples import (
    FIGURES,
    build_figure_4_5_tree,
    make_noisy_table,
    measure_peak_megabytes,
    predict_as_row_and_frame,
    strip_root_keys,
)


@pytest.mark.parametrize("value", ["w", "z"])
@pytest.mark.filterwarnings("ignore:unseen categor")
def test_unseen_category_stops_at_node(value):
    tree = build_tree(parse_table("a,b,y p,u,yes p,u,yes p,v,no q,u,no q,u,no q,u,no q,w,no"))
    assert predict_as_row_and_frame(tree, {"a": "p", "b": value}) == "yes"
    assert predict_proba(tree, {"a": "p", "b": value}) == approx({"yes": 2 / 3, "no": 1 / 3})


def test_missing_value_averages_branches():
    row = {"纹理": None, "根蒂": "蜷缩", "色泽": "青绿", "触感": "硬滑"}
    assert predict_proba(build_tree(WATERMELON), row) == approx({"是": 9 / 17, "否": 8 / 17})
    assert predict_as_row_and_frame(build_tree(WATERMELON), row) == "是"


@pytest.mark.parametrize(("values", "probability"), [(1000, 1.0), (1002, 0.5)])
def test_row_is_not_distributed_below_min_fraction(values, probability):
    leaves = {"u": {"label": 0, "counts": {0: 1}}, "v": {"label": 1, "counts": {1: 1}}}
    child = {"label": 0, "counts": {0: 1, 1: 1}, "attribute": "b", "branches": leaves}
    tree = child | {"counts": {0: values, 1: values}, "attribute": "a"}
    tree["branches"] = {value: copy.deepcopy(child) for value in range(values)}
    row = {"a": None, "b": "v"}
    assert predict_proba(tree, row)[1] == approx(probability)
    assert predict_proba(tree, pd.DataFrame([row]))[1].tolist() == approx([probability])


def test_probabilities_are_sorted_by_class():
    data = parse_table("a,y u,1 u,1 v,0")
    assert predict_proba(build_tree(data), data).to_numpy()[:, 1].tolist() == [1, 1, 0]
    assert list(predict_proba(build_tree(data), {"a": "u"})) == [0, 1]


def test_value_equal_to_threshold_goes_left():
    assert predict_as_row_and_frame(build_tree(parse_table("x,y 1,n 3,y")), {"x": 2}) == "n"


@pytest.mark.parametrize("labels", [[0, 1], [False, True], [0.5, 1.5], ["n", 1]])
def test_labels_keep_their_type(labels):
    data = pd.DataFrame({0: labels, 1: ["u", "v"]})
    tree = id3.from_json(id3.to_json(build_tree(data, 0)))
    assert repr(predict(tree, data).tolist()) == repr(labels)
    assert repr(predict(tree, {1: "v"})) == repr(labels[1])


def test_columns_match_by_name_and_index_is_kept():
    data = WATERMELON.iloc[[9, 0, 0, 16], ::-1].assign(extra=1)
    assert predict(build_tree(WATERMELON), data).equals(data["好瓜"])
    assert predict(build_tree(WATERMELON), data[:0]).tolist() == []


def test_integer_categories_match_floats():
    tree = build_tree(parse_table("a,y 1,n 1,n 2,y").astype("category"))
    assert predict(tree, pd.DataFrame({"a": [2, None]})).tolist() == ["y", "n"]


def test_category_in_neither_subset_stops_at_node():
    tree = build_tree(parse_table("a,y p,n q,n r,y"), two_way=True)
    assert [predict_as_row_and_frame(tree, {"a": value}) for value in "pqr"] == list("nny")
    with pytest.warns(UserWarning, match="unseen category in column 'a'.*: 's'"):
        assert predict_proba(tree, parse_table("a s")).values.tolist() == [approx([2 / 3, 1 / 3])]
        assert predict_proba(tree, {"a": "s"}) == approx({"n": 2 / 3, "y": 1 / 3})


def test_unknown_class_counts_as_misclassified():
    tree = build_tree(parse_table("a,y u,n v,y"))
    assert id3.accuracy(tree, parse_table("a,y u,n u,other v,other u,other")) == 1 / 4


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_scoring_and_pruning_use_target_of_tree(order):
    stump = id3.from_json(id3.to_json(build_tree(WATERMELON.iloc[:, order], "好瓜", max_depth=1)))
    joined = WATERMELON.assign(guess=predict(stump, WATERMELON))
    assert id3.accuracy(stump, joined) == id3.accuracy(prune(stump), joined) == 14 / 17
    validation = VALIDATION_SET.assign(guess=predict(build_figure_4_5_tree(), VALIDATION_SET))
    assert outline(prune(build_figure_4_5_tree(), validation)) == FIGURES["4.7"][1]
    assert outline(id3.pre_prune(build_figure_4_5_tree(), validation)) == FIGURES["4.6"][1]
    with pytest.raises(KeyError, match="got '好瓜'"):
        id3.accuracy(stump, joined.drop(columns="好瓜"))


def test_accuracy_rejects_wrong_target():
    with pytest.raises(ValueError, match="'色泽' contains none of the tree's classes '是', '否'"):
        id3.accuracy(build_figure_4_5_tree(), WATERMELON, "色泽")
    with pytest.raises(ValueError, match="the tree splits on, got 'x'"):
        id3.accuracy(
            strip_root_keys(build_tree(parse_table("y,x 1,0 0,1"), "y")), parse_table("y,x 1,0 0,1")
        )


@pytest.mark.filterwarnings("ignore:unseen categor")
def test_frame_prediction_equals_row_prediction():
    tree = build_tree(make_noisy_table(2000, missing_rate=0.02))
    data = make_noisy_table(6000, seed=1, missing_rate=0.02).replace({"b": {"s": "new"}})
    assert predict(tree, data).tolist() == [predict(tree, row) for row in data.to_dict("records")]


def test_missing_value_averages_thousands_of_branches():
    data = pd.DataFrame({"a": np.arange(3000).astype(str), "y": ["n", "y", "y"] * 1000})
    probabilities = predict_proba(build_tree(data), pd.DataFrame({"a": [None] * 1500}))
    assert probabilities["n"].tolist() == approx([1 / 3] * 1500)


def test_sparse_transition_table_limits_memory():
    def make_stump(i):
        leaves = {f"{i}{side}": {"label": y, "counts": {y: 1}} for y, side in enumerate("lr")}
        return {"label": 0, "counts": {0: 1, 1: 1}, "attribute": "b", "branches": leaves}

    branches = {i: make_stump(i) for i in range(5000)}
    tree = {"label": 0, "counts": {0: 5000, 1: 5000}, "attribute": "a", "branches": branches}
    data = pd.DataFrame([(i, f"{i}{side}") for i in range(5000) for side in "lr"], None, ["a", "b"])
    assert measure_peak_megabytes(predict, tree, data) < 50
    assert predict(tree, data).tolist() == [0, 1] * 5000


def test_sparse_transition_table_follows_missing_branch():
    def make_stump(i):
        leaves = {
            f"{i}{side}": {"label": y, "counts": {y: 9 - 8 * y}} for y, side in enumerate("lr")
        }
        split = {"attribute": "b", "gaps": f"{i}r", "branches": leaves}
        return {"label": 0, "counts": {0: 9, 1: 1}} | split

    branches = {i: make_stump(i) for i in range(3000)}  # 9,000 nodes × 3,001 codes > 2**23
    tree = {"label": 0, "counts": {0: 27_000, 1: 3000}, "attribute": "a", "branches": branches}
    rows = [(i, value) for i in range(3000) for value in (f"{i}l", None)]
    assert predict(tree, pd.DataFrame(rows, columns=["a", "b"])).tolist() == [0, 1] * 3000


@pytest.mark.filterwarnings("ignore:target 'y' looks continuous")
def test_missing_values_are_predicted_in_batches():
    tree = build_tree(pd.DataFrame({"a": list("uv") * 500, "y": range(1000)}))
    data = pd.DataFrame({"a": [None] * 60_000})
    assert measure_peak_megabytes(predict, tree, data) < 400  # all probabilities take 480
    assert set(predict(tree, data[:9])) == {0}


def test_validation_batches_keep_their_own_labels():
    tree = build_tree(parse_table("a,y u,n u,n v,y"))
    classes = ["n"] * 70_000 + ["y"] * 1000
    validation = pd.DataFrame({"a": ["u"] * 70_000 + ["v"] * 1000, "y": classes})
    assert id3.leaf_count(prune(tree, validation)) == 2
    assert id3.leaf_count(id3.pre_prune(tree, validation)) == 2


def test_number_is_unseen_category_if_tree_has_numbers_and_text():
    tree = build_tree(pd.DataFrame({"a": [1, "x", "x"], "y": ["n", "y", "y"]}))
    with pytest.warns(id3.UnseenCategoryWarning):
        assert predict(tree, {"a": 2}) == "y"


@pytest.mark.parametrize("criterion", ["gain", "mdl"])
def test_small_frame_gives_results_of_large_frame(criterion, monkeypatch):
    tree = build_tree(make_noisy_table(3000), criterion=criterion)
    rows = make_noisy_table(30, seed=1, missing_rate=0.2).replace({"a": {"s": "new"}})
    results = []
    for max_row_count in (0, 30):
        monkeypatch.setattr(predictor, "MAX_SMALL_FRAME_ROWS", max_row_count)
        monkeypatch.setattr(predictor, "NODES_PER_ROW", 0.01)
        with pytest.warns(id3.UnseenCategoryWarning) as caught:
            outputs = [predict(tree, rows), id3.decision_path(tree, rows)]
            outputs.append(id3.predict_proba(tree, rows).round(9))
        results.append([output.to_json() for output in outputs] + [str(w.message) for w in caught])
        with pytest.raises(ValueError, match="column 'x' must hold numbers"):
            predict(tree, rows.assign(x="text"))
    assert results[0] == results[1]
