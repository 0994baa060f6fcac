"""``ID3Classifier``: a scikit-learn estimator, with the MDL criterion by default."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..prediction import predictor
from ..prediction.path_ends import find_path_ends, list_rule_ranges
from ..prediction.traversal import TraversedBatch, traverse_frame
from ..prediction.tree_arrays import TreeArrays
from ..training.fitting import fit_tree, prepare_fit
from ..tree.nodes import add_class_weights, balance_classes, compute_importances
from ..tree.serialization import from_json, to_json
from ..utils.datetimes import to_numeric_column
from ..utils.runtime import make_import_error
from ..utils.scalars import to_python_scalar
from ..utils.type_aliases import FloatArray, IntArray
from ..utils.validation import check_choice, check_weights
from .distillation import distill_tree

try:
    import narwhals as nw
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import Tags, check_array, column_or_1d
    from sklearn.utils.class_weight import compute_class_weight
    from sklearn.utils.multiclass import type_of_target
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise make_import_error('"scikit-learn>=1.6" narwhals') from error

NO_RULE = -1


class ID3Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A decision tree classifier for frames with text, numbers, dates and missing values.

    criterion, two_way, max_depth, min_rows, attributes  as for ``build_tree``
    max_leaves    prune best-first to this many leaves; None for no limit
    class_weight  "balanced", or a weight for each class; it affects predictions, but not splits
    distill       try a tree that imitates gradient boosting; max_leaves then defaults to 15

    Fitting sets ``tree_``, which ``id3.plot`` and the other functions accept, ``classes_`` and
    ``feature_importances_``.

    >>> import id3
    >>> data = id3.watermelon()
    >>> model = ID3Classifier(max_leaves=2).fit(data.drop(columns="好瓜"), data["好瓜"])
    >>> id3.outline(model.tree_)
    {'纹理': {('稍糊', '模糊'): '否', ('清晰',): '是'}}
    """

    EXPECTED_FAILED_CHECKS = {  # for expected_failed_checks= in scikit-learn's estimator checks
        "check_sample_weight_equivalence_on_dense_data": (
            "a weight changes the class proportions, whereas a repeated row also increases the "
            "sample size that MDL pruning uses"
        ),
    }

    def __init__(
        self,
        criterion: str = "mdl",
        two_way: bool = True,
        max_leaves: int | None = None,
        max_depth: int | None = None,
        min_rows: float | str | None = None,
        class_weight: str | dict[Any, float] | None = None,
        attributes: Sequence[Hashable] | None = None,
        distill: bool = False,
    ) -> None:
        """Store the parameters unchanged, as scikit-learn's clone requires."""
        self.criterion = criterion
        self.two_way = two_way
        self.max_leaves = max_leaves
        self.max_depth = max_depth
        self.min_rows = min_rows
        self.class_weight = class_weight
        self.attributes = attributes
        self.distill = distill

    def fit(
        self, X: pd.DataFrame | ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> ID3Classifier:
        """Train the tree. ``y`` and ``sample_weight`` are matched to the rows by position."""
        self.__dict__.pop("tree_", None)  # if this call fails, the estimator is not fitted
        X = convert_to_pandas(X)
        y = convert_to_pandas(y)
        data = make_frame(X)
        is_frame = isinstance(X, pd.DataFrame)
        self._numeric_text_columns = [] if is_frame else find_numeric_text_columns(data)
        convert_numeric_text(data, self._numeric_text_columns)
        validate_data(self, X, y, skip_check_array=True)
        self._columns = data.columns
        labels = encode_labels(y, len(data))
        self.classes_ = labels.categories.to_numpy()
        target = make_target_name(y, data.columns)
        data[target] = labels
        check_choice("distill", self.distill, [True, False])
        class_weights = resolve_class_weights(labels, self.class_weight)
        dataset, params = prepare_fit(
            data,
            target,
            attributes=self.attributes,
            criterion=self.criterion,
            two_way=self.two_way,
            max_leaves=self.max_leaves,
            max_depth=self.max_depth,
            min_rows=self.min_rows or 0,
            weights=exclude_zero_weight_classes(labels, class_weights, sample_weight),
        )
        tree = distill_tree(dataset, params).tree if self.distill else fit_tree(dataset, params)
        if self.class_weight == "balanced":
            tree = balance_classes(tree)
        elif self.class_weight is not None:
            tree = add_class_weights(tree, dict(zip(self._list_classes(), class_weights.tolist())))
        self.tree_ = tree
        importances: dict[Any, float] = compute_importances(self.tree_)
        names = map(to_python_scalar, self._columns.tolist())
        self.feature_importances_ = np.array([importances.get(name, 0.0) for name in names])
        return self

    def predict(self, X: pd.DataFrame | ArrayLike) -> NDArray[Any]:
        """Return the most probable class of each row; on a tie, the first in ``classes_``."""

        def select_most_probable(arrays: TreeArrays, batch: TraversedBatch) -> Any:
            probabilities = predictor.predict_batch_proba(arrays, batch).T
            return self._apply_class_weights(probabilities).argmax(axis=1)

        data = self._validate_features(X)
        if len(data) <= predictor.MAX_SMALL_FRAME_ROWS:
            batches = [self._predict_frame_proba(data).argmax(axis=1)]
        else:  # without holding the probabilities of all rows
            classes = self._list_classes()
            _, batches = traverse_frame(self.tree_, data, select_most_probable, classes)
        labels: NDArray[Any] = self.classes_.take(np.concatenate(batches))
        return labels

    def predict_proba(self, X: pd.DataFrame | ArrayLike) -> FloatArray:
        """Return the (row_count, class_count) probabilities, in the order of ``classes_``.

        As in scikit-learn, and unlike in ``id3.predict_proba``, they include the class weights.
        """
        return self._predict_frame_proba(self._validate_features(X))

    def apply(self, X: pd.DataFrame | ArrayLike) -> IntArray:
        """Return each row's rule, as its index in ``id3.rules(tree_)``.

        A row that is distributed over branches gets the rule of its largest fraction, and a row
        with no matching branch gets -1.
        """
        data = self._validate_features(X)
        ends = find_path_ends(self.tree_, data, predictor.apply(self.tree_, data))
        rule_ranges = list_rule_ranges(self.tree_, ends.nodes)
        node_rules = [rules.start if len(rules) == 1 else NO_RULE for rules in rule_ranges]
        return np.array(node_rules).take(ends.node)

    def score(
        self, X: pd.DataFrame | ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return the accuracy. Unlike the inherited method, this accepts pd.cut intervals."""
        y_pred = self.predict(X)
        y_true = encode_labels(convert_to_pandas(y), len(y_pred))
        is_correct = np.asarray(y_true).astype(object) == y_pred.astype(object)
        weights = validate_sample_weight(sample_weight, len(y_true))
        return float(np.average(is_correct, weights=weights))

    def _predict_frame_proba(self, data: pd.DataFrame) -> FloatArray:
        """Return predict_proba for validated ``data``."""
        probabilities = predictor.predict_proba_array(self.tree_, data, self._list_classes())
        return self._apply_class_weights(probabilities)

    def _apply_class_weights(self, probabilities: FloatArray) -> FloatArray:
        """Return the (row_count, class_count) ``probabilities`` times any class weights."""
        return predictor.weight_probabilities(self.tree_, probabilities, self._list_classes())

    def _list_classes(self) -> list[Any]:
        """Return ``classes_`` as the tree stores them. The tree lacks a class of zero weight."""
        return list(map(to_python_scalar, pd.Index(self.classes_)))

    def _validate_features(self, X: pd.DataFrame | ArrayLike) -> pd.DataFrame:
        """Check that ``X`` has the columns seen in fit, and return a frame with their names."""
        check_is_fitted(self)
        X = convert_to_pandas(X)
        data = make_frame(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        data.columns = self._columns
        convert_numeric_text(data, self._numeric_text_columns)
        return data

    def __getstate__(self) -> dict[str, Any]:
        """Store the tree as JSON, since joblib exceeds the recursion limit on deep trees."""
        state = dict(super().__getstate__())
        if "tree_" in state:
            state["tree_as_json"] = to_json(state.pop("tree_"))
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Restore a pickled estimator. Earlier releases stored fewer attributes."""
        if "tree_as_json" in state:
            state["tree_"] = from_json(state.pop("tree_as_json"))
        super().__setstate__(
            {"attributes": None, "distill": False, "_numeric_text_columns": [], **state}
        )

    def __sklearn_is_fitted__(self) -> bool:
        """Return whether the last fit succeeded. One that fails may have set other attributes."""
        return hasattr(self, "tree_")

    def __sklearn_tags__(self) -> Tags:
        """Declare that ``X`` may contain text and missing values."""
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags


def convert_to_pandas(data: Any) -> Any:
    """Convert another library's frame or series to pandas. Return anything else unchanged."""
    if isinstance(data, (pd.DataFrame, pd.Series, np.ndarray)):
        return data
    wrapped = nw.from_native(data, eager_only=True, allow_series=True, pass_through=True)
    return wrapped.to_pandas() if isinstance(wrapped, (nw.DataFrame, nw.Series)) else data


def make_frame(X: pd.DataFrame | ArrayLike) -> pd.DataFrame:
    """Return a new frame that shares the data of ``X``. An array's columns are x0, x1 and so on.

    >>> make_frame([["rain", 5]]).to_dict("list")
    {'x0': ['rain'], 'x1': [5]}
    """
    if isinstance(X, pd.DataFrame):
        data = X.copy(deep=False)
        data.columns = X.columns.to_flat_index()
        return data
    dtype = (
        object if isinstance(X, Sequence) else None
    )  # otherwise numbers next to text become text
    array = check_array(X, dtype=dtype, ensure_all_finite=False)
    names = [f"x{index}" for index in range(array.shape[1])]
    return pd.DataFrame(array, columns=names, copy=False).infer_objects()


def find_numeric_text_columns(data: pd.DataFrame) -> list[Hashable]:
    """Return the columns that hold numbers as text, as an array with a string dtype does."""
    names: list[Hashable] = []
    for name, column in data.items():
        if pd.api.types.infer_dtype(column) == "string":
            with suppress(ValueError):
                parse_numeric_text(column)
                names.append(name)
    return names


def convert_numeric_text(data: pd.DataFrame, names: list[Hashable]) -> None:
    """Convert the columns ``names`` to floats, in place."""
    for name in names:
        data[name] = parse_numeric_text(data[name])


def parse_numeric_text(column: pd.Series) -> FloatArray:
    """Convert text to floats. An empty string is a missing value."""
    return to_numeric_column(column.mask(column == "")).values


def encode_labels(y: Any, row_count: int) -> pd.Categorical:
    """Validate ``y``, and return it as a Categorical whose categories are in ascending order."""
    is_pandas = isinstance(y, (pd.Series, pd.Index, pd.api.extensions.ExtensionArray))
    labels = pd.Categorical(y if is_pandas else column_or_1d(y, warn=True))
    if len(labels) != row_count:
        raise ValueError(f"y must have one label per row ({row_count}), got {len(labels)}")
    if labels.isna().any():
        raise ValueError("y contains NaN; drop the rows that have no class")
    is_used = np.bincount(labels.codes, minlength=len(labels.categories)) > 0
    classes = labels.categories[is_used].sort_values()
    if not isinstance(classes, pd.IntervalIndex):
        target_type = type_of_target(classes.to_numpy(), "y", raise_unknown=True)
        if target_type == "continuous":
            raise ValueError("y must hold classes, got continuous values; bin it with pandas.cut")
    return labels.set_categories(classes, ordered=False)


def validate_sample_weight(sample_weight: Any, row_count: int) -> FloatArray | None:
    """Return ``sample_weight``, which may be one number, as a (row_count,) array or None."""
    if sample_weight is None:
        return None
    if isinstance(sample_weight, Real):
        sample_weight = np.full(row_count, sample_weight)
    weights: FloatArray = column_or_1d(sample_weight, dtype=float)
    check_weights(weights, row_count)
    return weights


def resolve_class_weights(labels: pd.Categorical, class_weight: Any) -> FloatArray:
    """Return the (class_count,) weights in the dict ``class_weight``, or otherwise ones."""
    classes = labels.categories.to_numpy()
    if class_weight in (None, "balanced"):
        return np.ones(len(classes))
    weights: FloatArray = compute_class_weight(class_weight, classes=classes, y=classes)
    check_weights(weights, len(classes))
    return weights


def exclude_zero_weight_classes(
    labels: pd.Categorical, class_weights: FloatArray, sample_weight: Any
) -> FloatArray | None:
    """Return the validated ``sample_weight``, with 0 for the rows of a class of weight 0."""
    weights = validate_sample_weight(sample_weight, len(labels))
    if class_weights.all():
        return weights
    return np.where(class_weights.take(labels.codes) > 0, 1.0 if weights is None else weights, 0)


def make_target_name(y: ArrayLike, columns: pd.Index) -> Hashable:
    """Return the name of ``y``, or "class", with underscores appended until no column has it.

    >>> make_target_name([0, 1], pd.Index(["age", "class"]))
    'class_'
    """
    name = getattr(y, "name", None)
    name = "class" if name is None else name
    while name in columns:
        name = f"{name}_"
    return name
