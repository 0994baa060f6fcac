"""The public measures of id3.py for one attribute, computed as its candidate at the root."""

from ..preprocessing.dataset import Dataset
from ..preprocessing.encoding import MISSING_CODE, compute_threshold
from ..preprocessing.parameters import TreeParams
from ..utils.core import Counts
from ..utils.segments import divide_or_zero, sum_by_segment
from ..utils.type_aliases import Threshold
from .frontier import make_root_frontier
from .histogram import BINARY_BIN_COUNT
from .splitter import evaluate_batch


def count_classes(dataset: Dataset) -> Counts:
    """Return the weighted row count of each class."""
    return dict(zip(dataset.classes, sum_by_segment(dataset.y, dataset.sample_weight).tolist()))


def compute_measure(dataset: Dataset, name: str) -> float:
    """Return the result of the id3.py function ``name`` for the only attribute of ``dataset``."""
    params = TreeParams("gini" if name == "gini_index" else "gain")
    statistics, _ = evaluate_batch(dataset, make_root_frontier(dataset), [0], params)
    measures = {
        "conditional_entropy": statistics.children_impurity,
        "gini_index": statistics.children_impurity,
        "gain": statistics.gain,
        "gain_ratio": divide_or_zero(statistics.gain, statistics.split_information),
    }
    return float(measures[name].item())


def find_root_threshold(dataset: Dataset) -> Threshold:
    """Return the best threshold of the only attribute of ``dataset``."""
    [attribute] = dataset.attributes
    [column] = dataset.columns
    if not column.is_ordered or column.bin_count < BINARY_BIN_COUNT:
        raise ValueError(f"attribute must be numeric with 2 or more values, got {attribute!r}")
    _, split = evaluate_batch(dataset, make_root_frontier(dataset), [0], TreeParams())
    if split.low_code.item() == MISSING_CODE:  # there is one class, so all thresholds tie
        return compute_threshold(column, 1, 2)
    return compute_threshold(column, split.low_code.item(), split.high_code.item())
