"""The formats of a file's columns: their detection, and their use for a trained tree's tables."""

import re

import pandas as pd

from ..tree.formats import DEFAULT_DECIMAL_BY_DELIMITER, ColumnFormat, TableFormat
from ..utils.messages import warn
from .date_parser import infer_day_first
from .inference import TextColumn
from .number_parser import (
    AMBIGUOUS_NUMBER,
    POINT_OR_COMMA,
    describe_ambiguous_number,
    find_currencies,
    infer_decimal,
    strip_currency,
    to_numeric,
)
from .records import Dialect

DATE_ORDERS = {True: "day_first", False: "month_first", None: ""}  # by Dialect.day_first
DAY_FIRST_BY_ORDER = {order: day_first for day_first, order in DATE_ORDERS.items()}
PERCENT_SIGN = re.compile("[%％]")


def detect_column_format(
    values: pd.Series, column: TextColumn | None, dialect: Dialect
) -> ColumnFormat:
    """Return the format in which ``column`` wrote ``values``. A typed column has no text."""
    if values.dtype.kind == "m":
        is_time_of_day = values.dropna().between(pd.Timedelta(0), pd.Timedelta(days=1), "left")
        return ColumnFormat(time_of_day=bool(is_time_of_day.all()))
    if column is None or not column.sample:
        return ColumnFormat()
    texts = column.non_na_texts
    if values.dtype.kind == "M":
        day_first = infer_day_first(texts)
        return ColumnFormat(
            date_order=DATE_ORDERS[dialect.day_first if day_first is None else day_first]
        )
    joined_texts = " ".join(texts.tolist())
    decimal = dialect.decimal or ""
    if POINT_OR_COMMA.search(joined_texts):  # the decimal separator is the one that was applied
        code, text = next(item for item in texts.items() if POINT_OR_COMMA.search(item[1]))
        [number] = to_numeric(pd.Series([strip_currency(text)]), ".")
        decimal = "." if number == values.iloc[(column.codes == code).argmax()] else ","
    currency = min(find_currencies([joined_texts]), default="")
    return ColumnFormat(
        decimal=decimal,
        thousands=("." if decimal == "," else ",") in joined_texts,
        percent=PERCENT_SIGN.search(joined_texts) is not None,
        currency=currency,
        currency_last=bool(currency) and any(text.endswith(currency) for text in column.sample),
    )


def inherit_dialect(column: TextColumn, dialect: Dialect, trained: TableFormat) -> Dialect:
    """Return the file's ``dialect``, completed by the format that ``column`` had in training."""
    expected = trained.columns.get(column.name, ColumnFormat())
    if dialect.day_first is None:
        dialect = dialect._replace(day_first=DAY_FIRST_BY_ORDER.get(expected.date_order))
    if dialect.decimal or not expected.decimal:
        return dialect
    implied_decimal = DEFAULT_DECIMAL_BY_DELIMITER.get(dialect.delimiter, expected.decimal)
    if dialect.delimiter == trained.delimiter or implied_decimal == expected.decimal:
        return dialect._replace(decimal=expected.decimal)
    is_number_ambiguous = expected.thousands and not expected.currency
    if is_number_ambiguous and not infer_decimal(column.texts):
        for text in filter(AMBIGUOUS_NUMBER.fullmatch, column.texts):
            [as_trained] = to_numeric(pd.Series([text]), expected.decimal)
            [as_implied] = to_numeric(pd.Series([text]), implied_decimal)
            raise ValueError(
                f"{describe_ambiguous_number(text, column.name)}: it is {as_trained:g} in the "
                f"training table's format, and {as_implied:g} with the delimiter "
                f"{dialect.delimiter!r}; remove thousands separators, or append a 0 to the decimals"
            )
    return dialect


def check_units(
    values: pd.Series, actual: ColumnFormat, expected: ColumnFormat, largest_threshold: float
) -> None:
    """Raise ValueError if the numbers ``values`` are not in the unit of the training table.

    If only one table has percent signs, the other must hold fractions, as Excel stores them.
    """
    if actual.currency and expected.currency and actual.currency != expected.currency:
        raise ValueError(
            f"column {values.name!r} must have the currency of the training table, "
            f"{expected.currency!r}, got {actual.currency!r}"
        )
    if actual.percent == expected.percent or not values.count():
        return
    problem = (
        f"column {values.name!r} has percent signs in only one of this table and the training table"
    )
    plain_number = abs(largest_threshold) if actual.percent else values.abs().median()
    if plain_number > 1:
        raise ValueError(
            f"{problem}, and {plain_number:g} could mean {plain_number:g}% or "
            f"{100 * plain_number:g}%; write the column as in the training table"
        )
    warn(f"{problem}; 0.05 is read as 5%")
