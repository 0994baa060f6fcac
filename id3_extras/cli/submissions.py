"""A student's file: one tree, as JSON or a printed Python dict, among any other printed output."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..io.decoding import decode_text
from ..tree.outline import parse_outline
from ..utils.scalars import match_value
from ..verification.messages import translate

MAX_SUBMISSION_BYTES = 1_000_000
NUMPY_BOOLEANS = {"np.True_": True, "np.False_": False}
STRING = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*["]""")
STRING_OR_BRACE = re.compile(STRING.pattern + "|[{}]")
# Between two commas or colons. A long chain of operators would crash Python 3.10's parser.
LITERAL_ITEM = re.compile(r"(?:[{\[(]|np\.\w+\(|frozenset\()*[-+.\w]{0,40}[}\])]*")
PARSE_ERRORS = (SyntaxError, ValueError, TypeError, RecursionError, MemoryError)


class CallRemover(ast.NodeTransformer):
    """Replaces the reprs np.int64(0), np.True_ and frozenset({...}) with plain literals."""

    def visit_Call(self, node: ast.Call) -> ast.expr:
        """Return the argument of a NumPy call, or the items of a frozenset as a tuple."""
        name = ast.unparse(node.func)
        match node.args:
            case [argument] if name.startswith("np."):
                return argument
            case [ast.Set(items)] if name == "frozenset":
                return ast.Tuple(list(map(self.visit, items)))
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        """Return the constant for a NumPy boolean."""
        name = ast.unparse(node)
        return ast.Constant(NUMPY_BOOLEANS[name]) if name in NUMPY_BOOLEANS else node


def read_submission(path: Path, classes: list[Any], language: str) -> Any:
    """Return the tree in ``path``. Nothing is executed."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_SUBMISSION_BYTES + 1)
        text = decode_text(content, None) if len(content) <= MAX_SUBMISSION_BYTES else None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "not a text file"
        raise ValueError(translate("unreadable_file", language, cause=cause)) from None
    if text is None:
        raise ValueError(translate("large_file", language, limit=MAX_SUBMISSION_BYTES))
    spans = dict.fromkeys(iterate_dict_texts(text))
    tree_spans = list(filter(is_tree_text, spans))
    if len(tree_spans) > 1:
        raise ValueError(translate("several_trees", language, count=len(tree_spans)))
    lines = [line.strip().strip("'\"") for line in text.splitlines()]
    labels = {match_value(line, classes) for line in set(lines)}.intersection(classes)
    if len(labels) == 1 and not tree_spans:  # print() of a tree that is a single leaf
        return labels.pop()
    span = max(tree_spans or spans, key=len, default=text.strip())
    try:
        return parse_literal(span)
    except PARSE_ERRORS:
        line = text[: text.find(span)].count("\n") + 1
        raise ValueError(
            translate("bad_syntax" if spans else "no_tree", language, line=line)
        ) from None


def iterate_dict_texts(text: str) -> Iterator[str]:
    """Yield each outermost {...} in ``text``. One that is never closed runs to the end.

    >>> list(iterate_dict_texts("it's {'a': {'}': 1}}, {2"))
    ["{'a': {'}': 1}}", '{2']
    """
    end = 0
    while (start := text.find("{", end)) >= 0:
        depth = 0
        end = len(text)
        for match in STRING_OR_BRACE.finditer(text, start):
            depth += {"{": 1, "}": -1}.get(match[0], 0)
            if depth == 0:
                end = match.end()
                break
        yield text[start:end]


def is_tree_text(text: str) -> bool:
    """Return whether ``text`` is a tree with a split, unlike a printed dict of gains."""
    with suppress(*PARSE_ERRORS):
        return bool(parse_outline(parse_literal(text)).branches)
    return False


def parse_literal(text: str) -> Any:
    """Return the value of JSON or of a Python literal."""
    with suppress(json.JSONDecodeError):
        return json.loads(text)
    skeleton = "".join(STRING.sub("0", text).split())
    if not all(map(LITERAL_ITEM.fullmatch, re.split("[,:]", skeleton))):
        raise ValueError("text must be a Python literal")
    return ast.literal_eval(CallRemover().visit(ast.parse(text, mode="eval")))
