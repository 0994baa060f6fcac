"""The entry point of ``python -m id3``: train or load a tree, prune it, and produce the output."""

import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from ..explanation import Explanation, explain
from ..explanation.messages import get_catalog
from ..export.sql import to_sql
from ..export.text import to_text
from ..io.records import get_message
from ..tree.formats import add_table_format
from ..tree.nodes import compute_importances
from ..tree.serialization import from_json
from ..utils.core import Tree
from ..utils.messages import Message
from .arguments import (
    BUILD_TREE_OPTIONS,
    EXPLAIN_OPTIONS,
    IMAGE_SUFFIXES,
    PRUNE_OPTIONS,
    TABLE_SUFFIXES,
    format_option,
    get_specified_options,
    parse_arguments,
)
from .grading import run_grading
from .inputs import (
    LabeledTable,
    read_labeled_table,
    read_prediction_table,
    read_training_table,
    read_validation_table,
    report_target,
)
from .original_cells import select_original_cells
from .reports import (
    format_importances,
    format_predictions,
    format_test_report,
)
from .scored_table import iterate_scored_chunks
from .table_formats import encode_table
from .training import prune_tree, run_cross_validation, train_tree, warn_if_oversized
from .writers import (
    encode_text,
    encode_tree,
    print_diagnostic,
    print_text,
    write_atomically,
)

EXIT_SUCCESS = 0
EXIT_ERROR = 1
EXIT_INTERRUPTED = 130  # 128 + SIGINT


def main(argv: Sequence[str] | None = None) -> int:
    """Run ``python -m id3`` with the arguments ``argv``, and return the exit status.

    >>> from pathlib import Path
    >>> main([str(Path(__file__).parents[2] / "watermelon.csv"), "--max-depth", "0"])
    -> 否, 17 rows (是: 8, 否: 9)
    0
    """
    printed_messages = set()

    def print_warning_once(warning: Warning, *_: object) -> None:
        """Print ``warning`` to stderr, unless the same text has been printed already."""
        message = get_message(warning)
        if message not in printed_messages:
            printed_messages.add(message)
            print_diagnostic(message)

    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = print_warning_once  # type: ignore[assignment]
        try:
            if sections := run_command(parse_arguments(argv)):
                print_text("\n\n".join(sections), sys.stdout)
        except BrokenPipeError:  # redirect stdout, or the flush at exit would fail again
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except KeyboardInterrupt:
            return EXIT_INTERRUPTED
        except (ValueError, KeyError, TypeError, OSError, ImportError) as error:
            # str() of a KeyError would add quotes.
            message = error.args[0] if isinstance(error, KeyError) else get_message(error)
            print_diagnostic(Message("error: ", message))
            return EXIT_ERROR
    return EXIT_SUCCESS


def run_command(args: Namespace) -> list[str]:
    """Execute the command in ``args``, and return the sections of text to print to stdout."""
    if args.check:
        return [run_grading(args)]
    if args.is_saved_tree:
        training = None
        unpruned_tree = from_json(args.table.read_bytes())
    else:
        training = read_training_table(args)
        groups = training.data[args.group] if args.group else None
        if args.group:
            training = training._replace(data=training.data.drop(columns=args.group))
        unpruned_tree = train_tree(training.data, args.target, groups, args)
        unpruned_tree = add_table_format(unpruned_tree, training.table_format)
        report_target(unpruned_tree["target"], args)
        if len(training.data.columns) == 1:
            print_diagnostic("the table has one column; if it should have more, pass --separator")

    validation = read_validation_table(unpruned_tree, args)
    tree = prune_tree(unpruned_tree, validation, args)
    if training is not None:
        warn_if_oversized(tree)

    sections = build_evaluation_reports(tree, args)
    if training is not None and args.folds:
        report = run_cross_validation(tree, training.data, groups, validation, args)
        sections.insert(0, report)
    explanation = None
    if training is not None and args.explain:
        explanation = build_explanation(training.data, unpruned_tree["target"], validation, args)
        if ".md" not in args.output_suffixes:
            sections.insert(0, explanation)
    return write_outputs(tree, sections, explanation, args)


def build_explanation(
    data: pd.DataFrame, target: Hashable, validation: LabeledTable | None, args: Namespace
) -> Explanation:
    """Return the worked solution. Warn of options that it omits."""
    validation_data = None if validation is None else validation.data
    options = get_specified_options(args, [*BUILD_TREE_OPTIONS, *EXPLAIN_OPTIONS])
    explanation = explain(data, target, validation=validation_data, **options)
    omitted_names = list(get_specified_options(args, ["balanced", *PRUNE_OPTIONS]))
    if args.prune is True:  # --prune without a validation table
        omitted_names.insert(0, "prune")
    if omitted_names:
        omitted_options = " and ".join(map(format_option, omitted_names))
        print_diagnostic(f"the worked solution describes the tree before {omitted_options}")
    return explanation


def build_evaluation_reports(tree: Tree, args: Namespace) -> list[str]:
    """Return the report of --test, the importances, and any labels of --predict to print."""
    sections = []
    if args.test:
        test_table = read_labeled_table(tree, "test", args)
        sections.append(format_test_report(tree, test_table.data, test_table.target))
    if (args.test or args.folds) and (importances := compute_importances(tree)):
        sections.append(format_importances(importances))
    if args.predict and args.output_suffixes.isdisjoint(TABLE_SUFFIXES):
        prediction_table = read_prediction_table(tree, args)
        sections.append(format_predictions(tree, prediction_table))
    return sections


def format_image_link(markdown_path: Path, args: Namespace) -> str:
    """Return a paragraph that shows the plot of the same command, or "" if there is none."""
    images = [
        path for suffix in IMAGE_SUFFIXES for path in args.output if path.suffix.lower() == suffix
    ]
    if not images:
        return ""
    relative_path = Path(os.path.relpath(images[0].resolve(), markdown_path.resolve().parent))
    caption = (
        "pre_tree_title" if args.pre_prune else "post_tree_title" if args.prune else "tree_title"
    )
    return (
        f"\n\n![{get_catalog(args.language or 'en')[caption]}]({quote(relative_path.as_posix())})"
    )


def write_outputs(
    tree: Tree,
    sections: list[str],
    explanation: Explanation | None,
    args: Namespace,
) -> list[str]:
    """Write the --output files, and return the sections that remain to print."""
    if not args.output:
        return sections or [to_text(tree)]

    def encode_output(path: Path) -> Iterable[bytes]:
        """Return the contents for the suffix of ``path``."""
        suffix = path.suffix.lower()
        if suffix == ".txt":
            return encode_text("\n\n".join(sections) or to_text(tree))
        if suffix == ".md" and explanation is not None:
            return encode_text(explanation._repr_markdown_() + format_image_link(path, args))
        if suffix == ".sql":
            stem = Path((args.predict or args.table).name.removesuffix(".gz")).stem
            table_name = '"' + stem.replace('"', '""') + '"'  # a dot in it is not a schema's
            return encode_text(to_sql(tree, table_name, **get_specified_options(args, ["dialect"])))
        if suffix in TABLE_SUFFIXES and args.predict:
            table = read_prediction_table(tree, args)
            chunks = iterate_scored_chunks(tree, table.data, select_original_cells(table, suffix))
            return encode_table(chunks, suffix, table.dialect)
        return encode_tree(tree, suffix)

    write_atomically({path: encode_output(path) for path in args.output})
    image_paths = [path for path in args.output if path.suffix.lower() in IMAGE_SUFFIXES]
    if args.explain and image_paths and ".md" not in args.output_suffixes:
        print_diagnostic(
            f"{image_paths[0]} contains the plot of the tree; "
            f"-o {image_paths[0].with_suffix('.md')} saves the worked solution"
        )
    return [] if ".txt" in args.output_suffixes else sections
