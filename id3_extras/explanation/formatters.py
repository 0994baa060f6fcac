"""The two output formats: plain text, and Markdown with LaTeX. Formulas are given in LaTeX."""

import re
import string
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wcwidth import wcswidth

from ..utils.messages import format_value

ATTRIBUTE_PLACEHOLDER = "<attribute>"  # in a formula
PART_LEVEL = 1  # heading levels
NODE_LEVEL = 2
CANDIDATE_LEVEL = 3
CELL_PADDING = 2  # characters

LOG_OF_FRACTION = re.compile(r"\\log_2 (\\frac\S+?})(?= |\\right\)|$)")
LATEX_TO_TEXT = {
    r"\left(": "(",
    r"\right)": ")",
    r"\left|": "|",
    r"\right|": "|",
    r"\times": "×",
    r"\cdots": "...",
    r"\log_2": "log2",
    r"\tilde{D}": "D~",
    r"\_": "_",
    r"\operatorname": "",
    r"\frac": "",
    "}{": "/",
    "D^": "D",
    "D~^": "D~",
    "{": "",
    "}": "",
}
MARKDOWN_SPECIAL = re.compile(
    rf"""
    (?! [.-]\d | (?<=[^\W_]) _ [^\W_] )     # -0.5 and sepal_length need no escaping
    [{re.escape(string.punctuation)}]
    | ^[ ] | [ ](?=[ ]|$)                   # spaces that would indent, or break a line
    """,
    re.VERBOSE,
)
POSTPROCESSED_CHARACTERS = "$\\'\""  # MathJax finds formulas by these, and pandoc curls quotes
MATH_SAFE_TEXT = re.compile(r"[^\W_]+( [^\W_]+)*")


class TextFormatter(NamedTuple):
    """Indented plain text, for a terminal."""

    rho: str  # replacements for two letters that some Windows code pages lack
    sigma: str

    def escape(self, value: object) -> str:
        """Return a name or a value from the user's table."""
        return format_value(value)

    def format_math(self, latex: str, attribute: object = "a") -> str:
        """Return an inline formula."""
        text = latex_to_text(latex).replace(r"\rho", self.rho).replace(r"\sum", self.sigma)
        return text.replace(ATTRIBUTE_PLACEHOLDER, format_value(attribute))

    def format_equation(self, latex: str, attribute: object = "a") -> str:
        """Return a formula on its own line."""
        return self.format_math(latex, attribute)

    def format_paragraph(self, sentences: Iterable[str]) -> str:
        """Return one sentence per line."""
        return "\n".join(sentences)

    def format_list(self, items: Iterable[Sequence[str]]) -> str:
        """Return a list, given the lines of each item."""
        return "\n".join("\n  ".join(lines) for lines in items)

    def format_nested_list(self, items: Iterable[tuple[int, str]]) -> str:
        """Return a nested list, given the depth and the text of each item."""
        return "\n".join("|   " * depth + text for depth, text in items)

    def format_table(self, columns: list[list[str]], left_aligned_count: int) -> str:
        """Return a table. Each column starts with its heading. The later ones align right."""
        padded_columns = [
            pad_cells(cells, align_left=index < left_aligned_count)
            for index, cells in enumerate(columns)
        ]
        return "\n".join("  ".join(cells).rstrip() for cells in zip(*padded_columns))

    def format_section(self, level: int, title: str, blocks: Iterable[str]) -> str:
        """Return a heading followed by ``blocks``."""
        title = f"== {title} ==" if level == PART_LEVEL else title
        return "\n".join([title, *blocks]).replace("\n", "\n  ")


class MarkdownFormatter(NamedTuple):
    """Markdown that renders the same in Jupyter and pandoc, with the methods of TextFormatter."""

    sentence_separator: str = " "

    def escape(self, value: object) -> str:
        """Return a name or a value from the user's table, with all markup characters escaped.

        >>> MarkdownFormatter().escape("a|b <= -0.5")
        'a&#124;b &#60;&#61; -0.5'
        """
        return MARKDOWN_SPECIAL.sub(escape_markdown_character, format_value(value))

    def format_math(self, latex: str, attribute: object = "a") -> str:
        r"""Return an inline formula.

        MathJax, KaTeX and pandoc disagree on escapes within \text. So an attribute whose name has
        other characters than letters, digits and spaces is called a, as in the definitions.
        """
        is_safe = attribute != "a" and MATH_SAFE_TEXT.fullmatch(format_value(attribute))
        name = rf"\text{{{attribute}}}" if is_safe else "a"
        return f"${latex.replace(ATTRIBUTE_PLACEHOLDER, name)}$"

    def format_equation(self, latex: str, attribute: object = "a") -> str:
        """Return a formula on its own line."""
        return f"${self.format_math(latex, attribute)}$"

    def format_paragraph(self, sentences: Iterable[str]) -> str:
        """Return ``sentences`` as one paragraph."""
        return self.sentence_separator.join(sentences)

    def format_list(self, items: Iterable[Sequence[str]]) -> str:
        """Return a list, given the lines of each item."""
        return "\n".join("- " + "  \n  ".join(lines) for lines in items)

    def format_nested_list(self, items: Iterable[tuple[int, str]]) -> str:
        """Return a nested list, given the depth and the text of each item."""
        return "\n".join("  " * depth + f"- {text}" for depth, text in items)

    def format_table(self, columns: list[list[str]], left_aligned_count: int) -> str:
        """Return a table. Each column starts with its heading. The later ones align right."""
        # In a wide table, pandoc gives each column a width in proportion to its dashes.
        rules = ["-" * (max(map(measure_longest_word, cells)) + CELL_PADDING) for cells in columns]
        alignments = [f":{rule}" for rule in rules[:left_aligned_count]]
        alignments += [f"{rule}:" for rule in rules[left_aligned_count:]]
        headings, *rows = zip(*columns)
        return "\n".join(f"| {' | '.join(cells)} |" for cells in [headings, alignments, *rows])

    def format_section(self, level: int, title: str, blocks: Iterable[str]) -> str:
        """Return a heading followed by ``blocks``."""
        return "\n\n".join([f"{'#' * level} {title}", *blocks])


def measure_longest_word(cell: str) -> int:
    """Return the width of the longest part of ``cell`` that has no space."""
    return max(map(wcswidth, cell.split()), default=0)


def pad_cells(cells: list[str], align_left: bool) -> list[str]:
    """Pad ``cells`` to one terminal width. A Chinese character is two columns wide."""
    widths = list(map(wcswidth, cells))
    max_width = max(widths)
    paddings = [" " * (max_width - width) for width in widths]
    return [cell + pad if align_left else pad + cell for cell, pad in zip(cells, paddings)]


def latex_to_text(latex: str) -> str:
    r"""Convert a formula of this package to plain text.

    >>> latex_to_text(r"\operatorname{Ent}(D^{1}) \times \frac{6}{17}")
    'Ent(D1) × 6/17'
    """
    latex = LOG_OF_FRACTION.sub(r"× log2(\1)", latex)
    for command, text in LATEX_TO_TEXT.items():
        latex = latex.replace(command, text)
    return latex


def escape_markdown_character(match: re.Match[str]) -> str:
    """Return an HTML character reference, in its own element if later processing would see it."""
    reference = f"&#{ord(match[0])};"
    return f"<span>{reference}</span>" if match[0] in POSTPROCESSED_CHARACTERS else reference
