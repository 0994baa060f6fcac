"""The reading pipeline: file formats, options, invalid files and non-data rows."""

import random
import warnings

import pandas as pd
import pytest

import id3
from id3 import read_table
from test_id3 import WATERMELON_NUMERIC

from ..samples import (
    FIGURES,
    WATERMELON_CSV,
    corrupt_bytes,
    make_mat_file,
    make_workbook,
    run_cli,
    to_row_lists,
)

NUMERIC_CSV = WATERMELON_NUMERIC.to_csv(lineterminator="\n")
NUMERIC_ROWS = [
    ["编号", *WATERMELON_NUMERIC],
    *WATERMELON_NUMERIC.reset_index().to_numpy().tolist(),
]

EQUIVALENT_FILES = {  # file name: content
    "plain.csv": NUMERIC_CSV.encode(),
    "bom.csv": NUMERIC_CSV.encode("utf-8-sig"),
    "gbk-crlf.csv": NUMERIC_CSV.replace("\n", "\r\n").encode("gbk"),
    "cr.csv": NUMERIC_CSV.replace("\n", "\r").encode(),
    "utf16-tabs.txt": NUMERIC_CSV.replace(",", "\t").encode("utf-16"),
    "title-tabs.txt": ("表1 西瓜, 3.0\n" + NUMERIC_CSV.replace(",", "\t")).encode(),
    "empty-rows.csv": f"西瓜,,,,,,,,,\n,,,,,,,,,\n{NUMERIC_CSV},,,,,,,,,\n\n\n".encode(),
    "padded.csv": NUMERIC_CSV.replace(",", " , ").replace("\n", "\u3000\n").encode(),
    "spaces.txt": NUMERIC_CSV.replace(",", "  ").encode(),
    "full-width-commas.txt": NUMERIC_CSV.replace(",", "，").encode(),
    "full-width-spaces.txt": NUMERIC_CSV.replace(",", "\u3000").encode(),
    "trailing-comma.csv": NUMERIC_CSV.replace("\n", ",\n").encode(),
    "quoted.csv": WATERMELON_NUMERIC.to_csv(quoting=1).encode(),
    "decimal-comma.csv": WATERMELON_NUMERIC.to_csv(sep=";", decimal=",").encode(),
    "workbook.xlsx": make_workbook([["西瓜"] + [None] * 9, [None] * 10, *NUMERIC_ROWS]),
    "cells.mat": make_mat_file(NUMERIC_ROWS),
}

INVALID_FILES = {  # file name: (content, expected message)
    "long.csv": ("a,b,y\np,u,yes\n\nq,v,extra,no\n", "line 4 has 4 cells, expected 3"),
    "short.txt": ("a\tb\ty\np\tno\nq\tv\tno\n", "line 2 has 2 cells"),
    "spaces.txt": ("a b y\np u yes\nq no\nq v no\n", "line 3 has 2 cells"),
    "full-width-comma.csv": ("a,b,y\np,u,yes\nq，v,no\n", "a full-width ， is not"),
    "full-width-commas.csv": ("a,b,y\np，u，yes\nq，v，no\n", "a full-width ， is not"),
    "all-long.csv": ("a,y\n1,p,yes\n2,q,no\n", "line 2 has 3 cells"),
    "duplicate.csv": ("a,a,y\np,u,yes\n", "duplicate column name 'a'"),
    "header.csv": ("a,b,y\n", "no data rows after the header"),
    "quote.csv": ('a,y\np,"yes\nq,no\n', "line 2 has an unclosed or misplaced quote"),
    "stray-quotes.tsv": ('a\ty\n"nice\tk\npoor\tm\nso "so\tm\n', "line 2 has an unclosed or"),
    "late-short.csv": ("a,b,y\n" + "p,u,yes\n" * 999 + "q,v\n", "line 1001 has 2 cells"),
    "comma.txt": ("a\ty\n1,234\tk\n", "'1,234' in column 'a'"),
    "huge.csv": ("a,y\n" + "x" * 140_000 + ",k\n", "line 2 has a cell of more than"),
    "empty.csv": ("", "empty"),
    "empty.xlsx": ("", "the file is empty"),
    "blank.csv": ("\n,,\n", "empty"),
    "binary.csv": (bytes(range(256)) * 9, "binary"),
    "text.mat": ("# Created by Octave\n" * 9, "save -v7"),
    "bad-type.mat": (
        make_mat_file([["ab"]]).replace(b"\x10\0\2\0ab", b"\x90\x7f\2\0ab"),
        "as .mat",
    ),
    "text.xlsx": ("a,y\np,k\n", "cannot be read as .xlsx"),
}


@pytest.mark.parametrize("file_name", EQUIVALENT_FILES)
@pytest.mark.filterwarnings("error")
def test_read_table_returns_same_frame_for_every_format(file_name, save, capsys):
    path = save(EQUIVALENT_FILES[file_name], file_name)
    pd.testing.assert_frame_equal(read_table(path), WATERMELON_NUMERIC.reset_index())
    assert run_cli(capsys, path)[:2] == (0, id3.to_text(FIGURES["4.8"][0]()) + "\n")


@pytest.mark.parametrize("file_name", INVALID_FILES)
def test_read_table_error_names_file_and_cause(file_name, save, capsys):
    content, message = INVALID_FILES[file_name]
    path = save(content, file_name)
    with pytest.raises(ValueError, match=f"{file_name}.*{message}"):
        read_table(path)
    status, stdout, stderr = run_cli(capsys, path)
    assert (status, stdout, stderr.count("\n")) == (1, "", 1)
    assert message in stderr


@pytest.mark.parametrize("file_name", ["plain.csv", "gbk-crlf.csv", "quoted.csv", "workbook.xlsx"])
def test_read_table_reads_corrupt_file_or_raises_value_error(file_name, save):
    rng = random.Random(0)
    for _ in range(60):
        path = save(corrupt_bytes(EQUIVALENT_FILES[file_name], rng), file_name)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                assert len(read_table(path)) >= 15
            except ValueError as error:
                assert file_name in str(error)


@pytest.mark.parametrize(
    ("name", "value"), [("header", 0), ("day_first", "yes"), ("separator", "::")]
)
def test_read_table_rejects_invalid_option(name, value, save):
    with pytest.raises(ValueError, match=f"{name} must be .*, got {value!r}"):
        read_table(save(WATERMELON_CSV), **{name: value})


def test_read_table_keeps_spaces_and_empty_rows_in_single_column(save):
    data = read_table(save("city\nParis\n\nNew York\nLos Angeles\n\n"))
    expected = ["Paris", "missing", "New York", "Los Angeles"]
    assert data["city"].fillna("missing").tolist() == expected


def test_read_table_keeps_row_of_explicit_missing_values(save):
    data = read_table(save("n,a\n1,u\n?,?\n,\n-99,v\n"), missing=[-99])
    assert to_row_lists(data) == [[1, "u"], [None, None], [None, "v"]]


def test_read_table_warns_on_repeated_header(save):
    with pytest.warns(UserWarning, match="skipped rows that repeat the header"):
        read_table(save("n,y\n1,k\n2,m\nn,y\n3,m\n"))


@pytest.mark.parametrize("label", ["Total", "Sum", "Average", "Total sales", "合计", "平均值"])
def test_read_table_warns_on_summary_row(label, save):
    message = f"the last row, '{label}', was read as data; if it is a summary row"
    with pytest.warns(UserWarning, match=message):
        assert len(read_table(save(f"name,n\nu,1\nv,2\n{label},3\n"))) == 3


@pytest.mark.parametrize("values", [("average", "good", "average"), ("Winter", "Spring", "Summer")])
@pytest.mark.filterwarnings("error")
def test_read_table_does_not_mistake_category_for_summary_row(values, save):
    assert len(read_table(save("a,n\n" + "".join(f"{value},1\n" for value in values)))) == 3
