"""Independent homework programs: ID3, C4.5 and CART, with pruning, notations and typical bugs.

A program's correctness is decided by brute force: iterate_outcomes lists every tree that some order
of breaking ties gives. A tree is a label, or (attribute, frozenset of (branch key, subtree)). A key
is a frozenset of categories, or ("<=" or ">", threshold).
"""

import math
from collections import Counter
from itertools import combinations, pairwise, product
from typing import NamedTuple

from .student_id3 import TOLERANCE, compute_entropy, list_majority_classes

CATEGORIES = {"a": "pqr", "b": "uv", "c": "jklm"}
ATTRIBUTES = (*CATEGORIES, "x")
MAX_OUTCOME_COUNT = 3000
SPLIT_BUGS = ["unweighted_mean", "min_for_max", "other_criterion", "minority_label", "stump"]
PRUNING_BUGS = ["no_pruning", "training_accuracy", "inverted_comparison"]


class Program(NamedTuple):
    criterion: str  # "gain", "gain_ratio", "li_hang" or "gini"
    subsets: str | None  # "all" or "one_versus_rest" for binary splits
    pruning: str | None
    bug: str | None = None


def compute_gini(rows):
    return 1 - sum((n / len(rows)) ** 2 for n in Counter(row["y"] for row in rows).values())


def select_rows(rows, attribute, key):
    if isinstance(key, frozenset):
        return [row for row in rows if row[attribute] in key]
    return [row for row in rows if (row[attribute] <= key[1]) == (key[0] == "<=")]


def list_partitions(rows, attribute, program):
    """Return the branch keys of each split that a program compares."""
    values = sorted({row[attribute] for row in rows})
    if attribute == "x":
        return [[("<=", (a + b) / 2), (">", (a + b) / 2)] for a, b in pairwise(values)]
    if not program.subsets:
        return [[frozenset(value) for value in CATEGORIES[attribute]]]
    sizes = range(1, len(values) if program.subsets == "all" else min(2, len(values)))
    lefts = [frozenset(left) for size in sizes for left in combinations(values, size)]
    return [[left, frozenset(values) - left] for left in lefts]


def score_partition(rows, attribute, keys, program):
    """Return the gain and the gain ratio."""
    is_gini = (program.criterion == "gini") != (program.bug == "other_criterion")
    impurity = compute_gini if is_gini else compute_entropy
    parts = [part for key in keys if (part := select_rows(rows, attribute, key))]
    fractions = [len(part) / len(rows) for part in parts]
    weights = [1 / len(parts)] * len(parts) if program.bug == "unweighted_mean" else fractions
    gain = impurity(rows) - sum(weight * impurity(part) for weight, part in zip(weights, parts))
    information = -sum(fraction * math.log2(fraction) for fraction in fractions)
    return gain, gain / information if information else 0


def list_best_splits(rows, attributes, program):
    """Return the highest gain, and each (attribute, keys) that some order of ties selects."""
    tied_by_attribute = []
    for attribute in attributes:
        partitions = list_partitions(rows, attribute, program)
        scored = [(*score_partition(rows, attribute, k, program), attribute, k) for k in partitions]
        best_gain = max((item[0] for item in scored), default=0)
        tied_by_attribute += [[item for item in scored if item[0] > best_gain - TOLERANCE]]
    selected = []
    for items in product(*filter(None, tied_by_attribute)):
        gains = [item[0] for item in items]
        varying_count = sum(len({row[item[2]] for row in rows}) > 1 for item in items)
        averages = [sum(gains) / count for count in (len(attributes), varying_count) if count]
        for min_gain in averages if program.criterion == "gain_ratio" else [-math.inf]:
            eligible = [item for item in items if item[0] > min_gain - TOLERANCE]
            sign = -1 if program.bug == "min_for_max" else 1
            scores = [
                sign * item[program.criterion in ("gain_ratio", "li_hang")] for item in eligible
            ]
            best = [item[2:] for item, s in zip(eligible, scores) if s > max(scores) - TOLERANCE]
            selected += [split for split in best if split not in selected]
    return max((tied[0][0] for tied in tied_by_attribute if tied), default=0), selected


def list_routings(attribute, keys, program):
    """Return ``keys``, and for subsets also those with the absent categories on either side."""
    if attribute == "x" or not program.subsets:
        return [keys]
    absent = frozenset(CATEGORIES[attribute]) - keys[0] - keys[1]
    return [keys, [keys[0] | absent, keys[1]], [keys[0], keys[1] | absent]] if absent else [keys]


def count_correct(rows, label):
    return sum(row["y"] == label for row in rows)


def iterate_outcomes(rows, validation, attributes, program, choose):
    """Yield (tree, its label as a leaf, its correct validation rows), for each chosen tie."""
    labels = list_majority_classes(rows)
    if program.bug == "minority_label":
        labels = [Counter(row["y"] for row in rows).most_common()[-1][0]]
    is_stump_leaf = program.bug == "stump" and len(rows) < 5
    gain, splits = list_best_splits(rows, attributes, program)
    if compute_entropy(rows) == 0 or is_stump_leaf:
        splits = []
    choices = [None] * (gain < TOLERANCE or not splits) + splits
    for label, split in product(choose(labels), choose(choices)):
        leaf = (label, label, count_correct(validation, label))
        if split is None:
            yield leaf
            continue
        attribute, keys = split
        is_used_up = attribute != "x" and not program.subsets
        remaining = [name for name in attributes if not (is_used_up and name == attribute)]
        for routed_keys in choose(list_routings(attribute, keys, program)):
            parts = [select_rows(validation, attribute, key) for key in routed_keys]
            stopped_count = leaf[2] - sum(count_correct(part, label) for part in parts)
            outcomes_by_branch = [
                set(iterate_outcomes(subset, part, remaining, program, choose))
                if (subset := select_rows(rows, attribute, key))
                else {(name, name, count_correct(part, name)) for name in choose(labels)}
                for key, part in zip(routed_keys, parts)
            ]
            if math.prod(map(len, outcomes_by_branch)) > MAX_OUTCOME_COUNT:
                raise OverflowError("too many ties to enumerate")
            for children in product(*outcomes_by_branch):
                subtrees, child_labels, counts = zip(*children)
                node = (attribute, frozenset(zip(routed_keys, subtrees)))
                compared = (
                    map(count_correct, parts, child_labels) if program.pruning == "pre" else counts
                )
                advantage = sum(compared) + stopped_count - leaf[2]
                if program.bug == "inverted_comparison":
                    advantage = -advantage
                if not program.pruning or program.bug == "no_pruning":
                    advantage = 1
                kept = (node, label, sum(counts) + stopped_count)
                yield from choose([kept] * (advantage >= 0) + [leaf] * (advantage <= 0))


def run_program(rows, validation, program, rng):
    """Return the tree of one run, with random tie-breaks."""
    validation = rows if program.bug == "training_accuracy" else validation
    outcomes = iterate_outcomes(
        rows, validation, ATTRIBUTES, program, lambda choices: [rng.choice(choices)]
    )
    [(tree, _, _)] = outcomes
    return tree


def is_correct(tree, rows, validation, program):
    """Return whether a program without a bug can give ``tree``, for either kind of CART."""
    searches = ["all", "one_versus_rest"] if program.subsets else [None]
    programs = [program._replace(subsets=search, bug=None) for search in searches]
    return any(
        outcome[0] == tree
        for each in programs
        for outcome in iterate_outcomes(rows, validation, ATTRIBUTES, each, list)
    )


# Notations ----------------------------------------------------------------------------------------

THRESHOLD_NOTATIONS = [
    lambda t, low, high: {"x": {f"<={t}": low, f">{t}": high}},
    lambda t, low, high: {"x": {f"x>{t}": high, f"x≤{t}": low}},
    lambda t, low, high: {"x": {f"<{t}": low, f">{t}": high}},
    lambda t, low, high: {"x": {f"小于{t}": low, f"大于{t}": high}},
    lambda t, low, high: {f"x<={t}": {"是": low, "否": high}},
    lambda t, low, high: {f"x > {t}": [high, low]},
]
EQUALITY_NOTATIONS = [
    lambda name, value, equal, other: {f"{name}=={value}": {"yes": equal, "no": other}},
    lambda name, value, equal, other: {f"{name} = {value}": [equal, other]},
    lambda name, value, equal, other: {name: {f"!={value}": other, f"=={value}": equal}},
]
LEAF_NOTATIONS = [str, lambda label: {"label": label}, lambda label: {"Class_label": label}]


def write_tree(tree, program, rng):
    """Return ``tree`` as an outline, in a random notation."""
    if isinstance(tree, str):
        return rng.choice(LEAF_NOTATIONS)(tree)
    attribute, branches = tree
    ordered = sorted(branches, key=lambda branch: (len(branch[0]), sorted(map(str, branch[0]))))
    keys = [key for key, _ in ordered]
    subtrees = [write_tree(subtree, program, rng) for _, subtree in ordered]
    if attribute == "x":
        return rng.choice(THRESHOLD_NOTATIONS)(keys[0][1], *subtrees)
    if not program.subsets:
        return {attribute: {min(key): subtree for key, subtree in zip(keys, subtrees)}}
    if len(keys[0]) == 1 and len(keys[1]) == len(CATEGORIES[attribute]) - 1:
        return rng.choice(EQUALITY_NOTATIONS)(attribute, min(keys[0]), *subtrees)
    return {attribute: {tuple(sorted(key)): subtree for key, subtree in zip(keys, subtrees)}}
