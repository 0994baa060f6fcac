"""--check: check each student's file against the assignment that the options state."""

from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..io.records import Dialect
from ..utils.messages import format_value
from ..verification.checker import check_submission
from ..verification.exercise import Exercise, prepare_exercise
from ..verification.messages import translate
from ..verification.report import format_diagnostic, format_valid_options, get_verdict
from .arguments import CHECK_TREE_OPTIONS, format_option, get_specified_options
from .inputs import read_grading_validation_table, read_training_table, report_target
from .submissions import read_submission
from .table_formats import encode_table
from .writers import write_atomically

MAX_COMMENT_LENGTH = 1000
PRUNING_OPTIONS = {"post": "--prune", "pre": "--pre-prune"}


class Grade(NamedTuple):
    """The result for one file."""

    file: str
    verdict: str  # "valid", "invalid", or "error" if the file cannot be graded
    comment: str  # the first error; empty for a valid tree


def run_grading(args: Namespace) -> str:
    """Check each file of --check, write the --output files, and return one line for each file."""
    options = get_specified_options(args, CHECK_TREE_OPTIONS)
    training = read_training_table(args)
    if args.prune or args.pre_prune:
        options["validation"] = read_grading_validation_table(training, args)
        options["pruning"] = "pre" if args.pre_prune else "post"
    exercise = prepare_exercise(training.data, args.target, **options)
    report_target(exercise.frame.columns[-1], args)
    grades = []
    for path in args.check:
        verdict, comment = grade_file(path, exercise, args.language or "en")
        grades.append(Grade(format_value(path), verdict, shorten_comment(comment)))
    table = pd.DataFrame(grades)
    write_atomically(
        {path: encode_table([table], path.suffix.lower(), Dialect()) for path in args.output}
    )
    return "\n".join(": ".join(filter(None, grade)) for grade in grades)


def grade_file(path: Path, exercise: Exercise, language: str) -> tuple[str, str]:
    """Return the verdict and the comment for the tree in ``path``."""
    try:
        tree = read_submission(path, exercise.classes, language)
        result = check_submission(tree, exercise, language)
        verdict, errors = get_verdict(result)
        sentences = [format_diagnostic(error, language) for error in errors[:1]]
    except ValueError as error:
        return "error", str(error)
    except Exception as error:  # whatever one file holds, the others are graded
        return "error", translate("bad_tree", language, cause=repr(error))
    sentences.append(format_valid_options(result, partial(format_change, exercise, language)))
    return verdict, " ".join(sentences).strip()


def format_change(exercise: Exercise, language: str, name: str, value: Any) -> str:
    """Return a change of one option of ``exercise`` as a command-line option."""
    if name == "criterion":
        return f"--criterion {value}"
    option = format_option(name)
    if name == "pruning":
        option = PRUNING_OPTIONS[str(value or exercise.pruning)]
    return option if value else translate("without", language, option=option)


def shorten_comment(comment: str) -> str:
    """Return ``comment`` as one line that fits in a cell."""
    text = format_value(comment) if comment else ""
    return text if len(text) <= MAX_COMMENT_LENGTH else text[:MAX_COMMENT_LENGTH] + "…"
