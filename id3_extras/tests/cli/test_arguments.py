"""Command-line options: their effect, their validation, and their names in messages."""

import re
from pathlib import Path

import pandas as pd
import pytest

import id3
from id3 import build_tree, prune
from id3_extras.cli.arguments import format_message
from id3_extras.utils.messages import Message, Parameter

from ..samples import VERSION_1, WATERMELON_CSV, make_noisy_table, run_cli


def fit_estimator_tree(data, *args, **options):
    """Return the tree of an ID3Classifier that is fitted to column "y" of ``data``."""
    return id3.ID3Classifier(*args, **options).fit(data.drop(columns="y"), data["y"]).tree_


@pytest.mark.parametrize(
    ("arguments", "build_expected_tree"),
    [
        ("--target a", lambda data: build_tree(data, "a")),
        ("--ignore x a", lambda data: build_tree(data.drop(columns=["x", "a"]))),
        ("--categorical z", lambda data: build_tree(data.astype({"z": "category"}))),
        ("--criterion gini", lambda data: build_tree(data, criterion="gini")),
        ("--criterion mdl", lambda data: build_tree(data, criterion="mdl")),
        ("--two-way", lambda data: build_tree(data, two_way=True)),
        ("--min-rows 5%", lambda data: build_tree(data, min_rows=10)),
        ("--alpha 4", lambda data: prune(build_tree(data), alpha=4)),
        ("--prune --alpha 3", lambda data: prune(prune(build_tree(data)), alpha=3)),
        ("--real-data --max-leaves 3", lambda data: fit_estimator_tree(data, max_leaves=3)),
        ("--real-data", lambda data: fit_estimator_tree(data)),
        ("--real-data --balanced", lambda data: fit_estimator_tree(data, class_weight="balanced")),
        ("--real-data --criterion gini", lambda data: fit_estimator_tree(data, criterion="gini")),
        (
            "--balanced --max-depth 2",
            lambda data: fit_estimator_tree(
                data, "gain", two_way=False, max_depth=2, class_weight="balanced"
            ),
        ),
        ("--max-depth 2", lambda data: build_tree(data, max_depth=2)),
        ("--min-rows 3", lambda data: build_tree(data, min_rows=3)),
        ("--min-gain 0.35", lambda data: build_tree(data, min_gain=0.35)),
        ("--weights z", lambda data: build_tree(data, weights="z")),
        ("--prune", lambda data: prune(build_tree(data))),
        ("--max-leaves 6", lambda data: prune(build_tree(data), max_leaves=6)),
        ("--missing p", lambda data: build_tree(data.mask(data == "p"))),
    ],
)
def test_option_gives_same_tree_as_python_api(arguments, build_expected_tree, save, capsys):
    data = make_noisy_table(200).round(3)
    expected = id3.to_text(build_expected_tree(data)) + "\n"
    assert expected != id3.to_text(build_tree(data)) + "\n"
    assert run_cli(capsys, save(data.to_csv(index=False)), *arguments.split())[:2] == (0, expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.csv -o old.json", "absent.csv"),
        ("table.txt --target ripe -o old.json", "got 'ripe'"),
        ("table.txt --ignore size", "--ignore must name columns of the table, got 'size'"),
        ("table.txt --categorical size", "--categorical must name columns"),
        ("table.txt --max-depth two", "--max-depth"),
        ("table.txt --predict old.json -o old.json", "must not be an input file"),
        ("table.txt --test absent.csv -o old.json", "absent.csv"),
        ("table.txt -o table.txt", "must not be an input file, got table.txt"),
        ("table.txt -o tree.doc", "'.svg', '.pdf', got '.doc'"),
        ("table.txt -o absent/tree.txt", "cannot write"),
        ("old.json --max-depth 0", "--max-depth requires a training table"),
        ("old.json --two-way", "--two-way requires a training table"),
        ("old.json -o solution.md", ".md output) requires a training table"),
        ("table.txt --min-rows few", "--min-rows: must be a number or a percentage, got 'few'"),
        ("table.txt --min-rows few%", "--min-rows must be"),
        ("table.txt --alpha -1", "--alpha must be"),
        ("table.txt --folds 1", "--folds must be at least 2, got 1"),
        ("table.txt --folds 18", "at most the number of labeled rows (17), got 18"),
        ("table.txt --folds 2 --weights 编号", "cannot be combined with --weights"),
        ("old.json --folds 5", "--folds requires a training table"),
        ("table.txt --language zh", "--language requires --explain"),
        ("table.txt --pre-prune table.txt --prune", "mutually exclusive"),
        ("table.txt --pre-prune old.json -o old.json", "must not be an input file"),
    ],
)
def test_invalid_arguments_print_one_error_and_modify_no_file(
    arguments, message, save, capsys, monkeypatch, tmp_path
):
    content_by_path = {
        save(WATERMELON_CSV, "table.txt"): WATERMELON_CSV,
        save(VERSION_1, "old.json"): VERSION_1,
    }
    monkeypatch.chdir(tmp_path)
    status, stdout, stderr = run_cli(capsys, *arguments.split())
    assert (status, stdout, stderr.count("error:")) == (1, "", 1)
    assert message in stderr.splitlines()[-1]
    assert {path: path.read_text("utf-8") for path in Path.cwd().iterdir()} == content_by_path


@pytest.mark.parametrize(
    ("content", "arguments", "expected"),
    [
        pytest.param(WATERMELON_CSV, "", "list it in --attributes", id="attributes"),
        pytest.param(WATERMELON_CSV, "--max-leaves 2", "train with --two-way", id="two_way"),
        pytest.param("a,y\nNA,n\nu,y\n", "", "pass --missing", id="missing"),
        pytest.param("a,y\nu,n,extra\n", "", "or pass --separator", id="nested in error"),
        pytest.param("1,5\n2,4\n3,5\n", "", "pass --header", id="header"),
        pytest.param(
            "d,y\n03/04/2026,n\n05/06/2026,y\n", "", "--day-first or --no-day-first", id="day_first"
        ),
        pytest.param(
            pd.DataFrame({"a": "u", "y": range(30)}).to_csv(index=False),
            "",
            "--categorical",
            id="categorical",
        ),
        pytest.param(
            make_noisy_table(2000).to_csv(index=False),
            "-o tree.png",
            "--max-leaves 30, or use --output tree.dot",
            id="max_leaves",
        ),
    ],
)
def test_messages_name_options_instead_of_parameters(
    content, arguments, expected, save, capsys, monkeypatch
):
    monkeypatch.chdir(save(content).parent)
    _, _, stderr = run_cli(capsys, "table.csv", *arguments.split())
    assert expected in stderr
    assert not re.search(r"\w=|pandas|astype", stderr)


@pytest.mark.parametrize(
    ("parameter", "expected"),
    [
        (Parameter("max_depth"), "--max-depth"),
        (Parameter("encoding", ...), "--encoding"),
        (Parameter("day_first", True), "--day-first"),
        (Parameter("day_first", False), "--no-day-first"),
        (Parameter("max_depth", 0), "--max-depth 0"),
        (Parameter("max_depth", 1), "--max-depth 1"),
        (Parameter("categorical", python_text="astype('category')"), "--categorical"),
        (Parameter("output", "tree.dot", python_text="to_dot"), "--output tree.dot"),
    ],
)
def test_format_message_formats_nested_parameter_as_option(parameter, expected):
    message = Message("table.csv: ", Message("pass ", parameter))
    assert format_message(message) == f"table.csv: pass {expected}"


def test_messages_preserve_user_text_that_resembles_parameter(save, capsys):
    _, _, stderr = run_cli(capsys, save("sheet=,y\nNA,n\nu,y\n"))
    assert "in column 'sheet='" in stderr
