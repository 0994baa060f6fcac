"""An independent ID3 on lists of dicts, with random tie-breaks and the typical bugs of homework."""

import math
from collections import Counter
from itertools import pairwise

TOLERANCE = 1e-9
BUGS = ["unweighted_mean", "whole_table_gains", "min_for_max", "mutated_attributes"]


def compute_entropy(rows):
    counts = Counter(row["y"] for row in rows).values()
    return -sum(count / len(rows) * math.log2(count / len(rows)) for count in counts)


def compute_gain(rows, subsets, is_weighted=True):
    subsets = [subset for subset in subsets.values() if subset]
    weights = [len(subset) / len(rows) if is_weighted else 1 / len(subsets) for subset in subsets]
    entropies = map(compute_entropy, subsets)
    return compute_entropy(rows) - sum(w * entropy for w, entropy in zip(weights, entropies))


def list_splits(rows, attribute, table):
    """Return the possible splits, each as a dict from branch key to rows."""
    if isinstance(table[0][attribute], str):
        categories = sorted({row[attribute] for row in table})
        return [{key: [row for row in rows if row[attribute] == key] for key in categories}]
    splits = []
    for low, high in pairwise(sorted({row[attribute] for row in rows})):
        threshold = (low + high) / 2
        left = [row for row in rows if row[attribute] <= threshold]
        right = [row for row in rows if row[attribute] > threshold]
        splits.append({f"<= {threshold}": left, f"> {threshold}": right})
    return splits


def list_majority_classes(rows):
    counts = Counter(row["y"] for row in rows)
    return [label for label, count in counts.items() if count == max(counts.values())]


def score_splits(rows, attributes, table, bug=None):
    """Return (gain, attribute, split) for each possible split."""
    scored = []
    for attribute in attributes:
        for split in list_splits(rows, attribute, table):
            gain = compute_gain(rows, split, is_weighted=bug != "unweighted_mean")
            if bug == "whole_table_gains" and isinstance(table[0][attribute], str):
                gain = compute_gain(table, *list_splits(table, attribute, table))
            scored.append((-gain if bug == "min_for_max" else gain, attribute, split))
    return scored


def build_student_tree(table, rng, bug=None):
    """Return an outline, and the paths of the topmost nodes where ``bug`` made a wrong choice."""
    wrong_paths = []

    def grow(rows, attributes, correct_attributes, path):
        if len({row["y"] for row in rows}) == 1:
            return rows[0]["y"]
        correct_splits = score_splits(rows, correct_attributes, table)
        best_gain = max((gain for gain, _, _ in correct_splits), default=0)
        splits = score_splits(rows, attributes, table, bug)
        if not splits or (best_gain < TOLERANCE and rng.random() < 0.5):
            if best_gain > TOLERANCE:
                wrong_paths.append(path)
            return rng.choice(list_majority_classes(rows))
        best_score = max(score for score, _, _ in splits)
        tied_splits = [item for item in splits if item[0] > best_score - TOLERANCE]
        _, attribute, split = rng.choice(tied_splits)
        if compute_gain(rows, split) < best_gain - TOLERANCE:
            wrong_paths.append(path)
        if isinstance(table[0][attribute], str):
            correct_attributes = [name for name in correct_attributes if name != attribute]
            attributes = attributes if bug == "mutated_attributes" else list(attributes)
            attributes.remove(attribute)
        branches = {}
        for key, subset in split.items():
            if subset:
                child_path = (*path, (attribute, key))
                branches[key] = grow(subset, attributes, correct_attributes, child_path)
            elif rng.random() < 0.5:
                branches[key] = rng.choice(list_majority_classes(rows))
        return {attribute: branches}

    names = [name for name in table[0] if name != "y"]
    tree = grow(table, list(names), names, ())
    topmost_paths = {
        path
        for path in wrong_paths
        if not any(path[:length] in wrong_paths for length in range(len(path)))
    }
    return tree, topmost_paths
