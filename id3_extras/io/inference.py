"""Type inference: convert a column of strings to numbers, dates, durations or categories.

Each distinct string is parsed once. Except for ``parse_column``, the ``parse_*`` functions return
one value per distinct string, in a Series that is indexed by the codes of a TextColumn.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Hashable
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from toolz import concat, groupby

from ..preprocessing.encoding import MISSING_CODE, encode_categorical
from ..tree.formats import NA_TOKENS
from ..utils.messages import Message, Parameter, format_list, warn
from ..utils.scalars import to_canonical_text
from ..utils.type_aliases import IntArray
from .date_parser import (
    DATETIME,
    find_ambiguous_times,
    infer_day_first,
    is_temporal,
    parse_dates,
    parse_durations,
    to_period_start,
)
from .number_parser import (
    drop_na_tokens,
    find_trailing_zero_collision,
    infer_decimal,
    is_number,
    parse_numbers,
)
from .records import ColumnSchema, Dialect, ReadOptions, decode_cells, get_message

T = TypeVar("T")

TYPE_SAMPLE_SIZE = 200  # distinct strings from which a column's type is inferred
MAX_CHECKED_CATEGORY_COUNT = 5000  # a text column with more is not checked for near duplicates
MIN_NUMBERS_PER_TYPO = 5  # distinct numbers per non-numeric string, to report those as typos
MAX_EXACT_FLOAT_INTEGER = 2**53  # float64 represents every integer up to this
MAX_EXAMPLE_COUNT = 5  # invalid values listed in a message
LEADING_ZEROS = re.compile(r"(?:^|(?<=^[-+]))0+(?=\d)")  # after the sign, if there is one
PARENTHESIZED_INTEGER = re.compile(r"\(\d+\)")  # (1) is -1 only in a column with other numbers
SIGNED_OR_PERCENT_LABEL = re.compile(r"^[+＋]|[%％]$")  # a number would print differently


class TextColumn(NamedTuple):
    """A factorized column of strings."""

    name: str  # column name in the file
    codes: IntArray  # (row_count,) code of each row's string
    texts: pd.Series  # (text_count,) stripped non-missing strings, indexed by code
    sample: list[str]  # the first TYPE_SAMPLE_SIZE texts, without NA tokens

    @property
    def non_na_texts(self) -> pd.Series:
        """The entries of ``texts`` that are not NA tokens."""
        is_na_token = map(NA_TOKENS.__contains__, map(str.lower, self.texts.tolist()))
        return self.texts[~np.fromiter(is_na_token, bool)]


def factorize_column(name: str, cells: pd.Series, na_values: Collection[str]) -> TextColumn:
    """Encode the (row_count,) strings in ``cells`` as codes and distinct strings."""
    codes, distinct_cells = pd.factorize(decode_cells(cells))
    texts = pd.Series(list(map(str.strip, distinct_cells.tolist())), dtype=object)
    return make_text_column(name, codes, texts[~texts.isin(na_values)])


def factorize_typed_column(name: str, values: pd.Series) -> TextColumn:
    """Encode the (row_count,) ``values`` of a typed file by their text, which is not stripped."""
    encoded = encode_categorical(values)
    texts = pd.Series(list(map(str, encoded.values)), dtype=object).drop(MISSING_CODE)
    return make_text_column(name, encoded.codes, texts)


def make_text_column(name: str, codes: IntArray, texts: pd.Series) -> TextColumn:
    """Return a TextColumn, with the sample of ``texts`` from which its type is inferred."""
    return TextColumn(name, codes, texts, drop_na_tokens(texts.head(TYPE_SAMPLE_SIZE)))


def is_mostly(predicate: Callable[[str], object], column: TextColumn) -> bool:
    """Return whether ``column.sample`` is nonempty and at least half satisfies ``predicate``."""
    match_count = len(list(filter(predicate, column.sample)))
    return 2 * match_count >= len(column.sample) > 0


# Dialect ------------------------------------------------------------------------------------------


def infer_dialect(columns: list[TextColumn], delimiter: str, options: ReadOptions) -> Dialect:
    """Return the dialect on which ``columns`` agree."""
    decimal = find_consensus(
        [infer_decimal(column.sample) for column in columns if is_mostly(is_number, column)]
    )
    day_first = options.day_first
    if day_first is None:
        day_first = find_consensus(
            [infer_day_first(column.texts) for column in columns if is_mostly(is_temporal, column)]
        )
    return Dialect(delimiter, decimal, day_first)


def find_consensus(votes: list[T | None]) -> T | None:
    """Return the value that all ``votes`` other than None have, or None if there is none.

    >>> [find_consensus(votes) for votes in ([None, ","], [".", ","], [None])]
    [',', None, None]
    """
    distinct_votes = set(votes) - {None}
    return distinct_votes.pop() if len(distinct_votes) == 1 else None


# Parsing ------------------------------------------------------------------------------------------


def parse_column(column: TextColumn, schema: ColumnSchema, dialect: Dialect) -> pd.Series:
    """Return the (row_count,) values of ``column``, as the type in ``schema`` or one inferred."""
    value_by_code: pd.Series | None
    if schema.categories:
        value_by_code = parse_known_categories(column, schema.categories, dialect)
    elif isinstance(schema.threshold, str):  # a date, or a duration such as "0 days 08:30:00"
        period_starts = column._replace(texts=column.texts.map(to_period_start))
        is_datetime = " days" not in schema.threshold
        value_by_code = parse_temporal(period_starts, is_datetime, dialect)
    elif schema.threshold is not None:
        value_by_code = parse_required_numbers(column, dialect)
    else:
        value_by_code = parse_inferred_type(column, schema.is_categorical, dialect)
    if value_by_code is None:
        warn_about_suspicious_categories(column)
        value_by_code = column.texts.infer_objects()
    codes = range(column.codes.min(), int(column.codes.max()) + 1)
    values = value_by_code.reindex(codes).infer_objects()  # float if all are missing
    if value_by_code.dtype.kind == "i" and values.hasnans:
        values = values.astype("Int64")
    return pd.Series(values.array.take(column.codes - codes.start), dtype=values.dtype)


def parse_inferred_type(
    column: TextColumn, is_categorical: bool, dialect: Dialect
) -> pd.Series | None:
    """Parse ``column`` as the type that its sample suggests. Return None if it is text."""
    has_times = is_mostly(is_temporal, column) or find_ambiguous_times(column.sample)
    if has_times and not is_categorical:
        try:
            return parse_temporal(column, is_mostly(DATETIME.fullmatch, column), dialect)
        except ValueError as error:
            warn(Message(get_message(error), "; the column was read as text"))
    elif is_mostly(lambda text: is_number(strip_leading_zeros(text)), column):
        return parse_inferred_numbers(column, is_categorical, dialect)
    return None


def parse_temporal(column: TextColumn, is_datetime: bool, dialect: Dialect) -> pd.Series:
    """Parse ``column`` as dates if ``is_datetime``, and otherwise as durations."""
    texts = column.non_na_texts
    if is_datetime:
        return pd.Series(parse_dates(column.name, texts.tolist(), dialect.day_first), texts.index)
    return pd.Series(parse_durations(column.name, texts.tolist()), texts.index)


def parse_inferred_numbers(
    column: TextColumn, is_categorical: bool, dialect: Dialect
) -> pd.Series | None:
    """Parse ``column`` as numbers. Return None if some are invalid, or if they are labels."""
    texts = column.non_na_texts
    if is_categorical and any(map(SIGNED_OR_PERCENT_LABEL.search, texts)):
        return None
    numbers = parse_numbers(column.name, texts, dialect)
    if numbers.hasnans:
        invalid_texts = list(texts[numbers.isna()].unique())
        warn_about_invalid_numbers(column.name, invalid_texts, numbers.nunique())
        return None
    colliding_texts = find_trailing_zero_collision(texts, numbers)
    if (colliding_texts and is_categorical) or all(map(PARENTHESIZED_INTEGER.fullmatch, texts)):
        return None
    if colliding_texts:
        warn(
            f"{format_list(colliding_texts)} in column {column.name!r} were read as the same number"
        )
    if is_categorical and all(numbers % 1 == 0) and all(abs(numbers) <= MAX_EXACT_FLOAT_INTEGER):
        return numbers.astype("int64")
    return numbers


def parse_required_numbers(column: TextColumn, dialect: Dialect) -> pd.Series:
    """Parse a column that must be numeric, allowing leading zeros. Raise ValueError otherwise."""
    texts = column.non_na_texts
    numbers = parse_numbers(column.name, texts.map(strip_leading_zeros), dialect)
    if numbers.hasnans:
        examples = format_list(texts[numbers.isna()].head(MAX_EXAMPLE_COUNT))
        raise ValueError(f"expected numbers in column {column.name!r}, got {examples}")
    return numbers


def strip_leading_zeros(text: str) -> str:
    """Remove the zero padding of a number.

    >>> [strip_leading_zeros(text) for text in ("08", "-007", "0.5")]
    ['8', '-7', '0.5']
    """
    return LEADING_ZEROS.sub("", text)


def parse_known_categories(
    column: TextColumn, categories: Collection[Hashable], dialect: Dialect
) -> pd.Series:
    """Map each string of ``column`` to the matching one of ``categories``, if there is one."""
    if any(isinstance(category, str) for category in categories):
        value_by_code = column.texts.to_dict()
    else:
        texts = column.non_na_texts
        numbers = parse_numbers(column.name, texts, dialect)
        value_by_code = texts.to_dict() | numbers.dropna().to_dict()
    category_by_text = {to_canonical_text(category): category for category in categories}
    for code, text in column.texts.items():
        if text not in categories and to_canonical_text(text) in category_by_text:
            value_by_code[code] = category_by_text[to_canonical_text(text)]
    return pd.Series(value_by_code)


# Warnings -----------------------------------------------------------------------------------------


def warn_about_invalid_numbers(
    column_name: str, invalid_texts: list[str], distinct_number_count: int
) -> None:
    """Warn if mixed formats, leading zeros or a few typos made a numeric column text."""
    examples = format_list(invalid_texts[:MAX_EXAMPLE_COUNT])
    problem = f"column {column_name!r} was read as text because it contains {examples}"
    distinct_count = distinct_number_count + len(invalid_texts)
    if all(map(is_number, invalid_texts)):
        warn(f"{problem}; to read numbers, use one currency and one decimal separator")
    elif all(map(LEADING_ZEROS.search, invalid_texts)) and distinct_count > 2:
        warn(f"{problem}; to read numbers, remove the leading zeros")
    elif distinct_number_count >= MIN_NUMBERS_PER_TYPO * len(invalid_texts):
        warn(Message(f"{problem}; correct the values, or pass ", Parameter("missing", ...)))


def warn_about_suspicious_categories(column: TextColumn) -> None:
    """Warn if a text column contains an NA token, or near-duplicate categories."""
    if len(column.texts) > MAX_CHECKED_CATEGORY_COUNT:
        return
    categories = column.texts.unique()
    na_tokens = [text for text in categories if text.lower() in NA_TOKENS]
    if na_tokens and "+" not in categories:  # in a column with "+", "-" is an ordinary category
        warn(
            Message(
                f"{na_tokens[0]!r} in column {column.name!r} was read as a category; "
                "if it is a missing value, pass ",
                Parameter("missing", ...),
            )
        )
    groups = groupby(normalize_text, categories).values()
    near_duplicates = list(concat(group for group in groups if len(group) > 1))
    if near_duplicates:
        warn(
            f"column {column.name!r} has categories that differ only in case, Unicode form or "
            f"a trailing period: {format_list(near_duplicates)}"
        )


def normalize_text(text: str) -> str:
    """Apply NFKC normalization and case folding, and strip trailing periods."""
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".。")
