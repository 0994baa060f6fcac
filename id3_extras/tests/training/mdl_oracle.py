"""An independent recursive implementation of the MDL criterion, as docs/reference.md states it."""

import math
from collections import Counter

import pandas as pd

from test_id3 import compute_impurity

from .oracle import MAX_ORDER_COUNT, TOLERANCE, select_first_best


def count_classes(rows):
    return Counter(row["y"] for row in rows)


def compute_total_entropy(rows):
    return len(rows) * compute_impurity(count_classes(rows).values())


def iterate_threshold_splits(values):
    """Yield the values on both sides of each threshold, and its description length."""
    known = sorted(value for value in values if value is not None)
    orders = [[None, *known], [*known, None]] if None in values else [known]
    split_count = 2 * len(known) - 1 if None in values else len(known) - 1
    for order in orders:
        for index in range(1, len(order)):
            yield [order[:index], order[index:]], math.log2(split_count)


def iterate_subset_splits(rows, name, values, classes):
    """Yield each candidate pair of category subsets, and its description length."""
    counts = count_classes(rows)
    frequent_classes = sorted(filter(counts.get, classes), key=lambda label: -counts[label])
    for label in frequent_classes[: 1 if len(classes) == 2 else MAX_ORDER_COUNT]:
        proportions = {}
        for value in values:
            category_counts = count_classes(row for row in rows if row[name] == value)
            smoothed_count = category_counts[label] + 10 * counts[label] / len(rows)
            proportions[value] = round(smoothed_count / (category_counts.total() + 10), 12)
        order = sorted(values, key=proportions.get)
        for index in range(1, len(order)):
            split_count = math.comb(len(order), index) / (2 if 2 * index == len(order) else 1)
            yield [order[:index], order[index:]], math.log2(split_count * (len(order) // 2))


def find_best_split(data, rows, name, two_way):
    """Return an attribute's best split of some rows, if it has two values among them."""
    present = {row[name] for row in rows}
    values = [value for value in [None, *sorted(set(data[name].dropna()))] if value in present]
    if len(values) < 2:
        return None
    if data[name].dtype.kind in "if":
        splits = iterate_threshold_splits(values)
    elif two_way:
        splits = iterate_subset_splits(rows, name, values, sorted(set(data["y"])))
    else:
        splits = [
            ([[value] for value in values], 2 * (len(values) - 2) * (len(count_classes(rows)) - 1))
        ]
    scored_splits = []
    for subsets, penalty in splits:
        parts = [[row for row in rows if row[name] in subset] for subset in subsets]
        net_gain = (
            compute_total_entropy(rows) - sum(map(compute_total_entropy, parts)) - penalty
        ) / len(rows)
        scored_splits.append({"name": name, "parts": parts, "net": net_gain})
    return select_first_best(scored_splits, lambda split: split["net"])


def grow_subtree(data, rows, two_way):
    """Return the net bits that a subtree saves, and its canonical form."""
    counts = count_classes(rows)
    candidates = list(
        filter(None, (find_best_split(data, rows, name, two_way) for name in data.columns[:-1]))
    )
    if len(counts) == 1 or not candidates:
        return 0, make_canonical_node(counts)
    best = select_first_best(candidates, lambda split: split["net"])
    child_savings, children = zip(*(grow_subtree(data, part, two_way) for part in best["parts"]))
    saved_bits = (
        best["net"] * len(rows)
        - math.log2(len(candidates))
        - (2 * len(counts) - 3)
        + sum(child_savings)
    )
    if saved_bits <= TOLERANCE * len(rows):
        return 0, make_canonical_node(counts)
    return saved_bits, make_canonical_node(counts, best["name"], children)


def make_canonical_node(counts, attribute="", children=()):
    """Return a node in a form that does not depend on the order or the names of its branches."""
    return sorted(counts.items()), attribute, sorted(children)


def to_canonical_tree(tree):
    children = [
        to_canonical_tree(child) for child in tree.get("branches", {}).values() if child["counts"]
    ]
    return make_canonical_node(tree["counts"], tree.get("attribute", ""), children)


def build_expected_tree(data, two_way):
    rows = data.astype(object).where(pd.notna(data), None).to_dict("records")
    return grow_subtree(data, rows, two_way)[1]
