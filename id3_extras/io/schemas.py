"""What a trained tree tells the reader about the columns of a file."""

from collections import defaultdict
from collections.abc import Hashable

from ..tree.nodes import traverse_depth_first
from ..utils.core import Tree
from ..utils.datetimes import threshold_to_float
from ..utils.scalars import get_branch_categories
from .header import make_default_name
from .records import LAST_COLUMN, OTHER_COLUMNS, ColumnSchema, TableSchema


def build_attribute_schema(tree: Tree) -> TableSchema:
    """Return the largest threshold, or else the categories, of each attribute of ``tree``."""
    thresholds = defaultdict(list)
    categories: dict[Hashable, set[Hashable]] = defaultdict(set)
    for _, node, is_leaf in traverse_depth_first(tree):
        if "threshold" in node:
            thresholds[node["attribute"]].append(node["threshold"])
        elif not is_leaf:
            categories[node["attribute"]].update(*map(get_branch_categories, node["branches"]))
    schema = {name: ColumnSchema(categories=values) for name, values in categories.items()}
    for name, values in thresholds.items():
        largest = max(values, key=lambda value: abs(threshold_to_float(value, is_utc=False)))
        schema[name] = ColumnSchema(threshold=largest)
    return schema


def build_tree_schema(tree: Tree) -> TableSchema:
    """Return the schema of the split attributes and the target of ``tree``."""
    target_schema = ColumnSchema(categories=tree["counts"], is_categorical=True)
    return build_attribute_schema(tree) | {tree.get("target", LAST_COLUMN): target_schema}


def list_column_aliases(name: Hashable) -> list[str]:
    """Return the column names in a file that match ``name``, which may be a column index.

    A scored file escapes a name such as +x with an apostrophe.

    >>> list_column_aliases("+x"), list_column_aliases(0)
    (['+x', "'+x"], ['0', 'column 1'])
    """
    return [str(name), make_default_name(name) if type(name) is int else f"'{name}"]


def resolve_schema(column_names: list[str], schema: TableSchema) -> dict[str, ColumnSchema]:
    """Return the entry of ``schema`` that applies to each of a file's ``column_names``."""
    default = schema.get(OTHER_COLUMNS, ColumnSchema())
    schema_by_alias = {column_names[-1]: schema.get(LAST_COLUMN, default)}
    for name, column_schema in schema.items():
        for alias in list_column_aliases(name):
            schema_by_alias[alias] = column_schema
    return {name: schema_by_alias.get(name, default) for name in column_names}
