"""Time every other public function and the command line, at three sizes of table.

    python benchmarks/functions.py [DTYPE]

DTYPE is that of the text columns, such as object, category or string[pyarrow].
"""

import subprocess
import sys
import tempfile
import timeit
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import id3

ROW_COUNTS = (100, 10_000, 100_000)
REAL_DATA_ARGUMENTS = "--real-data --max-leaves 15".split()


def make_table(rows, seed):
    """Return four text and three numeric columns with 2% missing values, and a noisy class."""
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {f"t{n}": rng.choice([*"abcdefghijklmnop"][:n], rows) for n in (2, 3, 7, 16)}
    )
    data = data.assign(age=rng.integers(18, 90, rows), x=rng.random(rows), z=rng.normal(size=rows))
    rule = (data["t3"] == "a") * 1 + (data["age"] * data["x"] > 25) + (rng.random(rows) < 0.05)
    return data.mask(rng.random(data.shape) < 0.02).assign(y=rule.map("pqrp".__getitem__))


def run_command(command):
    subprocess.run(command, capture_output=True, check=True)


def time_functions(rows, dtype, directory):
    data, test_data = (make_table(rows, seed) for seed in (3, 4))
    path = directory / "table.csv"
    data.to_csv(path, index=False)
    dtypes = dict.fromkeys(["t2", "t3", "t7", "t16", "y"] if dtype else [], dtype)
    data, test_data = data.astype(dtypes), test_data.astype(dtypes)
    tree = id3.build_tree(data)
    shallow_tree = id3.build_tree(data, max_depth=3)
    data.to_parquet(directory / "table.parquet")
    saved, command = id3.to_json(tree), [sys.executable, "-m", "id3", path]
    model = id3.ID3Classifier(max_leaves=15)
    distilled = id3.ID3Classifier(distill=True)
    jobs = {
        "entropy": lambda: id3.entropy(data),
        "gain, text": lambda: id3.gain(data, "t7"),
        "gain, numbers": lambda: id3.gain(data, "x"),
        "conditional_entropy": lambda: id3.conditional_entropy(data, "t7"),
        "gain_ratio": lambda: id3.gain_ratio(data, "t7"),
        "gini_index": lambda: id3.gini_index(data, "t7"),
        "best_threshold": lambda: id3.best_threshold(data, "x"),
        "split": lambda: id3.split(data, "t7"),
        "build_tree": lambda: id3.build_tree(data),
        "build_tree, MDL": lambda: id3.build_tree(data, criterion="mdl", two_way=True),
        "ID3Classifier.fit, 15 leaves": lambda: model.fit(data.iloc[:, :-1], data["y"]),
        "ID3Classifier.fit, distilled": lambda: distilled.fit(data.iloc[:, :-1], data["y"]),
        "ID3Classifier.predict": lambda: model.predict(test_data.iloc[:, :-1]),
        "explain": lambda: id3.explain(data),
        "predict": lambda: id3.predict(tree, test_data),
        "predict_proba": lambda: id3.predict_proba(tree, test_data),
        "decision_path": lambda: id3.decision_path(tree, test_data),
        "check_tree, depth 3": lambda: id3.check_tree(shallow_tree, data, max_depth=3),
        "to_sql, depth 3": lambda: id3.to_sql(shallow_tree, "table"),
        "prune, estimate": lambda: id3.prune(tree),
        "prune, validation": lambda: id3.prune(tree, test_data),
        "prune, max_leaves": lambda: id3.prune(tree, max_leaves=15),
        "prune, alpha": lambda: id3.prune(tree, alpha=2),
        "accuracy": lambda: id3.accuracy(tree, test_data),
        "depth": lambda: id3.depth(tree),
        "leaf_count": lambda: id3.leaf_count(tree),
        "pre_prune": lambda: id3.pre_prune(tree, test_data),
        "outline": lambda: id3.outline(tree),
        "rules": lambda: id3.rules(tree),
        "to_text": lambda: id3.to_text(tree),
        "to_dot": lambda: id3.to_dot(tree),
        "plot": lambda: id3.plot(tree).figure.savefig(directory / "tree.png"),
        "to_json": lambda: id3.to_json(tree),
        "from_json": lambda: id3.from_json(saved),
        "read_table": lambda: id3.read_table(path),
        "read_table, Parquet": lambda: id3.read_table(directory / "table.parquet"),
        "pandas.read_csv": lambda: pd.read_csv(path),
        "command line": lambda: run_command(command),
        "command line, MDL": lambda: run_command([*command, *REAL_DATA_ARGUMENTS, "--folds", "5"]),
    }
    for suffix in (".csv", ".parquet", ".xlsx"):
        arguments = [*REAL_DATA_ARGUMENTS, "--predict", path, "-o", directory / f"scored{suffix}"]
        jobs[f"command line, scored {suffix}"] = partial(run_command, [*command, *arguments])
    times = {
        name: 1000 * min(timeit.repeat(job, "import gc; gc.enable()", number=1, repeat=3))
        for name, job in jobs.items()
    }
    return {"(leaves)": id3.leaf_count(tree)} | times


def main(dtype=None):
    warnings.filterwarnings("ignore", "only .* levels fit|merged categories")
    with tempfile.TemporaryDirectory() as directory:
        sizes = {f"{n:,} rows, ms": time_functions(n, dtype, Path(directory)) for n in ROW_COUNTS}
    print(pd.DataFrame(sizes).round(1))


if __name__ == "__main__":
    main(*sys.argv[1:])
