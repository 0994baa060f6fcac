"""Type aliases that the layers share."""

from collections.abc import Hashable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Scalar: TypeAlias = str | int | float | bool  # a class, a category or a column name in a tree
# A category, "<=" or ">", a subset of categories, or None for the branch of missing values.
BranchKey: TypeAlias = Scalar | tuple[Scalar, ...] | None
Threshold: TypeAlias = float | str  # a number, or a date or duration as text
Probabilities: TypeAlias = dict[Scalar, float]  # by class
Weights: TypeAlias = "Hashable | ArrayLike | Mapping[Any, float]"  # a column name, or numbers
IntArray: TypeAlias = NDArray[np.intp]  # may have a narrower integer dtype at run time
FloatArray: TypeAlias = NDArray[np.float64]
BoolArray: TypeAlias = NDArray[np.bool_]
CountArray: TypeAlias = NDArray[Any]  # row counts: integers if all weights are 1, otherwise floats
