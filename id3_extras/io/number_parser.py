"""Parsing of numbers with thousands separators, decimal commas, percentages and currencies."""

import re
from collections.abc import Iterable
from itertools import filterfalse

import numpy as np
import pandas as pd

from ..tree.formats import DEFAULT_DECIMAL_BY_DELIMITER, NA_TOKENS
from ..utils.messages import warn
from .records import Dialect

# Matches text that has been translated with NORMALIZATION_TABLES, in which _ is a no-break space.
NUMBER = r"""(?aix:
    (?: [-+] | (?P<parenthesis>\() )?             # accounting format: (3) is -3
    (?: (?=\.?\d)
        (?: 0 | [1-9]\d{0,14}                     # 01 and longer integers are identifiers,
          | [1-9]\d* (?=\.)                       # but a long number may have a decimal point
          | [1-9]\d{0,2} (?:[,_]\d{3}){1,4} )?    # thousands separators
        (?: \.\d* )?
        (?: e[-+]?\d+ | [ _]?% )?
      | inf | infinity )
    (?(parenthesis)\))
    )"""
# A column is parsed as one string with CELL_PREFIX before each cell, which is far faster.
CELL_PREFIX = "\0"
NON_NUMERIC_CELL = re.compile(rf"\0(?!{NUMBER}(?:\0|\Z))[^\0]*")
PLAIN_NUMBER = re.compile(r"(?a)-?\d+([.,]\d+)?(e[-+]\d+)?")
NON_INTEGER_CHARACTER = re.compile(r"[^-+0-9\0]")

# Full-width characters become ASCII, a no-break space becomes _, and a literal _ becomes a space.
ASCII_EQUIVALENTS = dict(zip("０１２３４５６７８９＋－−％\xa0\u202f_", "0123456789+--%__ "))
NORMALIZATION_TABLES = {  # by decimal separator
    ".": str.maketrans(ASCII_EQUIVALENTS | {"．": "."}),
    ",": str.maketrans(ASCII_EQUIVALENTS | {",": ".", ".": ","}),
}
FLOAT_LITERAL_TABLE = str.maketrans({"(": "-", "%": "e-2"} | dict.fromkeys("), _", ""))
DIGIT_REMOVAL_TABLE = str.maketrans("", "", "0123456789.")
POINT_OR_COMMA = re.compile("[.,]")
AMBIGUOUS_NUMBER = re.compile(r"\W?(?![0０])\d{1,3}[.,]\d{3}\W*")  # 1,234 or 1.234, but not 0.125

CURRENCY_CODES = (
    "USD|EUR|GBP|JPY|CNY|RMB|HKD|TWD|KRW|SGD|INR|AUD|NZD|CAD|CHF|SEK|NOK|DKK|PLN|BRL|MXN|RUB"
)
CURRENCY = rf"(?:US|HK|NT|R)?\$|[£¥￥฿\u20a0-\u20c0元]|{CURRENCY_CODES}"
CURRENCY_AFFIX = re.compile(rf"(?<![\w.,])(?:{CURRENCY})\s*|\s*(?:{CURRENCY})(?=\)?$)")


def parse_numbers(column_name: str, texts: pd.Series, dialect: Dialect) -> pd.Series:
    """Parse the (text_count,) strings of a column, giving NaN for each that is not a number.

    Monetary amounts count as numbers only if the column has exactly one currency.
    """
    is_monetary = len(find_currencies(texts.tolist())) == 1
    if is_monetary:
        texts = texts.map(strip_currency)
    resolve_decimal = resolve_monetary_decimal if is_monetary else resolve_ambiguous_decimal
    decimal = infer_decimal(texts) or resolve_decimal(column_name, texts, dialect)
    return to_numeric(texts, decimal)


def to_numeric(texts: pd.Series, decimal: str) -> pd.Series:
    """Convert (text_count,) strings to numbers or NaN, with ``decimal`` as the decimal separator.

    >>> to_numeric(pd.Series(["1,200.5", "(3)", "45%", "01", "0,5"]), ".").tolist()
    [1200.5, -3.0, 0.45, nan, nan]
    """
    joined = CELL_PREFIX.join(["", *texts.tolist()])
    normalized = joined.translate(NORMALIZATION_TABLES[decimal])
    literals = NON_NUMERIC_CELL.sub(f"{CELL_PREFIX}nan", normalized).translate(FLOAT_LITERAL_TABLE)
    numbers = np.array(literals.split(CELL_PREFIX)[1:], float)
    dtype = "float64" if NON_INTEGER_CHARACTER.search(literals) else "int64"
    return pd.Series(numbers, texts.index, dtype)


def strip_currency(text: str) -> str:
    """Remove one currency symbol or code from ``text``.

    >>> [strip_currency(text) for text in ("-$5", "12,50 €", "$$")]
    ['-5', '12,50', '$']
    """
    return CURRENCY_AFFIX.sub("", text, count=1)


def find_currencies(texts: Iterable[str]) -> set[str]:
    """Return the currency symbols and codes that occur in ``texts``."""
    non_digits = " ".join(texts).translate(DIGIT_REMOVAL_TABLE)  # far shorter to search
    return set(re.findall(CURRENCY, non_digits))


def list_valid_decimals(text: str) -> list[str]:
    """Return the decimal separators with which ``text`` is a number or a monetary amount.

    >>> [list_valid_decimals(text) for text in ("$0.50", "1,125", "sun")]
    [['.'], ['.', ','], []]
    """
    number_text = strip_currency(text)
    return [
        decimal
        for decimal, table in NORMALIZATION_TABLES.items()
        if re.fullmatch(NUMBER, number_text.translate(table))
    ]


def is_number(text: str) -> bool:
    """Return whether ``text`` is a number or a monetary amount, with either decimal separator."""
    return bool(list_valid_decimals(text))


def drop_na_tokens(texts: Iterable[str]) -> list[str]:
    """Return the texts that are not NA_TOKENS, such as NA or #DIV/0!."""
    return [text for text in texts if text.lower() not in NA_TOKENS]


def infer_decimal(texts: Iterable[str]) -> str | None:
    """Return the decimal separator of the first text that allows only one, or None.

    >>> infer_decimal(["1,125", "7"]), infer_decimal(["1,125", "0,5"])
    (None, ',')
    """
    for text in filterfalse(AMBIGUOUS_NUMBER.fullmatch, filter(POINT_OR_COMMA.search, texts)):
        decimals = list_valid_decimals(text)
        if len(decimals) == 1:
            return decimals[0]
    return None


def describe_ambiguous_number(text: str, column_name: str) -> str:
    """Return the start of a message about a number such as 1,234."""
    return f"{text!r} in column {column_name!r} is ambiguous (decimal or thousands separator)"


def resolve_monetary_decimal(column_name: str, amounts: pd.Series, dialect: Dialect) -> str:
    """Return the decimal separator with which an amount such as 1,200 or 1.200 is 1200.

    Warn unless ``dialect`` confirms it. Raise ValueError instead if every amount is ambiguous:
    prices rarely have three decimals, but where they do, as for fuel, all of them have.
    """
    ambiguous_amounts = list(filter(AMBIGUOUS_NUMBER.fullmatch, amounts))
    if not ambiguous_amounts:
        return "."
    decimal = "." if "," in ambiguous_amounts[0] else ","
    expected_decimal = dialect.decimal or DEFAULT_DECIMAL_BY_DELIMITER.get(dialect.delimiter)
    if decimal == expected_decimal:
        return decimal
    problem = f"the amount {describe_ambiguous_number(ambiguous_amounts[0], column_name)}"
    if len(ambiguous_amounts) == len(amounts):
        raise ValueError(f"{problem}; remove thousands separators, or append a 0 to the decimals")
    warn(f"{problem} and was read as thousands; if it has three decimals, append a 0")
    return decimal


def resolve_ambiguous_decimal(column_name: str, texts: pd.Series, dialect: Dialect) -> str:
    """Choose the decimal separator from ``dialect``, for ``texts`` that do not determine it.

    Warn or raise ValueError if a number such as 1,234 remains ambiguous.
    """
    ambiguous_text = next(filter(AMBIGUOUS_NUMBER.fullmatch, texts), None)
    if ambiguous_text is None:
        return "."
    separator = "," if "," in ambiguous_text else "."
    if separator == "." and not dialect.delimiter:  # numeric worksheet cells use a decimal point
        return "."
    default_decimal = DEFAULT_DECIMAL_BY_DELIMITER.get(dialect.delimiter)
    if dialect.decimal and separator != default_decimal:
        return dialect.decimal
    if separator == default_decimal and dialect.decimal in (None, default_decimal):
        return separator
    problem = describe_ambiguous_number(ambiguous_text, column_name)
    if separator == "," and not default_decimal:
        raise ValueError(f"{problem}; write the numbers without commas")
    decimal = dialect.decimal or "."
    [number] = to_numeric(pd.Series([ambiguous_text]), decimal)
    warn(
        f"{problem} and was read as {number}; "
        "if that is wrong, remove thousands separators, or append a 0 to the decimals"
    )
    return decimal


def find_trailing_zero_collision(texts: pd.Series, numbers: pd.Series) -> list[str]:
    """Return two non-integer texts that differ only in trailing zeros, or else [].

    ``texts`` and their parsed ``numbers`` both have shape (text_count,).

    >>> texts = pd.Series(["3.1", "3", "3.0", "3.10"])
    >>> find_trailing_zero_collision(texts, pd.Series([3.1, 3, 3, 3.1]))
    ['3.1', '3.10']
    """
    text_by_stripped: dict[str, str] = {}
    for text in texts[numbers.duplicated(keep=False) & (numbers % 1 > 0)]:
        earlier_text = text_by_stripped.setdefault(text.rstrip("0"), text)
        if earlier_text != text:
            return [earlier_text, text]
    return []
