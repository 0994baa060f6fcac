"""Print how well ID3Classifier predicts on public tables, compared with scikit-learn's trees.

    python benchmarks/accuracy.py DIRECTORY

A table is NAME.csv or NAME.csv.gz in UTF-8, with the class last and an empty cell for a missing
value. DIRECTORY has those in TABLES, and more in business/ and more/; see docs/performance.md.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

import id3

TABLES = """adult audiology car credit-g hypothyroid iris kr-vs-kp monks-1 mushroom penguins
soybean splice tic-tac-toe titanic vote"""
MAX_LEAVES = 15
MIN_PROBABILITY = 0.001  # for log loss, so that one confident error does not dominate
SIZE_GRID = {"max_leaf_nodes": [2, 4, 8, 16, 32, 64]}
LEAF_SIZE_GRID = {"min_samples_leaf": [1, 5, 20, 50]}
SHRINKAGE_GRID = {"shrinkage": [1, 10, 30, 100, 300, 1000]}


def load_table(path):
    dtype = str if path.stem == "monks-1" else None  # its digits are categories
    return pd.read_csv(path, keep_default_na=False, na_values=[""], dtype=dtype)


def compute_auc(y, probabilities):
    """For more than two classes, the mean of each against the rest."""
    if probabilities.shape[1] == 2:
        return roc_auc_score(y, probabilities[:, 1])
    return roc_auc_score(y, probabilities, multi_class="ovr")


def compute_log_loss(y, probabilities):
    clipped = probabilities.clip(min=MIN_PROBABILITY)
    return log_loss(y, clipped / clipped.sum(axis=1, keepdims=True))


def make_peer(**options):
    return DecisionTreeClassifier(criterion="entropy", random_state=0, **options)


class ShrunkTree(ClassifierMixin, BaseEstimator):
    """scikit-learn's tree with hierarchical shrinkage (Agarwal and others, ICML 2022).

    The change in class proportions at each split is divided by 1 + shrinkage / the parent's rows.
    """

    def __init__(self, max_leaf_nodes=MAX_LEAVES, shrinkage=0):
        self.max_leaf_nodes = max_leaf_nodes
        self.shrinkage = shrinkage

    def fit(self, x, y):
        self.model_ = make_peer(max_leaf_nodes=self.max_leaf_nodes).fit(x, y)
        self.classes_ = self.model_.classes_
        tree = self.model_.tree_
        proportions = tree.value[:, 0]
        self.probabilities_ = proportions.copy()
        for parent in np.flatnonzero(tree.children_left >= 0):  # parents precede their children
            children = [tree.children_left[parent], tree.children_right[parent]]
            divisor = 1 + self.shrinkage / tree.n_node_samples[parent]
            changes = (proportions[children] - proportions[parent]) / divisor
            self.probabilities_[children] = self.probabilities_[parent] + changes
        return self

    def predict_proba(self, x):
        return self.probabilities_[self.model_.apply(x)]

    def get_n_leaves(self):
        return self.model_.get_n_leaves()


def make_tuned_peer(peer, grid):
    """Return ``peer``, with the options in ``grid`` selected for log loss on inner folds."""

    def score(model, x, y):
        return -compute_log_loss(y, model.predict_proba(x))

    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    return GridSearchCV(peer, grid, scoring=score, cv=folds)


def cross_validate_probabilities(data, model):
    """Return the mean scores over five folds. A peer gets one-hot columns."""
    fold = np.random.RandomState(0).permutation(len(data)) % 5
    is_peer = not isinstance(model, id3.ID3Classifier)
    x = pd.get_dummies(data.iloc[:, :-1]) if is_peer else data.iloc[:, :-1]
    y = data.iloc[:, -1]
    scores = []
    for is_test in (fold == i for i in range(5)):
        probabilities = model.fit(x[~is_test], y[~is_test]).predict_proba(x[is_test])
        fitted = getattr(model, "best_estimator_", model)
        scores.append(
            {
                "AUC": compute_auc(y[is_test], probabilities),
                "log loss": compute_log_loss(y[is_test], probabilities),
                "leaves": fitted.get_n_leaves() if is_peer else id3.leaf_count(fitted.tree_),
            }
        )
    return pd.DataFrame(scores).mean()


def cross_validate_accuracy(data):
    """Return the accuracy over ten folds, and the mean leaf count."""
    fold = np.empty(len(data), int)
    fold[np.random.RandomState(0).permutation(len(data))] = np.arange(len(data)) % 10
    x = data.iloc[:, :-1]
    y = data.iloc[:, -1]
    models = [id3.ID3Classifier().fit(x[fold != i], y[fold != i]) for i in range(10)]
    accuracies = [model.score(x[fold == i], y[fold == i]) for i, model in enumerate(models)]
    leaves = [id3.leaf_count(model.tree_) for model in models]
    return {"%": 100 * np.average(accuracies, weights=np.bincount(fold)), "leaves": np.mean(leaves)}


def print_results(results, digits):
    results = pd.DataFrame(results)
    print(
        results.assign(mean=results.mean(axis=1)).T.round(digits).to_string(),
        end="\n\n",
        flush=True,
    )


def load_tables(directory):
    return {
        path.name.partition(".")[0]: load_table(path) for path in sorted(directory.glob("*.csv*"))
    }


def main(directory):
    warnings.filterwarnings("ignore", "excluded|the tree splits on|unseen category")
    models_by_group = {
        "more": {
            "ID3Classifier()": id3.ID3Classifier(),
            "scikit-learn, tuned": make_tuned_peer(make_peer(), SIZE_GRID | LEAF_SIZE_GRID),
            "shrinkage, tuned": make_tuned_peer(ShrunkTree(), SIZE_GRID | SHRINKAGE_GRID),
        },
        "business": {f"scikit-learn, {MAX_LEAVES} leaves": make_peer(max_leaf_nodes=MAX_LEAVES)},
    }
    small_models = {
        "ID3Classifier(distill=True)": id3.ID3Classifier(distill=True),
        f"ID3Classifier(max_leaves={MAX_LEAVES})": id3.ID3Classifier(max_leaves=MAX_LEAVES),
        f"shrinkage, {MAX_LEAVES} leaves": make_tuned_peer(ShrunkTree(), SHRINKAGE_GRID),
    }
    for group, models in models_by_group.items():
        tables = load_tables(Path(directory, group))
        for title, model in (models | small_models).items():
            print(f"{group}/: {title}")
            scores = {
                name: cross_validate_probabilities(data, model) for name, data in tables.items()
            }
            print_results(scores, 4)
    print("ID3Classifier(), by its labels")
    print_results(
        {
            name: cross_validate_accuracy(load_table(Path(directory, f"{name}.csv")))
            for name in TABLES.split()
        },
        2,
    )


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
