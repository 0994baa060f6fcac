"""The vectorized engine against the reference implementation in a standalone id3.py."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import id3
from test_id3 import generate_tables
from test_id3 import id3 as standalone

from ..prediction import predictor
from ..prediction.row_predictor import predict_row
from ..prediction.validation_set import measure_improvement, select_labeled_rows
from ..preprocessing.dataset import encode_dataset
from ..preprocessing.preparation import prepare_training
from ..training.grower import grow_tree
from ..training.measures import compute_measure
from ..tree.pruning import apply_post_pruning, apply_pre_pruning
from .samples import make_noisy_table

MEASURES = ["conditional_entropy", "gain", "gain_ratio", "gini_index"]
STANDALONE_OPTIONS = st.fixed_dictionaries(
    {
        "criterion": st.sampled_from(["gain", "gain_ratio", "gini"]),
        "min_gain": st.sampled_from([0, 0, 0.1]),
        "max_depth": st.sampled_from([None, None, 2]),
    }
)
pytestmark = pytest.mark.filterwarnings("ignore:unseen categor")


def build_with_engine(data, **options):
    return grow_tree(*prepare_training(data, attributes=list(data)[:-1], **options))


def assert_same_predictions(tree, data):
    expected_labels = standalone.predict(tree, data)
    expected_probabilities = standalone.predict_proba(tree, data)
    pd.testing.assert_frame_equal(predictor.predict_proba(tree, data), expected_probabilities)
    pd.testing.assert_series_equal(predictor.predict(tree, data), expected_labels)
    assert [predict_row(tree, row) for row in data.to_dict("records")] == expected_labels.tolist()
    improvement = measure_improvement(tree, select_labeled_rows(tree, data, None))
    assert repr(apply_pre_pruning(tree, improvement)) == repr(standalone.pre_prune(tree, data))
    assert repr(apply_post_pruning(tree, improvement)) == repr(standalone.prune(tree, data))


@settings(max_examples=300)
@given(generate_tables(), STANDALONE_OPTIONS)
def test_engine_equals_reference_on_small_tables(data, options):
    tree = standalone.build_tree(data, attributes=list(data)[:-1], **options)
    assert repr(build_with_engine(data, **options)) == repr(tree)
    assert_same_predictions(tree, data.apply(lambda column: np.roll(column, ord(column.name))))


@given(generate_tables(), st.sampled_from(MEASURES))
def test_engine_measures_equal_reference(data, name):
    actual = compute_measure(encode_dataset(data, None, ["a"]), name)
    assert actual == approx(getattr(standalone, name)(data, "a"), abs=1e-12)


@pytest.mark.parametrize("criterion", ["gain", "gain_ratio", "gini"])
@pytest.mark.parametrize("missing_rate", [0, 0.04])
@pytest.mark.parametrize("row_count", [33, 99, 100, 101, 250])
def test_public_functions_equal_reference(row_count, missing_rate, criterion):
    data = make_noisy_table(row_count, row_count, missing_rate)
    test_data = make_noisy_table(row_count, 0, missing_rate)
    max_depth = 4 if missing_rate else None  # deeper, the engine drops tiny fractional instances
    options = {"criterion": criterion, "max_depth": max_depth}
    tree = standalone.build_tree(data, **options)
    assert id3.build_tree(data, **options) == build_with_engine(data, **options) == tree
    assert_same_predictions(tree, test_data)
    for name in ("prune", "pre_prune", "accuracy"):
        assert getattr(id3, name)(tree, test_data) == getattr(standalone, name)(tree, test_data)
    for name, column in itertools.product([*MEASURES, "best_threshold"], "xz"):
        assert getattr(id3, name)(data, column) == approx(getattr(standalone, name)(data, column))


def test_small_tree_distributes_missing_values_exactly():
    tree = standalone.build_tree(make_noisy_table(100, missing_rate=0.3))
    assert_same_predictions(tree, make_noisy_table(150, seed=1, missing_rate=0.8))


@given(generate_tables(allow_missing=False), STANDALONE_OPTIONS)
def test_integer_weights_equal_repeated_rows(data, options):
    weights = np.resize([1, 3, 2], len(data))
    options |= {"target": "y", "attributes": list(data)[:-1]}
    expected = standalone.build_tree(data.loc[data.index.repeat(weights)], **options)
    assert id3.build_tree(data, weights=weights, **options) == expected
