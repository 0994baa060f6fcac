"""Excel worksheets and MATLAB cell arrays, and the text of their cells."""

import datetime
import io
import json
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..utils.messages import Message, Parameter, format_list, warn
from ..utils.runtime import import_optional
from .mat_to_json import NO_CELL_ARRAY_STATUS
from .records import SourceRow

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

# A formula cell in worksheet XML, unless its result is a string. Groups: address, cached result.
FORMULA_CELL = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f(?:[^>]*/>|[^<]*</f>)(?:<v>([^<]*))?'
)
# A cell in worksheet XML that has a value. Groups: column letters, row number.
NONEMPTY_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>(?!</c>)')
MAX_EMPTY_CELL_COUNT = 10**6  # in a sheet's used range, if they are also over 99% of it
MAX_EMPTY_CELLS_PER_VALUE = 100


def format_cell(cell: object) -> str:
    """Return the text that ``cell`` would have in a CSV export.

    >>> [format_cell(cell) for cell in (5.0, True, None, datetime.datetime(2026, 3, 1))]
    ['5', 'TRUE', '', '2026-03-01']
    """
    if isinstance(cell, str):
        return cell.replace("\0", "")  # number_parser reserves NUL as a separator
    if cell is None or cell != cell:  # None or NaN
        return ""
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(cell).removesuffix(" 00:00:00" if isinstance(cell, datetime.date) else ".0")


def format_rows(cell_array: Iterable[Iterable[object]]) -> list[SourceRow]:
    """Convert a (row_count, column_count) array of cells to numbered rows of strings."""
    return [
        SourceRow(line_number, list(map(format_cell, cells)))
        for line_number, cells in enumerate(cell_array, start=1)
    ]


def read_excel_cells(content: bytes, sheet_name: str | None) -> NDArray[np.object_]:
    """Return the cells of the sheet ``sheet_name``, or by default of the first visible table."""
    calamine = import_optional("python_calamine", "python-calamine")
    # The releases for Python 3.10 always load merged cells, and have no option for it.
    load_options = {"load_merged_cells": True} if hasattr(calamine, "MergedCellsNotLoaded") else {}
    try:
        workbook = calamine.load_workbook(io.BytesIO(content))
        visibility_by_name = {
            metadata.name: metadata.visible
            for metadata in workbook.sheets_metadata
            if metadata.typ == calamine.SheetTypeEnum.WorkSheet
        }
        sheet_names = list(visibility_by_name)
        if sheet_name is None:
            visible = calamine.SheetVisibleEnum.Visible
            candidate_names = [name for name in sheet_names if visibility_by_name[name] == visible]
        else:
            candidate_names = [name for name in sheet_names if name == sheet_name]
        xml_by_name = {
            name: read_workbook_part(content, f"worksheets/sheet{sheet_names.index(name) + 1}.xml")
            for name in candidate_names
        }
        for name, xml in xml_by_name.items():
            check_sheet_extent(name, xml)
        candidates = [workbook.get_sheet_by_name(name, **load_options) for name in candidate_names]
        sheet = select_sheet(candidates)
        uncalculated_address = None
        if sheet is not None:
            uncalculated_address = find_uncalculated_formula(content, xml_by_name[sheet.name])
    except Exception as error:  # a corrupt file raises many exception types
        raise ValueError(f"cannot be read as .xlsx or .xls: {error}") from None
    if sheet is None and sheet_name is None:
        raise ValueError(
            f"no visible sheet has any cells; the sheets are {format_list(sheet_names)}"
        )
    if sheet is None:
        raise ValueError(
            Message(
                Parameter("sheet"),
                f" must name a nonempty sheet, got {sheet_name!r}; "
                f"the sheets are {format_list(sheet_names)}",
            )
        )
    if uncalculated_address:
        raise ValueError(
            f"the formula in {uncalculated_address} was never calculated; "
            "open and save the file in Excel"
        )
    return expand_merged_cells(sheet)


def select_sheet(sheets: "list[CalamineSheet]") -> "CalamineSheet | None":
    """Return the first sheet with several rows and columns, or else the first nonempty sheet."""
    candidates = [sheet for sheet in sheets if sheet.height > 1 and sheet.width > 1]
    if not candidates:
        candidates = [sheet for sheet in sheets if sheet.height]
    if len(candidates) > 1:
        other_names = format_list(sheet.name for sheet in candidates[1:])
        warn(
            Message(
                f"using sheet {candidates[0].name!r}; to read {other_names}, pass ",
                Parameter("sheet", ...),
            )
        )
    return candidates[0] if candidates else None


def expand_merged_cells(sheet: "CalamineSheet") -> NDArray[np.object_]:
    """Return the (row_count, column_count) cells, with each merged value copied over its range.

    A value that is the only one in its row is a title, and is not copied to other columns.
    """
    cell_array = np.array(sheet.to_python(skip_empty_area=False), object)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        top_row = cell_array[top : top + 1]  # a slice, because a range may be out of bounds
        is_title = np.count_nonzero(top_row != "") == 1
        last_column = left if is_title else right
        cell_array[top : bottom + 1, left : last_column + 1] = top_row[:, left : left + 1]
    return cell_array


def read_workbook_part(content: bytes, name: str) -> bytes:
    """Return the XML file ``name`` in an .xlsx workbook, or nothing for another format."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return b""
    path = zipfile.Path(zipfile.ZipFile(io.BytesIO(content)), f"xl/{name}")
    return path.read_bytes() if path.exists() else b""


def check_sheet_extent(name: str, sheet_xml: bytes) -> None:
    """Raise ValueError for a stray cell far from the table. All cells up to it would be loaded."""
    addresses = NONEMPTY_CELL.findall(sheet_xml)
    if not addresses:
        return
    last_row = int(addresses[-1][1])
    last_column = max({letters for letters, _ in addresses}, key=to_column_number)
    empty_count = last_row * to_column_number(last_column) - len(addresses)
    if empty_count > max(MAX_EMPTY_CELL_COUNT, MAX_EMPTY_CELLS_PER_VALUE * len(addresses)):
        raise ValueError(
            f"sheet {name!r} extends to {last_column.decode()}{last_row}, but has only "
            f"{len(addresses):,} cells; delete the rows and columns beyond the table"
        )


def to_column_number(letters: bytes) -> int:
    """Return the 1-based number of a worksheet column.

    >>> to_column_number(b"A"), to_column_number(b"AB")
    (1, 28)
    """
    return sum(26**power * (letter - ord("A") + 1) for power, letter in enumerate(letters[::-1]))


def find_uncalculated_formula(content: bytes, sheet_xml: bytes) -> str | None:
    """Return the address of a formula with no cached result.

    openpyxl leaves each result empty. XlsxWriter stores 0 for each, and sets fullCalcOnLoad.
    """
    result_by_address: dict[bytes, bytes] = dict(FORMULA_CELL.findall(sheet_xml))
    are_all_zero = set(result_by_address.values()) == {b"0"}
    workbook_xml = read_workbook_part(content, "workbook.xml")
    has_placeholder_results = are_all_zero and b"fullCalcOnLoad" in workbook_xml
    for address, result in result_by_address.items():
        if has_placeholder_results or not result:
            return address.decode()
    return None


def read_matlab_cells(content: bytes) -> NDArray[np.object_]:
    """Return a cell array. Use a subprocess, because a corrupt file can crash SciPy."""
    import_optional("scipy")
    # Unlike python -m, a script does not have the working directory on sys.path.
    script_path = Path(__file__).with_name("mat_to_json.py")
    process = subprocess.run([sys.executable, script_path], input=content, capture_output=True)
    if process.returncode == NO_CELL_ARRAY_STATUS:
        raise ValueError(
            "a .mat file must have exactly 1 cell array, with the column names in its first row; "
            "for numeric X and y, use writematrix([X y], 'table.csv')"
        )
    if process.returncode:
        last_error_line = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = last_error_line or "the file is corrupt"
        raise ValueError(f"cannot be read as .mat ({cause}); write it with save -v7")
    return np.array(json.loads(process.stdout), object)
