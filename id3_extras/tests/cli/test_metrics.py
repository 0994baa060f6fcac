"""Classification metrics and cross-validation."""

import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support, roc_auc_score
from sklearn.tree import DecisionTreeClassifier

import id3
from id3_extras.preprocessing.folds import assign_folds

from ..samples import make_noisy_table, run_cli


@pytest.mark.parametrize("class_count", [2, 3])
def test_auc_matches_scikit_learn(class_count, save, capsys):
    training_data, test_data = (
        make_noisy_table(300, seed, missing_rate=0.1).eval(f"y = y % {class_count}")
        for seed in (0, 1)
    )
    tree = id3.build_tree(training_data, max_depth=2)
    probabilities = id3.predict_proba(tree, test_data)
    y_score = probabilities[1] if class_count == 2 else probabilities
    expected = roc_auc_score(test_data["y"], y_score, multi_class="ovr")
    tree_path = save(id3.to_json(tree), "tree.json")
    _, stdout, _ = run_cli(capsys, tree_path, "--test", save(test_data.to_csv()))
    assert f"AUC {expected:.3f}" in stdout


@pytest.mark.parametrize(
    ("test_csv", "expected"),
    [
        ("a,y\nu,k\nv,k\n", "AUC undefined"),
        ("a,y\nu,k\nv,m\n", "AUC 1.000 ("),
        ("a,y\nu,k\nv,m\nw,new\n", "AUC 0.833, one-vs-rest macro average"),  # of 1, 1 and 0.5
    ],
)
def test_auc_averages_over_classes_of_test_table(test_csv, expected, save, capsys):
    training_path = save("a,y\nu,k\nv,m\nw,n\n")
    _, stdout, _ = run_cli(capsys, training_path, "--test", save(test_csv, "test.csv"))
    assert expected in stdout


def parse_report_table(report, heading):
    """Return the numbers of the table that starts with ``heading``, sorted by their row's name."""
    lines = report[report.index(heading) :].split("\n\n")[0].splitlines()[1:]
    return [list(map(float, numbers)) for _, *numbers in sorted(map(str.split, lines))]


@pytest.mark.parametrize("option", ["--test", "--folds"])
def test_class_metrics_and_confusion_matrix_match_scikit_learn(option, save, capsys):
    data = make_noisy_table(400).sort_values("y", ignore_index=True)
    path = save(data.to_csv(index=False))
    if option == "--test":
        y_pred = id3.predict(id3.build_tree(data, max_depth=2), data)
    else:
        folds = assign_folds(data["y"], None, 3)
        y_pred = pd.concat(
            id3.predict(id3.build_tree(data[folds != fold], max_depth=2), data[folds == fold])
            for fold in range(3)
        ).sort_index()
    _, stdout, _ = run_cli(
        capsys, path, "--max-depth", 2, option, path if option == "--test" else 3
    )
    expected = zip(*precision_recall_fscore_support(data["y"], y_pred))
    assert parse_report_table(stdout, "class  ") == [
        pytest.approx(row, abs=5e-4) for row in expected
    ]
    assert parse_report_table(stdout, "actual") == confusion_matrix(data["y"], y_pred).tolist()


def test_precision_of_class_that_is_never_predicted_is_undefined(save, capsys):
    path = save("a,y\nu,n\nu,n\nu,y\n")
    _, stdout, _ = run_cli(capsys, path, "--test", path)
    assert stdout.splitlines()[-1].split() == ["y", "-", "0.000", "0.000", "1"]


def test_importances_match_scikit_learn(save, capsys):
    data = make_noisy_table(400)[["x", "z", "y"]]
    peer = DecisionTreeClassifier(criterion="entropy", max_depth=3).fit(data[["x", "z"]], data["y"])
    _, stdout, _ = run_cli(capsys, save(data.to_csv(index=False)), "--max-depth", 3, "--folds", 2)
    importances = [value for [value] in parse_report_table(stdout, "attribute")]
    assert importances == pytest.approx(peer.feature_importances_, abs=5e-4)


def test_cross_validation_scores_only_held_out_rows(save, capsys):
    # Each row has a unique category, which a tree memorizes and no held-out row has.
    data = pd.DataFrame({"a": [f"v{index}" for index in range(20)], "y": ["n"] * 15 + ["y"] * 5})
    _, stdout, _ = run_cli(capsys, save(data.to_csv(index=False)), "--folds", 5)
    assert stdout.count("75.00% (15 of 20)") == 2
    assert "AUC 0.500" in stdout


def test_cross_validation_scores_separable_classes_perfectly(save, capsys):
    path = save("a,y\n" + "u,n\nu,n\nv,y\n" * 10)
    _, stdout, _ = run_cli(capsys, path, "--real-data", "--folds", 5)
    assert "accuracy 100.00%" in stdout
    assert "baseline 66.67% (20 of 30), always predicting n" in stdout
    assert "AUC 1.000" in stdout
