"""The intermediate values behind each score. The scores and decisions are the grower's own."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..preprocessing.encoding import MISSING_CODE, EncodedColumn, compute_threshold
from ..training.criterion import compute_impurities
from ..tree.nodes import Edge, compute_node_probabilities, traverse_depth_first
from ..tree.routing import get_routing
from ..utils.core import (
    TIE_TOLERANCE,
    Tree,
    get_children,
    list_internal_nodes,
    sum_counts,
)
from ..utils.scalars import get_branch_categories
from ..utils.type_aliases import BoolArray, BranchKey, FloatArray, IntArray
from .records import (
    MAX_CALCULATED_NODES,
    BinarySplit,
    NodeExplanation,
    RowLabels,
    SplitCalculation,
    Subset,
    count_shown,
    make_row_set,
)
from .trace import Candidate, NodeTrace, TrainingTrace, find_exclusion_reasons, make_candidate_node


class NodeRows(NamedTuple):
    """Training rows at a node."""

    trace: TrainingTrace
    labels: RowLabels  # of all training rows
    indices: IntArray  # (instance_count,) row indices
    weights: FloatArray  # (instance_count,)

    def select(self, mask: BoolArray) -> NodeRows:
        """Return the rows in the (instance_count,) ``mask``."""
        return NodeRows(self.trace, self.labels, self.indices[mask], self.weights[mask])


class Partition(NamedTuple):
    """How a candidate partitions the known rows. See SplitCalculation for the last three fields."""

    branch_indices: IntArray  # (instance_count,)
    alternatives: list[BinarySplit]
    alternative_count: int
    sorted_values: list[str]


def explain_nodes(trace: TrainingTrace, labels: RowLabels) -> list[NodeExplanation]:
    """Return the explanation of each node in preorder. The top ones include their calculations."""
    node_traces = {id(node_trace.node): node_trace for node_trace in trace.nodes}
    evaluated_ids = [
        node_id for node_id, node_trace in node_traces.items() if node_trace.candidates
    ]
    calculated_ids = set(evaluated_ids[:MAX_CALCULATED_NODES])
    probabilities = compute_node_probabilities(trace.tree, list_internal_nodes(trace.tree))
    explanations: dict[int, NodeExplanation] = {}
    for path, node, _ in reversed(list(traverse_depth_first(trace.tree))):
        children = [explanations[id(child)] for child in get_children(node)]
        explanation = NodeExplanation(node, path, children, probabilities[id(node)])
        if node_trace := node_traces.get(id(node)):  # an empty branch has no trace
            explanation = explanation._replace(
                stop_reason=node_trace.stop_reason, candidates=node_trace.candidates
            )
            if id(node) in calculated_ids:
                explanation = add_calculations(trace, labels, node_trace, explanation)
        explanations[id(node)] = explanation
    return list(reversed(explanations.values()))


def add_calculations(
    trace: TrainingTrace, labels: RowLabels, node_trace: NodeTrace, explanation: NodeExplanation
) -> NodeExplanation:
    """Return ``explanation`` with the calculation of each candidate."""
    rows = NodeRows(trace, labels, node_trace.rows, node_trace.weights)
    subset = summarize_rows(rows)
    path = explanation.path
    return explanation._replace(
        subset=subset,
        calculations=[calculate_split(rows, subset, each, path) for each in node_trace.candidates],
        exclusion_reasons=find_exclusion_reasons(trace, node_trace, path),
    )


def summarize_rows(rows: NodeRows) -> Subset:
    """Count the classes of ``rows``."""
    dataset = rows.trace.dataset
    class_sizes = np.bincount(dataset.y[rows.indices], rows.weights).tolist()
    counts = {label: size for label, size in zip(dataset.classes, class_sizes) if size}
    row_set = make_row_set(rows.labels, rows.indices, rows.weights)
    return Subset(row_set, counts, compute_impurity(rows.trace, class_sizes))


def compute_impurity(trace: TrainingTrace, class_sizes: list[float]) -> float:
    """Return the entropy or the Gini impurity, as the engine does even if id3.py is edited."""
    return compute_impurities(np.array(class_sizes), trace.params.criterion).item()


def calculate_split(
    rows: NodeRows, node_subset: Subset, candidate: Candidate, path: tuple[Edge, ...]
) -> SplitCalculation:
    """Return the intermediate values of the score of ``candidate``."""
    column = rows.trace.columns[candidate.attribute]
    is_missing = (column.codes[rows.indices] == MISSING_CODE) & (not rows.trace.params.is_mdl)
    missing = make_row_set(rows.labels, rows.indices[is_missing], rows.weights[is_missing])
    rows = rows.select(~is_missing)
    known = summarize_rows(rows) if missing.row_count else node_subset
    known_fraction = sum_counts(known.counts) / sum_counts(node_subset.counts)
    codes = column.codes[rows.indices]
    node = make_candidate_node(candidate, column, codes, path)
    partition_rows = partition_by_threshold if column.is_ordered else partition_by_category
    partition = partition_rows(rows, codes, candidate, node)
    keys = list(node["branches"])
    branches = [
        (Edge(node, key), summarize_rows(rows.select(partition.branch_indices == index)))
        for index, key in enumerate(keys[: count_shown(len(keys))])
    ]
    sizes = np.bincount(partition.branch_indices, rows.weights).tolist()
    return SplitCalculation(
        known=known,
        missing=missing,
        known_fraction=known_fraction,
        sorted_values=partition.sorted_values,
        alternatives=partition.alternatives,
        alternative_count=partition.alternative_count,
        branches=branches,
        sizes=sizes,
        children_impurity=known.impurity - candidate.gain / known_fraction,
        split_information=compute_impurities(np.array(sizes), "gain").item(),
    )


def partition_by_threshold(
    rows: NodeRows, codes: IntArray, candidate: Candidate, node: Tree
) -> Partition:
    """Partition at the best threshold, and score the others, or an evenly spaced sample of them."""
    column = rows.trace.columns[candidate.attribute]
    missing_goes_right = get_routing(node).missing_key == list(node["branches"])[-1]
    is_missing_on_right = (codes == MISSING_CODE) & missing_goes_right
    branch_indices = ((codes > candidate.low_code) | is_missing_on_right).astype(np.intp)
    if "threshold" not in node:
        return Partition(branch_indices, [], 0, [])
    known_codes = np.unique(codes[codes != MISSING_CODE])
    threshold_count = len(known_codes) - 1
    sample = np.linspace(0, threshold_count - 1, count_shown(threshold_count)).astype(int).tolist()
    alternatives = []
    best_index = known_codes.searchsorted(candidate.low_code, "right") - 1
    for index in sorted({*sample, best_index}):
        low_code, high_code = known_codes[index : index + 2].tolist()
        threshold = compute_threshold(column, low_code, high_code)
        alternatives += score_binary_split(
            rows, threshold, (codes > low_code) | is_missing_on_right
        )
    shown_codes = known_codes[: count_shown(len(known_codes))].tolist()
    sorted_values = [format_code(column, code) for code in shown_codes]
    return Partition(branch_indices, alternatives, threshold_count, sorted_values)


def format_code(column: EncodedColumn, code: int) -> str:
    """Return the number or the time of ``code`` as text. A time has the format of a threshold."""
    is_numeric = column.reference_time is None
    value = column.values[code] if is_numeric else compute_threshold(column, code, code)
    return str(value).removesuffix(".0")


def partition_by_category(
    rows: NodeRows, codes: IntArray, candidate: Candidate, node: Tree
) -> Partition:
    """Partition by category or by subset. For subsets, also score one-versus-rest splits."""
    present_codes, category_indices = np.unique(codes, return_inverse=True)
    if len(present_codes) == len(node["branches"]):  # there is no alternative
        return Partition(category_indices, [], 0, [])
    column = rows.trace.columns[candidate.attribute]
    categories = [column.values[code] for code in present_codes.tolist()]
    left_categories = {None, *get_branch_categories(next(iter(node["branches"])))}
    is_right = np.array([category not in left_categories for category in categories], np.intp)
    alternatives = []
    for index, category in enumerate(categories[: count_shown(len(categories))]):
        alternatives += score_binary_split(rows, category, category_indices != index)
    return Partition(is_right[category_indices], alternatives, len(categories), [])


def score_binary_split(rows: NodeRows, value: BranchKey, is_right: BoolArray) -> list[BinarySplit]:
    """Return the split by the (instance_count,) mask ``is_right``, or [] below min_rows."""
    dataset = rows.trace.dataset
    keys = dataset.y[rows.indices] * 2 + is_right
    counts = np.bincount(keys, rows.weights, 2 * len(dataset.classes)).tolist()
    branch_counts = [counts[::2], counts[1::2]]
    sizes: list[float] = list(map(sum, branch_counts))
    if min(sizes) < rows.trace.params.min_rows * (1 - TIE_TOLERANCE):
        return []
    impurities = [compute_impurity(rows.trace, class_sizes) for class_sizes in branch_counts]
    children_impurity = (sizes[0] * impurities[0] + sizes[1] * impurities[1]) / sum(sizes)
    return [BinarySplit(value, sizes, impurities, children_impurity)]
