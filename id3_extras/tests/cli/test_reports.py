"""The text output of --test and --predict."""

import pytest

from ..samples import run_cli


@pytest.mark.parametrize("prediction_csv", ["a,b\n,\nv,1\n\nu,1\n", "a\n\nv\n\nu\n"])
def test_predict_prints_empty_line_for_empty_row(prediction_csv, save, capsys):
    training_path = save("a,y\nu,n\nv,y\n")
    _, stdout, _ = run_cli(capsys, training_path, "--predict", save(prediction_csv, "new.csv"))
    assert stdout == "\ny\n\nn\n"


@pytest.mark.parametrize(
    ("majority_row_count", "arguments", "expected"),
    [
        (6, "", ["1 y 0% 25% 4 a = u", "2 y 66.7% 50% 2 a = v"]),
        (97, "", ["1 y 0% 25% 4 a = u", "2 y 66.7% 50% 2 a = v"]),
        (6, "--balanced", ["1 y 0% 25% 4 a = u", "2 y 66.7% 50% 2 a = v"]),
    ],
)
def test_rule_table_compares_predicted_and_observed_rates(
    majority_row_count, arguments, expected, save, capsys
):
    training_path = save("a,y\n" + "u,n\n" * majority_row_count + "v,y\nv,y\nv,n\n")
    test_path = save("a,y\nu,n\nu,n\nu,n\nu,y\nv,n\nv,y\n", "test.csv")
    _, stdout, _ = run_cli(capsys, training_path, "--test", test_path, *arguments.split())
    rule_table = stdout.split("\n\n")[-2]  # the importances follow it
    assert [" ".join(line.split()) for line in rule_table.splitlines()[1:]] == expected
