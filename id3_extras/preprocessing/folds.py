"""Reproducible assignment of rows to the folds of cross-validation."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..utils.type_aliases import IntArray

FOLD_SEED = 0


def assign_folds(labels: pd.Series, groups: pd.Series | None, fold_count: int) -> IntArray:
    """Return the (row_count,) fold indices. Rows with the same value of ``groups`` share a fold.

    Each class is shuffled and assigned round-robin. A group has the class of its first row.

    >>> fold_indices = assign_folds(pd.Series(list("aaabbb")), groups=None, fold_count=3)
    >>> np.sort(fold_indices.reshape(2, 3)).tolist()
    [[0, 1, 2], [0, 1, 2]]
    """
    if groups is not None:
        group_codes, _ = pd.factorize(groups, use_na_sentinel=False)
        _, first_rows = np.unique(group_codes, return_index=True)
        return assign_folds(labels.iloc[first_rows], None, fold_count).take(group_codes)
    permutation = np.random.RandomState(FOLD_SEED).permutation(len(labels))
    class_codes, _ = pd.factorize(labels)
    order = np.lexsort((permutation, class_codes))
    return order.argsort() % fold_count
