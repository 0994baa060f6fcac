"""An independent recursive implementation of binary splits and min_rows, on lists."""

import itertools
from collections import Counter

import pandas as pd
from pytest import approx

from test_id3 import compute_impurity

TOLERANCE = 1e-9
MAX_ORDER_COUNT = 4


def sum_weights(rows):
    return sum(weight for _, weight in rows)


def count_classes(rows):
    counts = Counter()
    for row, weight in rows:
        counts[row["y"]] += weight
    return counts


def compute_total_impurity(parts, criterion):
    return sum(
        sum_weights(part) * compute_impurity(count_classes(part).values(), criterion)
        for part in parts
    )


def select_first_best(items, score):
    best = max(map(score, items))
    return next(item for item in items if score(item) >= best - TOLERANCE)


def select_rows(rows, name, values):
    return [(row, weight) for row, weight in rows if row[name] in values]


def list_frequent_classes(data, rows):
    counts = count_classes(rows)
    classes = [label for label in data["y"].unique() if label in counts]
    order_count = 1 if data["y"].nunique() == 2 else MAX_ORDER_COUNT
    return sorted(classes, key=lambda label: -round(counts[label], 9))[:order_count]


def iterate_splits(data, known, name, two_way):
    """Yield the node items of each candidate split, and the known rows of its branches."""
    values = [value for value in data[name].dropna().unique() if select_rows(known, name, [value])]
    is_number = data[name].dtype.kind in "if"
    if not (is_number or two_way):
        yield {}, {value: select_rows(known, name, [value]) for value in values}
    elif len(count_classes(known)) < 2:
        return
    elif is_number:
        for low, high in itertools.pairwise(sorted(values)):
            below = select_rows(known, name, [value for value in values if value <= low])
            above = select_rows(known, name, [value for value in values if value > low])
            yield {"threshold": approx((low + high) / 2)}, {"<=": below, ">": above}
    else:
        for subsets in iterate_subset_pairs(data, known, name, values):
            yield {}, {subset: select_rows(known, name, subset) for subset in subsets}


def iterate_subset_pairs(data, known, name, values):
    """Yield each prefix split of the categories, sorted by the proportion of a frequent class."""
    for label in list_frequent_classes(data, known):
        parts = {value: select_rows(known, name, [value]) for value in values}
        proportions = {
            v: round(count_classes(part)[label] / sum_weights(part), 12)
            for v, part in parts.items()
        }
        order = sorted(values, key=proportions.get)
        for index in range(1, len(order)):
            subsets = [
                tuple(v for v in values if v in part) for part in (order[:index], order[index:])
            ]
            yield sorted(subsets, key=lambda subset: values.index(subset[0]))


def find_best_split(data, rows, name, criterion, two_way, min_rows):
    known = [(row, weight) for row, weight in rows if pd.notna(row[name])]
    scored_splits = []
    for node_items, parts in iterate_splits(data, known, name, two_way):
        sizes = list(map(sum_weights, parts.values()))
        if sum(size >= min_rows - TOLERANCE for size in sizes) > 1:
            decrease = compute_total_impurity([known], criterion) - compute_total_impurity(
                parts.values(), criterion
            )
            gain = decrease / sum_weights(rows)
            scores = {"gain": gain, "ratio": gain / compute_impurity(sizes)}
            scored_splits.append(
                {"node_items": {"attribute": name} | node_items, "parts": parts} | scores
            )
    return scored_splits and select_first_best(scored_splits, lambda split: split["gain"])


def build_expected_tree(data, rows, criterion, two_way, min_rows, min_gain, max_depth):
    """Return the tree of some rows, each a dict and a weight of at least 1."""
    counts = count_classes(rows)
    label = select_first_best(list(data["y"].unique()), lambda y: counts[y] / sum_weights(rows))
    node = {"label": label, "counts": approx(dict(counts), abs=1e-8)}
    best_splits = (
        find_best_split(data, rows, name, criterion, two_way, min_rows)
        for name in data.columns[:-1]
    )
    candidates = list(filter(None, best_splits))
    gains = [split["gain"] for split in candidates]
    is_leaf = len(counts) == 1 or max_depth == 0 or sum_weights(rows) <= 1 + TOLERANCE
    if is_leaf or not candidates or max(gains) < min_gain - TOLERANCE:
        return node
    if criterion == "gain_ratio":
        candidates = [
            split for split in candidates if split["gain"] >= sum(gains) / len(gains) - TOLERANCE
        ]
    best = select_first_best(
        candidates, lambda split: split["ratio" if criterion == "gain_ratio" else "gain"]
    )
    name = best["node_items"]["attribute"]
    by_value = not two_way and "threshold" not in best["node_items"]
    branches = {v: {"label": label, "counts": {}} for v in data[name].dropna() if by_value}
    for key, part in best["parts"].items():
        fraction = sum_weights(part) / sum(map(sum_weights, best["parts"].values()))
        part = part + [(row, weight * fraction) for row, weight in rows if pd.isna(row[name])]
        branches[key] = build_expected_tree(
            data, part, criterion, two_way, min_rows, min_gain, max_depth - 1
        )
    return node | best["node_items"] | {"branches": branches}
