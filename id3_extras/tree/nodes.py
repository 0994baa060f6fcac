"""Traversal of a tree's nodes, and their statistics."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from toolz import concat

from ..utils.core import (
    Tree,
    argmax,
    compute_entropy,
    filter_splits,
    get_children,
    list_internal_nodes,
    normalize_counts,
    sum_counts,
    validate_tree,
)
from ..utils.messages import format_value
from ..utils.scalars import get_branch_categories
from ..utils.type_aliases import BranchKey, Probabilities, Scalar
from ..utils.validation import check_integer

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

    @property
    def receives_missing(self) -> bool:
        """Return whether rows with a missing value follow this branch and no other."""
        return bool(self.key == self.parent.get("gaps"))

    @property
    def excluded_categories(self) -> tuple[Scalar, ...] | None:
        """Return the categories of the other branches if this is the default branch, else None."""
        if "rest" not in self.parent or self.key != self.parent["rest"]:
            return None
        other_keys = [key for key in self.parent["branches"] if key != self.key]
        return tuple(concat(map(get_branch_categories, other_keys)))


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


def is_mdl_tree(tree: Tree) -> bool:
    """Return whether ``tree`` follows the MDL criterion's rules for probabilities and routing.

    Its "criterion" does not tell, because a tree of JSON version 3 follows the book's rules.
    """
    return "prior" in tree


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
    return filter_splits(node, lambda _: False)


# Class probabilities ------------------------------------------------------------------------------


def compute_node_probabilities(tree: Tree, internal_nodes: list[Tree]) -> dict[int, Probabilities]:
    """Return the class probabilities of the root and of the children of ``internal_nodes``, by id.

    They are the class proportions, smoothed if the root has a "prior", as an MDL tree does.
    ``internal_nodes`` must list each parent before its children.
    """
    if "prior" not in tree:
        nodes = list_nodes(tree, internal_nodes)
        return {id(node): get_class_proportions(node) for node in nodes}
    probabilities = {id(tree): get_class_proportions(tree)}
    for node in internal_nodes:
        for child in get_children(node):
            smoothed = smooth_probabilities(child, probabilities[id(node)], tree["prior"])
            probabilities[id(child)] = smoothed
    return probabilities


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


def assign_most_probable_labels(tree: Tree) -> None:
    """Set the label of each node of an MDL tree to its most probable class, in place."""

    def label_subtree(node: Tree, probabilities: Probabilities) -> None:
        """Recurse, so that only one path's probabilities are in memory, however many classes."""
        node["label"] = argmax(probabilities)
        for child in get_children(node):
            label_subtree(child, smooth_probabilities(child, probabilities, tree["prior"]))

    label_subtree(tree, get_class_proportions(tree))


def get_minority_name(tree: Tree) -> str | None:
    """Return a name for the minority classes, or None if there are no such classes.

    Of more than two classes, the majority class must have MIN_DOMINANT_FRACTION of the rows.

    >>> get_minority_name({"label": "paid", "counts": {"paid": 95, "late": 5}})
    'late'
    >>> get_minority_name({"label": "paid", "counts": {"paid": 90, "late": 5, "lost": 5}})
    'not paid'
    """
    minority_classes = [label for label in tree["counts"] if label != tree["label"]]
    if len(minority_classes) == 1:
        return format_value(minority_classes[0])
    if not minority_classes or get_class_proportions(tree)[tree["label"]] < MIN_DOMINANT_FRACTION:
        return None
    return f"not {format_value(tree['label'])}"


def compute_minority_rate(tree: Tree, probabilities: Probabilities) -> float:
    """Return the total probability of all classes except the majority class of the root."""
    return math.fsum(value for label, value in probabilities.items() if label != tree["label"])
