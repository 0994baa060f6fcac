"""The check of the pruning decisions (section 4.3), in a tree whose splits and labels are valid.

A decision is valid if some choice among tied splits and tied labels makes it at least as accurate
as the alternative. Scores are weighted counts of the correct validation rows at one node.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple, cast

from ..utils.core import TIE_TOLERANCE
from ..utils.scalars import match_value
from .exercise import Exercise
from .nodes import make_diagnostic
from .report import Diagnostic, TreePath
from .scoring import may_stop, score_node
from .splits import (
    NodeState,
    Split,
    add_omitted_branches,
    apply_split,
    count_classes,
    list_majority_classes,
)
from .submission import SubmittedSplit, Visit, find_attribute, read_split, visit_children


class Decision(NamedTuple):
    """The scores behind the decision at one node."""

    visit: Visit
    attribute: int | None  # of the split that was kept or removed; None if none is required
    leaf_score: float
    split_score: float  # for pre-pruning, with the children as leaves
    actual_score: float  # of the submitted subtree

    @property
    def is_valid(self) -> bool:
        """Return whether the submitted node is at least as good as its alternative."""
        advantage = self.split_score - self.leaf_score
        return (advantage if self.visit.node.branches else -advantage) >= -TIE_TOLERANCE


def check_pruning(exercise: Exercise, root: Visit) -> Iterator[Diagnostic]:
    """Yield a Diagnostic for each first wrong decision, with the accuracy for both choices."""
    decisions = list_decisions(exercise, root, cache={})
    row_count = len(root.state.validation.index)
    wrong_paths = [each.visit.location.path for each in decisions if not each.is_valid]
    for decision in decisions:
        path = decision.visit.location.path
        if decision.is_valid or decision.attribute is None:
            continue
        if any(is_decided_earlier(other, path, exercise) for other in wrong_paths):
            continue
        other_score = decisions[0].actual_score - decision.actual_score
        accuracies = {
            "leaf": (other_score + decision.leaf_score) / row_count,
            "split": (other_score + decision.split_score) / row_count,
        }
        name = exercise.attributes[decision.attribute].name
        node = decision.visit.node
        if node.branches:
            classes = list_majority_classes(exercise, decision.visit.state)
            kind, actual, expected = "unpruned_split", name, [exercise.classes[i] for i in classes]
        else:
            kind, actual, expected = "pruned_split", node.name, [name]
        yield make_diagnostic(exercise, decision.visit, kind, actual, expected, scores=accuracies)


def is_decided_earlier(first: TreePath, second: TreePath, exercise: Exercise) -> bool:
    """Return whether the decision at ``second`` depends on that at ``first``."""
    ancestor, descendant = (first, second) if exercise.pruning == "pre" else (second, first)
    return len(ancestor) < len(descendant) and descendant[: len(ancestor)] == ancestor


def list_decisions(
    exercise: Exercise, visit: Visit, cache: dict[Hashable, float]
) -> list[Decision]:
    """Return the decisions of a subtree in preorder, with the labels that favor it most."""
    node, state, _ = visit
    leaf_scores = count_classes(exercise, state.validation)
    if not node.branches:
        label = exercise.classes.index(match_value(node.name, exercise.classes))
        score = float(leaf_scores[label])
        if not len(state.training.index) or may_stop(exercise, state):
            return [Decision(visit, None, score, score, score)]
        split_score, attribute = min(iterate_split_scores(exercise, state, label, cache))
        return [Decision(visit, attribute, score, split_score, score)]

    attribute = cast(int, find_attribute(node, exercise))
    submitted = cast(SubmittedSplit, read_split(node, exercise, attribute))
    children = [
        child for child in visit_children(visit, exercise, submitted) if child.node.name is not None
    ]
    subtrees = [list_decisions(exercise, child, cache) for child in children]
    actual_score = sum(subtree[0].actual_score for subtree in subtrees)
    split_score = actual_score
    if exercise.pruning == "pre":
        split_score = sum(subtree[0].leaf_score for subtree in subtrees)
    # A row without a branch gets the label of this node.
    stopped_scores = leaf_scores - sum(
        count_classes(exercise, child.state.validation) for child in children
    )
    choices = [
        Decision(
            visit,
            attribute,
            float(leaf_scores[label]),
            split_score + stopped_scores[label],
            actual_score + stopped_scores[label],
        )
        for label in list_majority_classes(exercise, state)
    ]
    best = max(
        choices,
        key=lambda each: (
            each.is_valid,
            each.leaf_score if exercise.pruning == "pre" else each.split_score,
        ),
    )
    return [best, *(decision for subtree in subtrees for decision in subtree)]


def iterate_split_scores(
    exercise: Exercise, state: NodeState, label: int, cache: dict[Hashable, float]
) -> Iterator[tuple[float, int]]:
    """Yield the lowest score of each valid split of a node with ``label``, and its attribute."""
    majority_classes = list_majority_classes(exercise, state)
    for split in iterate_valid_splits(exercise, state):
        score = count_classes(exercise, state.validation)[label]
        for child in apply_split(exercise, state, split):
            leaf_scores = count_classes(exercise, child.validation)
            score -= leaf_scores[label]
            if len(child.training.index):
                score += find_lowest_score(exercise, child, cache)
            else:
                score += leaf_scores[majority_classes].min()
        yield float(score), split.attribute


def iterate_valid_splits(exercise: Exercise, state: NodeState) -> Iterator[Split]:
    """Yield the valid splits, with each routing of the categories that have no rows here."""
    for split in score_node(exercise, state).valid_splits:
        if not exercise.two_way:
            yield add_omitted_branches(exercise, split)
            continue
        yield split
        if split.threshold is None:
            yield from (split._replace(default_branch=index) for index in range(len(split.groups)))


def find_lowest_score(exercise: Exercise, state: NodeState, cache: dict[Hashable, float]) -> float:
    """Return the lowest score of a node as a leaf or, for post-pruning, as a pruned subtree."""
    leaf_scores = count_classes(exercise, state.validation).tolist()
    labels = list_majority_classes(exercise, state)
    lower_bound: float = min(leaf_scores[label] for label in labels)
    is_perfect = lower_bound >= state.validation.weight.sum() - TIE_TOLERANCE
    if exercise.pruning == "pre" or is_perfect or may_stop(exercise, state):
        return lower_bound
    arrays = (*state.training, *state.validation)
    key = (state.depth, state.used_attributes, *(array.tobytes() for array in arrays))
    if key not in cache:
        scores = (
            max(leaf_scores[label], split_score)
            for label in labels
            for split_score, _ in iterate_split_scores(exercise, state, label, cache)
        )
        cache[key] = next(scores)
        while (
            cache[key] > lower_bound + TIE_TOLERANCE and (score := next(scores, None)) is not None
        ):
            cache[key] = min(cache[key], score)
    return cache[key]
