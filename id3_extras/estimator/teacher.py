"""The teacher model of distillation: scikit-learn's gradient boosting, on the encoded columns."""

from __future__ import annotations

import numpy as np

from ..preprocessing.dataset import Dataset
from ..preprocessing.encoding import MISSING_CODE, EncodedColumn
from ..utils.runtime import import_optional
from ..utils.type_aliases import FloatArray

MIN_LEAF_ROW_COUNT = 15
# Small and strongly regularized, so that its probabilities for its own training rows generalize.
TEACHER_PARAMS = {
    "max_iter": 60,
    "max_leaf_nodes": 5,
    "min_samples_leaf": MIN_LEAF_ROW_COUNT,
    "l2_regularization": 10,
    "max_features": 0.5,
    "early_stopping": False,
    "random_state": 0,
}
MAX_CATEGORY_COUNT = 250  # scikit-learn accepts 255


def compute_soft_labels(dataset: Dataset, weights: FloatArray) -> FloatArray:
    """Fit the teacher with (row_count,) ``weights``. Return its probabilities for the same rows."""
    teacher = import_optional("sklearn.ensemble", "scikit-learn").HistGradientBoostingClassifier(
        categorical_features=[not column.is_ordered for column in dataset.columns], **TEACHER_PARAMS
    )
    features = np.array([encode_feature(column) for column in dataset.columns]).T
    probabilities = np.zeros((len(dataset.y), len(dataset.classes)))
    # OpenMP threads busy-wait, which is many times slower if another process occupies a core.
    with import_optional("threadpoolctl").threadpool_limits(1, user_api="openmp"):
        teacher.fit(features, dataset.y, sample_weight=weights if np.ptp(weights) else None)
        probabilities[:, teacher.classes_] = teacher.predict_proba(features)
    return probabilities


def encode_feature(column: EncodedColumn) -> FloatArray:
    """Return the (row_count,) codes as floats, with NaN for a missing value or a rare category."""
    if not column.codes.any():  # scikit-learn rejects a column without values
        return np.zeros(len(column.codes))
    values = np.arange(column.bin_count, dtype=float)
    values[MISSING_CODE] = np.nan
    if not column.is_ordered:
        row_counts = np.bincount(column.codes, minlength=column.bin_count)
        row_counts[MISSING_CODE] = 0
        values[(-row_counts).argsort(kind="stable")[MAX_CATEGORY_COUNT:]] = np.nan
    return values.take(column.codes)
