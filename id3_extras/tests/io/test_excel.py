"""Excel workbooks and MATLAB files."""

import datetime
import io
from pathlib import Path

import pandas as pd
import pytest
import scipy.io
import xlsxwriter

from id3 import read_table

from ..samples import make_mat_file, make_multisheet_workbook, to_row_lists

PICNIC_ROWS = [["sky", "wind", "go"], ["sun", 5, "yes"], ["sun", 30, "no"], ["rain", 6, "no"]]


@pytest.mark.parametrize(
    "content",
    [
        make_multisheet_workbook([], PICNIC_ROWS),
        make_multisheet_workbook([["Read me"], ["Exported today"]], PICNIC_ROWS),
        make_multisheet_workbook(
            [["a", "b"], [1, 2]],
            PICNIC_ROWS,
            change=lambda book: setattr(book.worksheets[0], "sheet_state", "hidden"),
        ),
        make_multisheet_workbook(
            PICNIC_ROWS, change=lambda book: book.worksheets[0].merge_cells("A2:A3")
        ),
        make_multisheet_workbook(
            [["Picnics"], *PICNIC_ROWS], change=lambda book: book.worksheets[0].merge_cells("A1:C1")
        ),
    ],
    ids=["empty", "notes", "hidden", "merged", "merged title"],
)
@pytest.mark.filterwarnings("error")
def test_read_table_selects_data_sheet_and_expands_merged_cells(content, save):
    data = read_table(save(content, "book.xlsx"))
    assert [list(data), *to_row_lists(data)] == PICNIC_ROWS


def test_read_table_preserves_date_and_text_cells(save):
    rows = [["day", "note", "y"], [datetime.date(2026, 3, 1), "at 00:00:00", True]]
    expected = [[pd.Timestamp("2026-03-01"), "at 00:00:00", "TRUE"]]
    assert to_row_lists(read_table(save(make_multisheet_workbook(rows), "book.xlsx"))) == expected


def test_read_table_rejects_uncalculated_formula(save):
    with pytest.raises(ValueError, match="formula in B5 was never calculated"):
        read_table(
            save(make_multisheet_workbook([*PICNIC_ROWS, ["sun", "=B2+1", "no"]]), "book.xlsx")
        )


def test_read_table_mat_subprocess_does_not_import_from_working_directory(save, monkeypatch):
    monkeypatch.chdir(save("open('ran', 'w')", "random.py").parent)
    assert read_table(save(make_mat_file(PICNIC_ROWS), "picnic.mat")).shape == (3, 3)
    assert not Path("ran").exists()


def test_read_table_selects_sheet_by_name(save):
    path = save(make_multisheet_workbook([["a", "b"], [1, 2]], PICNIC_ROWS), "book.xlsx")
    assert to_row_lists(read_table(path, sheet="Sheet1")) == PICNIC_ROWS[1:]
    with pytest.warns(UserWarning, match="using sheet 'Sheet'; to read 'Sheet1', pass sheet="):
        assert to_row_lists(read_table(path)) == [[1, 2]]
    with pytest.raises(ValueError, match="sheet must .* got 'other'.* are 'Sheet', 'Sheet1'"):
        read_table(path, sheet="other")


def make_formula_workbook(cached_results):
    """Return an XlsxWriter workbook with a chart sheet, then a worksheet of formulas."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Sheet1!$A$2:$A$3"})
        book.add_chartsheet().set_chart(chart)
        sheet = book.add_worksheet("Sheet1")
        sheet.write_row(0, 0, ["x", "y"])
        for row_index, result in enumerate(cached_results, start=1):
            sheet.write_formula(row_index, 0, f"={row_index}-1", None, result)
            sheet.write(row_index, 1, "k")
    return content.getvalue()


def test_read_table_rejects_xlsxwriter_placeholder_results(save):
    with pytest.raises(ValueError, match="formula in A2 was never calculated"):
        read_table(save(make_formula_workbook([0, 0]), "book.xlsx"))
    assert read_table(save(make_formula_workbook([0, 1]), "book.xlsx"))["x"].tolist() == [0, 1]


@pytest.mark.filterwarnings("error")
def test_read_table_reads_point_in_numeric_cell_as_decimal_separator(save):
    path = save(make_multisheet_workbook([["x", "note", "y"], [1.125, "0,5", "k"]]), "book.xlsx")
    assert to_row_lists(read_table(path)) == [[1.125, 0.5, "k"]]


@pytest.mark.filterwarnings("ignore:the amount .* was read as thousands")
def test_read_table_assumes_thousands_separator_in_text_amounts(save):
    path = save(
        make_multisheet_workbook([["x", "y"], ["950 €", "k"], ["1.200 €", "m"]]), "book.xlsx"
    )
    assert read_table(path)["x"].tolist() == [950, 1200]
    with pytest.raises(ValueError, match="'1.200' in column 'x' is ambiguous"):
        read_table(save(make_multisheet_workbook([["x", "y"], ["1.200 €", "m"]]), "book.xlsx"))


def test_stray_cell_far_from_table_is_error(save):
    def add_stray_cell(book):
        book.worksheets[0]["Z1048576"] = " "

    content = make_multisheet_workbook([["a", "y"], ["u", "n"]], change=add_stray_cell)
    with pytest.raises(ValueError, match="extends to Z1048576, but has only 5 cells"):
        read_table(save(content, "t.xlsx"))


def test_mat_file_of_numeric_arrays_needs_cell_array(tmp_path):
    scipy.io.savemat(tmp_path / "t.mat", {"X": [[1, 2]], "y": [0]})
    with pytest.raises(ValueError, match="must have exactly 1 cell array") as error:
        read_table(tmp_path / "t.mat")
    assert "save -v7" not in str(error.value)
