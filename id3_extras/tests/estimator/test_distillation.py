"""ID3Classifier(distill=True) and --distill."""

import io
import pickle
import sqlite3
from collections import Counter
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import id3
from id3 import ID3Classifier
from id3_extras.cli import writers
from test_id3 import iterate_nodes

from ..samples import MDL_OPTIONS, ROOT, run_cli, run_python


def make_additive_table(row_count, seed=0):
    """Return rows whose class depends weakly on every column, and the true probabilities."""
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=(row_count, 5)).round(1)
    probabilities = 1 / (1 + np.exp(1 - 0.6 * numbers.sum(axis=1)))
    data = pd.DataFrame(numbers, columns=list("abcde"))
    data["d"] = pd.Timestamp("2026-06-01") + pd.to_timedelta((data["d"] * 10).round(), unit="D")
    data["e"] = data["e"].round().clip(-2, 2).astype(int).map("level {}".format)
    data = data.mask(rng.random(data.shape) < 0.03)
    data["y"] = np.where(rng.random(row_count) < probabilities, "bad", "good")
    return data, probabilities


def fit_model(data, sample_weight=None, **options):
    model = ID3Classifier(**{"distill": True} | options)
    return model.fit(data.drop(columns="y"), data["y"], sample_weight)


TABLE, _ = make_additive_table(800)


@pytest.fixture(scope="module")
def tree():
    tree = fit_model(TABLE).tree_
    assert "probabilities" in tree
    return tree


def test_distilled_tree_is_closer_to_true_probabilities(tree):
    rows, expected = make_additive_table(5000, seed=1)
    plain_tree = fit_model(TABLE, distill=False, max_leaves=15).tree_
    distilled_error, plain_error = (
        np.mean((id3.predict_proba(each, rows)["bad"] - expected) ** 2)
        for each in (tree, plain_tree)
    )
    assert distilled_error < plain_error and id3.leaf_count(tree) <= 15


def test_counts_are_observed_rows(tree):
    rules = id3.rules(tree)
    labels_by_condition = TABLE["y"].groupby(id3.decision_path(tree, TABLE))
    leaves = [node for node in iterate_nodes(tree) if "branches" not in node]
    for leaf, condition in zip(leaves, rules["condition"], strict=True):
        assert leaf["counts"] == Counter(labels_by_condition.get_group(condition))
    assert tree["counts"] == Counter(TABLE["y"])
    assert rules["P(bad)"].tolist() == [leaf["probabilities"]["bad"] for leaf in leaves]
    assert rules["P(bad)"] @ rules["rows"] == approx(tree["counts"]["bad"], rel=0.02)


def test_pure_node_is_not_split():
    data = TABLE.assign(y=TABLE["y"].mask(TABLE["a"] < 0.5, "good"))
    tree = fit_model(data, max_leaves=60).tree_
    assert "probabilities" in tree
    for node in iterate_nodes(tree):
        assert len(node["counts"]) >= (2 if "branches" in node else 1)


def test_every_output_uses_stored_probabilities(tree):
    rows, _ = make_additive_table(200, seed=2)
    expected = id3.predict_proba(tree, rows)
    records = rows.to_dict("records")
    assert expected.to_dict("records") == [approx(id3.predict_proba(tree, row)) for row in records]
    assert id3.predict(tree, rows).tolist() == expected.idxmax(axis=1).tolist()
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("rows", database)
        result = pd.read_sql(id3.to_sql(tree, "rows"), database)
    assert result["P(bad)"].tolist() == approx(expected["bad"].tolist())
    pruned_trees = [id3.prune(tree), id3.prune(tree, rows), id3.prune(tree, max_leaves=1)]
    for pruned in [tree, id3.pre_prune(tree, rows), *pruned_trees]:
        assert id3.from_json(id3.to_json(pruned)) == pruned
        assert pruned["probabilities"] == tree["probabilities"]


@pytest.mark.parametrize("replacement", ['"probabilities": [["other"', '"other": [["bad"'])
def test_from_json_rejects_corrupt_probabilities(tree, replacement):
    head, _, tail = id3.to_json(tree).rpartition('"probabilities": [["bad"')
    with pytest.raises(ValueError, match="corrupt"):
        id3.from_json(head + replacement + tail)


def test_result_is_independent_of_row_order(tree):
    assert fit_model(TABLE.sample(frac=1, random_state=0)).tree_ == tree


@pytest.mark.parametrize("seed", range(5))
def test_noise_gives_single_leaf(seed):
    labels = np.random.default_rng(seed).permutation(TABLE["y"])
    assert id3.leaf_count(fit_model(TABLE.assign(y=labels)).tree_) == 1


@pytest.mark.parametrize(
    "data",
    [
        id3.watermelon().rename(columns={"好瓜": "y"}),
        pd.DataFrame({"x": np.arange(400) // 2, "y": (np.arange(400) // 2).astype(str)}),
        pd.DataFrame({"x": np.arange(99) + 0.5, "y": np.arange(99) == 0}),
        pd.DataFrame({"x": np.arange(400) + 0.5, "empty": np.nan, "y": np.arange(400) // 50 % 2}),
    ],
    ids=["few rows", "many classes", "one row of a class", "no noise"],
)
def test_plain_tree_is_selected(data):
    expected = id3.prune(id3.build_tree(data, **MDL_OPTIONS), max_leaves=15)
    assert fit_model(data).tree_ == expected


def test_teacher_accepts_many_categories_and_rare_class():
    data = TABLE.assign(city=[f"city {index % 300}" for index in range(len(TABLE))])
    data.loc[0, "y"] = "rare"
    assert fit_model(data).tree_["counts"] == Counter(data["y"])


def test_identifier_is_excluded_with_one_warning(tree):
    with pytest.warns(UserWarning, match="excluded identifier column 'id'") as caught:
        assert fit_model(TABLE.assign(id=range(len(TABLE)))).tree_ == tree
    assert len(caught) == 1


def test_min_rows_counts_observed_rows():
    tree = fit_model(TABLE, min_rows=60).tree_
    assert "probabilities" in tree and id3.rules(tree)["rows"].min() >= 60


def test_class_weight_changes_only_labels(tree):
    model = pickle.loads(pickle.dumps(fit_model(TABLE, class_weight={"bad": 4})))
    rules = id3.rules(model.tree_)
    assert rules["P(bad)"].tolist() == id3.rules(tree)["P(bad)"].tolist()
    assert (rules["label"] == "bad").tolist() == (rules["P(bad)"] > 0.2).tolist()


def test_sample_weight_determines_counts_and_probabilities():
    weights = np.where(TABLE["y"] == "bad", 2.0, 1.0)
    tree = fit_model(TABLE, weights).tree_
    expected_rate = np.average(TABLE["y"] == "bad", weights=weights)
    assert tree["weighted"] and tree["counts"]["bad"] / len(TABLE) == approx(expected_rate)
    assert tree["probabilities"]["bad"] == approx(expected_rate, abs=0.01)


@pytest.mark.parametrize("options", [{"criterion": "gini"}, {"two_way": False}])
def test_distill_rejects_other_criteria(options):
    with pytest.raises(ValueError, match="distill requires criterion='mdl' and two_way=True"):
        fit_model(TABLE, **options)


def test_standalone_file_rejects_distilled_tree(tree, tmp_path):
    (tmp_path / "id3.py").write_bytes((ROOT / "id3.py").read_bytes())
    code = f"import id3; id3.predict({id3.prune(tree, max_leaves=1)!r}, {{}})"
    error = run_python("-c", code, cwd=tmp_path).stderr.decode()
    assert "distill" in error and "needs id3_extras" in error


# The command line ---------------------------------------------------------------------------------


def test_cli_reports_selected_tree(tree, save, capsys):
    _, output, errors = run_cli(capsys, save(TABLE.to_csv(index=False)), "--distill")
    assert output.strip() == id3.to_text(tree) and "chose the distilled tree: cross-val" in errors
    _, _, errors = run_cli(capsys, ROOT / "watermelon.csv", "--distill")
    assert "chose the plain tree: the table is too small to cross-validate" in errors


def test_cli_rejects_explain(capsys):
    status, _, errors = run_cli(capsys, ROOT / "watermelon.csv", "--distill", "--explain")
    assert status == 1 and "cannot describe --distill" in errors


def test_count_weights_match_repeated_rows(save, capsys):
    counts = np.where(np.arange(len(TABLE)) < 50, 2, 1)
    repeated_path = save(TABLE.loc[TABLE.index.repeat(counts)].to_csv(index=False))
    counted_path = save(TABLE.assign(n=counts).to_csv(index=False), "counted.csv")
    expected = run_cli(capsys, repeated_path, "--distill")
    assert run_cli(capsys, counted_path, "--distill", "--weights", "n") == expected
    assert "chose the distilled tree" in expected[2]


def test_group_stays_within_one_fold(save, capsys):
    path = save(TABLE.assign(site=np.arange(len(TABLE)) % 2).to_csv(index=False))
    _, _, errors = run_cli(capsys, path, "--distill", "--target", "y", "--group", "site")
    assert "too small to cross-validate" in errors  # two groups cannot fill three folds


@pytest.mark.parametrize("is_terminal", [False, True])
def test_progress_is_shown_only_on_terminal(is_terminal, monkeypatch):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr("sys.stderr", stream)
    monkeypatch.setattr(writers, "PROGRESS_DELAY", 0)
    assert list(writers.track_progress(range(3), "distilling")) == [0, 1, 2]
    assert ("distilling" in stream.getvalue()) == is_terminal
