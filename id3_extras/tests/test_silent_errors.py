"""Inputs that must not give a wrong result silently, through each interface that accepts them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

import id3
from id3 import ID3Classifier, UnseenCategoryWarning, build_tree
from id3_extras.cli import scored_table
from test_id3 import id3 as standalone_id3

from .samples import MDL_OPTIONS, run_cli

SMOKERS = pd.DataFrame(
    {"smoker": ["daily", "weekly"] * 25 + ["no"] * 950, "risk": ["high"] * 50 + ["low"] * 950}
)
for_both_implementations = pytest.mark.parametrize("module", [id3, standalone_id3])


# Unseen categories --------------------------------------------------------------------------------


@pytest.mark.parametrize("step", [1, -1])
def test_unseen_category_gets_overall_rate_in_any_row_order(step):
    data = SMOKERS[::step]
    model = ID3Classifier().fit(data[["smoker"]], data["risk"])
    with pytest.warns(UnseenCategoryWarning, match=r"'smoker' \(2 rows\): 'No'") as caught:
        probabilities = model.predict_proba(pd.DataFrame({"smoker": ["No", "No"]}))
    assert len(caught) == 1
    assert probabilities[0, 0] == pytest.approx(50 / 1000, abs=0.005)


def test_default_branch_needs_ten_categories_and_still_warns():
    def train(category_count):
        cities = [f"c{index}" for index in range(category_count)] + ["x"]
        data = pd.DataFrame({"city": cities * 30})
        return build_tree(data.assign(y=data["city"] == "x"), **MDL_OPTIONS)

    assert "rest" not in train(9)
    assert len(train(10)["rest"]) == 10
    with pytest.warns(UnseenCategoryWarning, match="'new'"):
        assert id3.predict(train(10), {"city": "new"}) is False


# Pictures -----------------------------------------------------------------------------------------


def test_picture_shows_observed_rate_of_rarer_class():
    data = pd.DataFrame({"a": ["p"] * 120 + ["q"] * 80, "y": ["no"] * 140 + ["yes"] * 60})
    dot = id3.to_dot(build_tree(data, **MDL_OPTIONS))
    assert '"0% yes\\nn = 120\\nrule 1"' in dot
    assert '"75% yes\\nn = 80\\n→ predicts yes\\nrule 2"' in dot


def test_picture_shows_estimate_where_observed_rate_contradicts_prediction():
    row_counts = {("p", "u", "no"): 90, ("p", "v", "no"): 810, ("q", "u", "no"): 10}
    row_counts["q", "v", "yes"] = 90
    rows = [row for row, count in row_counts.items() for _ in range(count)]
    data = pd.DataFrame(rows, columns=["a", "b", "y"])
    model = ID3Classifier(class_weight="balanced").fit(data[["a", "b"]], data["y"])
    parent_estimate = (90 + 5 * 0.09) / (100 + 5)
    expected = 5 * parent_estimate / (10 + 5)
    dot = id3.to_dot(model.tree_)
    assert f'"0% yes\\nn = 10\\nestimated {expected:.1%}\\n→ predicts yes\\nrule 2"' in dot
    assert dot.count("estimated") == 1


@pytest.mark.parametrize("threshold", [20240107.5, 116.39716])
def test_picture_shows_threshold_in_full(threshold):
    tree = build_tree(pd.DataFrame({"x": [1, 2], "y": ["a", "b"]}), attributes=["x"])
    assert str(threshold) in id3.to_dot(tree | {"threshold": threshold})


# Estimator ----------------------------------------------------------------------------------------


def test_score_compares_booleans_with_integers():
    features, y = SMOKERS[["smoker"]], (SMOKERS["risk"] == "high").astype(int)
    assert ID3Classifier().fit(features, y).score(features, y == 1) == 1


def test_failed_fit_leaves_estimator_unfitted():
    model = ID3Classifier().fit(SMOKERS[["smoker"]], SMOKERS["risk"])
    with pytest.raises(ValueError, match="max_depth"):
        model.set_params(max_depth=-1).fit(SMOKERS[["smoker"]], np.arange(1000) % 2)
    with pytest.raises(NotFittedError):
        model.predict(SMOKERS[["smoker"]])


def test_sample_weight_is_scalar_or_one_per_row():
    model = ID3Classifier(class_weight="balanced")
    features, y = SMOKERS[["smoker"]], SMOKERS["risk"]
    assert model.fit(features, y, sample_weight=2.0).score(features, y) == 1
    with pytest.raises(ValueError, match="weight"):
        model.fit(features, y, sample_weight=[2.0])


def test_string_array_has_inferred_column_types():
    ages = np.arange(20, 60).repeat(3)
    features = np.array([[age, "mf"[age % 2]] for age in ages])
    model = ID3Classifier().fit(features, np.where(ages >= 40, "old", "young"))
    assert model.predict(np.array([[85, "m"]])).tolist() == ["old"]


def test_estimator_attributes_keep_identifier_column():
    features = pd.DataFrame({"rank": np.random.default_rng(0).permutation(200), "a": "p"})
    y = features["rank"] < 100
    assert ID3Classifier(attributes=["rank", "a"]).fit(features, y).score(features, y) == 1


# Functions ----------------------------------------------------------------------------------------


@for_both_implementations
def test_numbers_as_text_warn(module):
    with pytest.warns(UserWarning, match="'密度'.*pd.to_numeric"):
        module.gain(id3.watermelon("3.0").astype(str), "密度")


@for_both_implementations
def test_unknown_validation_class_warns(module):
    data = pd.DataFrame({"a": list("ppq"), "y": ["yes", "yes", "no"]})
    with pytest.warns(UserWarning, match="'Yes'"):
        module.accuracy(module.build_tree(data), data.replace("yes", "Yes"))


@for_both_implementations
def test_entropy_rejects_rows(module):
    with pytest.raises(TypeError, match="pd.DataFrame"):
        module.entropy([("p", "u", "y"), ("q", "v", "y")])


@pytest.mark.parametrize("pair_count", [50, 51])
def test_integers_that_are_equal_as_floats_give_leaf(pair_count):
    data = pd.DataFrame({"x": [2**53, 2**53 + 1] * pair_count, "y": ["a", "b"] * pair_count})
    assert id3.leaf_count(build_tree(data)) == 1


@for_both_implementations
def test_float_column_with_identifier_name_is_attribute(module):
    data = pd.DataFrame({"NO": np.arange(12) + 0.5, "a": "p", "y": ["low"] * 6 + ["high"] * 6})
    assert module.build_tree(data)["attribute"] == "NO"


@for_both_implementations
def test_tie_goes_to_first_class_to_appear_in_ordered_target(module):
    labels = pd.Categorical(["high", "low"], ["low", "high"], ordered=True)
    assert module.build_tree(pd.DataFrame({"a": "p", "y": labels}))["label"] == "high"


def test_interval_rows_are_predicted_like_frame():
    ages = pd.cut([10, 20, 40, 50, np.nan], [0, 30, 60])
    data = pd.DataFrame({"age": ages, "y": list("aabbb")})
    tree = build_tree(data)
    assert [id3.predict(tree, row) for row in data.to_dict("records")[:4]] == list("aabb")


@for_both_implementations
def test_split_by_category_names_correct_call(module):
    with pytest.raises(ValueError, match=r"split\(data, 'smoker'\)\['no'\]"):
        module.split(SMOKERS, "smoker", "no")


@for_both_implementations
def test_separate_features_and_labels_name_correct_call(module):
    with pytest.raises(TypeError, match=r"assign\(label=y\)"):
        module.build_tree(SMOKERS[["smoker"]], SMOKERS["risk"])


# Files and the command line -----------------------------------------------------------------------


def test_group_keeps_repeated_identifier_within_one_fold(save, capsys):
    customers = pd.DataFrame({"customer_id": [f"c{index}" for index in range(300)], "a": "p"})
    customers["y"] = np.random.default_rng(0).choice(["yes", "no"], 300)
    path = save(pd.concat([customers] * 20).to_csv(index=False))
    _, stdout, stderr = run_cli(capsys, path, "--real-data", "--folds", 5)
    assert "AUC 1.000" in stdout
    assert "--group" in stderr
    # A copy under another name leaks the class unless each customer is in one fold.
    customers.insert(1, "address", customers["customer_id"])
    path = save(pd.concat([customers] * 20).to_csv(index=False))
    _, stdout, _ = run_cli(capsys, path, "--real-data", "--folds", 5, "--group", "customer_id")
    assert "AUC 0.500" in stdout


@pytest.mark.parametrize("rows", ["1,9\n9,1\n", "?,1,9\n?,9,1\n", "b,1,9\nb,9,1\n"])
def test_headerless_prediction_table_may_lack_target(rows, save, capsys, tmp_path):
    training = [save("a,1,9\na,2,1\nb,8,9\nb,9,1\n"), "--target", "column 1"]
    run_cli(capsys, *training, "-o", tmp_path / "tree.json")
    for source in (training, [tmp_path / "tree.json"]):
        _, stdout, _ = run_cli(capsys, *source, "--predict", save(rows, "new.csv"))
        assert stdout.split() == ["a", "b"]


def test_percentages_in_only_one_table_warn(save, capsys):
    training_path = save("rate,y\n5%,lo\n10%,lo\n40%,hi\n60%,hi\n")
    _, _, stderr = run_cli(capsys, training_path, "--predict", save("rate\n5\n40\n", "new.csv"))
    assert "'rate' has percent signs in only one" in stderr


@pytest.mark.parametrize("classes", [["10%", "20%"], ["+1", "-1"], ["+ve", "-ve"]])
def test_classes_are_printed_as_written_and_read_back(classes, save, capsys, tmp_path):
    path = save("+a,+y\np,{}\nq,{}\n".format(*classes))
    assert run_cli(capsys, path, "--predict", path)[1].split() == classes
    run_cli(capsys, path, "--predict", path, "-o", tmp_path / "scored.csv")
    assert "(2 of 2)" in run_cli(capsys, path, "--test", tmp_path / "scored.csv")[1]


def test_every_output_is_written_or_none(save, capsys, tmp_path):
    arguments = [save("a,y\np,u\nq,v\n"), "-o", tmp_path / "tree.json"]
    assert run_cli(capsys, *arguments, "-o", tmp_path / "absent" / "tree.dot")[0] == 1
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]
    run_cli(capsys, *arguments, "-o", tmp_path / "tree.dot")
    tree = id3.from_json((tmp_path / "tree.json").read_bytes())
    assert id3.outline(tree) == {"a": {"p": "u", "q": "v"}}
    assert (tmp_path / "tree.dot").read_text("utf-8").startswith("digraph")


def test_times_with_two_and_three_fields_warn(save):
    with pytest.warns(UserWarning, match="ambiguous"):
        id3.read_table(save("time,y\n48:10,a\n55:02,a\n1:03:20,b\n"))


def test_hour_over_12_ignores_am(save):
    times = id3.read_table(save("time,y\n13:00 AM,a\n2:00 PM,b\n"))["time"]
    assert times.tolist() == [pd.Timedelta(hours=13), pd.Timedelta(hours=14)]


@pytest.mark.parametrize("value", ["10元", "女"])
def test_gbk_that_is_valid_utf_8_warns_with_decoded_value(value, save):
    with pytest.warns(UserWarning, match="detected the encoding") as caught:
        data = id3.read_table(save(f"a,y\n{value},p\nx,q\n".encode("gbk")))
    assert repr(data.loc[0, "a"]) in str(caught[0].message)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", ["café", "£x", "是", "Łódź"])
def test_utf_8_with_little_text_does_not_warn(value, save):
    assert id3.read_table(save(f"a,y\n{value},p\nx,q\n")).loc[0, "a"] == value


@pytest.mark.filterwarnings("ignore:detected the encoding")
def test_encoding_is_detected_from_whole_file(save):
    text = "price,city\n" + "10元,a\n" * 600 + "20元,北京\n"
    assert id3.read_table(save(text.encode("gbk"))).loc[600, "city"] == "北京"


def test_scored_file_warns_once_for_all_chunks(save, capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(scored_table, "MAX_CHUNK_CELL_COUNT", 1)
    arguments = ["--predict", save("a\nnew\nold\nnew\n", "new.csv"), "-o", tmp_path / "scored.csv"]
    _, _, stderr = run_cli(capsys, save("a,y\np,u\nq,v\n"), *arguments)
    assert stderr.count("unseen category") == 1
    assert "(3 rows): 'new', 'old'" in stderr
