"""``explain``: the worked solution.

trace records what the grower did. calculation and pruning add the intermediate values, as the plain
data in records. render_training and render_pruning turn those into text, using one language from
messages and one output format from formatters.
"""

from collections.abc import Hashable, Iterable
from typing import Any

import pandas as pd

from ..preprocessing.identifiers import find_label_column, index_by_label_column
from ..preprocessing.parameters import CRITERIA
from ..preprocessing.preparation import prepare_training
from ..utils.messages import format_list
from ..utils.runtime import pause_garbage_collection
from .calculation import explain_nodes
from .formatters import MarkdownFormatter, TextFormatter
from .messages import get_catalog
from .pruning import explain_pruning
from .records import Solution, select_if_small
from .render_pruning import render_pruning_sections
from .render_training import render_training_sections
from .renderer import Renderer
from .trace import TrainingTrace, trace_training


class Explanation(str):
    """A worked solution as plain text, which a notebook displays as Markdown."""

    _solution: Solution
    _renderer: Renderer

    def _repr_markdown_(self) -> str:
        """Return the same solution as Markdown, with tables and LaTeX formulas."""
        formatter = MarkdownFormatter(self._renderer.catalog["sentence_separator"])
        return render_solution(self._renderer._replace(formatter=formatter), self._solution)


def explain(
    data: pd.DataFrame,
    target: Hashable = None,
    *,
    validation: pd.DataFrame | None = None,
    language: str = "en",
    brief: bool = False,
    attributes: Iterable[Hashable] | None = None,
    criterion: str = "gain",
    min_gain: float = 0.0,
    max_depth: int | None = None,
    two_way: bool = False,
    min_rows: float | str = 0,
    weights: Any = None,
) -> Explanation:
    """Return the calculations of ``build_tree``, node by node.

    validation  a validation set; this adds the steps of pre-pruning and post-pruning
    language    "en" for English, or "zh" for Chinese
    brief       give the root's calculation, each node's comparison, and the final tree

    The other options are those of ``build_tree``, except that ``criterion`` must be a name.

    >>> import id3
    >>> solution = explain(id3.watermelon(), attributes=["纹理", "触感"], brief=True)
    >>> print(solution)  # doctest: +ELLIPSIS
    all...
      attribute   纹理   触感
      gain       0.381  0.006
      Split on 纹理: it has the highest gain.
    ...
    """
    catalog = get_catalog(language)
    if callable(criterion):
        raise ValueError(f"criterion must be one of {format_list(CRITERIA)}, got a function")
    renderer = Renderer(catalog, TextFormatter(catalog["rho"], catalog["sigma"]), brief)
    dataset, params = prepare_training(
        data,
        target,
        attributes,
        weights,
        criterion=criterion,
        two_way=two_way,
        min_gain=min_gain,
        max_depth=max_depth,
        min_rows=min_rows,
    )
    label_column = find_label_column(data, [*dataset.attributes, dataset.target], weights)
    with pause_garbage_collection():
        solution = build_solution(trace_training(dataset, params), validation, label_column)
        explanation = Explanation(render_solution(renderer, solution))
    explanation._solution = solution
    explanation._renderer = renderer
    return explanation


def build_solution(
    trace: TrainingTrace, validation: pd.DataFrame | None, label_column: Hashable
) -> Solution:
    """Compute every value that the solution shows. ``label_column`` names the rows, if not None."""
    dataset = trace.dataset
    columns = [*dataset.attributes, dataset.target]
    frame = index_by_label_column(dataset.frame, label_column)
    nodes = explain_nodes(trace, frame.index.to_numpy(object))
    pruning = None
    if validation is not None:
        pruning = explain_pruning(nodes, validation, label_column, columns)
    class_weights = {}
    if dataset.class_weight is not None:
        class_weights = dict(zip(dataset.classes, dataset.class_weight))
    table = select_if_small(frame, columns)
    return Solution(table, dataset.attributes, trace.params, class_weights, nodes, pruning)


def render_solution(renderer: Renderer, solution: Solution) -> str:
    """Return ``solution`` in the language and the format of ``renderer``."""
    sections = list(render_training_sections(renderer, solution))
    if solution.pruning:
        sections += render_pruning_sections(renderer, solution.nodes, solution.pruning)
    return "\n\n".join(sections)
