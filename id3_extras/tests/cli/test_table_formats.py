"""Scored tables as Excel workbooks and as Parquet."""

import openpyxl
import pandas as pd
import pytest

from id3_extras.cli import workbook

from ..samples import run_cli

TRAINING_CSV = "x,y\n1,a\n2,a\n8,=b\n9,=b\n"


@pytest.fixture
def score(save, capsys, tmp_path):
    def run(prediction_path, suffix):
        output_path = tmp_path / f"scored.{suffix}"
        arguments = save(TRAINING_CSV), "--predict", prediction_path, "-o", output_path
        status, _, stderr = run_cli(capsys, *arguments)
        return output_path if status == 0 else stderr

    return run


@pytest.mark.parametrize(
    ("suffix", "read"), [("xlsx", pd.read_excel), ("parquet", pd.read_parquet)]
)
def test_scored_table_has_typed_columns(suffix, read, score, save):
    path = save(
        "code,x,day,n\nv1,1.5,2026-03-01,7\nv2,,2026-03-02,8\nv3,9,2026-03-03,9\n", "new.csv"
    )
    table = read(score(path, suffix))
    assert pd.to_datetime(table["day"]).tolist() == pd.date_range("2026-03-01", periods=3).tolist()
    assert table["n"].tolist() == [7, 8, 9]
    assert table["predicted"].tolist() == ["a", "a", "=b"]
    assert table["P(a)"].tolist() == [1, 0.5, 0]
    assert table["condition"][2] == "x > 5.0"
    assert table["rule"].astype(str).tolist() == [
        "1",
        "distributed over branches: 50% to rule 1",
        "2",
    ]


def test_scored_csv_has_parquet_lists_and_float32_as_text(score, tmp_path):
    data = pd.DataFrame({"x": [1], "tags": [[1, 2]], "p": pd.array([0.9], "float32")})
    data.to_parquet(tmp_path / "new.parquet")
    assert '\n1,"[1, 2]",0.9,a,' in score(tmp_path / "new.parquet", "csv").read_text("utf-8")


def test_workbook_keeps_text_as_text(score, tmp_path):
    texts = ["=1+1", "{=A1}", "@x", "007", "#N/A", "https://example.com", "<r>a</r>", "是"]
    pd.DataFrame({"x": 1, "=note": texts}).to_parquet(tmp_path / "new.parquet")
    sheet = openpyxl.load_workbook(score(tmp_path / "new.parquet", "xlsx")).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["B"]] == [
        (text, "s", None) for text in ["=note", *texts]
    ]


def test_workbook_has_text_for_values_that_excel_would_alter(score, tmp_path):
    time = pd.Timestamp("2026-03-01 10:00+02:00")
    row = {"x": 1, "id": 2**60, "time": time, "wait": pd.Timedelta("8h")}
    pd.DataFrame([row]).to_parquet(tmp_path / "new.parquet")
    sheet = openpyxl.load_workbook(score(tmp_path / "new.parquet", "xlsx")).active
    assert [cell.value for cell in sheet[2][:4]] == [1, str(2**60), str(time), pd.Timedelta("8h")]


def test_workbook_beyond_excel_limits_is_error(score, save, monkeypatch):
    assert "32,767 characters" in score(save(f"x,note\n1,{'a' * 40_000}\n", "new.csv"), "xlsx")
    monkeypatch.setattr(workbook, "MAX_DATA_ROW_COUNT", 1)
    assert "at most 1 rows, got 2" in score(save("x\n1\n2\n", "new.csv"), "xlsx")
