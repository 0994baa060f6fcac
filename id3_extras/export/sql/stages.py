"""A query as a chain of stages, each of which adds named columns to a row.

They are the text of its cells, their values, the node at which the row stops, the probabilities,
and last the outputs. So each expression is written, and computed, only once.
"""

from __future__ import annotations

from typing import TypeAlias

from toolz import valmap

from ...tree.nodes import compute_node_probabilities, list_leaves
from ...utils.core import TIE_TOLERANCE, Tree, get_children, list_internal_nodes, sort_values
from ...utils.type_aliases import Scalar
from .dialects import SqlDialect, format_double, quote_literal
from .nodes import TestsById, format_node_number, format_tests, format_weighted_sum
from .values import build_values

Stage: TypeAlias = dict[str, str]  # the expression of each new column, by name

NODE = "id3_node"  # the rule number of a leaf; higher for an internal node; NULL if distributed
IS_READABLE = "id3_is_readable"
MAX_SCORE = "id3_max_score"
SUM_SCALE = "1e11"  # a sum is rounded to the inverse of this, so that it is between 0 and 1


def build_stages(tree: Tree, dialect: SqlDialect) -> list[Stage]:
    """Return the stages. The last has the rule, the label, and the probabilities in class order."""
    values = build_values(tree, dialect)
    internal_nodes = list_internal_nodes(tree)
    tests = {
        id(node): format_tests(tree, node, values[node["attribute"]]) for node in internal_nodes
    }
    leaves = list_leaves(tree)
    final_nodes = leaves + [node for node in internal_nodes if tests[id(node)].can_stop]
    numbers = {id(node): number for number, node in enumerate(final_nodes, start=1)}
    names = {label: f"id3_p_{index}" for index, label in enumerate(tree["counts"])}
    probabilities = format_probabilities(tree, tests, final_nodes, dialect)
    scores = format_scores(tree, names)
    outputs = [
        f"CASE WHEN {NODE} <= {len(leaves)} THEN {NODE} END",
        format_label(scores, final_nodes, dialect),
        *(names[label] for label in sort_values(names)),
    ]
    is_readable = " AND ".join(value.is_readable for value in values.values()) or "TRUE"
    stages = [
        {value.cell.text_name: value.text for value in values.values()},
        {value.cell.name: value.value for value in values.values()},
        {
            IS_READABLE: f"CASE WHEN {is_readable} THEN TRUE END",  # SQLite short-circuits in CASE
            NODE: format_node_number(tree, tests, numbers),
        },
        {names[label]: probability for label, probability in probabilities.items()},
        {MAX_SCORE: f"{dialect.maximum_function}(0, {', '.join(scores.values())})"},
        {
            f"id3_output_{index}": f"CASE WHEN {IS_READABLE} THEN {output} END"
            for index, output in enumerate(outputs)
        },
    ]
    return list(filter(None, stages))  # a single leaf reads no cell


def format_probabilities(
    tree: Tree, tests: TestsById, final_nodes: list[Tree], dialect: SqlDialect
) -> dict[Scalar, str]:
    """Return the expression for the probability of each class."""
    internal_nodes = list_internal_nodes(tree)
    node_probabilities = compute_node_probabilities(tree, internal_nodes)
    for node in internal_nodes:  # an empty branch predicts as its parent does
        empty_children = [child for child in get_children(node) if not child["counts"]]
        node_probabilities |= dict.fromkeys(map(id, empty_children), node_probabilities[id(node)])
    can_distribute = any(node_tests.is_distributed for node_tests in tests.values())

    def format_probability(label: Scalar) -> str:
        by_node = valmap(lambda by_class: float(by_class.get(label, 0)), node_probabilities)
        literals = [format_double(by_node[id(node)]) for node in final_nodes]
        fallback = "NULL"
        if can_distribute:
            weighted_sum = format_weighted_sum(tree, tests, by_node)
            fallback = f"ABS(ROUND({SUM_SCALE} * ({weighted_sum}))) / {SUM_SCALE}"
        return f"CAST({format_node_lookup(literals, fallback, dialect)} AS DOUBLE PRECISION)"

    return {label: format_probability(label) for label in tree["counts"]}


def format_scores(tree: Tree, probability_names: dict[Scalar, str]) -> dict[Scalar, str]:
    """Return each class's probability times any class weight."""
    if "class_weights" not in tree:
        return probability_names
    weights = tree["class_weights"]
    largest = max(weights.values())
    return {
        label: f"{name} * {format_double(weights[label] / largest)}"
        for label, name in probability_names.items()
    }


def format_label(scores: dict[Scalar, str], final_nodes: list[Tree], dialect: SqlDialect) -> str:
    """Return the label of the row's node, or else the first class that has the highest score."""
    has_mixed_types = len({isinstance(label, str) for label in scores}) > 1
    literals = {
        label: quote_literal(str(label) if has_mixed_types else label, dialect) for label in scores
    }
    cases = [
        f"WHEN {score} >= {MAX_SCORE} - {format_double(TIE_TOLERANCE)} THEN {literals[label]}"
        for label, score in scores.items()
    ]
    node_labels = [literals[node["label"]] for node in final_nodes]
    return format_node_lookup(node_labels, f"CASE {' '.join(cases)} END", dialect)


def format_node_lookup(literals: list[str], fallback: str, dialect: SqlDialect) -> str:
    """Return the one of ``literals`` that has the row's node number, or else ``fallback``."""
    if dialect.look_up:
        item = dialect.look_up.format(items=", ".join(literals), index=NODE)
        return f"CASE WHEN {NODE} IS NULL THEN {fallback} ELSE {item} END"
    cases = [f"WHEN {number} THEN {literal}" for number, literal in enumerate(literals, start=1)]
    return f"CASE {NODE} {' '.join(cases)} ELSE {fallback} END"
