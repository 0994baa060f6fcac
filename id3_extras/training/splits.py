"""Records that describe how splits partition their rows."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..utils.type_aliases import CountArray, FloatArray, IntArray


class CategorySubsets(NamedTuple):
    """The branch of each category in binary categorical splits. Fields are (category_count,)."""

    attribute: IntArray  # attribute index
    node: IntArray  # node index; in BestSplits, the split index
    code: IntArray  # of the category
    branch: IntArray  # LEFT or RIGHT
    weight: CountArray  # weighted row count of the category at the node


class SplitParameters(NamedTuple):
    """The best split of each candidate of a batch. Arrays are (candidate_count,)."""

    low_code: IntArray  # largest code that has a value left of the threshold; 0 if none has
    high_code: IntArray  # smallest code that has a value right of it
    missing_branch: IntArray  # LEFT or RIGHT if one branch receives the missing values, else 0
    description_bits: FloatArray  # MDL penalty for the threshold or subset; 0 for other criteria
    subsets: CategorySubsets


class BestSplits(NamedTuple):
    """The selected splits of a frontier. Arrays are (split_count,)."""

    evaluated_node: IntArray  # index among the nodes whose candidates were evaluated
    node: IntArray  # index in the complete frontier
    attribute: IntArray  # attribute index
    low_code: IntArray  # as in SplitParameters
    high_code: IntArray
    missing_branch: IntArray
    threshold: FloatArray  # set by refinement; NaN if it is the midpoint of the codes' values
    subsets: CategorySubsets
    description_bits: FloatArray  # the complete MDL penalty


NO_SUBSETS = CategorySubsets(*np.zeros((len(CategorySubsets._fields), 0), np.intp))


def make_default_parameters(candidate_count: int) -> SplitParameters:
    """Return the parameters of splits with one branch per code, or a threshold between 1 and 2."""
    ones = np.ones(candidate_count, np.intp)
    return SplitParameters(
        low_code=ones,
        high_code=ones + 1,
        missing_branch=np.zeros(candidate_count, np.intp),
        description_bits=np.zeros(candidate_count),
        subsets=NO_SUBSETS,
    )
