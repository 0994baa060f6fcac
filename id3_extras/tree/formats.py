"""How the training file wrote its values. The command line stores this under the key "formats"."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from toolz import pluck, valmap

from ..utils.core import Tree, list_internal_nodes
from ..utils.datetimes import EPOCH, get_threshold_type, parse_time
from ..utils.type_aliases import Threshold

DEFAULT_NA_VALUES = frozenset({"", "?", "？"})  # missing in a column of any type
EXCEL_ERRORS = set("#n/a #div/0! #value! #ref! #name? #num! #null! #spill! #calc!".split())
# In lowercase. These are missing values in a numeric or temporal column, but not in a text column.
NA_TOKENS = {"na", "n/a", "nan", "null", "-"} | EXCEL_ERRORS
DEFAULT_DECIMAL_BY_DELIMITER = {",": ".", ";": ","}
SWAPPED_SEPARATORS = str.maketrans(".,", ",.")


class ColumnFormat(NamedTuple):
    """The format of a column of numbers, dates or durations."""

    decimal: str = ""  # the decimal separator, "." or ","; empty if undetermined
    thousands: bool = False  # the other of those two separates thousands
    percent: bool = False
    currency: str = ""  # a symbol or a code
    currency_last: bool = False  # it follows the amount
    date_order: str = ""  # of 03/04/2026: "day_first" or "month_first"; empty if undetermined
    time_of_day: bool = False  # the values are durations of less than a day


ColumnFormats = Mapping[Hashable, ColumnFormat]  # by column name


class TableFormat(NamedTuple):
    """The format of a file."""

    delimiter: str = ""  # empty unless the file is delimited text
    column_count: int = 0  # including ignored columns; 0 if unknown
    missing: Sequence[str] = []  # the strings of --missing
    columns: ColumnFormats = {}


def add_table_format(tree: Tree, table_format: TableFormat) -> Tree:
    """Return ``tree`` with ``table_format`` as dicts, for the columns that have a threshold."""
    names = pluck("attribute", (node for node in list_internal_nodes(tree) if "threshold" in node))
    columns = {}
    for name in names:
        if name in table_format.columns:
            fields = table_format.columns[name]._asdict()
            columns[name] = {field: value for field, value in fields.items() if value}
    return tree | {"formats": table_format._asdict() | {"columns": columns}}


def get_table_format(tree: Tree) -> TableFormat:
    """Return the stored format, or an empty one for a tree that was built from a frame."""
    fields = tree.get("formats", {})
    columns = valmap(lambda column: ColumnFormat(**column), fields.get("columns", {}))
    return TableFormat(**fields | {"columns": columns})


def is_valid_table_format(table_format: TableFormat) -> bool:
    """Return whether each field of a format that was loaded from JSON has a valid value."""
    delimiter, _, missing, columns = table_format
    records: list[Any] = [table_format, *columns.values()]
    has_valid_types = all(
        type(value) is type(default)
        for record in records
        for value, default in zip(record, record._field_defaults.values())
    )
    if not has_valid_types or len(delimiter) > 1:
        return False
    has_valid_decimals = all(column.decimal in ("", ".", ",") for column in columns.values())
    return has_valid_decimals and all(isinstance(text, str) for text in missing)


def format_threshold(threshold: Threshold, column_format: ColumnFormat) -> Threshold:
    """Return the exact ``threshold`` in the units of its column, or unchanged if that has none.

    >>> format_threshold(0.1383, ColumnFormat(percent=True))
    '13.83%'
    >>> format_threshold(1200.5, ColumnFormat(",", True, currency="€", currency_last=True))
    '1.200,50 €'
    >>> format_threshold("0 days 13:00:00", ColumnFormat(time_of_day=True))
    '13:00'
    """
    if isinstance(threshold, str):
        if column_format.time_of_day and get_threshold_type(threshold) == "durations":
            time = (EPOCH + parse_time(threshold)).time()  # type: ignore[operator]
            return str(time.isoformat("auto" if time.second or time.microsecond else "minutes"))
        return threshold
    if not (column_format.percent or column_format.currency):
        return threshold
    number = Decimal(repr(threshold)).scaleb(2 if column_format.percent else 0).normalize()
    digits = f"{abs(number):,f}" if column_format.thousands else f"{abs(number):f}"
    if column_format.currency and digits[-2:-1] == ".":
        digits += "0"
    if column_format.decimal == ",":
        digits = digits.translate(SWAPPED_SEPARATORS)
    sign = "-" if number < 0 else ""
    if column_format.percent:
        return f"{sign}{digits}%"
    if column_format.currency_last:
        return f"{sign}{digits} {column_format.currency}"
    return f"{sign}{column_format.currency}{digits}"
