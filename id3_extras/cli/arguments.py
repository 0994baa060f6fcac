"""The command-line options: their definition, their validation and their names in messages."""

import argparse
import glob
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from ..export.sql.dialects import DIALECTS
from ..preprocessing.parameters import CRITERIA, DISTILLED_LEAF_COUNT, MDL_OPTIONS
from ..utils.core import VERSION, reference
from ..utils.messages import Message, Parameter, format_list
from ..verification.exercise import PLAIN_GAIN_RATIO

IMAGE_SUFFIXES = (".png", ".svg", ".pdf")
TABLE_SUFFIXES = (".csv", ".xlsx", ".parquet")
OUTPUT_SUFFIXES = (".json", ".dot", ".sql", ".txt", ".md", *TABLE_SUFFIXES, *IMAGE_SUFFIXES)
MIN_FOLD_COUNT = 2

# Options that name a table to read for an already trained tree.
EVALUATION_TABLE_OPTIONS = ("pre_prune", "prune", "test", "predict")
# Options that are passed to build_tree, prune and explain as keyword arguments.
BUILD_TREE_OPTIONS = (
    "attributes",
    "criterion",
    "two_way",
    "min_gain",
    "max_depth",
    "min_rows",
    "weights",
)
PRUNE_OPTIONS = ("alpha", "max_leaves")
EXPLAIN_OPTIONS = ("language", "brief")
CHECK_TREE_OPTIONS = ("attributes", "criterion", "min_gain", "max_depth", "two_way")
# Other options that are valid with --check, besides --target and those of the input format.
GRADING_OPTIONS = ("ignore", "categorical", "language", "prune", "pre_prune")
# Options that are invalid with a saved tree.
TRAINING_OPTIONS = (
    *BUILD_TREE_OPTIONS,
    "ignore",
    "categorical",
    "real_data",
    "distill",
    "balanced",
    "folds",
    "group",
)

# Keyword arguments of add_argument. An absent flag is None, like any other absent option.
FLAG: dict[str, Any] = {"action": "store_true", "default": None}
COLUMN_LIST: dict[str, Any] = {"metavar": "COLUMN", "nargs": "+", "action": "extend"}


class RaisingArgumentParser(argparse.ArgumentParser):
    """An ArgumentParser that raises ValueError instead of printing the usage and exiting."""

    def error(self, message: str) -> NoReturn:
        """Raise ValueError, which ``main`` reports in one line like any other error."""
        raise ValueError(message)


def parse_separator(text: str) -> str:
    r"""Return the value of --separator, in which "tab" and "\t" denote the tab character."""
    return "\t" if text in ("tab", "\\t") else text


def parse_min_rows(text: str) -> float | str:
    """Return the value of --min-rows: a number, or a percentage string for ``build_tree``.

    >>> parse_min_rows("5"), parse_min_rows("1%")
    (5.0, '1%')
    """
    if text.endswith("%"):
        return text
    try:
        return float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"must be a number or a percentage, got {text!r}"
        ) from None


def format_option(name: str) -> str:
    """Return the command-line option for the parameter ``name``.

    >>> format_option("pre_prune")
    '--pre-prune'
    """
    return "--" + name.replace("_", "-")


def format_parameter(parameter: Parameter) -> str:
    """Return ``parameter`` as a command-line option, with its value if it has one.

    >>> format_parameter(Parameter("header", False)), format_parameter(Parameter("max_leaves", 30))
    ('--no-header', '--max-leaves 30')
    """
    if parameter.value is False:
        return format_option(f"no_{parameter.name}")
    option = format_option(parameter.name)
    if parameter.value is None or parameter.value is ... or parameter.value is True:
        return option
    return f"{option} {parameter.value}"


def format_message(message: str | Parameter) -> str:
    """Return the text of ``message``, with each Parameter in it as a command-line option.

    >>> format_message(Message(Parameter("max_depth"), " must be >= 0, got -1"))
    '--max-depth must be >= 0, got -1'
    """
    if isinstance(message, Parameter):
        return format_parameter(message)
    if isinstance(message, Message):
        return "".join(map(format_message, message.parts))
    return str(message)


# Definition ---------------------------------------------------------------------------------------


def build_parser() -> RaisingArgumentParser:
    """Return the parser for all options."""
    parser = RaisingArgumentParser(
        "python -m id3", description="Train, evaluate and export an ID3 decision tree."
    )
    parser.add_argument(
        "table", metavar="TABLE", type=Path, help="the training table, or a tree saved as .json"
    )
    parser.add_argument("--version", action="version", version=f"id3 {VERSION}")
    add_training_options(parser)
    add_pruning_options(parser)
    add_output_options(parser)
    add_input_options(parser)
    return parser


def add_training_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that select the columns and control tree growth."""
    add_option = parser.add_argument_group("training").add_argument
    add_option(
        "--real-data",
        **FLAG,
        help="binary splits with minimum description length pruning: --criterion mdl --two-way",
    )
    add_option(
        "--distill",
        **FLAG,
        help="use a tree that imitates gradient boosting, if it cross-validates better; implies "
        f"--real-data and, by default, --max-leaves {DISTILLED_LEAF_COUNT}",
    )
    add_option("--balanced", **FLAG, help="predict as if all classes were equally frequent")
    add_option("--target", metavar="COLUMN", help="the class column (default: the last column)")
    add_option("--ignore", **COLUMN_LIST, help="exclude these columns")
    add_option(
        "--group",
        metavar="COLUMN",
        help="exclude this column, and keep each of its values within one cross-validation fold",
    )
    add_option(
        "--categorical", **COLUMN_LIST, help="treat these numeric or date columns as categorical"
    )
    add_option("--attributes", **COLUMN_LIST, help="use only these columns; ties go to the first")
    add_option(
        "--criterion",
        choices=[*CRITERIA, PLAIN_GAIN_RATIO],
        help=f"the split criterion (default: gain); {PLAIN_GAIN_RATIO} is Li Hang's C4.5",
    )
    add_option("--two-way", **FLAG, help="use binary splits for categorical attributes")
    add_option("--min-gain", metavar="X", type=float, help="minimum information gain of a split")
    add_option("--max-depth", metavar="N", type=int, help="maximum depth of the tree")
    add_option(
        "--min-rows",
        metavar="N",
        type=parse_min_rows,
        help="a split needs two branches with at least N rows, or N%% of all rows",
    )
    add_option("--weights", metavar="COLUMN", help="the column of sample weights (row counts)")


def add_pruning_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that prune the tree."""
    add_option = parser.add_argument_group("pruning").add_argument
    add_option(
        "--pre-prune", metavar="VALIDATION", type=Path, help="pre-prune with a validation table"
    )
    add_option(
        "--prune",
        metavar="VALIDATION",
        type=Path,
        nargs="?",
        const=True,
        help="post-prune with a validation table or, without one, with the training counts",
    )
    add_option(
        "--alpha", metavar="X", type=float, help="cost-complexity pruning, at X bits per leaf"
    )
    add_option("--max-leaves", metavar="N", type=int, help="prune best-first to at most N leaves")


def add_output_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that select what is printed or saved."""
    add_option = parser.add_argument_group("output").add_argument
    add_option("--explain", **FLAG, help="print the worked solution, step by step")
    add_option(
        "--language",
        choices=["en", "zh"],
        help="the language of --explain and --check (default: en)",
    )
    add_option("--brief", **FLAG, help="with --explain, show calculations only for the root")
    add_option(
        "--check",
        metavar="FILE",
        nargs="+",
        action="extend",
        help="check whether each file, or each file in a directory, holds a valid tree of TABLE",
    )
    add_option("--test", metavar="TABLE", type=Path, help="print the metrics on a labeled table")
    add_option(
        "--folds",
        metavar="N",
        type=int,
        help="print the metrics from stratified N-fold cross-validation",
    )
    add_option(
        "--predict", metavar="TABLE", type=Path, help="print the predicted class of each row"
    )
    add_option(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help=f"save as {' '.join(OUTPUT_SUFFIXES)}; may be repeated",
    )
    add_option("--dialect", choices=DIALECTS, help="the dialect of .sql output (default: sqlite)")


def add_input_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of ``read_table``, and a sheet option for each evaluation table."""
    add_option = parser.add_argument_group("input format (detected by default)").add_argument
    add_option("--encoding", metavar="NAME", help="the text encoding, such as gbk")
    add_option(
        "--separator",
        metavar="CHARACTER",
        type=parse_separator,
        help="the field delimiter, such as ';' or tab",
    )
    add_option(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row holds the column names",
    )
    add_option(
        "--missing",
        metavar="TEXT",
        nargs="+",
        action="extend",
        default=[],
        help="additional strings to read as missing values",
    )
    add_option(
        "--day-first", action=argparse.BooleanOptionalAction, help="whether 03/04/2026 is April 3"
    )
    add_option("--sheet", metavar="NAME", help="the worksheet to read")
    for option in map(format_option, EVALUATION_TABLE_OPTIONS):
        add_option(
            f"{option}-sheet",
            metavar="NAME",
            help=f"the worksheet for {option}; in TABLE, unless {option} names a file",
        )


# Parsing and validation ---------------------------------------------------------------------------


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    """Parse and validate ``argv``, and set the options that others imply.

    The result has two additional attributes: ``is_saved_tree`` and ``output_suffixes``.
    """
    args = build_parser().parse_args(argv)
    for name in EVALUATION_TABLE_OPTIONS:
        if getattr(args, f"{name}_sheet") and not isinstance(getattr(args, name), Path):
            setattr(args, name, args.table)
    args.is_saved_tree = args.table.suffix.lower() == ".json"
    args.output_suffixes = {path.suffix.lower() for path in args.output}
    if ".md" in args.output_suffixes:
        args.explain = True
    if args.check:
        args.check = expand_wildcards(args.check)
        validate_grading_options(args)
    validate_combination(args)
    if args.criterion == PLAIN_GAIN_RATIO:
        args.criterion = reference.gain_ratio
    if args.distill and args.max_leaves is None:
        args.max_leaves = DISTILLED_LEAF_COUNT
    if args.real_data or args.distill:
        vars(args).update(MDL_OPTIONS | get_specified_options(args, BUILD_TREE_OPTIONS))
    for path in args.output:
        validate_output_path(path, args)
    return args


def get_specified_options(args: argparse.Namespace, names: Sequence[str]) -> dict[str, Any]:
    """Return the value of each option in ``names`` that is not None."""
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def expand_wildcards(patterns: Sequence[str]) -> list[Path]:
    """Return the files that ``patterns`` match, because Windows shells do not expand them."""
    paths: list[Path] = []
    for pattern in patterns:
        matches = [] if Path(pattern).exists() else sorted(glob.glob(pattern))
        for path in map(Path, matches or [pattern]):
            paths += list_files(path) if path.is_dir() else [path]
    return paths


def list_files(directory: Path) -> list[Path]:
    """Return the files in ``directory`` and below it, except hidden ones."""
    names = glob.glob("**", root_dir=directory, recursive=True)
    paths = sorted(filter(Path.is_file, map(directory.joinpath, names)))
    if not paths:
        raise ValueError(f"--check requires files, got the empty directory {directory}")
    return paths


def validate_grading_options(args: argparse.Namespace) -> None:
    """Raise ValueError for an argument that --check would ignore."""
    names = [*TRAINING_OPTIONS, *PRUNE_OPTIONS, *EVALUATION_TABLE_OPTIONS, "explain", "brief"]
    for name in get_specified_options(args, names):
        if name not in CHECK_TREE_OPTIONS + GRADING_OPTIONS:
            raise ValueError(f"--check cannot be combined with {format_option(name)}")
    if args.prune is True:
        raise ValueError("with --check, --prune requires a validation table")
    if args.is_saved_tree:
        raise ValueError(f"--check requires a training table, got the saved tree {args.table}")
    if other_suffixes := args.output_suffixes.difference(TABLE_SUFFIXES):
        raise ValueError(
            f"with --check, the suffix of --output must be one of {format_list(TABLE_SUFFIXES)}, "
            f"got {format_list(other_suffixes)}"
        )


def validate_combination(args: argparse.Namespace) -> None:
    """Raise ValueError if an option would have no effect, or conflicts with another."""
    if args.pre_prune and args.prune:
        raise ValueError("--pre-prune and --prune are mutually exclusive")
    explain_options = list(get_specified_options(args, EXPLAIN_OPTIONS))
    if explain_options and not (args.explain or args.check):
        raise ValueError(f"{format_option(explain_options[0])} requires --explain")
    if args.distill and args.explain:
        raise ValueError(
            "the worked solution (--explain or .md output) cannot describe --distill, whose splits "
            "come from a teacher model; use --real-data"
        )
    if args.dialect and ".sql" not in args.output_suffixes:
        raise ValueError("--dialect requires --output with the suffix .sql")
    if args.folds is not None and args.folds < MIN_FOLD_COUNT:
        raise ValueError(f"--folds must be at least {MIN_FOLD_COUNT}, got {args.folds}")
    if args.folds and args.weights:
        raise ValueError(
            "--folds cannot be combined with --weights, because it holds out individual rows; "
            "use --test"
        )
    if not args.is_saved_tree:
        return
    problem = f"requires a training table, got the saved tree {args.table}"
    if args.explain:
        raise ValueError(f"the worked solution (--explain or .md output) {problem}")
    if training_options := list(get_specified_options(args, TRAINING_OPTIONS)):
        raise ValueError(f"{format_option(training_options[0])} {problem}")


def validate_output_path(path: Path, args: argparse.Namespace) -> None:
    """Raise ValueError if --output has an unsupported suffix, or is one of the input files."""
    if path.suffix.lower() not in OUTPUT_SUFFIXES:
        raise ValueError(
            f"the suffix of --output must be one of {format_list(OUTPUT_SUFFIXES)}, "
            f"got {path.suffix.lower()!r}; pandoc converts .md to Word"
        )
    table_options = get_specified_options(args, ["table", *EVALUATION_TABLE_OPTIONS])
    input_paths = [value for value in table_options.values() if isinstance(value, Path)]
    input_paths += filter(Path.exists, args.check or [])
    destination = path.resolve()  # unlike the path, this exists for absent/../train.csv
    if destination.exists() and any(map(destination.samefile, input_paths)):
        raise ValueError(f"--output must not be an input file, got {path}")
