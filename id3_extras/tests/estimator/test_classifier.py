"""ID3Classifier, by itself and in scikit-learn's tools."""

import importlib
import pickle

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import AdaBoostClassifier
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.inspection import permutation_importance
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import check_is_fitted

import id3
from id3 import ID3Classifier, build_tree, prune
from test_id3 import make_alternating_table, make_threshold_outline

from ..samples import MARCH, MDL_OPTIONS, make_noisy_table, run_python

DATA = make_noisy_table(600, missing_rate=0.1)
X = DATA.drop(columns="y")
Y = DATA["y"]


@parametrize_with_checks(
    [ID3Classifier(), ID3Classifier(max_leaves=15)],
    expected_failed_checks=lambda model: model.EXPECTED_FAILED_CHECKS,
)
def test_scikit_learn_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("options", "tree_options", "max_leaves"),
    [
        ({}, MDL_OPTIONS, None),
        ({"max_depth": 1}, MDL_OPTIONS | {"max_depth": 1}, None),
        ({"min_rows": "20%"}, MDL_OPTIONS | {"min_rows": 120}, None),
        ({"criterion": "gain", "two_way": False}, {}, None),
        ({"max_leaves": 3}, MDL_OPTIONS, 3),
        ({"criterion": "gain", "max_leaves": 40}, {"two_way": True}, 40),
    ],
)
def test_fit_equals_build_tree_and_prune(options, tree_options, max_leaves):
    tree = build_tree(DATA, **tree_options)
    tree = prune(tree, max_leaves=max_leaves) if max_leaves else tree
    model = ID3Classifier(**options).fit(X, Y)
    assert model.tree_ == tree
    assert model.predict(X).tolist() == id3.predict(tree, X).tolist()
    assert model.predict_proba(X).tolist() == id3.predict_proba(tree, X).values.tolist()


@pytest.mark.parametrize(
    "y",
    [
        pd.Series(["yes", "no"]),
        pd.Series(["yes", "no"], dtype=pd.CategoricalDtype(["yes", "unused", "no"])),
        pd.Series([True, False]),
        pd.Series([True, False], dtype="boolean"),
        pd.Series([10, 9], dtype="Int64"),
        pd.Series([1.0, 0.0]),
        pd.Series(pd.to_datetime(["2026-02-01", "2026-01-01"])),
        pd.Series(pd.cut([15, 5], [0, 10, 20])),
    ],
    ids=lambda y: str(y.dtype),
)
def test_classes_keep_their_type(y):
    rows = pd.DataFrame({"a": ["u", "v"] * 10})
    model = ID3Classifier().fit(rows, pd.concat([y] * 10))
    assert repr(pd.Series(model.classes_).tolist()) == repr(y.tolist()[::-1])
    assert model.score(rows[:2], y) == 1
    assert pd.Series(model.predict(rows[:2])).tolist() == y.tolist()
    assert model.predict_proba(rows[:2]) * 6 == pytest.approx(np.array([[1, 5], [5, 1]]))


def test_plot_uses_original_names_and_dates():
    days = pd.DataFrame({"class": pd.date_range("2026-01-01", periods=20)})
    model = ID3Classifier().fit(days, ["early"] * 11 + ["late"] * 9)
    texts = {text.get_text() for text in id3.plot(model.tree_).texts}
    assert {"class", "early", "late", "<= 2026-01-11"} <= texts
    assert list(days) == ["class"]


def test_object_arrays_keep_numeric_columns():
    expected = ID3Classifier().fit(X.set_axis([f"x{i}" for i in range(5)], axis=1), Y).tree_
    for values in (X.to_numpy(), X.to_numpy().tolist()):
        assert ID3Classifier().fit(values, Y).tree_ == expected


def test_labels_and_weights_match_by_position():
    weights = np.arange(len(X)) % 3
    backwards = X.index[::-1]
    model = ID3Classifier().fit(X, Y.set_axis(backwards), pd.Series(weights, backwards, name="z"))
    expected = build_tree(DATA[weights > 0], weights=weights[weights > 0], **MDL_OPTIONS)
    assert model.predict_proba(X) == pytest.approx(id3.predict_proba(expected, X).to_numpy())


def test_small_tree_finds_rare_class():
    flag = np.arange(20_000) < 150
    assert id3.leaf_count(ID3Classifier(max_leaves=15).fit(flag[:, None], flag).tree_) == 2


@pytest.mark.filterwarnings("error")
def test_many_integer_classes_with_correlated_weights_give_no_warning():
    y = np.arange(300) % 30
    rows = pd.DataFrame({"a": y / 2})
    assert ID3Classifier().fit(rows, y, sample_weight=y + 30).score(rows, y) == 1


def test_zero_weight_class_has_zero_probability():
    model = ID3Classifier().fit(X, Y, sample_weight=Y != 1)
    assert model.predict_proba(X).any(axis=0).tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["k", None, "m"], "rows that have no class"),
        ([0.5, 1.5, 2.5], "got continuous values"),
        (["k", "m"], "per row \\(3\\), got 2"),
    ],
)
def test_fit_rejects_invalid_labels(y, message):
    with pytest.raises(ValueError, match=message):
        ID3Classifier().fit(X[:3], y)


def test_fit_rejects_all_zero_weights():
    with pytest.raises(ValueError, match="weights"):
        ID3Classifier().fit(X, Y, sample_weight=np.zeros(len(X)))


def test_predict_rejects_reordered_columns():
    with pytest.raises(ValueError, match="same order"):
        ID3Classifier().fit(X, Y).predict(X.iloc[:, ::-1])


def test_importances_match_scikit_learn():
    values = np.random.default_rng(0).random((500, 4))
    y = values @ [3, 2, 1, 0] > 3
    actual_model = ID3Classifier(criterion="gain", max_leaves=6, min_rows=0).fit(values, y)
    peer_model = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=6).fit(values, y)
    assert actual_model.feature_importances_ == pytest.approx(peer_model.feature_importances_)


def make_imbalanced_data():
    """Make rows whose class is 20% true where the grade is E, and 1% elsewhere."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"noise": rng.random(3000), "grade": rng.choice(list("ABCDE"), 3000)})
    return rows, rng.random(3000) < np.where(rows["grade"] == "E", 0.2, 0.01)


@pytest.mark.parametrize("max_leaves", [None, 15])
def test_predictor_of_rare_class_is_important(max_leaves):
    rows, y = make_imbalanced_data()
    model = ID3Classifier(max_leaves=max_leaves).fit(rows, y)
    shuffled = permutation_importance(model, rows, y, scoring="roc_auc", random_state=0)
    assert model.feature_importances_[1] > 0.8
    assert shuffled.importances_mean[1] > 0.2 > shuffled.importances_mean[0]


def test_works_in_grid_search_and_pipeline():
    search = GridSearchCV(ID3Classifier(), {"max_leaves": [1, 8]}, scoring="roc_auc_ovr", cv=3)
    assert search.fit(X, Y).best_params_ == {"max_leaves": 8}
    pipeline = make_pipeline(SimpleImputer(strategy="most_frequent"), ID3Classifier())
    assert cross_val_score(pipeline, X, Y, cv=3).min() > Y.value_counts(normalize=True).max()


def test_pickled_and_cloned_models_predict_same():
    model = ID3Classifier(max_leaves=5).fit(X, Y)
    for copy in (pickle.loads(pickle.dumps(model)), clone(model).fit(X, Y)):
        assert copy.predict_proba(X).tolist() == model.predict_proba(X).tolist()


def test_only_estimator_requires_scikit_learn():
    hidden = "import sys; sys.modules['sklearn'] = None; import id3; from id3 import *"
    result = run_python("-c", f"{hidden}; print(main(['watermelon.csv'])); id3.ID3Classifier")
    assert result.stdout.split()[-1] == b"0"
    assert b'python -m pip install "scikit-learn' in result.stderr.splitlines()[-1]


@pytest.mark.filterwarnings("ignore:training stopped")
def test_joblib_saves_deep_model(tmp_path):
    data = make_alternating_table(202) + [0.5, 0]
    model = ID3Classifier(criterion="gain").fit(data[["x"]], data["y"])
    joblib.dump(model, tmp_path / "model")
    assert joblib.load(tmp_path / "model").tree_ == model.tree_ and id3.depth(model.tree_) == 200


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_polars_and_arrow_frames_keep_names_and_types(convert):
    rows = pd.DataFrame({"city": list("uv") * 15, "day": MARCH})
    y = ["early"] * 18 + ["late"] * 12
    model = ID3Classifier().fit(convert(rows), pl.Series("when", y))
    assert id3.outline(model.tree_) == make_threshold_outline("day", "2026-03-18", "early", "late")
    assert model.predict(convert(rows)).tolist() == y and model.tree_["target"] == "when"


def test_columns_may_be_multiindex():
    rows = X.set_axis(pd.MultiIndex.from_product([["sales"], X.columns]), axis=1)
    model = ID3Classifier().fit(rows, Y)
    assert model.tree_["attribute"].startswith("('sales', ")
    assert model.predict(rows).tolist() == ID3Classifier().fit(X, Y).predict(X).tolist()
    assert model.apply(rows).tolist() == ID3Classifier().fit(X, Y).apply(X).tolist()


def test_tie_goes_to_argmax_of_predict_proba():
    model = ID3Classifier().fit([[1], [1]], ["b", "a"])
    assert (model.predict([[1]]).tolist(), model.predict_proba([[1]]).argmax()) == (["a"], 0)


def test_attributes_keeps_identifier_column():
    rows = pd.DataFrame({"rank": np.random.default_rng(0).permutation(100), "a": "u"})
    with pytest.warns(
        UserWarning, match="excluded identifier column 'rank'.*list it in attributes="
    ):
        ID3Classifier().fit(rows, rows["rank"] > 60)
    assert (
        ID3Classifier(attributes=["rank"]).fit(rows, rows["rank"] > 60).tree_["threshold"] == 60.5
    )


def test_adaboost_completes_with_gain_criterion():
    stump = ID3Classifier(criterion="gain", max_depth=1)
    model = AdaBoostClassifier(stump, n_estimators=50).fit(*load_breast_cancer(return_X_y=True))
    assert len(model.estimators_) == 50


@pytest.mark.parametrize("criterion", ["mdl", "gini"])
@pytest.mark.parametrize("class_weight", ["balanced", {True: 20}])
def test_class_weight_changes_labels_but_not_rates(class_weight, criterion):
    rows, y = make_imbalanced_data()
    model = ID3Classifier(criterion, max_leaves=2, class_weight=class_weight).fit(rows, y)
    assert model.predict(rows).tolist() == (rows["grade"] == "E").tolist()
    assert model.tree_["counts"] == {True: y.sum(), False: (~y).sum()}
    unweighted_tree = ID3Classifier(criterion, max_leaves=2).fit(rows, y).tree_
    probabilities = id3.predict_proba(unweighted_tree, rows)
    assert id3.predict_proba(model.tree_, rows).equals(probabilities)
    products = probabilities * compute_class_weight(class_weight, classes=np.unique(y), y=y)
    expected = products.div(products.sum(axis=1), axis=0).to_numpy()
    assert model.predict_proba(rows) == pytest.approx(expected)
    assert model.predict_proba(rows[:1]) == pytest.approx(expected[:1])
    source = id3.to_dot(model.tree_)
    assert f"True in {y.mean():.1%} of all rows" in source and "n = 3,000" in source
    assert source.count("predicts True") == 1 and "predicts" not in id3.to_dot(unweighted_tree)


def test_class_of_zero_weight_is_excluded():
    model = ID3Classifier("gain", class_weight={"b": 0}).fit([[1], [2], [3]], ["a", "b", "c"])
    assert model.predict_proba([[2], [3]]).tolist() == [[1, 0, 0], [0, 0, 1]]


def test_apply_returns_rule_indices():
    model = ID3Classifier().fit(X, Y)
    rules = id3.rules(model.tree_)
    assert np.bincount(model.apply(X)).tolist() == rules["rows"].tolist()
    assert rules.loc[model.apply(X), "label"].tolist() == model.predict(X).tolist()
    by_value = ID3Classifier("gain", two_way=False).fit([["u"], ["v"], ["v"]], [0, 1, 1])
    with pytest.warns(UserWarning, match="unseen category"):
        assert by_value.apply([["u"], [None], ["new"]]).tolist() == [0, 1, -1]


@pytest.mark.parametrize("criterion", ["mdl", "gain"])
@pytest.mark.parametrize("seed", range(12))
def test_early_stopping_equals_pruning_full_tree(seed, criterion):
    data = make_noisy_table(900, seed, missing_rate=0.05 * (seed % 2))
    if seed % 3:  # splits that gain nothing until those below them do
        data["y"] = (data["y"] == 0) | (
            (data["b"] == "p") ^ (data["c"].isin(["p", "q"])) ^ (data["z"] > 4)
        )
    weights = np.where(data["y"] == 0, 4, 1) if seed % 4 == 0 else None
    full_tree = build_tree(data, criterion=criterion, two_way=True, weights=weights)
    for leaves in (1, 2, 3, 5, 9):
        model = ID3Classifier(criterion, max_leaves=leaves).fit(
            data.iloc[:, :-1], data["y"], weights
        )
        assert model.tree_ | {"weighted": None} == prune(full_tree, max_leaves=leaves) | {
            "weighted": None
        }


# The state and the outputs of an estimator pickled by release 4.0.0.
PICKLED_MODULE_NAME = "id3_extras.estimator"
PICKLED_CLASS_NAME = "ID3Classifier"
PICKLED_STATE = {
    "criterion": "mdl",
    "two_way": True,
    "max_leaves": 4,
    "max_depth": None,
    "min_rows": None,
    "class_weight": None,
    "feature_names_in_": np.array(["city", "age"], dtype=object),
    "n_features_in_": 2,
    "_columns": pd.Index(["city", "age"]),
    "classes_": np.array(["buy", "skip", "wait"], dtype=object),
    "feature_importances_": np.array([0.5576953161586962, 0.4423046838413037]),
    "tree_as_json": """{"format": "id3.py tree", "version": 4, "nodes": [
        {"target": "action", "criterion": "mdl", "prior": 5, "label": "wait",
         "counts": [["buy", 10], ["skip", 12], ["wait", 16]], "attribute": "city",
         "gaps": ["Lyon", "Nice"], "rest": ["Lyon", "Nice"],
         "branches": [[["Lyon", "Nice"], 1], [["Paris"], 2]]},
        {"label": "wait", "counts": [["buy", 1], ["wait", 16]], "attribute": "age",
         "rest": [], "branches": [[null, 3], [[], 4]]},
        {"label": "skip", "counts": [["buy", 9], ["skip", 12]], "attribute": "age",
         "threshold": 42.5, "gaps": ">", "branches": [["<=", 5], [">", 6]]},
        {"label": "buy", "counts": [["buy", 1]]},
        {"label": "wait", "counts": [["wait", 16]]},
        {"label": "buy", "counts": [["buy", 9]]},
        {"label": "skip", "counts": [["skip", 12]]}
    ]}""",
}
PICKLED_MODEL_OUTPUTS = pd.DataFrame(
    [
        ("Paris", 25, "buy", 0.784557547715, 0.186524002313, 0.028918449971),
        ("Paris", 42.5, "buy", 0.784557547715, 0.186524002313, 0.028918449971),
        ("Paris", 43, "skip", 0.116694451060, 0.859490354846, 0.023815194094),
        ("Paris", None, "skip", 0.116694451060, 0.859490354846, 0.023815194094),
        ("Lyon", 30, "wait", 0.025062656642, 0.017088174983, 0.957849168375),
        (None, 25, "wait", 0.025062656642, 0.017088174983, 0.957849168375),
        ("Rome", 25, "wait", 0.025062656642, 0.017088174983, 0.957849168375),  # unseen category
        (None, None, "buy", 0.552631578947, 0.035885167464, 0.411483253589),
    ],
    columns=["city", "age", "predicted", "P(buy)", "P(skip)", "P(wait)"],
)


@pytest.mark.filterwarnings("ignore::id3.UnseenCategoryWarning")
def test_pickle_from_release_4_0_0_loads_and_predicts_unchanged():
    # pickle.loads imports the class, creates an instance without __init__, and sets its state.
    estimator_class = getattr(importlib.import_module(PICKLED_MODULE_NAME), PICKLED_CLASS_NAME)
    model = estimator_class.__new__(estimator_class)
    model.__setstate__(dict(PICKLED_STATE))

    features = PICKLED_MODEL_OUTPUTS[["city", "age"]]
    expected_probabilities = PICKLED_MODEL_OUTPUTS[["P(buy)", "P(skip)", "P(wait)"]].to_numpy()
    assert isinstance(model, ID3Classifier)
    assert model.predict(features).tolist() == PICKLED_MODEL_OUTPUTS["predicted"].tolist()
    assert model.predict_proba(features) == pytest.approx(expected_probabilities, abs=1e-12)
    # get_params raises AttributeError if __init__ has a parameter that old pickles lack.
    assert model.get_params() == ID3Classifier(max_leaves=4).get_params()


@pytest.mark.filterwarnings("ignore::id3.UnseenCategoryWarning")
@pytest.mark.parametrize("columns", [["a", "x", "day"], ["day"], ["x"]])
def test_one_row_is_predicted_as_in_longer_frame(columns):
    data = make_noisy_table(400, missing_rate=0.1).astype({"x": "float32"})
    data["day"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(data["y"] + data["z"] % 2, "D")
    model = id3.ID3Classifier().fit(data[columns], data["y"])
    rows = data[columns][:40].replace("p", "new")
    for method in (model.predict, model.predict_proba):
        actual = np.concatenate([method(rows[index : index + 1]) for index in range(len(rows))])
        np.testing.assert_allclose(actual, method(rows))


def test_failed_fit_leaves_estimator_unfitted():
    model = ID3Classifier(max_depth=-1)
    with pytest.raises(ValueError, match="max_depth"):
        model.fit(X, Y)
    with pytest.raises(NotFittedError):
        check_is_fitted(model)
