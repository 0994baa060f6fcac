"""The nodes at one depth with their rows, and the step to the next depth.

To split all nodes of a frontier, each row looks up its branch, and each branch with at least one
row becomes a node of the next frontier. A row with a missing value is copied to every branch as a
fractional instance, with a part of its weight (section 4.4.2).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..preprocessing.dataset import Dataset
from ..preprocessing.encoding import MISSING_CODE
from ..preprocessing.parameters import TreeParams
from ..tree.routing import MAX_EXACT_ROW_COUNT
from ..utils.core import TIE_TOLERANCE
from ..utils.segments import (
    concatenate_ranges,
    concatenate_records,
    factorize_keys,
    filter_records,
    get_segment_ids,
    sum_by_segment,
)
from ..utils.type_aliases import FloatArray, IntArray
from .criterion import compute_total_entropies
from .histogram import LEFT, RIGHT, HistogramShape, SparseHistogram, build_histogram, sort_keys
from .splits import BestSplits
from .thresholds import assign_branches

# A fractional instance is dropped below min(row_count × the first, the second) of its row's weight.
MIN_FRACTION_PER_ROW = 1e-6
MAX_MIN_FRACTION = 0.04
FRACTION_DECIMALS = 9  # branch fractions that agree to this many decimals tie


class Instances(NamedTuple):
    """Rows, or fractions of rows, with their nodes. Each field is (instance_count,)."""

    row: IntArray  # row index; a row with a missing value can occur at several nodes
    node: IntArray  # node index
    weight: FloatArray


class Frontier(NamedTuple):
    """Nodes of one depth, numbered from 0."""

    depth: int
    node_weights: FloatArray  # (node_count,) weighted row count
    instances: Instances
    has_unit_weights: bool  # every instance has weight 1

    @property
    def node_count(self) -> int:
        """Return the number of nodes."""
        return len(self.node_weights)


class NodeStatistics(NamedTuple):
    """The class counts of a frontier. Arrays are (node_count,)."""

    histogram: SparseHistogram  # the counts that the tree stores; its candidate is the node index
    class_count: IntArray
    weight: FloatArray  # weighted row count
    total_entropy: FloatArray  # row count × entropy, ignoring weights that are not frequencies
    weighted_total_entropy: FloatArray  # the same, from ``histogram``


class ChildLinks(NamedTuple):
    """The edges from the splits of a frontier to the next one. Each field is (child_count,)."""

    split: IntArray  # index into BestSplits, in ascending order
    branch: IntArray  # a category code, LEFT or RIGHT


class Level(NamedTuple):
    """What is kept of a frontier to build the tree. Its instances would take too much memory."""

    statistics: NodeStatistics
    splits: BestSplits
    links: ChildLinks


def make_root_frontier(dataset: Dataset) -> Frontier:
    """Return the frontier with all rows at one node."""
    row_count = len(dataset.y)
    weights = dataset.sample_weight
    instances = Instances(np.arange(row_count), np.zeros(row_count, np.intp), weights)
    return Frontier(0, weights.sum(keepdims=True), instances, bool((weights == 1).all()))


def select_nodes(frontier: Frontier, nodes: IntArray) -> Frontier:
    """Keep the ascending indices ``nodes`` and their instances, and renumber them from 0."""
    if len(nodes) == frontier.node_count:
        return frontier
    new_indices = np.full(frontier.node_count, -1)
    new_indices[nodes] = np.arange(len(nodes))
    instances = frontier.instances._replace(node=new_indices.take(frontier.instances.node))
    instances = filter_records(instances, instances.node >= 0)
    return frontier._replace(node_weights=frontier.node_weights.take(nodes), instances=instances)


def compute_node_statistics(dataset: Dataset, frontier: Frontier) -> NodeStatistics:
    """Count the rows of each class at each node."""

    def count_classes(weights: FloatArray | None) -> SparseHistogram:
        keys = frontier.instances.node * shape.class_count
        keys += dataset.y.take(frontier.instances.row)
        return build_histogram(sort_keys(keys, weights, shape), shape)

    def compute_entropies(counts: SparseHistogram) -> FloatArray:
        return compute_total_entropies(counts.candidate, counts.weight, frontier.node_count)

    shape = HistogramShape(frontier.node_count, 1, len(dataset.classes))
    histogram = count_classes(None if frontier.has_unit_weights else frontier.instances.weight)
    entropies = weighted_entropies = compute_entropies(histogram)
    if dataset.class_weight is not None:
        if not dataset.has_frequency_weights:
            entropies = compute_entropies(count_classes(weights=None))
        class_weights = dataset.class_weight.take(histogram.y)
        histogram = histogram._replace(weight=histogram.weight * class_weights)
        weighted_entropies = compute_entropies(histogram)
    class_counts = np.bincount(histogram.candidate)
    return NodeStatistics(
        histogram, class_counts, frontier.node_weights, entropies, weighted_entropies
    )


def apply_splits(
    dataset: Dataset, frontier: Frontier, splits: BestSplits, codes: IntArray, params: TreeParams
) -> tuple[ChildLinks, Frontier]:
    """Partition a frontier with one node per split, and return the next frontier.

    ``codes`` is (instance_count,), and has each instance's code for the attribute of its split.
    """
    instances = frontier.instances
    if not len(instances.row):
        no_links = ChildLinks(splits.node, splits.node)
        return no_links, Frontier(frontier.depth + 1, np.zeros(0), instances, True)
    is_distributed = np.zeros(len(codes), bool) if params.is_mdl else codes == MISSING_CODE
    missing = filter_records(instances, is_distributed)
    if len(missing.row):
        instances = filter_records(instances, ~is_distributed)
        codes = codes[~is_distributed]
    branches = look_up_branches(dataset, splits, instances, codes)
    links, children = create_children(instances.node, branches)
    instances = instances._replace(node=children)
    if len(missing.row):
        fractions = compute_branch_fractions(instances, links)
        min_weights = compute_min_fractional_weights(dataset, missing)
        distributed = distribute_missing(missing, fractions, links, min_weights)
        instances = concatenate_records([instances, distributed])
    node_weights = sum_by_segment(instances.node, instances.weight)
    has_unit_weights = frontier.has_unit_weights and not len(missing.row)
    return links, Frontier(frontier.depth + 1, node_weights, instances, has_unit_weights)


def gather_codes(dataset: Dataset, attributes: IntArray, instances: Instances) -> IntArray:
    """Return each instance's code for its node's attribute. ``attributes`` is (node_count,)."""
    indices = (attributes * len(dataset.y)).take(instances.node)
    indices += instances.row
    codes: IntArray = dataset.joint_codes.take(indices) // len(dataset.classes)
    return codes


def look_up_branches(
    dataset: Dataset, splits: BestSplits, instances: Instances, codes: IntArray
) -> IntArray:
    """Return the (instance_count,) branches: the ``codes`` themselves, or LEFT and RIGHT."""
    split_indices = instances.node
    is_ordered = np.array([column.is_ordered for column in dataset.columns]).take(splits.attribute)
    branches = codes
    if len(splits.subsets.code):
        bin_count = int(splits.subsets.code.max()) + 1
        right = filter_records(splits.subsets, splits.subsets.branch == RIGHT)
        right_keys = right.node * bin_count + right.code
        branches = LEFT + np.isin(split_indices * bin_count + codes, right_keys)
    if not is_ordered.any():
        return branches
    low_codes = splits.low_code.astype(codes.dtype).take(split_indices)
    sides = assign_branches(codes, low_codes)
    if splits.missing_branch.any():
        sides = np.where(codes == MISSING_CODE, splits.missing_branch.take(split_indices), sides)
    return sides if is_ordered.all() else np.where(is_ordered.take(split_indices), sides, branches)


def create_children(split_indices: IntArray, branches: IntArray) -> tuple[ChildLinks, IntArray]:
    """Number the distinct (split, branch) pairs. Return them, and each instance's child index.

    >>> links, children = create_children(np.array([1, 0, 1]), branches=np.array([2, 3, 1]))
    >>> links.split.tolist(), links.branch.tolist(), children.tolist()
    ([0, 1, 1], [3, 1, 2], [2, 0, 1])
    """
    bin_count = int(branches.max()) + 1
    child_keys, children = factorize_keys(split_indices * bin_count + branches)
    return ChildLinks(*np.divmod(child_keys, bin_count)), children


def compute_branch_fractions(known: Instances, links: ChildLinks) -> FloatArray:
    """Return the (child_count,) fractions |Dv|/|D| of each parent's known rows."""
    child_weights = sum_by_segment(known.node, known.weight)
    return child_weights / sum_by_segment(links.split, child_weights).take(links.split)


def compute_min_fractional_weights(dataset: Dataset, missing: Instances) -> FloatArray:
    """Return, for each instance, the weight below which a fraction of it is dropped."""
    row_count = dataset.sample_weight.sum() / dataset.unit_weight
    if row_count <= MAX_EXACT_ROW_COUNT:
        return np.zeros(len(missing.row))
    min_fraction = min(float(row_count) * MIN_FRACTION_PER_ROW, MAX_MIN_FRACTION)
    return min_fraction * dataset.sample_weight.take(missing.row)


def distribute_missing(
    missing: Instances, fractions: FloatArray, links: ChildLinks, min_weights: FloatArray
) -> Instances:
    """Distribute each instance over its node's children, by the (child_count,) ``fractions``.

    Fractional instances would multiply exponentially with depth. So a child that would get less
    than the (instance_count,) ``min_weights`` gets nothing, and the rest is renormalized. The
    largest child always gets its fraction.

    >>> missing = Instances(row=np.array([7]), node=np.array([0]), weight=np.array([1.0]))
    >>> links = ChildLinks(split=np.array([0, 0, 0]), branch=np.array([1, 2, 3]))
    >>> fractions = np.array([0.2, 0.2, 0.6])
    >>> result = distribute_missing(missing, fractions, links, min_weights=np.array([0.1]))
    >>> result.node.tolist(), result.weight.round(2).tolist()
    ([2, 0, 1], [0.6, 0.2, 0.2])
    >>> result = distribute_missing(missing, fractions, links, min_weights=np.array([0.3]))
    >>> result.node.tolist(), result.weight.tolist()
    ([2], [1.0])
    """
    # Sort each split's children by descending fraction. An instance goes to a prefix of them.
    child_keys = make_child_sort_keys(links.split, fractions.round(FRACTION_DECIMALS))
    sorted_children = child_keys.argsort(kind="stable")
    starts = links.split.searchsorted(missing.node)
    min_fractions = np.minimum(min_weights / missing.weight, 1)
    cutoff_keys = make_child_sort_keys(missing.node, min_fractions)
    ends = child_keys.take(sorted_children).searchsorted(cutoff_keys + TIE_TOLERANCE)
    copy_counts = np.maximum(ends - starts, 1)
    # Copy each instance once per child in its prefix, and renormalize the fractions.
    sources = get_segment_ids(copy_counts)
    children = sorted_children.take(concatenate_ranges(starts, copy_counts))
    copy_fractions = fractions.take(children)
    copy_fractions /= sum_by_segment(sources, copy_fractions).take(sources)
    weights = missing.weight.take(sources) * copy_fractions
    return Instances(missing.row.take(sources), children, weights)


def make_child_sort_keys(split_indices: IntArray, fractions: FloatArray) -> FloatArray:
    """Return keys that sort by split index, and then by descending fraction."""
    return 2 * split_indices - fractions  # fractions are at most 1, so splits cannot overlap
