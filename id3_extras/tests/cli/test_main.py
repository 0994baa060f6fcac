"""Complete commands: training, pruning, explanation, warnings and exit status."""

import subprocess
import sys
from importlib import import_module

import id3
from id3 import outline
from test_id3 import FIGURE_4_5_ATTRIBUTES, VALIDATION_SET, WATERMELON

from ..samples import (
    FIGURES,
    ROOT,
    WATERMELON_CSV,
    make_multisheet_workbook,
    make_noisy_table,
    run_cli,
    run_python,
)

TRAINING_SET = WATERMELON.drop(index=VALIDATION_SET.index)


def test_main_trains_prunes_saves_and_evaluates(save, capsys, tmp_path):
    training_path = save(TRAINING_SET.to_csv())
    validation_path = save(VALIDATION_SET.to_csv(), "validation.csv")
    tree_path = tmp_path / "tree.json"
    options = "--attributes", *FIGURE_4_5_ATTRIBUTES, "--prune", validation_path
    run_cli(capsys, training_path, *options, "-o", tree_path)
    assert outline(id3.from_json(tree_path.read_bytes())) == FIGURES["4.7"][1]

    _, stdout, _ = run_cli(capsys, tree_path, "--predict", validation_path)
    assert stdout.split() == list("是是是是否否是")

    _, stdout, _ = run_cli(capsys, tree_path, "--test", validation_path)
    assert [" ".join(line.split()) for line in stdout.splitlines() if line][:7] == [
        "accuracy 71.43% (5 of 7)",
        "majority-class baseline 42.86% (3 of 7), always predicting 是",
        "AUC 0.792 (random baseline 0.5)",  # 9.5 of the 12 pairs
        "confusion matrix:",
        "actual \\ predicted 是 否",
        "是 3 0",
        "否 2 2",
    ]


def test_pre_prune_reproduces_figure_4_6(save, capsys, tmp_path):
    training_path = save(TRAINING_SET.to_csv(), "training.csv")
    validation_path = save(VALIDATION_SET.to_csv(), "validation.csv")
    sheets = [[list(data), *data.values.tolist()] for data in (TRAINING_SET, VALIDATION_SET)]
    workbook_path = save(make_multisheet_workbook(*sheets), "book.xlsx")
    for table_path, *options in (
        [training_path, "--pre-prune", validation_path],
        [workbook_path, "--pre-prune-sheet", "Sheet1"],
    ):
        tree_path = tmp_path / f"{table_path.stem}.json"
        run_cli(
            capsys, table_path, *options, "--attributes", *FIGURE_4_5_ATTRIBUTES, "-o", tree_path
        )
        assert outline(id3.from_json(tree_path.read_bytes())) == FIGURES["4.6"][1]
    _, stdout, _ = run_cli(capsys, training_path, "--pre-prune", validation_path, "--explain")
    assert stdout == id3.explain(TRAINING_SET, validation=VALIDATION_SET) + "\n"


def test_balanced_with_count_weights_matches_expanded_rows(save, capsys):
    counts = {"p,no": 450, "p,yes": 10, "q,no": 50, "q,yes": 40}
    weighted_lines = "".join(f"{row},{count}\n" for row, count in counts.items())
    expanded_lines = "".join(f"{row}\n" * count for row, count in counts.items())
    weighted_path = save(f"a,y,n\n{weighted_lines}", "weighted.csv")
    expanded_path = save(f"a,y\n{expanded_lines}", "expanded.csv")
    _, expected, _ = run_cli(capsys, expanded_path, "--real-data", "--balanced")
    _, actual, _ = run_cli(capsys, weighted_path, "--real-data", "--balanced", "--weights", "n")
    assert actual == expected
    assert "a = q -> yes" in expected


def test_explain_prints_to_stdout_and_each_warning_once_to_stderr(save, capsys):
    _, stdout, stderr = run_cli(capsys, save(WATERMELON_CSV), "--explain")
    assert stdout == id3.explain(WATERMELON) + "\n"
    assert stderr.count("excluded identifier column '编号'") == 1
    assert stderr.count("the target is '好瓜'") == 1


def test_explain_includes_validation_pruning(save, capsys):
    training_path = save(TRAINING_SET.to_csv())
    validation_path = save(VALIDATION_SET.to_csv(), "validation.csv")
    _, stdout, _ = run_cli(capsys, training_path, "--explain", "--prune", validation_path)
    assert stdout == id3.explain(TRAINING_SET, validation=VALIDATION_SET) + "\n"


def test_explain_warns_about_omitted_pruning(save, capsys):
    _, _, stderr = run_cli(capsys, save(WATERMELON_CSV), "--explain", "--prune", "--alpha", 0)
    assert "before --prune and --alpha" in stderr


def test_markdown_output_saves_explanation_and_prints_test_report(save, capsys, tmp_path):
    path = save(WATERMELON_CSV)
    output_path = tmp_path / "solution.md"
    options = "--language", "zh", "--brief", "--test", path
    _, stdout, _ = run_cli(capsys, path, *options, "-o", output_path)
    assert stdout.startswith("accuracy")
    expected = id3.explain(WATERMELON, language="zh", brief=True)._repr_markdown_()
    assert output_path.read_text("utf-8").strip() == expected.strip()


def test_explain_with_image_output_suggests_markdown(save, capsys, tmp_path):
    _, stdout, stderr = run_cli(capsys, save(WATERMELON_CSV), "--explain", "-o", tmp_path / "x.pdf")
    assert "x.pdf contains the plot" in stderr
    assert "x.md saves the worked solution" in stderr
    assert stdout == id3.explain(WATERMELON) + "\n"


def test_attributes_or_ignore_silences_suspected_identifier_warning(save, capsys):
    path = save("code,a,y\n17,u,n\n23,v,n\n31,u,n\n45,v,y\n52,u,y\n")
    message = "looks like an identifier"
    assert message in run_cli(capsys, path)[2]
    for arguments, is_used in (("--attributes code a", True), ("--ignore code", False)):
        _, stdout, stderr = run_cli(capsys, path, *arguments.split())
        assert message not in stderr
        assert ("code" in stdout) == is_used


def test_main_warns_once_about_oversized_tree(save, capsys):
    path = save(make_noisy_table(2000).to_csv(index=False))
    assert run_cli(capsys, path)[2].count("--real-data") == 1
    for arguments in (["--real-data"], ["--max-depth", 2]):
        assert "--real-data" not in run_cli(capsys, path, *arguments)[2]


def test_main_ignores_broken_pipe():
    command = [sys.executable, "-m", "id3", "watermelon.csv"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 0


def test_main_exits_without_traceback_on_keyboard_interrupt(save, capsys, monkeypatch):
    def raise_interrupt(*_, **__):
        raise KeyboardInterrupt  # a background job would ignore an actual SIGINT

    monkeypatch.setattr(import_module("id3_extras.cli.main"), "train_tree", raise_interrupt)
    assert run_cli(capsys, save(WATERMELON_CSV)) == (130, "", "")


def test_real_data_and_folds_do_not_require_scikit_learn():
    code = "import sys, id3; sys.modules['sklearn'] = None; id3.main(sys.argv[1:])"
    process = run_python("-c", code, "watermelon.csv", "--real-data", "--balanced", "--folds", 3)
    assert b"of 17)" in process.stdout


def test_version_option_prints_module_version():
    stdout = run_python("-m", "id3", "--version").stdout
    assert stdout.split() == [b"id3", id3.__version__.encode()]


def test_dir_lists_extras():
    assert {"build_tree", "check_tree", "plot"} <= set(dir(id3))
