"""The text on pre-pruning and post-pruning, and the comparison of the three trees."""

from collections.abc import Iterator

from ..export.text import format_count
from ..utils.core import COUNT_DECIMALS, leaf_count
from .formatters import NODE_LEVEL, PART_LEVEL
from .records import NodeExplanation, PruningComparison, PruningStep, count_shown
from .renderer import Renderer


def render_pruning_sections(
    renderer: Renderer, nodes: list[NodeExplanation], pruning: PruningComparison
) -> Iterator[str]:
    """Yield the sections of both pruning methods, and then the comparison."""
    catalog = renderer.catalog
    format_section = renderer.formatter.format_section
    titles = renderer.format_titles(nodes)
    if not renderer.is_brief:
        blocks = render_validation_set(renderer, pruning)
        yield format_section(PART_LEVEL, catalog["validation_title"], blocks)
    for method, result in [("pre", pruning.pre_pruning), ("post", pruning.post_pruning)]:
        rule = [] if renderer.is_brief else [catalog[f"{method}_rule"]]
        yield format_section(PART_LEVEL, catalog[f"{method}_title"], rule)
        for step in result.steps:
            node = step.explanation.node
            name = renderer.formatter.escape(node["attribute"])
            title = renderer.format_message("step_title", path=titles[id(node)], name=name)
            blocks = render_step(renderer, method, step, pruning.rows.row_count)
            yield format_section(NODE_LEVEL, title, blocks)
        if tree_blocks := renderer.format_tree(result.tree):
            yield format_section(NODE_LEVEL, catalog[f"{method}_tree_title"], tree_blocks)
    yield format_section(PART_LEVEL, catalog["summary_title"], [render_summary(renderer, pruning)])


def render_validation_set(renderer: Renderer, pruning: PruningComparison) -> Iterator[str]:
    """Yield the validation rows."""
    if pruning.table is None:
        yield renderer.format_row_set(pruning.rows)
    else:
        yield renderer.format_frame(pruning.table)
    if pruning.has_fractional_rows:
        yield renderer.catalog["note_fractional_rows"]


def format_validation_accuracy(correct_count: float, row_count: int) -> str:
    """Return an accuracy as a percentage and as a fraction.

    >>> format_validation_accuracy(3, 7), format_validation_accuracy(-1e-16, 7)
    ('42.9% (3/7)', '0.0% (0/7)')
    """
    correct_count = abs(round(correct_count, COUNT_DECIMALS))
    return f"{correct_count / row_count:.1%} ({format_count(correct_count)}/{row_count})"


def render_step(
    renderer: Renderer, method: str, step: PruningStep, row_count: int
) -> Iterator[str]:
    """Yield the accuracy before and after one step, the rows behind each, and the decision."""
    label = renderer.formatter.escape(step.explanation.node["label"])
    states = [
        renderer.format_message(f"{method}_{key}", label=label) for key in ("before", "after")
    ]
    scores = [step.before, step.after]
    accuracies = [format_validation_accuracy(score.correct_count, row_count) for score in scores]
    if renderer.is_brief or step.validation_rows is None:
        text = renderer.format_message(
            f"{method}_comparison", before=accuracies[0], after=accuracies[1], label=label
        )
        yield renderer.format_message("accuracies", accuracies=text)
    else:
        sentences = list(render_compared_labels(renderer, method, step.explanation))
        if step.explanation.path:  # every row reaches the root
            rows = renderer.format_row_set(step.validation_rows)
            sentences.append(renderer.format_message("validation_rows", rows=rows))
        yield renderer.formatter.format_paragraph(sentences)
        correct = [
            renderer.format_row_set(each.correct_rows) for each in scores if each.correct_rows
        ]
        columns = {"tree": states, "correct_rows": correct, "accuracy": accuracies}
        yield renderer.format_table(columns, left_aligned_count=2)
    outcome = "applied" if step.is_applied else "rejected"
    yield renderer.format_message(f"{method}_{outcome}", label=label)


def render_compared_labels(
    renderer: Renderer, method: str, explanation: NodeExplanation
) -> Iterator[str]:
    """Yield sentences on the label of the node and, for pre-pruning, of its children."""
    counts = renderer.format_counts(explanation.node["counts"])
    reason = renderer.format_label_reason(explanation)
    yield renderer.format_message("node_counts", counts=counts, reason=reason)
    if method == "post":
        return
    children = explanation.children[: count_shown(len(explanation.children))]
    conditions = [renderer.format_condition(child.path[-1]) for child in children]
    rules = [renderer.format_rule(text, child.node) for text, child in zip(conditions, children)]
    rules = renderer.truncate(rules, len(explanation.children))
    yield renderer.format_message(
        "child_labels", rules=renderer.catalog["item_separator"].join(rules)
    )
    for condition, child in zip(conditions, children):
        if not child.has_majority_label:
            yield renderer.format_message(
                "child_counts",
                condition=condition,
                counts=renderer.format_counts(child.node["counts"]),
                reason=renderer.format_label_reason(child),
            )


def render_summary(renderer: Renderer, pruning: PruningComparison) -> str:
    """Return a table with the accuracy and the leaf count of the three trees."""
    results = [pruning.unpruned, pruning.pre_pruning, pruning.post_pruning]
    row_count = pruning.rows.row_count
    columns = {
        "tree": [renderer.catalog[key] for key in ("unpruned", "pre_title", "post_title")],
        "accuracy": [format_validation_accuracy(each.correct_count, row_count) for each in results],
        "leaf_count": [f"{leaf_count(result.tree):,}" for result in results],
    }
    return renderer.format_table(columns, left_aligned_count=1)
