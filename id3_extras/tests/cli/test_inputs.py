"""Loading of the training table, and of the tables that are read for a trained tree."""

import re

import pandas as pd
import pytest

import id3
from id3 import build_tree, predict
from test_id3 import WATERMELON

from ..samples import make_multisheet_workbook, make_workbook, run_cli


def test_input_options_apply_to_training_and_prediction_tables(save, capsys):
    encoding = "cp037"  # EBCDIC, which is never detected
    training_path = save("u:p:n\nu:q:n\nv:p:y\n".encode(encoding), "training.csv")
    prediction_path = save("unknown:p\nv:p\n".encode(encoding), "new.csv")
    options = "--encoding", encoding, "--separator", ":", "--no-header", "--missing", "unknown"
    status, stdout, stderr = run_cli(capsys, training_path, "--predict", prediction_path, *options)
    assert (status, stdout, stderr.count("\n")) == (0, "n\ny\n", 1)


def test_separator_option_accepts_tab_by_name(save, capsys):
    _, stdout, _ = run_cli(capsys, save("1\t5\n2\t4\n"), "--header", "--separator", "tab")
    assert stdout.startswith("-> 4, 1 row")


@pytest.mark.parametrize("arguments", ["--categorical v", "--target v"])
def test_categorical_column_keeps_version_numbers_distinct(arguments, save, capsys):
    _, stdout, _ = run_cli(capsys, save("v,y\n3.1,old\n3.10,new\n"), *arguments.split())
    assert set(re.findall(r"3\.\d+", stdout)) == {"3.1", "3.10"}


def test_ignored_column_is_not_parsed(save, capsys):
    path = save("x\tamount\ty\n1\t1,200\tk\n4\t2,500\tm\n")
    assert run_cli(capsys, path, "--ignore", "amount", "--predict", path)[:2] == (0, "k\nm\n")


@pytest.mark.parametrize(
    ("training_csv", "arguments", "test_csv"),
    [
        ("a,y\n1,n\n1,n\n2,2\nx,n\n", [], "a,y\n2,2\n"),
        ("a,y\n1,n\n1,n\n2,y\n", ["--categorical", "a"], "a,y\n2.0,y\nnew,n\nNA,n\n"),
    ],
)
def test_test_table_uses_training_column_types(training_csv, arguments, test_csv, save, capsys):
    test_path = save(test_csv, "test.csv")
    _, stdout, _ = run_cli(capsys, save(training_csv), *arguments, "--test", test_path)
    assert stdout.startswith("accuracy 100.00%")


@pytest.mark.parametrize("values", [[True, False], pd.to_datetime(["2024-01-05", "2024-02-06"])])
def test_predict_matches_booleans_and_dates_across_python_csv_and_excel(values, save, capsys):
    data = pd.DataFrame({"a": values, "y": ["n", "y"]})
    csv_path = save(data.to_csv(index=False))
    excel_path = save(make_workbook([list(data), *data.values]), "table.xlsx")
    tree_path = save(id3.to_json(build_tree(data)), "tree.json")
    for source_path in (csv_path, excel_path, tree_path):
        for prediction_path in (csv_path, excel_path):
            _, stdout, _ = run_cli(capsys, source_path, "--predict", prediction_path)
            assert stdout == "n\ny\n"


@pytest.mark.parametrize(
    ("training_csv", "prediction_csv", "message"),
    [
        ("a,y\nu,n\nv,y\n", "a,b\nu,1\nw,1\n", "in column 'a' (1 row): 'w'"),
        ("a,y\nu,n\nv,y\n", "b\nu\n", "new.csv: the tree requires column 'a'"),
        ("no,a,y\n1,u,n\n2,v,y\n", "no\n1\n", "excluded identifier column 'no'"),
        ("a/y\nu/n\nv/y\n", "a\nu\n", "has one column"),
        ("a,b,y\nu,1,n\nv,1,y\n", "a,b\n,1\n,2\n", "splits on 'a', which is missing in every row"),
    ],
)
def test_predict_reports_suspicious_input(training_csv, prediction_csv, message, save, capsys):
    _, _, stderr = run_cli(capsys, save(training_csv), "--predict", save(prediction_csv, "new.csv"))
    assert message in stderr


def test_test_table_uses_target_of_saved_tree(save, capsys):
    stump = build_tree(WATERMELON, max_depth=1)
    tree_path = save(id3.to_json(stump), "tree.json")
    data = WATERMELON.assign(predicted=predict(stump, WATERMELON))
    _, stdout, _ = run_cli(capsys, tree_path, "--test", save(data.to_csv()))
    assert "(14 of 17)" in stdout
    unlabeled_path = save(data.drop(columns="好瓜").to_csv())
    status, _, stderr = run_cli(capsys, tree_path, "--test", unlabeled_path)
    assert status == 1
    assert "table.csv: column must be one of" in stderr
    assert "got '好瓜'" in stderr


@pytest.mark.parametrize(
    ("training_csv", "test_csv"),
    [
        ("v;y\n1,125;a\n2,250;a\n200,500;b\n300,125;b\n", "v;y\n1,125;a\n300,125;b\n"),
        ("v;y\n0,5;a\n900,5;b\n", "v;y\n1,125;a\n1.200;b\n"),
        ("v;y\n0,5;a\n900,5;b\n", "v\ty\n1,125\ta\n1.200\tb\n"),
        ("v,y\n0.5,a\n900.5,b\n", "v;y\n1,125;a\n800,125;b\n"),
        ("v,y\n07/20/2026,a\n08/20/2026,b\n", "v,y\n09/01/2026,b\n01/09/2026,a\n"),
        ("v,y\n20/07/2026,a\n20/08/2026,b\n", "v,y\n09/01/2026,a\n01/09/2026,b\n"),
        ("v,y\n20/07/2026,a\n20/08/2026,b\n", "v,y\n09/01/2026,b\n01/19/2026,a\n"),
    ],
)
def test_test_table_uses_own_dialect_or_else_training_dialect(training_csv, test_csv, save, capsys):
    _, stdout, stderr = run_cli(capsys, save(training_csv), "--test", save(test_csv, "test.csv"))
    assert stdout.startswith("accuracy 100.00%")
    assert stderr.count("\n") == 1


def test_single_column_table_inherits_training_delimiter(save, capsys):
    training_path = save("v;y\n0,5;a\n900,5;b\n")
    prediction_path = save("v\n1,125\n800,125\n", "new.csv")
    _, stdout, _ = run_cli(capsys, training_path, "--predict", prediction_path)
    assert stdout == "a\nb\n"


def test_saved_tree_requires_day_first_for_ambiguous_dates(save, capsys, tmp_path):
    tree_path = tmp_path / "tree.json"
    run_cli(capsys, save("v,y\n2026-07-20,a\n2026-08-20,b\n"), "-o", tree_path)
    arguments = tree_path, "--predict", save("v\n09/01/2026\n", "new.csv")
    assert "pass --day-first or --no-day-first" in run_cli(capsys, *arguments)[2]
    assert run_cli(capsys, *arguments, "--day-first")[1] == "a\n"
    assert run_cli(capsys, *arguments, "--no-day-first")[1] == "b\n"


def test_sheet_options_select_tables_from_one_workbook(save, capsys):
    validation_rows = [["a", "y"], ["v", "n"]]
    training_rows = [["a", "y"], ["u", "n"], ["u", "n"], ["v", "y"]]
    path = save(make_multisheet_workbook(validation_rows, training_rows), "book.xlsx")
    arguments = path, "--sheet", "Sheet1"
    assert run_cli(capsys, *arguments, "--prune-sheet", "Sheet")[1].startswith("-> n, 3 rows")
    assert "(0 of 1)" in run_cli(capsys, *arguments, "--test", path, "--test-sheet", "Sheet")[1]
    assert run_cli(capsys, *arguments, "--predict-sheet", "Sheet")[1] == "y\n"


def test_predict_rejects_different_currency(save, capsys):
    arguments = save("price,y\n$5,a\n$50,b\n"), "--predict"
    status, _, stderr = run_cli(capsys, *arguments, save("price\n€5\n€50\n", "new.csv"))
    assert status == 1
    assert "'price' must have the currency of the training table, '$', got '€'" in stderr
    assert run_cli(capsys, *arguments, save("price\n5\n50\n", "new.csv"))[1] == "a\nb\n"


def test_predict_applies_saved_time_of_day_threshold(save, capsys, tmp_path):
    tree_path = tmp_path / "tree.json"
    run_cli(capsys, save("at,y\n08:10,a\n9:00,a\n1:05 PM,b\n23:00,b\n"), "-o", tree_path)
    prediction_path = save("at\n12:30 AM\n12:30 PM\n", "new.csv")
    _, stdout, _ = run_cli(capsys, tree_path, "--predict", prediction_path)
    assert stdout == "a\nb\n"
