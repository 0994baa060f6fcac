"""The entry point of this layer: growth, followed by the pruning that max_leaves asks for."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pandas as pd

from ..preprocessing.dataset import Dataset
from ..preprocessing.identifiers import warn_on_suspected_identifiers
from ..preprocessing.parameters import TreeParams
from ..preprocessing.preparation import prepare_training
from ..utils.core import Tree
from .best_first import prune_best_first
from .grower import LevelTrace, grow_tree


def fit_tree(
    dataset: Dataset, params: TreeParams, on_level: Callable[[LevelTrace], None] | None = None
) -> Tree:
    """Train a tree, and warn if it splits on a suspected identifier."""
    tree = grow_tree(dataset, params, on_level)
    if params.max_leaves is not None:
        tree = prune_best_first(tree, params.max_leaves)
    warn_on_suspected_identifiers(tree, dataset.suspected_identifiers)
    return tree


def prepare_fit(data: pd.DataFrame, target: Hashable, **options: Any) -> tuple[Dataset, TreeParams]:
    """Return prepare_training for the estimator or the command line.

    Unlike in build_tree, weights that vary and are not frequencies make a "weighted" tree under any
    criterion.
    """
    if callable(options.get("criterion")):
        raise ValueError("criterion must be a name here; only build_tree accepts a function")
    dataset, params = prepare_training(data, target, **options)
    has_varying_weights = not dataset.has_frequency_weights and np.ptp(dataset.sample_weight)
    if dataset.class_weight is None and has_varying_weights:
        dataset = dataset._replace(class_weight=np.ones(len(dataset.classes)))
    return dataset, params
