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


def grade(capsys, tmp_path, contents, *options, table=WATERMELON_CSV):
    """Grade a directory of files with ``contents``, and return the verdicts and the comments."""
    (tmp_path / "table.csv").write_text(table, "utf-8")
    directory = tmp_path / "submissions"
    directory.mkdir(exist_ok=True)
    for index, content in enumerate(contents):
        (directory / f"{index}.txt").write_text(str(content), "utf-8")
    arguments = "--check", directory, "-o", tmp_path / "grades.xlsx", *options
    assert run_cli(capsys, tmp_path / "table.csv", *arguments)[0] == 0
    grades = pd.read_excel(tmp_path / "grades.xlsx").fillna("")
    return grades["verdict"].tolist(), grades["comment"].tolist()


def test_check_finds_tree_among_printed_output(capsys, tmp_path):
    gains = dict.fromkeys("abcdefghijklmnop", 0.10812516526536531)
    contents = [
        f"myTree = {FIGURE_4_4}",
        f"决策树：{FIGURE_4_4}",
        f"it's growing\n{gains}\n{FIGURE_4_4}\naccuracy: 1.0\n{FIGURE_4_4}",
        f"{FIGURE_4_4}\n{WRONG_ROOT}",
        f"tree:\n{repr(FIGURE_4_4)[:-1]}",
    ]
    verdicts, comments = grade(capsys, tmp_path, contents)
    assert verdicts == ["valid", "valid", "valid", "error", "error"]
    assert "one tree, got 2" in comments[3] and "on line 2 is incomplete" in comments[4]


def test_check_reads_printed_leaf(capsys, tmp_path):
    contents = ["否", "'否'\naccuracy: 0.53", "是"]
    assert grade(capsys, tmp_path, contents, "--max-depth", 0)[0] == ["valid", "valid", "invalid"]


def test_malformed_file_does_not_affect_others(capsys, tmp_path):
    contents = [
        {"label": "是", "counts": {}, "attribute": "纹理", "branches": []},
        {"纹理": {"<=99999999999999999999 days": "是", ">99999999999999999999 days": "否"}},
        {"a" * 40_000: {"u": "是"}},
        {"\ud800": {"u": "是"}},
        "{1: 1" + "+1" * 400_000 + "}",
        {"纹理": {"清晰": "好瓜"}},
        FIGURE_4_4,
    ]
    verdicts, comments = grade(capsys, tmp_path, contents, "--language", "zh")
    assert verdicts == [*["error"] * 6, "valid"]
    assert all(any("一" <= character <= "龥" for character in text[:9]) for text in comments[:6])


def test_reading_of_codes_does_not_affect_next_file(capsys, tmp_path):
    table = "a,b,y\n0,p,y\n1,p,n\n2,q,y\n0,q,y\n1,p,n\n2,q,y\n"
    by_value = {"a": {0: "y", 1: "n", 2: "y"}}
    with_threshold = {"b": {"p": {"a<=0.5": ["y", "n"]}, "q": "y"}}
    for contents in ([by_value, with_threshold], [with_threshold, by_value]):
        assert grade(capsys, tmp_path, contents, table=table)[0] == ["valid", "valid"]


def test_check_accepts_options_of_assignment(save, capsys, tmp_path):
    validation = WATERMELON.loc[[4, 5, 8, 9, 11, 12, 13]]
    training = WATERMELON.drop(index=validation.index)
    path = save(validation.to_csv(), "validation.csv")
    contents = [WRONG_ROOT, id3.outline(id3.build_tree(training))]  # the first is figure 4.6
    verdicts, comments = grade(
        capsys, tmp_path, contents, "--pre-prune", path, table=training.to_csv()
    )
    assert verdicts == ["valid", "invalid"] and "valid with no --pre-prune" in comments[1]
    cart = id3.outline(id3.build_tree(WATERMELON, criterion="gini", two_way=True))
    assert "--two-way" in grade(capsys, tmp_path, [cart, FIGURE_4_4])[1][0]
    options = "--two-way", "--criterion", "gini"
    assert grade(capsys, tmp_path, [cart, FIGURE_4_4], *options)[0] == ["valid", "invalid"]


def test_check_accepts_li_hang_criterion_and_categorical_column(capsys, tmp_path):
    tree = {"a": {10: "y", 20: "n", 30: "y"}}
    options = "--criterion", "id3.gain_ratio", "--categorical", "a"
    table = "a,y\n10,y\n20,n\n30,y\n30,y\n"
    assert grade(capsys, tmp_path, [tree], *options, table=table)[0] == ["valid"]
    assert grade(capsys, tmp_path, [tree], table=table)[0] == ["invalid"]
