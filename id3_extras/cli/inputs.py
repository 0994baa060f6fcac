"""Loading of the training, validation, test and prediction tables that the options name."""

from argparse import Namespace
from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ..io.reader import (
    ParsedTable,
    add_trained_format,
    find_matching_rows,
    read_file,
)
from ..io.records import LAST_COLUMN, OTHER_COLUMNS, ColumnSchema, ReadOptions, TableSchema
from ..io.schemas import build_attribute_schema, build_tree_schema
from ..prediction.validation_set import select_labeled_rows
from ..utils.core import Tree
from ..utils.messages import Message, format_list, warn
from ..utils.scalars import infer_column_type

IGNORE_OTHER_COLUMNS: TableSchema = {OTHER_COLUMNS: ColumnSchema(is_ignored=True)}


class LabeledTable(NamedTuple):
    """A validation table or a test table."""

    data: pd.DataFrame  # the rows whose target is not missing
    target: Hashable  # name of the class column


def make_read_options(args: Namespace, sheet: str | None) -> ReadOptions:
    """Return the options for reading one table. ``sheet`` overrides --sheet."""
    return ReadOptions(
        encoding=args.encoding,
        missing=frozenset(args.missing),
        separator=args.separator,
        header=args.header,
        sheet=sheet or args.sheet,
        day_first=args.day_first,
    )


def read_training_table(args: Namespace) -> ParsedTable:
    """Read TABLE. Its rows are indexed from 1, as the worked solution numbers them."""
    categorical_columns = args.categorical or []
    ignored_columns = args.ignore or []
    group_columns = [args.group] if args.group else []
    target = args.target or LAST_COLUMN
    label_columns = [target, *categorical_columns, *group_columns]
    schema = dict.fromkeys(label_columns, ColumnSchema(is_categorical=True))
    schema |= dict.fromkeys(ignored_columns, ColumnSchema(is_ignored=True))
    table = read_file(args.table, make_read_options(args, args.sheet), schema)
    for option, names in {
        "--ignore": ignored_columns,
        "--categorical": categorical_columns,
        "--group": group_columns,
    }.items():
        if unknown_columns := [name for name in names if name not in table.data]:
            raise ValueError(
                f"{option} must name columns of the table, got {format_list(unknown_columns)}; "
                f"the columns are {format_list(table.data)}"
            )
    data = table.data.astype(dict.fromkeys(categorical_columns, "category"))
    data = data.drop(columns=[name for name in ignored_columns if name != args.group])
    return table._replace(data=data.set_axis(pd.RangeIndex(1, len(data) + 1)))


def report_target(target: Hashable, args: Namespace) -> None:
    """Issue a warning that names the target column."""
    hint = "; --target selects another column" if args.target is None else ""
    warn(f"the target is {target!r}{hint}")


def check_attribute_columns(tree: Tree, data: pd.DataFrame, path: Path) -> None:
    """Raise ValueError if ``data`` lacks an attribute of ``tree``. Warn if one has no values."""
    attributes = build_attribute_schema(tree)
    if absent_columns := [name for name in attributes if name not in data]:
        raise ValueError(
            f"{path}: the tree requires column {format_list(absent_columns)}; "
            f"the columns are {format_list(data)}"
        )
    if empty_columns := [name for name in attributes if not data[name].count()]:
        names = format_list(empty_columns)
        warn(f"{path}: the tree splits on {names}, which is missing in every row")


def read_labeled_table(tree: Tree, option_name: str, args: Namespace) -> LabeledTable:
    """Read the table of ``option_name``, which is "pre_prune", "prune" or "test"."""
    path = getattr(args, option_name)
    options = add_trained_format(
        make_read_options(args, getattr(args, f"{option_name}_sheet")), tree
    )
    if args.target:
        tree = tree | {"target": args.target}
    data = read_file(path, options, build_tree_schema(tree) | IGNORE_OTHER_COLUMNS).data
    check_attribute_columns(tree, data, path)
    try:
        rows = select_labeled_rows(tree, data, None)
    except (KeyError, ValueError) as error:
        raise ValueError(Message(f"{path}: ", error.args[0])) from None
    report_target(rows.target, args)
    return LabeledTable(rows.frame, rows.target)


def read_validation_table(tree: Tree, args: Namespace) -> LabeledTable | None:
    """Read the table of --pre-prune or --prune. Return None if neither names a table."""
    if args.pre_prune:
        return read_labeled_table(tree, "pre_prune", args)
    if isinstance(args.prune, Path):
        return read_labeled_table(tree, "prune", args)
    return None


def read_grading_validation_table(training: ParsedTable, args: Namespace) -> pd.DataFrame:
    """Read the table of --pre-prune or --prune, with the column types of ``training``."""
    sheet = args.pre_prune_sheet if args.pre_prune else args.prune_sheet
    options = make_read_options(args, sheet)._replace(trained_format=training.table_format)
    schema = dict(IGNORE_OTHER_COLUMNS)
    for name, column in training.data.items():
        if infer_column_type(column) == "numeric":
            schema[name] = ColumnSchema(threshold=float(column.abs().max()))
        else:
            schema[name] = ColumnSchema(categories=set(column.dropna()))
    return read_file(args.pre_prune or args.prune, options, schema).data


def read_prediction_table(tree: Tree, args: Namespace) -> ParsedTable:
    """Read the table of --predict. Only the attributes are parsed, and empty rows are excluded."""
    options = add_trained_format(make_read_options(args, args.predict_sheet), tree)
    schema = build_attribute_schema(tree) | IGNORE_OTHER_COLUMNS
    if "target" in tree:
        schema[tree["target"]] = build_tree_schema(tree)[tree["target"]]._replace(is_ignored=True)
    table = read_file(args.predict, options, schema)
    check_attribute_columns(tree, table.data, args.predict)
    if table.data.shape[1] == 1:  # read_file keeps these empty rows, as missing values
        empty_rows = find_matching_rows(table.raw.frame, [""])
        return table._replace(data=table.data.drop(index=empty_rows))
    return table
