"""Parser for Weka's ARFF format, whose header declares the name and the type of each column."""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from typing import NamedTuple

import pandas as pd
from toolz import isdistinct

from ..utils.messages import format_list

ArffValue = str | float | datetime | None

# As in Weka, a comma is whitespace, and a % comment may follow any token.
TOKEN = re.compile(r"""%.*|('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[{}'"]|[^\0- ,%{}'"]+)""")
MISSING_TOKEN = "?"
ESCAPE_SEQUENCES = {"n": "\n", "r": "\r", "t": "\t"}
NUMERIC_TYPES = ("numeric", "real", "integer")
NUMERIC_CATEGORY = re.compile(r"(?a)[-+]?(?!0\d)(?:\d{1,15}|\d*\.\d+)")  # such as 1 or -0.5
MAX_YEARS_AHEAD = 20  # Java reads a two-digit year as at most this many years after today
DEFAULT_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"
STRPTIME_DIRECTIVES = {  # by Java SimpleDateFormat field
    "yyyy": "%Y",
    "yy": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "M": "%m",
    "dd": "%d",
    "d": "%d",
    "EEE": "%a",
    "HH": "%H",
    "H": "%H",
    "hh": "%I",
    "h": "%I",
    "a": "%p",
    "mm": "%M",
    "ss": "%S",
    "SSS": "%f",
    "Z": "%z",
    "XXX": "%z",
}


class ArffAttribute(NamedTuple):
    """One @attribute declaration."""

    name: str  # column name, unquoted
    parse: Callable[[str], ArffValue]  # converts an unquoted token to a value
    sparse_default: str = MISSING_TOKEN  # token implied where a sparse row omits the attribute
    has_numeric_categories: bool = False  # nominal, with distinct numbers as its categories


def parse_arff(lines: list[str], na_values: Collection[str]) -> pd.DataFrame:
    """Return the data of an ARFF file, with the column types that its header declares."""
    attributes: dict[str, ArffAttribute] = {}
    rows = []
    in_data_section = False
    for line_number, line in enumerate(lines, start=1):
        try:
            tokens = tokenize_line(line)
            if not in_data_section and tokens and tokens[0].lower() == "@data":
                in_data_section = True
                tokens = tokens[1:]  # the first row may be on the same line
            if not tokens:
                continue
            keyword = tokens[0].lower()
            if in_data_section:
                rows.append(parse_row(tokens, attributes.values(), na_values))
            elif keyword == "@attribute":
                attribute = parse_attribute(*map(unquote_token, tokens[1:]))
                if attribute.name in attributes:
                    raise ValueError(f"duplicate column name {attribute.name!r}")
                attributes[attribute.name] = attribute
            elif keyword != "@relation":
                raise ValueError(f"expected @relation, @attribute or @data, got {tokens[0]!r}")
        except ValueError as error:
            raise ValueError(f"line {line_number}: {error}") from None
    if not rows:
        raise ValueError("there are no data rows after @data")
    return pd.DataFrame(
        {
            attribute.name: pd.Categorical(values) if attribute.has_numeric_categories else values
            for attribute, values in zip(attributes.values(), zip(*rows))
        }
    )


def tokenize_line(line: str) -> list[str]:
    """Return the tokens of ``line``. A quoted token keeps its quotes.

    >>> tokenize_line("a{'x y',z} % note")
    ['a', '{', "'x y'", 'z', '}']
    """
    tokens = list(filter(None, TOKEN.findall(line)))
    if "'" in tokens or '"' in tokens:
        raise ValueError("unclosed quote")
    return tokens


def unquote_token(token: str) -> str:
    r"""Remove the quotes of ``token``, if it has any, and decode its escape sequences.

    >>> unquote_token(r"'it\'s'")
    "it's"
    """
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda match: ESCAPE_SEQUENCES.get(match[1], match[1]), token[1:-1])


def parse_attribute(name: str = "", type_name: str = "", *type_arguments: str) -> ArffAttribute:
    """Return the attribute that the unquoted tokens after @attribute declare."""
    type_name = type_name.lower()
    if type_name == "{":
        return make_nominal_attribute(name, type_arguments[:-1])  # without the closing brace
    if type_name in NUMERIC_TYPES:
        return ArffAttribute(name, parse_numeric, sparse_default="0")
    if type_name == "string":
        return ArffAttribute(name, str)
    if type_name == "date":
        java_format = type_arguments[0] if type_arguments else DEFAULT_DATE_FORMAT
        return make_date_attribute(name, java_format)
    raise ValueError(
        f"the type of attribute {name!r} must be numeric, nominal, string or date, "
        f"got {type_name!r}"
    )


def parse_numeric(text: str) -> float:
    """Return an int if ``text`` is an integer literal, and otherwise a float."""
    return int(text) if text.lstrip("-").isdigit() else float(text)


def make_nominal_attribute(name: str, categories: Sequence[str]) -> ArffAttribute:
    """Return a nominal attribute. Its values are numbers if ``categories`` are distinct numbers."""
    numbers = [parse_numeric(text) for text in categories if NUMERIC_CATEGORY.fullmatch(text)]
    has_numeric_categories = len(set(numbers)) == len(categories)
    values = numbers if has_numeric_categories else categories
    value_by_text: dict[str, ArffValue] = dict(zip(categories, values))

    def parse_category(text: str) -> ArffValue:
        """Return the value of a declared category."""
        if text not in value_by_text:
            raise ValueError(
                f"attribute {name!r} must be one of {format_list(categories)}, got {text!r}"
            )
        return value_by_text[text]

    sparse_default = repr(categories[0]) if categories else MISSING_TOKEN  # repr adds quotes
    return ArffAttribute(name, parse_category, sparse_default, has_numeric_categories)


def make_date_attribute(name: str, java_format: str) -> ArffAttribute:
    """Return a date attribute, given its Java SimpleDateFormat pattern."""
    strptime_format = re.sub(r"'[^']*'|([A-Za-z])\1*", translate_date_field, java_format)
    if not isdistinct(re.findall("%.", strptime_format)):
        raise ValueError(
            f"date format {java_format!r} repeats a field; months are MM, and minutes are mm"
        )
    max_year = datetime.now().year + MAX_YEARS_AHEAD

    def parse_date(text: str) -> ArffValue:
        """Parse a date. A two-digit year that would exceed ``max_year`` is a century earlier."""
        date = datetime.strptime(text, strptime_format)
        if "%y" in strptime_format and date.year > max_year:
            return date.replace(year=date.year - 100)
        return date

    return ArffAttribute(name, parse_date)


def translate_date_field(match: re.Match[str]) -> str:
    """Convert a field or a quoted literal of a Java date format to strptime syntax."""
    field = match[0]
    # An unsupported field becomes a literal, which then matches no date.
    return STRPTIME_DIRECTIVES.get(field, field.strip("'"))


def parse_row(
    tokens: list[str], attributes: Collection[ArffAttribute], na_values: Collection[str]
) -> list[ArffValue]:
    """Return one value per attribute, from a dense row or a sparse row such as {1 a, 4 b}."""
    if "{" in tokens[1:]:
        raise ValueError("instance weights, such as {5}, are not supported; put them in a column")
    if "{" in tokens:
        token_by_index = {
            str(index): attribute.sparse_default for index, attribute in enumerate(attributes)
        }
        token_by_index.update(zip(tokens[1::2], tokens[2::2]))
        tokens = list(token_by_index.values())
    if len(tokens) != len(attributes):
        raise ValueError(f"expected one value per attribute ({len(attributes)}), got {len(tokens)}")
    return [
        None if token == MISSING_TOKEN or text in na_values else attribute.parse(text)
        for attribute, token, text in zip(attributes, tokens, map(unquote_token, tokens))
    ]
