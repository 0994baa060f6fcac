"""Output files: formats, scored files, rule tables and atomic writing."""

import codecs
import csv
import io
import os
import re
import stat
from pathlib import Path

import pandas as pd
import pytest

import id3
from id3_extras.cli import scored_table
from test_id3 import WEATHER

from ..samples import WATERMELON_CSV, make_noisy_table, run_cli, run_python


def read_csv_rows(path, delimiter=","):
    """Return the rows of an output file, and assert that it has the byte order mark for Excel."""
    assert path.read_bytes().startswith(codecs.BOM_UTF8)
    return list(csv.reader(io.StringIO(path.read_text("utf-8-sig")), delimiter=delimiter))


@pytest.mark.parametrize(
    ("suffix", "expected_prefix"),
    [
        ("dot", b"digraph"),
        ("txt", b"14 rows"),
        ("png", b"\x89PNG"),
        ("svg", b"<?xml"),
        ("pdf", b"%PDF"),
    ],
)
def test_output_suffix_selects_format(suffix, expected_prefix, save, capsys, tmp_path):
    output_path = tmp_path / f"tree.{suffix}"
    status, _, _ = run_cli(capsys, save(WEATHER.to_csv(index=False)), "-o", output_path)
    assert status == 0
    assert output_path.read_bytes().startswith(expected_prefix)


@pytest.mark.parametrize("suffix", ["txt", "md", "json", "dot", "csv", "svg"])
def test_output_shows_category_subset_in_every_format(suffix, save, capsys, tmp_path):
    output_path = tmp_path / f"tree.{suffix}"
    run_cli(capsys, save("a,y\nash,n\nelm,n\noak,y\n"), "--two-way", "-o", output_path)
    assert re.search('ash"?, "?elm', output_path.read_text("utf-8"))


def test_rule_table_is_numbered_and_escapes_formulas(save, capsys, tmp_path):
    run_cli(capsys, save("=a,y\nu,是\nv,否\n"), "-o", tmp_path / "rules.csv")
    assert read_csv_rows(tmp_path / "rules.csv") == [
        ["rule", "condition", "label", "rows", "confidence", "P(否)", "P(是)"],
        ["1", "'=a = u", "是", "1", "1.0", "0.0", "1.0"],
        ["2", "'=a = v", "否", "1", "1.0", "1.0", "0.0"],
    ]


def test_scored_file_preserves_rows_and_escapes_formulas(save, capsys, tmp_path):
    training_path = save("x,y\n1,是\n1,是\n1,=否\n9,=否\n")
    prediction_csv = "code;x;@note\n007;-0,50;=1+1\n\nv1.10;9;+Internet\n"
    prediction_path = save(prediction_csv.encode("utf-16"), "new.csv")
    output_path = tmp_path / "scored.csv"
    arguments = training_path, "--predict", prediction_path, "-o", output_path
    assert run_cli(capsys, *arguments)[:2] == (0, "")
    assert read_csv_rows(output_path, ";") == [
        ["code", "x", "'@note", "predicted", "P(=否)", "P(是)", "condition", "rule"],
        ["007", "-0,50", "'=1+1", "是", "0,333333", "0,666667", "x <= 5.0", "1"],
        [""] * 8,
        ["v1.10", "9", "'+Internet", "'=否", "1,0", "0,0", "x > 5.0", "2"],
    ]


def test_scored_file_rule_numbers_match_rule_conditions(save, capsys, tmp_path):
    path = save(make_noisy_table(300).to_csv(index=False))
    run_cli(capsys, path, "--two-way", "-o", tmp_path / "rules.csv")
    run_cli(capsys, path, "--two-way", "--predict", path, "-o", tmp_path / "scored.csv")
    rules = pd.read_csv(tmp_path / "rules.csv", index_col="rule")
    scored_data = pd.read_csv(tmp_path / "scored.csv")
    assert rules["condition"].str.contains(" in {").any()
    for rule_number, condition in rules["condition"].items():
        query = re.sub(r"\b([pqrs])\b", r"'\1'", condition).replace(" = ", " == ")
        expected_index = scored_data.query(query.replace("{", "[").replace("}", "]")).index
        actual_index = scored_data.index[scored_data["rule"] == rule_number]
        assert actual_index.tolist() == expected_index.tolist()
        assert set(scored_data.loc[actual_index, "condition"]) == {condition}


def test_scored_file_describes_missing_values_and_unseen_categories(save, capsys, tmp_path):
    prediction_path = save(
        "纹理,根蒂,色泽,触感\n清晰,稍蜷,浅白,硬滑\n清晰,new,青绿,硬滑\n,蜷缩,青绿,硬滑\n,new,,\n",
        "new.csv",
    )
    output_path = tmp_path / "scored.csv"
    run_cli(capsys, save(WATERMELON_CSV), "--predict", prediction_path, "-o", output_path)
    assert [row[-1] for row in read_csv_rows(output_path)[1:]] == [
        "5",  # the empty branch of figure 4.4
        "unseen category in 根蒂: rules 1 to 6 together",
        "distributed over branches: 52.9% to rule 1",  # 9 of the 17 training rows are 清晰
        "distributed over branches: 52.9% to rules 1 to 6 together",
    ]


def test_scored_file_keeps_integer_classes_despite_empty_row(save, capsys, tmp_path):
    path = save("a,y\nu,0\n,\nv,1\n")
    run_cli(capsys, path, "--predict", path, "-o", tmp_path / "scored.csv")
    assert [row[2] for row in read_csv_rows(tmp_path / "scored.csv")] == ["predicted", "0", "", "1"]


def test_scored_file_renames_added_columns_on_collision(save, capsys, tmp_path):
    path = save("rule,predicted\nu,n\nv,y\n")
    run_cli(capsys, path, "--max-depth", 0, "--predict", path, "-o", tmp_path / "scored.csv")
    assert read_csv_rows(tmp_path / "scored.csv")[:2] == [
        ["rule", "predicted", "new predicted", "P(n)", "P(y)", "condition", "new rule"],
        ["u", "n", "n", "0.5", "0.5", "all rows", "1"],
    ]


def test_scored_file_is_independent_of_chunk_size(save, capsys, monkeypatch, tmp_path):
    path = save(make_noisy_table(50, missing_rate=0.1).to_csv(index=False).replace("\n", "\n\n", 9))
    run_cli(capsys, path, "--predict", path, "-o", tmp_path / "unchunked.csv")
    monkeypatch.setattr(scored_table, "MAX_CHUNK_CELL_COUNT", 1)
    run_cli(capsys, path, "--predict", path, "-o", tmp_path / "chunked.csv")
    assert (tmp_path / "chunked.csv").read_bytes() == (tmp_path / "unchunked.csv").read_bytes()
    assert len(read_csv_rows(tmp_path / "chunked.csv")) == 1 + 50 + 9  # header, data, empty rows


@pytest.mark.skipif(os.name == "nt", reason="requires Unix file modes")
def test_output_preserves_mode_of_existing_file(save, capsys):
    output_path = save("old", "tree.json")
    output_path.chmod(0o640)
    run_cli(capsys, save(WATERMELON_CSV), "-o", output_path)
    assert stat.S_IMODE(output_path.stat().st_mode) == 0o640
    assert "纹理" in output_path.read_text("utf-8")


def test_output_uses_unique_temporary_paths_within_one_process(save, capsys, monkeypatch, tmp_path):
    temporary_paths = []
    monkeypatch.setattr(Path, "replace", lambda source, _: temporary_paths.append(source))
    for _ in range(2):
        run_cli(capsys, save(WATERMELON_CSV), "-o", tmp_path / "tree.json")
    assert len(set(temporary_paths)) == 2


@pytest.mark.parametrize(("name", "dialect"), [("sqlite", []), ("duckdb", ["--dialect", "duckdb"])])
def test_sql_output_selects_from_table_named_after_file(name, dialect, save, capsys, tmp_path):
    path = save(WEATHER.to_csv(index=False), "days.csv")
    run_cli(capsys, path, "-o", tmp_path / "tree.sql", *dialect)
    expected = id3.to_sql(id3.build_tree(id3.read_table(path)), "days", dialect=name)
    assert (tmp_path / "tree.sql").read_text("utf-8").strip() == expected


def test_redirected_output_is_utf_8():
    process = run_python("-m", "id3", "watermelon.csv", PYTHONIOENCODING="cp1252")
    assert "纹理 = " in process.stdout.decode()
    assert "好瓜" in process.stderr.decode()


@pytest.mark.parametrize("output", ["train.csv", "absent/../train.csv"])
def test_output_never_overwrites_input(output, save, capsys, tmp_path):
    path = save(WATERMELON_CSV, "train.csv")
    status, _, stderr = run_cli(capsys, path, "-o", tmp_path / output)
    assert status == 1 and "--output must not be an input file" in stderr
    assert path.read_text("utf-8") == WATERMELON_CSV


@pytest.mark.skipif(os.name == "nt", reason="requires a limit on file sizes")
def test_full_disk_gives_one_line_for_workbook(tmp_path):
    code = (
        "import id3, resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)); "
        "sys.exit(id3.main())"
    )
    process = run_python("-B", "-c", code, "watermelon.csv", "-o", tmp_path / "rules.xlsx")
    assert process.returncode == 1 and not list(tmp_path.iterdir())
    assert process.stderr.decode().splitlines()[-1].startswith("id3: error: cannot write")


def test_worked_solution_shows_plot_of_same_command(save, capsys, tmp_path):
    (tmp_path / "images").mkdir()
    outputs = "-o", tmp_path / "solution.md", "-o", tmp_path / "images" / "my tree.png"
    run_cli(capsys, save(WATERMELON_CSV), *outputs)
    markdown = (tmp_path / "solution.md").read_text("utf-8")
    assert markdown.endswith("\n\n![The tree](images/my%20tree.png)\n")
