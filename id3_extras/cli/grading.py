"""--check: read students' trees from files, and check each against the training table."""

import ast
import json
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..io.decoding import decode_text
from ..io.records import Dialect, get_message
from ..tree.serialization import from_json
from ..utils.messages import format_value
from ..verification.checker import Exercise, check_submission, prepare_exercise
from ..verification.report import format_diagnostic, format_valid_criteria
from .arguments import CHECK_TREE_OPTIONS, format_message, get_specified_options
from .inputs import read_training_table, report_target
from .table_formats import encode_table
from .writers import write_atomically

MAX_SUBMISSION_BYTES = 1_000_000
NUMPY_BOOLEANS = {"np.True_": True, "np.False_": False}


class Grade(NamedTuple):
    """The result for one file."""

    file: str
    verdict: str  # "valid", "invalid", or "error" if the file holds no tree
    comment: str  # the first error; empty for a valid tree


class NumpyScalarRemover(ast.NodeTransformer):
    """Replaces NumPy's scalar reprs, such as np.int64(0) and np.True_, with plain literals."""

    def visit_Call(self, node: ast.Call) -> ast.expr:
        """Return the argument of a NumPy call."""
        is_numpy_call = ast.unparse(node.func).startswith("np.") and len(node.args) == 1
        return node.args[0] if is_numpy_call else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        """Return the constant for a NumPy boolean."""
        name = ast.unparse(node)
        return ast.Constant(NUMPY_BOOLEANS[name]) if name in NUMPY_BOOLEANS else node


def run_grading(args: Namespace) -> str:
    """Check each file of --check, write the --output files, and return one line for each file."""
    options = get_specified_options(args, CHECK_TREE_OPTIONS)
    exercise = prepare_exercise(read_training_table(args).data, args.target, **options)
    report_target(exercise.rows.columns[-1], args)
    grades = [grade_file(path, exercise, args.language or "en") for path in args.check]
    table = pd.DataFrame(grades)
    write_atomically(
        {path: encode_table([table], path.suffix.lower(), Dialect()) for path in args.output}
    )
    return "\n".join(format_value(": ".join(filter(None, grade))) for grade in grades)


def grade_file(path: Path, exercise: Exercise, language: str) -> Grade:
    """Check the tree in ``path``. An unreadable file gives the verdict "error"."""
    try:
        result = check_submission(read_submission(path), exercise, language)
    except (OSError, ValueError, KeyError, TypeError) as error:
        return Grade(str(path), "error", format_message(get_message(error)))
    if result.is_valid:
        return Grade(str(path), "valid", "")
    comment = f"{format_diagnostic(result.errors[0], language)} {format_valid_criteria(result)}"
    return Grade(str(path), "invalid", comment.strip())


def read_submission(path: Path) -> Any:
    """Return the tree in a file of JSON or of a printed Python dict. Nothing is executed."""
    with path.open("rb") as file:
        content = file.read(MAX_SUBMISSION_BYTES + 1)
    if len(content) > MAX_SUBMISSION_BYTES:
        raise ValueError(f"the file must have at most {MAX_SUBMISSION_BYTES:,} bytes")
    text = decode_text(content, None).strip()
    with suppress(json.JSONDecodeError, RecursionError):
        tree = json.loads(text)
        is_saved_tree = isinstance(tree, dict) and {"format", "version"} <= tree.keys()
        return from_json(text) if is_saved_tree else tree
    try:
        return ast.literal_eval(NumpyScalarRemover().visit(ast.parse(text, mode="eval")))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        problem = "the file must hold only a tree, as JSON or a printed Python dict"
        if isinstance(error, SyntaxError):
            problem += f": {error.msg} (line {error.lineno}, column {error.offset})"
        raise ValueError(problem) from None
