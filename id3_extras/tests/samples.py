"""Tables and helpers that all the tests share."""

import io
import os
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import scipy.io
from hypothesis import strategies as st

import id3
from id3 import build_tree, predict
from test_id3 import get_published_trees

ROOT = Path(__file__).parents[2]
WATERMELON_CSV = (ROOT / "watermelon.csv").read_text(encoding="utf-8")


# Files and commands -------------------------------------------------------------------------------


def make_workbook(rows):
    content = io.BytesIO()
    pd.DataFrame(rows).to_excel(content, header=False, index=False, startcol=1)
    return content.getvalue()


def make_multisheet_workbook(*sheets, change=lambda book: None):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(content)
    return content.getvalue()


def to_row_lists(data):
    return data.astype(object).where(data.notna(), None).to_numpy().tolist()


def make_mat_file(rows):
    content = io.BytesIO()
    scipy.io.savemat(content, {"melons": np.array(rows, object)})
    return content.getvalue()


def run_cli(capsys, *arguments):
    return id3.main(list(map(str, arguments))), *capsys.readouterr()


def run_python(*arguments, cwd=ROOT, **env):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=os.environ | env, capture_output=True)


# Tables and trees ---------------------------------------------------------------------------------

FIGURES = get_published_trees(id3)


def build_figure_4_5_tree():
    return FIGURES["4.5"][0]()


def strip_root_keys(tree):
    return {key: value for key, value in tree.items() if key not in ("target", "criterion")}


def make_noisy_table(rows, seed=0, missing_rate=0.0):
    """Make a table of text and numbers whose three classes follow a rule, with noise."""
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({name: rng.choice(list("pqrs"), rows) for name in "abc"})
    data["x"], data["z"] = rng.random(rows), rng.integers(0, 9, rows)
    y = (data["a"] == "p") * 1 + (data["x"] > 0.4) + (rng.random(rows) < 0.15)
    return data.mask(rng.random(data.shape) < missing_rate).assign(y=y % 3)


GROWTH_OPTIONS = st.fixed_dictionaries(
    {
        "criterion": st.sampled_from(["gain", "gain_ratio", "gini"]),
        "min_rows": st.sampled_from([0, 0, 1, 2, 3]),
        "min_gain": st.sampled_from([0, 0, 0.1]),
        "max_depth": st.sampled_from([6, 6, 2]),
    }
)


def build_tree_from_names(names):
    return build_tree(pd.DataFrame({names[0]: names, "y": names}), attributes=names[:1])


VERSION_1 = """{"format": "id3.py tree", "version": 1, "nodes": [
{"label": 0, "counts": [[0, 2], [1, 1]], "attribute": "密度", "threshold": 0.5,
 "branches": [["<=", 1], [">", 2]]},
{"label": 0, "counts": [[0, 1.5]]},
{"label": 1, "counts": [[0, 0.5], [1, 1]], "attribute": 7, "branches": [[true, 3], ["x", 4]]},
{"label": 1, "counts": [[0, 0.5], [1, 1]]},
{"label": 1, "counts": []}
]}"""


VERSION_1_WATERMELON = """{"format": "id3.py tree", "version": 1, "nodes": [
{"label": "否", "counts": [["是", 8], ["否", 9]], "attribute": "纹理",
 "branches": [["清晰", 1], ["稍糊", 2], ["模糊", 3]]},
{"label": "是", "counts": [["是", 7], ["否", 2]], "attribute": "密度", "threshold": 0.3815,
 "branches": [["<=", 4], [">", 5]]},
{"label": "否", "counts": [["是", 1], ["否", 4]], "attribute": "触感",
 "branches": [["硬滑", 6], ["软粘", 7]]},
{"label": "否", "counts": [["否", 3]]},
{"label": "否", "counts": [["否", 2]]},
{"label": "是", "counts": [["是", 7]]},
{"label": "否", "counts": [["否", 4]]},
{"label": "是", "counts": [["是", 1]]}
]}"""


VERSION_1_DATES = """{"format": "id3.py tree", "version": 1, "nodes": [
{"label": "calm", "counts": [["calm", 3], ["busy", 1]], "attribute": "day",
 "branches": [["2026-03-01 00:00:00", 1], ["2026-03-02 00:00:00", 2], ["2026-03-03 00:00:00", 3]]},
{"label": "calm", "counts": [["calm", 2]]},
{"label": "busy", "counts": [["busy", 1]]},
{"label": "calm", "counts": [["calm", 1]]}
]}"""


def corrupt_bytes(content, rng):
    start = rng.randrange(len(content))
    junk = rng.choice([b"", rng.randbytes(2), *b'" , \n 0 9 - [] null true 1e999'.split(b" ")])
    return content[:start] + junk + content[start + rng.choice([0, 1, 1, 3, 40]) :]


def predict_as_row_and_frame(tree, row):
    """Predict a row as a dict and as a frame, and return the label that they agree on."""
    [label] = predict(tree, pd.DataFrame([row]))
    assert predict(tree, row) == label
    return label


def measure_peak_megabytes(function, *arguments):
    tracemalloc.start()
    function(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def make_category_names(values, rows):
    return [f"D{row % values}" for row in range(rows)]


MARCH = pd.date_range("2026-03-01", periods=30)
DAYS = pd.to_timedelta([1, 2, 10, 11], unit="D")
MDL_OPTIONS = {"criterion": "mdl", "two_way": True}
