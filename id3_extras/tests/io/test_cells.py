"""Long files, whose columns are read as categories or bytes: every rule holds at any row."""

import csv
import io
import random

import pandas as pd
import pytest

from id3 import read_table

from ..samples import run_cli, to_row_lists

ROW_COUNT = 300  # more than the sample from which the dtypes are chosen
COLUMNS = {
    "distinct integers": [str(7 * index) for index in range(ROW_COUNT)],
    "distinct floats": [f"{index}.1" for index in range(ROW_COUNT)],
    "repeated integers": ["1", "2"] * (ROW_COUNT // 2),
}


def make_csv(cells):
    return "x,y\n" + "".join(f"{cell},k\n" for cell in cells)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", COLUMNS)
@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("01", "01"),
        ("-007", "-007"),
        ("1234567890123456", "1234567890123456"),
        ("0x1F", "0x1F"),
        ("是" * 20, "是" * 20),
        ("0." + "0" * 35 + "5", 5e-36),
        ("0.30000000000000004", 0.1 + 0.2),
        ("5%", 0.05),
        ("8 ", 8),
        ("?", None),
        ("n/A", None),
        ("-999", None),
        ("-999.0", -999),
    ],
)
def test_last_cell_follows_type_rules(name, cell, expected, save):
    data = read_table(save(make_csv([*COLUMNS[name], cell])), missing=["-999"])
    rows = to_row_lists(data)
    assert rows[-1][0] == expected
    convert = str if isinstance(expected, str) else float
    assert [row[0] for row in rows[:-1]] == list(map(convert, COLUMNS[name]))


def test_trailing_zero_in_last_row_warns(save):
    with pytest.warns(UserWarning, match="'3.1', '3.10'"):
        read_table(save(make_csv([*COLUMNS["distinct floats"], "3.10"])))


def test_integers_keep_integer_dtype(save):
    cells = COLUMNS["distinct integers"]
    assert read_table(save(make_csv(cells)))["x"].dtype == "int64"
    assert read_table(save(make_csv([*cells, ""])))["x"].dtype == "Int64"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("5", "line 304 has 1 cells"),
        ("5,k,extra", "line 304 has 3 cells"),
        ('5,"k', "line 304 has an unclosed"),
        ("5," + "k" * 140_000, "line 304 has a cell of more than"),
    ],
    ids=["short", "long", "quote", "oversized"],
)
def test_error_has_line_number_after_multiline_cell(line, message, save):
    text = make_csv(COLUMNS["distinct floats"]) + f'1.5,"two\nlines"\n{line}\n2.5,k\n'
    with pytest.raises(ValueError, match=message):
        read_table(save(text))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("delimiter", ",;\t| ，")
@pytest.mark.parametrize("seed", range(5))
def test_cells_equal_those_written_by_csv_module(seed, delimiter, save):
    rng = random.Random(seed)
    texts = ["a", "是", "b c", 'say "no"', f"d{delimiter}e", "f\ng"][: 2 + seed]
    rows = [
        [rng.choice(texts), rng.random(), f"{rng.choice(texts)}{index}"]
        for index in range(ROW_COUNT)
    ]
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows([["a", "x", "b"], *rows])
    assert to_row_lists(read_table(save(buffer.getvalue()), separator=delimiter)) == rows


def test_scored_file_keeps_text_of_numbers(save, capsys, tmp_path):
    cells = [f"{index}.50" for index in range(ROW_COUNT)]
    path = save(make_csv(cells))
    run_cli(capsys, save("x,y\n1,k\n2,m\n", "t.csv"), "--predict", path, "-o", tmp_path / "s.csv")
    assert pd.read_csv(tmp_path / "s.csv", dtype=str)["x"].tolist() == cells
