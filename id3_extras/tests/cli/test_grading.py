"""--check: grading of submitted files."""

import json

import pandas as pd
import pytest

import id3
from test_id3 import FIGURE_4_4, WATERMELON

from ..samples import WATERMELON_CSV, run_cli

WRONG_ROOT = {"脐部": {"凹陷": "是", "稍凹": "是", "平坦": "否"}}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(FIGURE_4_4),
        id3.to_json(id3.build_tree(WATERMELON)),
        repr(FIGURE_4_4).replace("'是'", "np.str_('是')"),
        repr(FIGURE_4_4).encode("gbk"),
        f"{FIGURE_4_4}\r\n".encode("utf-16"),
    ],
    ids=["json", "saved", "numpy", "gbk", "utf-16"],
)
def test_check_reads_each_file_format(content, save, capsys):
    path = save(content, "student.txt")
    assert run_cli(capsys, save(WATERMELON_CSV), "--check", path)[:2] == (0, f"{path}: valid\n")


def test_check_reads_numpy_numbers_and_booleans(save, capsys):
    path = save("{'a': {np.int64(-1): np.True_, np.int64(0): np.False_}}", "student.txt")
    table_path = save(pd.DataFrame({"a": [-1, 0], "y": [1, 0]}).to_csv(index=False))
    assert run_cli(capsys, table_path, "--check", path)[1] == f"{path}: valid\n"


def test_check_gives_each_file_a_row_and_executes_nothing(save, capsys, tmp_path):
    marker_path = tmp_path / "executed"
    contents = [repr(FIGURE_4_4), repr(WRONG_ROOT), f"open({str(marker_path)!r}, 'w')"]
    contents += ["{'a': ", "[" * 100_000, " " * 1_000_001, "[1, 2]", ""]
    for index, content in enumerate(contents):
        save(content, f"student{index}.txt")
    grades_path = tmp_path / "grades.csv"
    arguments = ["--check", tmp_path / "student*.txt", tmp_path / "absent", "-o", grades_path]
    assert run_cli(capsys, save(WATERMELON_CSV), *arguments)[0] == 0
    grades = pd.read_csv(grades_path)
    assert grades["verdict"].tolist() == ["valid", "invalid", *["error"] * 7]
    assert "脐部 has gain 0.289; expected 纹理 (0.381)" in grades["comment"][1]
    assert not marker_path.exists()


@pytest.mark.parametrize("arguments", [["--prune"], ["--real-data"], ["-o", "tree.png"]])
def test_check_rejects_options_that_it_would_ignore(arguments, save, capsys):
    status, _, stderr = run_cli(capsys, save(WATERMELON_CSV), "--check", "a.txt", *arguments)
    assert status == 1
    assert "--check" in stderr
