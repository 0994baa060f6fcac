"""--balanced, and the report of --folds."""

import re
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import id3

from ..samples import MARCH, predict_as_row_and_frame, run_cli

# 5% of the rows are bad: 1% of grade A, and 20% of grade B.
LOANS = "grade,y\n" + "A,bad\n" * 3 + "A,good\n" * 297 + "B,bad\n" * 16 + "B,good\n" * 64


@pytest.fixture(params=["--two-way", "--real-data"])
def balanced_tree(request, save, tmp_path, capsys):
    run_cli(capsys, save(LOANS), request.param, "--balanced", "-o", tmp_path / "tree.json")
    return id3.from_json((tmp_path / "tree.json").read_bytes())


def test_balanced_tree_stores_observed_counts(balanced_tree):
    assert balanced_tree["counts"] == {"bad": 19, "good": 361}
    assert balanced_tree["class_weights"] == approx({"bad": 10, "good": 10 / 19})
    rules = id3.rules(balanced_tree)
    assert rules["label"].tolist() == ["good", "bad"] and rules["rows"].tolist() == [300, 80]
    assert rules["P(bad)"].tolist() == approx([0.01, 0.2], abs=0.01)
    assert rules["confidence"].tolist() == approx([0.99, 0.2], abs=0.01)
    assert "class weights (bad: 10, good: 0.526)" in id3.to_text(balanced_tree)


def test_distributed_row_uses_class_weights(balanced_tree):
    tree = balanced_tree | {"class_weights": {"bad": 30, "good": 1}}
    assert predict_as_row_and_frame(tree, {"grade": None}) == "bad"
    with closing(sqlite3.connect(":memory:")) as database:
        pd.DataFrame({"grade": [None]}).to_sql("loans", database)
        result = pd.read_sql(id3.to_sql(tree, "loans"), database)
    assert (result["predicted"][0], result["P(bad)"][0]) == ("bad", approx(0.05, abs=0.002))


def test_pruning_uses_class_weights(balanced_tree, save):
    loans = id3.read_table(save(LOANS))
    pruned_trees = [
        id3.prune(balanced_tree),
        id3.prune(balanced_tree, loans),
        id3.pre_prune(balanced_tree, loans),
    ]
    assert pruned_trees == [balanced_tree] * 3


def test_folds_report_auc_range(save, capsys):
    _, output, _ = run_cli(capsys, save("x,y\n" + "u,a\nv,b\n" * 3 + "u,b\n"), "--folds", 3)
    # The row (u, b) ties with the (u, a) of its fold, which may also have a row (v, b).
    assert re.search(r"AUC (0.917 .* from 0.750|0.833 .* from 0.500) to 1.000 over the", output)


@pytest.mark.parametrize(("values", "is_date"), [(MARCH, True), (MARCH - MARCH[0], False)])
def test_folds_report_date_split(values, is_date, save, capsys):
    data = pd.DataFrame({"day": values, "y": np.arange(30) > 12})
    _, output, _ = run_cli(capsys, save(data.to_csv(index=False)), "--folds", 3)
    assert ("the date 'day': later rows all take one branch" in output) == is_date


def test_alpha_is_applied_before_max_leaves(save, capsys):
    # Neither split of XOR gains anything alone, so alpha would remove the first of two leaves.
    path = save("a,b,y\n" + "p,u,0\np,v,1\nq,u,1\nq,v,0\n" * 5)
    _, output, _ = run_cli(capsys, path, "--two-way", "--alpha", 1, "--max-leaves", 2)
    assert output.count("->") == 2
