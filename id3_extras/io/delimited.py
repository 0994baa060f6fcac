"""Delimited text: delimiter detection, and validation of the rows.

pandas' C parser splits the table. The csv module samples its first rows to find the header and, if
some line is not one complete row, gives the line number of any error.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, tee
from statistics import mode

from toolz import partitionby

from ..utils.messages import Message, Parameter, warn
from .cells import measure_longest_text, select_dtypes, split_cells, split_regular_lines
from .header import (
    HEADER_SAMPLE_ROW_COUNT,
    Header,
    assign_column_names,
    check_has_data_rows,
    check_row_lengths,
    detect_header,
    is_blank,
    make_row_length_error,
    matches_header_length,
)
from .records import RawTable, ReadOptions, SourceRow, count_nonempty

MAX_SAMPLE_LENGTH = 20_000  # characters that delimiter detection examines
STANDARD_DELIMITERS = "\t;,|"  # in order of precedence in a tie
FALLBACK_DELIMITERS = "，、\u3000 "  # tried last, because they are common inside cells
DELIMITER_SAMPLE_LINE_COUNT = 40  # nonblank lines that delimiter detection examines
SEP_DIRECTIVE = re.compile(r'"?sep=([ -~\t])"?\n')  # first line that declares Excel's delimiter
REPEATED_TABS = re.compile(rb"\t[\t ]*")
OUTER_TAB = re.compile(rb"^ *\t|\t$", re.MULTILINE)


# Delimiter ----------------------------------------------------------------------------------------


def detect_delimiter(lines: Iterable[str]) -> str | None:
    r"""Return the delimiter that gives the most rows of equal length, or None if none is plausible.

    >>> detect_delimiter(["a;y\n", "0,5;k\n"]), detect_delimiter(["city\n", "New York\n"])
    (';', None)
    """
    nonblank_lines = filter(str.strip, lines)
    sample = "".join(islice(nonblank_lines, DELIMITER_SAMPLE_LINE_COUNT))[:MAX_SAMPLE_LENGTH]
    sample_lines = [line.strip(" ") for line in sample.split("\n") if line]
    for candidates in (STANDARD_DELIMITERS, FALLBACK_DELIMITERS):
        scores = {delimiter: score_delimiter(sample_lines, delimiter) for delimiter in candidates}
        best_delimiter = max(candidates, key=scores.__getitem__)
        if scores[best_delimiter]:
            return best_delimiter
    return None


def score_delimiter(lines: list[str], delimiter: str) -> float:
    """Return the fraction of rows that ``delimiter`` splits into the most frequent cell count.

    The score is 0 unless it splits most rows, or is a standard delimiter in the first line.
    """
    cell_counts = list(map(len, csv.reader(lines, delimiter=delimiter, skipinitialspace=True)))
    split_counts = [count for count in cell_counts if count > 1]
    if not split_counts:
        return 0
    splits_most_rows = 2 * len(split_counts) > len(cell_counts)
    if splits_most_rows or (delimiter in STANDARD_DELIMITERS and delimiter in lines[0]):
        return split_counts.count(mode(split_counts)) / len(cell_counts)
    return 0


# Rows ---------------------------------------------------------------------------------------------


def parse_delimited(text: str, options: ReadOptions, expected_columns: set[str]) -> RawTable:
    """Split ``text`` into a table of cells.

    ``expected_columns`` holds the attribute names of a trained tree, or is empty.
    """
    content = f"{text}\n".encode()
    first_line = next(iterate_lines(content))
    detected_delimiter = None
    if directive := SEP_DIRECTIVE.fullmatch(first_line):
        content = content[len(first_line) - 1 :]  # an empty line preserves the line numbers
        detected_delimiter = directive[1]
    elif first_line.strip() not in expected_columns:  # otherwise the file has one column
        detected_delimiter = detect_delimiter(iterate_lines(content))
    delimiter = options.separator or detected_delimiter or options.trained_format.delimiter or ","

    sample_rows, later_rows = sample_first_rows(content, delimiter)
    if delimiter == "\t" and is_tab_aligned(sample_rows):
        content = OUTER_TAB.sub(b"", REPEATED_TABS.sub(b"\t", content))
        sample_rows, later_rows = sample_first_rows(content, delimiter)
    header = detect_header(sample_rows, options, expected_columns)
    data_rows = sample_rows[header.data_start :]
    check_table_start(data_rows, header)
    if header.line_number > 1 and delimiter == " " and not options.separator:
        warn(
            Message(
                "using spaces as the delimiter; if the file has one column, pass ",
                Parameter("separator", ","),
            )
        )
    check_has_data_rows(data_rows, header)

    skipped_lines = islice(io.BytesIO(content), data_rows[0].line_number - 1)
    body = content[sum(map(len, skipped_lines)) :]
    dtypes = select_dtypes([row.cells for row in data_rows], len(header.names))
    frame = split_regular_lines(body, delimiter, dtypes)
    if frame is None or measure_longest_text(frame) > csv.field_size_limit():
        check_row_lengths(chain(data_rows, later_rows), header)
        frame = split_cells(body, delimiter, dtypes)
    return RawTable(assign_column_names(frame, header), delimiter)


def iterate_lines(content: bytes) -> Iterator[str]:
    """Yield the lines of UTF-8 ``content``, decoding only those that are consumed."""
    return map(bytes.decode, io.BytesIO(content))


def sample_first_rows(
    content: bytes, delimiter: str
) -> tuple[list[SourceRow], Iterator[SourceRow]]:
    """Return the rows that header detection examines, and an iterator over the later rows."""
    rows = iterate_rows(content, delimiter)
    return list(islice(rows, HEADER_SAMPLE_ROW_COUNT)), rows


def iterate_rows(content: bytes, delimiter: str) -> Iterator[SourceRow]:
    """Yield each row of ``content``. Raise ValueError for a stray quote or an oversized cell."""
    # With an extra line, an unclosed quote on the last line also gives a multiline row.
    lines, line_copies = tee(chain(iterate_lines(content), ["\n"]))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line_count = content.count(b"\n")
    start_line = 1
    try:
        while start_line <= line_count:
            row = SourceRow(start_line, next(reader))
            row_lines = list(islice(line_copies, reader.line_num - start_line + 1))
            if len(row_lines) > 1:
                check_multiline_row(row_lines, row, delimiter)
            yield row
            start_line += len(row_lines)
    except csv.Error:
        if reader.line_num > start_line:
            raise ValueError(f"line {start_line} has an unclosed or misplaced quote") from None
        max_length = csv.field_size_limit()
        raise ValueError(
            f"line {start_line} has a cell of more than {max_length:,} characters"
        ) from None


def check_multiline_row(row_lines: list[str], row: SourceRow, delimiter: str) -> None:
    """Detect a stray quote that merged ``row_lines`` into one row.

    Raise csv.Error if strict parsing fails. Warn if each line could be a complete row.
    """
    list(csv.reader(row_lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    if all(0 < line.count(delimiter) == len(row.cells) - 1 for line in row_lines):
        end_line = row.line_number + len(row_lines) - 1
        warn(f"read lines {row.line_number}-{end_line} as one row, as a quoted cell spans them")


def is_tab_aligned(rows: list[SourceRow]) -> bool:
    """Return whether ``rows`` differ in length only by empty cells, as with tabs for alignment.

    >>> is_tab_aligned([SourceRow(1, ["a", "y"]), SourceRow(2, ["p", "", "no"])])
    True
    """
    table_rows = [row.cells for row in rows if count_nonempty(row.cells) > 1]  # excludes titles
    lengths = set(map(len, table_rows))
    nonempty_counts = set(map(count_nonempty, table_rows))
    return len(lengths) > 1 and len(nonempty_counts) == 1


def check_table_start(data_rows: list[SourceRow], header: Header) -> None:
    """Raise ValueError if ``header`` is a line of prose above the actual table.

    The actual table is the longest sequence of consecutive rows of equal length.
    """
    nonblank_rows = [row for row in data_rows if not is_blank(row.cells)]
    segments = partitionby(lambda row: len(row.cells), nonblank_rows)
    table_rows: Sequence[SourceRow] = max(segments, key=len, default=[])
    if len(table_rows) > 1 and not matches_header_length(table_rows[0].cells, header):
        first_row = table_rows[0]
        hint = (
            f"if the table starts on line {first_row.line_number}, "
            "delete or correct the lines above"
        )
        raise make_row_length_error(first_row, header, hint)
