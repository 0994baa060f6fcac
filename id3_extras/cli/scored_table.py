"""A scored table: the rows of --predict, with their predictions, conditions and rule numbers."""

import warnings
from collections.abc import Iterator

import pandas as pd

from ..backend import predict
from ..export.paths import format_paths, map_path_ends
from ..export.text import format_percent, make_unique_name
from ..prediction.path_ends import PathEnds, find_path_ends, list_rule_ranges
from ..prediction.predictor import predict_all
from ..utils.core import Tree, UnseenCategoryWarning

PROBABILITY_DECIMAL_COUNT = 6
MAX_CHUNK_CELL_COUNT = 2**22  # cells of a scored CSV file that are in memory at once


def iterate_scored_chunks(
    tree: Tree, data: pd.DataFrame, cells: pd.DataFrame
) -> Iterator[pd.DataFrame]:
    """Yield the rows of ``cells`` in chunks, with the predictions for ``data`` joined by index."""
    class_count = len(tree["counts"])
    chunk_row_count = max(1, MAX_CHUNK_CELL_COUNT // (class_count + len(cells.columns)))
    has_several_chunks = len(cells) > chunk_row_count
    if has_several_chunks:
        predict(tree, data)  # gives one warning per column, with the row count of all chunks
    for start in range(0, len(cells), chunk_row_count):
        chunk = cells.iloc[start : start + chunk_row_count]
        with warnings.catch_warnings():
            if has_several_chunks:
                warnings.simplefilter("ignore", UnseenCategoryWarning)
            predictions = build_prediction_columns(tree, data[data.index.isin(chunk.index)])
        predictions = predictions.rename(columns=lambda name: make_unique_name(name, cells.columns))
        yield chunk.join(predictions)


def build_prediction_columns(tree: Tree, data: pd.DataFrame) -> pd.DataFrame:
    """Return each row's predicted class, class probabilities, condition and rule."""
    labels, probabilities, terminals = predict_all(tree, data)
    labels = labels.astype(object)  # or joining with an empty row would convert integers to floats
    probabilities = probabilities.round(PROBABILITY_DECIMAL_COUNT).rename(columns="P({})".format)
    ends = find_path_ends(tree, data, terminals)
    conditions = pd.Series(format_paths(tree, ends), data.index, object, name="condition")
    rule_column = build_rule_column(tree, ends).set_axis(data.index)
    return pd.concat([labels, probabilities, conditions, rule_column], axis=1)


def build_rule_column(tree: Tree, ends: PathEnds) -> pd.Series:
    """Return each row's 1-based rule number, or a description if it matches no single rule."""
    rule_ranges = list_rule_ranges(tree, ends.nodes)

    def describe_rule(node_index: int, fraction: float) -> int | str:
        node, rule_range = ends.nodes[node_index], rule_ranges[node_index]
        if fraction < 1:
            percentage = format_percent(fraction)
            return f"distributed over branches: {percentage} to {format_rule_range(rule_range)}"
        if "branches" in node:
            return f"unseen category in {node['attribute']}: {format_rule_range(rule_range)}"
        return rule_range.start + 1

    return pd.Series(map_path_ends(describe_rule, ends), dtype=object, name="rule")


def format_rule_range(rule_indices: range) -> str:
    """Describe 0-based ``rule_indices`` with 1-based rule numbers.

    >>> format_rule_range(range(2, 3)), format_rule_range(range(2, 7))
    ('rule 3', 'rules 3 to 7 together')
    """
    if len(rule_indices) == 1:
        return f"rule {rule_indices.stop}"
    return f"rules {rule_indices.start + 1} to {rule_indices.stop} together"
