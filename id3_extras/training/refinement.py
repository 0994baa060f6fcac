"""Exact thresholds for binned attributes.

The bins of an attribute only shortlist a split. If that split is the best of its node, the values
in the two bins next to it, its window, are searched exactly, and the best split is selected again.
"""

from __future__ import annotations

import numpy as np

from ..preprocessing.dataset import Dataset, replace_columns
from ..preprocessing.encoding import MISSING_CODE, EncodedColumn, compute_numeric_threshold
from ..preprocessing.parameters import TreeParams
from ..utils.segments import filter_records
from ..utils.type_aliases import IntArray
from .frontier import Frontier, gather_codes, gather_numbers, select_nodes
from .splitter import SplitCandidates, evaluate_batch, mark_best_candidates, store_scores

BELOW_WINDOW_CODE = 1


def refine_candidates(dataset: Dataset, candidates: SplitCandidates, params: TreeParams) -> None:
    """Refine, in place, each binned candidate that is the best of its node or has few bins."""
    is_binned = np.array([column.is_binned for column in dataset.columns], bool)
    is_coarse = np.tile(is_binned[:, None], candidates.frontier.node_count)
    while is_coarse.any():
        is_needed = candidates.has_few_bins | mark_best_candidates(candidates, params)
        is_pending = is_coarse & is_needed
        nodes = np.flatnonzero(is_pending.any(axis=0))
        if not len(nodes):
            return
        attributes = is_pending[:, nodes].argmax(axis=0)
        search_windows(dataset, candidates, attributes, nodes, params)
        is_coarse[attributes, nodes] = False


def search_windows(
    dataset: Dataset,
    candidates: SplitCandidates,
    attributes: IntArray,
    nodes: IntArray,
    params: TreeParams,
) -> None:
    """Store the exact split of one of ``attributes`` at each of ``nodes`` in ``candidates``."""
    index = (attributes, nodes)
    has_few_bins = candidates.has_few_bins[index]  # then all of them are the window
    first_codes = np.where(has_few_bins, 1, candidates.low_code[index].clip(min=1))
    last_codes = np.where(has_few_bins, np.iinfo(np.uint8).max, candidates.high_code[index])
    frontier = select_nodes(candidates.frontier, nodes)
    windows = encode_windows(dataset, frontier, attributes, first_codes, last_codes)
    window_dataset = replace_columns(dataset, ["windows"], [windows])
    statistics, split = evaluate_batch(window_dataset, frontier, [0], params)
    store_scores(candidates, index, statistics, split, dataset.columns[attributes[0]], params)
    # Convert the codes of the windows to thresholds, and to the bins that contain them.
    for attribute, node in zip(attributes.tolist(), nodes.tolist()):
        low_code = candidates.low_code[attribute, node]
        threshold = np.nan
        if low_code > MISSING_CODE:
            upper_edges = np.asarray(dataset.columns[attribute].values)
            low = float(windows.values[low_code])
            high = float(windows.values[candidates.high_code[attribute, node]])
            threshold = compute_numeric_threshold(low, high, upper_edges.dtype)
            candidates.low_code[attribute, node] = 1 + upper_edges[1:].searchsorted(threshold)
        candidates.threshold[attribute, node] = threshold


def encode_windows(
    dataset: Dataset,
    frontier: Frontier,
    attributes: IntArray,
    first_codes: IntArray,
    last_codes: IntArray,
) -> EncodedColumn:
    """Return a column with each row's value for its node's attribute. Arrays are (node_count,).

    A value in the node's window has its own code. All lower values share one, as do all higher.
    """
    instances = frontier.instances
    bins = gather_codes(dataset, attributes, instances)
    is_above = bins > last_codes.astype(bins.dtype).take(instances.node)
    is_inside = ~is_above & (bins >= first_codes.astype(bins.dtype).take(instances.node))
    inside = filter_records(instances, is_inside)
    values, ranks = np.unique(gather_numbers(dataset, attributes, inside), return_inverse=True)
    values = np.concatenate(([np.nan, -np.inf], values, [np.inf]))
    codes = np.zeros(len(dataset.y), np.min_scalar_type(len(values)))
    above_codes = is_above * codes.dtype.type(len(values) - 1)
    below_codes = bins > MISSING_CODE  # True is BELOW_WINDOW_CODE, and False is MISSING_CODE
    codes[instances.row] = np.maximum(above_codes, below_codes)
    codes[inside.row] = BELOW_WINDOW_CODE + 1 + ranks
    return EncodedColumn(codes, values, is_ordered=True)
