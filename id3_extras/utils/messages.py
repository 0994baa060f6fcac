"""Formatting of values for messages, and warnings that are attributed to the caller."""

from __future__ import annotations

import re
import sys
import warnings
from collections.abc import Iterable
from typing import NamedTuple

MAX_LISTED_VALUES = 30
PRINTABLE_SPACES = "\xa0\u3000"  # str.isprintable rejects these, but users type them
INTERNAL_MODULES = re.compile(r"id3|id3_extras\.(?!tests).+")


class Parameter(NamedTuple):
    """A reference to a parameter in a Message, which the command line prints as an option.

    >>> print(Parameter("sheet"), Parameter("header", False), Parameter("encoding", ...))
    sheet header=False encoding=
    """

    name: str
    value: object = None  # the suggested value; ... if the user has to choose one
    python_text: str = ""  # the Python equivalent, if only the command line has this parameter

    def __str__(self) -> str:
        """Return the parameter as it is written in Python."""
        if self.python_text or self.value is None:
            return self.python_text or self.name
        return f"{self.name}=" if self.value is ... else f"{self.name}={self.value!r}"


class Message(str):
    """The text of an error or a warning, which retains the parameters that it refers to.

    >>> error = ValueError(Message(Parameter("max_depth"), " must be >= 0, got -1"))
    >>> str(error), error.args[0].parts[0].name
    ('max_depth must be >= 0, got -1', 'max_depth')
    """

    parts: tuple[str | Parameter, ...]  # a str may be a nested Message

    def __new__(cls, *parts: str | Parameter) -> Message:
        """Concatenate ``parts``."""
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = parts
        return message


def format_value(value: object) -> str:
    r"""Return ``value`` as one line of text, with control characters escaped.

    >>> print(format_value("two\nlines"), format_value(""))
    two\nlines ""
    """
    text = str(value)
    if text.isprintable():
        return text or '""'
    return "".join(map(escape_character, text))


def escape_character(character: str) -> str:
    """Return ``character`` if it is printable, and otherwise its escape sequence."""
    if character.isprintable() or character in PRINTABLE_SPACES:
        return character
    return character.encode("unicode_escape").decode()


def format_list(values: Iterable[object], max_count: int = MAX_LISTED_VALUES) -> str:
    """Return the reprs of the first ``max_count`` ``values``, separated by commas."""
    reprs = [repr(value) for value in values]
    text = ", ".join(reprs[:max_count])
    omitted_count = len(reprs) - max_count
    return f"{text} and {omitted_count} more" if omitted_count > 0 else text


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Issue a warning that is attributed to the first stack frame outside this project."""
    level = 1
    while INTERNAL_MODULES.fullmatch(sys._getframe(level).f_globals.get("__name__", "")):
        level += 1
    warnings.warn(message, category, stacklevel=level + 1)
