"""Time id3.py against scikit-learn, YDF and LightGBM, from a DataFrame to a tree.

    python benchmarks/speed.py [DIRECTORY] [--only NAME ...] [--seed N] [--dtype DTYPE]

DIRECTORY holds the public tables of docs/performance.md; without it, their rows are skipped.
The libraries run alternately, and each time is the best of its runs.
"""

import argparse
import runpy
import shutil
import tempfile
import time
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import ydf
from accuracy import MAX_LEAVES, load_table
from sklearn.tree import DecisionTreeClassifier

import id3

# Tables: a fixed rule, with 5% of the labels drawn at random


def make_labeled_table(rng, columns, rule, classes):
    noise = rng.random(len(rule)) < 0.05
    y = np.where(noise, rng.integers(0, classes, len(rule)), rule)
    return pd.DataFrame(
        {f"x{i}": values for i, values in enumerate(columns)} | {"y": to_category_names(y)}
    )


def to_category_names(codes):
    return np.array([f"v{i}" for i in range(codes.max() + 1)], object)[codes]


def make_text_table(rng, rows):
    x = [rng.integers(0, 2 + i % 5, rows) for i in range(20)]
    return make_labeled_table(
        rng, map(to_category_names, x), ((x[1] == 0) & (x[2] < 2) | (x[3] == x[4])) * 1, 2
    )


def make_float_table(rng, rows):
    x = rng.normal(size=(10, rows))
    return make_labeled_table(rng, x, (x[0] + x[1] * x[2] > 0.5 * x[3]) * 1, 2)


def make_image_table(rng, rows):
    y, pixel_probabilities = rng.integers(0, 10, rows), rng.beta(0.5, 2, (784, 10))
    return make_labeled_table(
        rng, (rng.random((784, rows)) < pixel_probabilities[:, y]).astype("u1"), y, 10
    )


def make_high_cardinality_table(rng, rows):
    x = [rng.integers(0, n, rows) for n in (3000, 1000, 300, 100, 30, 10, 5, 3, 3000, 500)]
    return make_labeled_table(rng, map(to_category_names, x), (x[3] + 7 * x[6]) % 20, 20)


def make_multiclass_table(rng, rows):
    x = rng.normal(size=(10, rows))
    return make_labeled_table(rng, x, pd.qcut(x[0] + x[1] * x[2], 30, labels=False), 30)


def add_missing_values(rng, table, missing_rate):
    return table.mask(rng.random(table.shape) < missing_rate).assign(y=table["y"])


SYNTHETIC_TABLES = {
    "text-200k": partial(make_text_table, rows=200_000),
    "text-1m": partial(make_text_table, rows=1_000_000),
    "floats": partial(make_float_table, rows=100_000),
    "images": partial(make_image_table, rows=20_000),
    "many-values": partial(make_high_cardinality_table, rows=100_000),
    "many-classes": partial(make_multiclass_table, rows=20_000),
    "watermelon-2.0": lambda rng: id3.watermelon(),
    "watermelon-3.0": lambda rng: id3.watermelon("3.0"),
}
TABLE_MAKERS = {"text": make_text_table, "floats": make_float_table}
REAL_TABLES = ["mushroom", "connect-4", "adult"]
STANDALONE_TABLES = ["mushroom", "car", "credit-g", "vote"]


# Peers


def encode_features(data):
    """Give scikit-learn the cheapest encoding: pd.factorize on each text column."""
    x = np.empty(data.shape, np.float32, order="F")
    for i, (_, column) in enumerate(data.items()):
        x[:, i] = column if column.dtype.kind in "iuf" else pd.factorize(column)[0]
    return x


def fit_scikit_learn(data, **options):
    x = encode_features(data)
    peer = DecisionTreeClassifier(criterion="entropy", random_state=0, **options)
    return peer.fit(x[:, :-1], x[:, -1])


def fit_ydf(data):
    options = {"max_depth": -1, "min_examples": 1, "validation_ratio": 0.0}
    return ydf.CartLearner(label=data.columns[-1], **options).train(data, verbose=0)


def fit_lightgbm(data, leaves):
    """Grow one tree, with the text columns as categorical features."""
    x = encode_features(data)
    is_text = [column.dtype.kind not in "iuf" for _, column in data.items()]
    categorical_indices = np.flatnonzero(is_text[:-1]).tolist()
    options = {"objective": "binary", "num_leaves": leaves, "verbose": -1}
    dataset = lightgbm.Dataset(
        x[:, :-1], x[:, -1], params=options, categorical_feature=categorical_indices
    )
    return lightgbm.train(options, dataset, num_boost_round=1)


# Timing


def time_alternately(jobs, seconds=6):
    """Return the best time of each job in ms, over at least three rounds."""
    best, round_count, deadline = dict.fromkeys(jobs, np.inf), 0, time.perf_counter() + seconds
    while round_count < 3 or time.perf_counter() < deadline:
        round_count += 1
        for name, job in jobs.items():
            if round_count > 1 and best[name] > max(1000, 3 * min(list(best.values())[1:])):
                continue  # a peer that is much slower than the other runs once
            start = time.perf_counter()
            result = job()
            best[name] = min(best[name], 1000 * (time.perf_counter() - start))
            del result  # freeing a tree is not timed
    return best


def measure_peak_megabytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def print_comparison(name, jobs):
    times = time_alternately(jobs)
    own_time = times.pop("id3")
    peer_times = ", ".join(f"{library} {ms:.4g}" for library, ms in times.items())
    ratio = min(times.values()) / own_time
    peak = measure_peak_megabytes(jobs["id3"])
    print(f"{name:24}{own_time:10.4g}{ratio:8.2f}{peak:9.0f}  {peer_times}", flush=True)


def benchmark_training(name, data):
    learners = {"id3": id3.build_tree, "scikit-learn": fit_scikit_learn, "ydf": fit_ydf}
    if name == "many-values":  # YDF takes minutes here
        del learners["ydf"]
    print_comparison(name, {library: partial(learn, data) for library, learn in learners.items()})


def benchmark_estimator(name, data, leaves):
    """Time the estimator against the peers' trees with the same leaf limit."""
    model = id3.ID3Classifier(max_leaves=leaves)
    x = data.iloc[:, :-1]
    jobs = {
        "id3": partial(model.fit, x, data.iloc[:, -1]),
        "scikit-learn": partial(fit_scikit_learn, data, max_leaf_nodes=leaves),
    }
    if leaves:
        jobs["lightgbm"] = partial(fit_lightgbm, data, leaves)
    print_comparison(f"fit {leaves or 'all'} {name}", jobs)
    peer = jobs["scikit-learn"]()
    for label, rows in {"predict_proba": x, "the same, one row": x[:1]}.items():
        jobs = {
            "id3": partial(model.predict_proba, rows),
            "scikit-learn": lambda rows=rows: peer.predict_proba(encode_features(rows)),
        }
        print_comparison(f"  {label}", jobs)


def benchmark_reader(rng):
    """Time read_table against pandas.read_csv, on 100,000 rows."""
    text, floats = make_text_table(rng, 100_000), make_float_table(rng, 100_000)
    tables = {
        "mixed": text.iloc[:, :5].join(floats.iloc[:, 5:]),
        "mixed, rounded": text.iloc[:, :5].join(floats.iloc[:, 5:].round(2)),
        "text": text,
    }
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "table.csv")
        for name, data in tables.items():
            data.to_csv(path, index=False)
            jobs = {"id3": partial(id3.read_table, path), "read_csv": partial(pd.read_csv, path)}
            print_comparison(f"read {name}", jobs)


def benchmark_prediction(name, train, data):
    tree, peer, forest = id3.build_tree(train), fit_scikit_learn(train), fit_ydf(train)
    data = data.iloc[:, :-1]
    jobs = {
        "id3": lambda: id3.predict(tree, data),
        "scikit-learn": lambda: peer.predict(encode_features(data)),
        "ydf": lambda: forest.predict(data),
    }
    print_comparison(f"predict {name}", jobs)
    if name not in ("text", "floats"):
        return
    rows, arrays = data[:1000].to_dict("records"), encode_features(train)[:1000, None, :-1].copy()
    jobs = {
        "id3": lambda: [id3.predict(tree, row) for row in rows],
        "scikit-learn": lambda: [peer.predict(array) for array in arrays],
    }
    print_comparison("  1,000 dicts", jobs)


def benchmark_scaling(rng):
    """Print what ten times the rows cost, with 0% and with 30% missing values."""
    print(f"{'':26}{'ms':>8}{'10x, ms':>10}{'factor':>8}{'10x, MB':>9}")
    for missing_rate, rows in ((0, 100_000), (0.3, 10_000)):
        for table_name, make_table in TABLE_MAKERS.items():
            tables = (make_table(rng, n) for n in (rows, 10 * rows))
            masked = (add_missing_values(rng, table, missing_rate) for table in tables)
            jobs = {len(table): partial(id3.build_tree, table) for table in masked}
            small, large = time_alternately(jobs).values()
            name, peak = (
                f"{table_name}, {rows:,}, {missing_rate:.0%} missing",
                measure_peak_megabytes(jobs[10 * rows]),
            )
            print(f"{name:26}{small:8.0f}{large:10.0f}{large / small:8.1f}{peak:9.0f}", flush=True)


def benchmark_standalone(directory):
    """Print the time of the standalone id3.py, and of the package."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        standalone = runpy.run_path(shutil.copy(id3.__file__, temporary_directory))
    tables = {f"watermelon {name}": id3.watermelon(name) for name in ("2.0", "3.0", "2.0a")}
    tables |= {
        name: load_table(directory / f"{name}.csv") for name in STANDALONE_TABLES if directory
    }
    print(f"{'':22}{'standalone, ms':>14}{'installed':>14}")
    for name, data in tables.items():
        builders = {"standalone": standalone["build_tree"], "installed": id3.build_tree}
        times = time_alternately(
            {library: partial(build, data) for library, build in builders.items()}, seconds=2
        )
        print(f"{name:22}{times['standalone']:14.1f}{times['installed']:14.1f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", nargs="?", type=Path)
    all_names = [
        "estimator",
        "reader",
        *SYNTHETIC_TABLES,
        *REAL_TABLES,
        "predict",
        "growth",
        "standalone",
    ]
    parser.add_argument("--only", nargs="+", default=all_names)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--dtype", help="of the text columns (default: what pandas infers)")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", "unseen category")

    def convert_dtypes(data):
        names = [name for name in data if args.dtype and data[name].dtype.kind not in "iuf"]
        return data.astype(dict.fromkeys(names, args.dtype))

    print(f"{'':24}{'id3 ms':>10}{'ratio':>8}{'id3 MB':>9}  peers, ms")
    for name in args.only:
        rng = np.random.default_rng(args.seed)
        if name in SYNTHETIC_TABLES:
            benchmark_training(name, convert_dtypes(SYNTHETIC_TABLES[name](rng)))
        elif name == "estimator":
            benchmark_estimator("floats", make_float_table(rng, 100_000), MAX_LEAVES)
            benchmark_estimator("floats-1m", make_float_table(rng, 1_000_000), MAX_LEAVES)
            benchmark_estimator("text", convert_dtypes(make_text_table(rng, 200_000)), MAX_LEAVES)
            for leaves in (MAX_LEAVES, None) if args.directory else ():
                benchmark_estimator(
                    "adult", convert_dtypes(load_table(args.directory / "adult.csv")), leaves
                )
        elif name == "reader":
            benchmark_reader(rng)
        elif name == "predict":
            for table_name, make_table in TABLE_MAKERS.items():
                benchmark_prediction(
                    table_name,
                    convert_dtypes(make_table(rng, 100_000)),
                    convert_dtypes(make_table(rng, 1_000_000)),
                )
            benchmark_prediction(
                "missing",
                *(
                    convert_dtypes(add_missing_values(rng, make_text_table(rng, 30_000), 0.1))
                    for _ in range(2)
                ),
            )
            if args.directory:
                adult = convert_dtypes(load_table(args.directory / "adult.csv"))
                benchmark_prediction("adult", adult, adult)
                benchmark_prediction(
                    "adult x 10", adult, pd.concat([adult] * 10, ignore_index=True)
                )
        elif name == "growth":
            benchmark_scaling(rng)
        elif name == "standalone":
            benchmark_standalone(args.directory)
        elif args.directory:
            benchmark_training(name, convert_dtypes(load_table(args.directory / f"{name}.csv")))


if __name__ == "__main__":
    main()
