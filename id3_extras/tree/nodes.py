"""Traversal of a tree's nodes, and their statistics."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from toolz import concat, valmap

from ..utils.core import (
    Tree,
    argmax,
    compute_entropy,
    get_children,
    list_internal_nodes,
    normalize_counts,
    sum_counts,
    validate_tree,
)
from ..utils.messages import format_value
from ..utils.type_aliases import BranchKey, Probabilities, Scalar
from ..utils.validation import check_integer

SPLIT_KEYS = {"attribute", "threshold", "branches", "gaps", "rest", "flag"}
MIN_DOMINANT_FRACTION = 0.8  # if the majority class has this fraction, the other classes are rare


class Edge(NamedTuple):
    """One branch of an internal node."""

    parent: Tree
    key: BranchKey

    @property
    def child(self) -> Tree:
        """Return the node that this branch leads to."""
        child: Tree = self.parent["branches"][self.key]
        return child


class NodeVisit(NamedTuple):
    """A node in a depth-first traversal."""

    path: tuple[Edge, ...]  # from the root to the node
    node: Tree
    is_terminal: bool  # the node is a leaf, or is at max_depth


def traverse_depth_first(tree: Tree, max_depth: int | None = None) -> Iterator[NodeVisit]:
    """Yield the nodes down to ``max_depth`` in preorder."""
    validate_tree(tree)
    if max_depth is not None:
        check_integer("max_depth", max_depth)
    stack: list[tuple[tuple[Edge, ...], Tree]] = [((), tree)]
    while stack:
        path, node = stack.pop()
        is_terminal = "branches" not in node or len(path) == max_depth
        yield NodeVisit(path, node, is_terminal)
        if not is_terminal:
            for key, child in reversed(node["branches"].items()):
                stack.append(((*path, Edge(node, key)), child))


def list_nodes(tree: Tree, internal_nodes: list[Tree]) -> list[Tree]:
    """Return the root and the children of ``internal_nodes``, in breadth-first order."""
    return [tree, *concat(map(get_children, internal_nodes))]


def list_leaves(tree: Tree) -> list[Tree]:
    """Return the leaves in preorder, which is the order of the rules."""
    if "branches" not in tree:
        return [tree]
    return list(concat(map(list_leaves, get_children(tree))))


def is_mdl_tree(tree: Tree) -> bool:
    """Return whether ``tree`` follows the MDL criterion's rules for probabilities and routing.

    Its "criterion" does not tell, because a tree of JSON version 3 follows the book's rules.
    """
    return get_prior(tree) > 0 or is_distilled_tree(tree)


def get_prior(tree: Tree) -> float:
    """Return the pseudo-count that smooths each node's probabilities, or 0 for none."""
    prior: float = tree.get("prior", 0)
    return prior


def is_distilled_tree(tree: Tree) -> bool:
    """Return whether each node of ``tree`` stores the probabilities of a teacher model."""
    return "probabilities" in tree


def get_row_count(node: Tree) -> float:
    """Return the weighted number of training rows at ``node``."""
    return sum_counts(node["counts"])


def get_class_proportions(node: Tree) -> Probabilities:
    """Return each class's fraction of the training rows at ``node``, without smoothing."""
    return normalize_counts(node["counts"])


def compute_total_entropy(node: Tree) -> float:
    """Return row count × entropy: the bits needed to encode the classes of the node's rows."""
    counts = node["counts"]
    return sum_counts(counts) * compute_entropy(counts) if len(counts) > 1 else 0.0


def compute_cost_decrease(node: Tree, compute_cost: Callable[[Tree], float]) -> float:
    """Return the cost of ``node`` as a leaf minus the cost of its children as leaves."""
    nonempty_children = [child for child in get_children(node) if child["counts"]]
    return compute_cost(node) - sum(map(compute_cost, nonempty_children))


def compute_importances(tree: Tree) -> dict[Scalar, float]:
    """Return each split attribute's fraction of the total entropy decrease, or {} if that is 0.

    >>> import id3
    >>> compute_importances(id3.build_tree(id3.watermelon(), max_depth=1))
    {'纹理': 1.0}
    """
    decreases: dict[Scalar, float] = defaultdict(float)
    for node in list_internal_nodes(tree):
        decrease = compute_cost_decrease(node, compute_total_entropy)
        decreases[node["attribute"]] += max(decrease, 0)  # rounding error can make it negative
    return normalize_counts(decreases)


def copy_as_leaf(node: Tree) -> Tree:
    """Return a copy of ``node`` without its split."""
    leaf = {key: value for key, value in node.items() if key not in SPLIT_KEYS}
    return leaf | {"counts": dict(node["counts"])}


def filter_splits(node: Tree, should_keep: Callable[[Tree], bool]) -> Tree:
    """Return a copy of a subtree in which each internal node failing ``should_keep`` is a leaf."""
    if "branches" not in node or not should_keep(node):
        return copy_as_leaf(node)
    branches = {key: filter_splits(child, should_keep) for key, child in node["branches"].items()}
    return node | {"counts": dict(node["counts"]), "branches": branches}


# Class probabilities and labels -------------------------------------------------------------------


def compute_node_probabilities(tree: Tree, internal_nodes: list[Tree]) -> dict[int, Probabilities]:
    """Return the class probabilities of the root and of the children of ``internal_nodes``, by id.

    ``internal_nodes`` must list each parent before its children.
    """
    probabilities = {id(tree): compute_probabilities(tree, tree, {})}
    for node in internal_nodes:
        for child in get_children(node):
            probabilities[id(child)] = compute_probabilities(tree, child, probabilities[id(node)])
    return probabilities


def compute_probabilities(
    tree: Tree, node: Tree, parent_probabilities: Probabilities
) -> Probabilities:
    """Return the node's stored probabilities, or its class proportions, smoothed for MDL."""
    if is_distilled_tree(tree):
        return dict(node["probabilities"])
    if get_prior(tree) and node is not tree:
        return smooth_probabilities(node, parent_probabilities, get_prior(tree))
    return get_class_proportions(node)


def smooth_probabilities(
    node: Tree, parent_probabilities: Probabilities, prior: float
) -> Probabilities:
    """Return the m-estimate: add ``prior`` pseudo-counts in the proportions of the parent.

    The pseudo-counts never exceed the node's own row count.

    >>> smooth_probabilities({"counts": {"yes": 15}}, {"yes": 0.6, "no": 0.4}, prior=5)
    {'yes': 0.9, 'no': 0.1}
    """
    row_count = get_row_count(node)
    if not row_count:
        return parent_probabilities
    pseudo_count = min(prior, row_count)
    counts = node["counts"]
    return {
        label: (counts.get(label, 0) + pseudo_count * probability) / (row_count + pseudo_count)
        for label, probability in parent_probabilities.items()
    }


def apply_class_weights(tree: Tree, probabilities: Probabilities) -> Probabilities:
    """Return ``probabilities`` times the class weights of ``tree``, if it has any, normalized.

    >>> apply_class_weights({"class_weights": {"bad": 9, "good": 1}}, {"bad": 0.25, "good": 0.75})
    {'bad': 0.75, 'good': 0.25}
    """
    if "class_weights" not in tree:
        return probabilities
    weights = tree["class_weights"]
    return normalize_counts({label: weights[label] * p for label, p in probabilities.items()})


def assign_labels(tree: Tree) -> None:
    """Label each node, in place, with the class whose weighted probability is highest."""

    def label_subtree(node: Tree, parent_probabilities: Probabilities) -> None:
        """Recurse, so that only one path's probabilities are in memory, however many classes."""
        probabilities = parent_probabilities
        if node["counts"]:
            probabilities = compute_probabilities(tree, node, parent_probabilities)
        node["label"] = argmax(apply_class_weights(tree, probabilities))
        for child in get_children(node):
            label_subtree(child, probabilities)

    label_subtree(tree, {})


def add_class_weights(tree: Tree, class_weights: Mapping[Any, float]) -> Tree:
    """Return a copy of ``tree`` whose labels, and nothing else, follow ``class_weights``."""
    weighted_tree = filter_splits(tree, lambda _: True)
    weighted_tree["class_weights"] = {label: class_weights[label] for label in tree["counts"]}
    assign_labels(weighted_tree)
    return weighted_tree


def balance_classes(tree: Tree) -> Tree:
    """Return ``tree`` with class weights that give every class the same total weight.

    >>> balance_classes({"label": "good", "counts": {"bad": 2, "good": 8}})["class_weights"]
    {'bad': 2.5, 'good': 0.625}
    """
    mean_count = get_row_count(tree) / len(tree["counts"])
    return add_class_weights(tree, valmap(lambda count: mean_count / count, tree["counts"]))


def has_weighted_labels(tree: Tree) -> bool:
    """Return whether the labels follow class weights, or counts that are not row counts."""
    return "class_weights" in tree or "weighted" in tree


def get_majority_class(tree: Tree) -> Scalar:
    """Return the most frequent class in training, which class weights do not change."""
    majority_class: Scalar = argmax(tree["counts"])
    return majority_class


def get_minority_name(tree: Tree) -> str | None:
    """Return a name for the minority classes, or None if there are no such classes.

    Of more than two classes, the majority class must have MIN_DOMINANT_FRACTION of the rows.

    >>> get_minority_name({"counts": {"paid": 95, "late": 5}})
    'late'
    >>> get_minority_name({"counts": {"paid": 90, "late": 5, "lost": 5}})
    'not paid'
    """
    majority_class = get_majority_class(tree)
    minority_classes = [label for label in tree["counts"] if label != majority_class]
    if len(minority_classes) == 1:
        return format_value(minority_classes[0])
    if not minority_classes or get_class_proportions(tree)[majority_class] < MIN_DOMINANT_FRACTION:
        return None
    return f"not {format_value(majority_class)}"


def compute_minority_rate(tree: Tree, probabilities: Probabilities) -> float:
    """Return the total probability of all classes except the majority class of the root."""
    majority_class = get_majority_class(tree)
    return math.fsum(value for label, value in probabilities.items() if label != majority_class)
