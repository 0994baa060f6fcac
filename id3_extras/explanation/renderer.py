"""The language and the output format of a solution, and the fragments that all sections use."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from ..export.conditions import decode_condition, format_category
from ..export.text import format_count
from ..tree.nodes import Edge, get_class_proportions, is_mdl_tree, traverse_depth_first
from ..utils.core import TIE_TOLERANCE, Counts, Tree, leaf_count, list_best, sum_counts
from ..utils.scalars import get_branch_categories, infer_column_type
from ..utils.type_aliases import BranchKey
from .formatters import MarkdownFormatter, TextFormatter
from .formulas import format_score
from .records import MAX_SHOWN_LEAVES, NodeExplanation, RowSet, count_shown


class Renderer(NamedTuple):
    """Formats the fragments of a solution."""

    catalog: dict[str, str]  # the messages of one language
    formatter: TextFormatter | MarkdownFormatter
    is_brief: bool

    def format_message(self, key: str, **fields: object) -> str:
        """Return the message ``key`` with its ``fields`` filled in."""
        return self.catalog[key].format_map(fields)

    def format_names(self, names: list[object]) -> str:
        """Return ``names`` as an enumeration in a sentence."""
        *others, last = [
            self.format_message("quoted", name=self.formatter.escape(name)) for name in names
        ]
        first = self.catalog["name_separator"].join(others)
        return self.format_message("enumeration", first=first, last=last) if others else last

    def format_table(self, columns: dict[str, list[str]], left_aligned_count: int) -> str:
        """Return a table, given the cells of each column by the message key of its heading."""
        cells = [[self.catalog[heading], *values] for heading, values in columns.items()]
        return self.formatter.format_table(cells, left_aligned_count)

    def format_transposed_table(self, rows: dict[str, list[str]]) -> str:
        """Return a table, given the cells of each row by the message key of its heading."""
        headings = [self.catalog[heading] for heading in rows]
        columns = [headings, *map(list, zip(*rows.values()))]
        return self.formatter.format_table(columns, left_aligned_count=1)

    def format_frame(self, frame: pd.DataFrame) -> str:
        """Return the user's table, with an empty cell for each missing value."""
        escape = self.formatter.escape
        index_heading = self.catalog["row"] if frame.index.name is None else frame.index.name
        columns = [list(map(escape, [index_heading, *frame.index]))]
        for name, column in frame.items():
            texts = column.astype(str).tolist()
            if infer_column_type(column) == "temporal":
                texts = list(map(self.format_threshold, texts))
            cells = [escape(text) if known else "" for text, known in zip(texts, column.notna())]
            columns.append([escape(name), *cells])
        return self.formatter.format_table(columns, left_aligned_count=len(columns))

    def truncate(self, items: list[str], length: int) -> list[str]:
        """Return the shown ``items`` of a list of ``length``, and the number of the others."""
        shown_count = count_shown(length)
        if shown_count == length:
            return items
        return [*items[:shown_count], self.format_message("omitted", count=length - shown_count)]

    def format_set(self, items: list[str], length: int) -> str:
        """Return a set of ``length`` elements in braces, given its first ``items``."""
        return "{" + ", ".join(self.truncate(items, length)) + "}"

    def format_row_set(self, rows: RowSet) -> str:
        """Return the labels of ``rows``, each with its weight unless that is 1."""
        items = [
            self.formatter.escape(label)
            + (f" ({format_count(weight)})" if abs(weight - 1) > TIE_TOLERANCE else "")
            for label, weight in zip(rows.labels, rows.weights)
        ]
        return self.format_set(items, rows.row_count) if items else self.catalog["empty_set"]

    def format_by_class(self, values: Mapping[Any, str]) -> str:
        """Return one formatted value per class."""
        items = [
            self.format_message("class_value", label=self.formatter.escape(label), value=value)
            for label, value in values.items()
        ]
        return self.catalog["item_separator"].join(items)

    def format_counts(self, counts: Counts) -> str:
        """Return the row count in total and by class."""
        total = format_count(sum_counts(counts))
        by_class = self.format_by_class({label: format_count(n) for label, n in counts.items()})
        key = "one_row" if total == "1" else "row_counts"
        return self.format_message(key, total=total, counts=by_class)

    def format_label_reason(self, explanation: NodeExplanation) -> str:
        """Return a sentence on how a node's label is chosen."""
        label = self.formatter.escape(explanation.node["label"])
        if explanation.has_majority_label:
            return self.format_message("label_majority", label=label)
        most_probable = list_best(explanation.probabilities)
        if set(most_probable) == set(list_best(get_class_proportions(explanation.node))):
            root = explanation.path[0].parent if explanation.path else explanation.node
            key = "label_sorted_tie" if is_mdl_tree(root) else "label_tie"
            return self.format_message(key, label=label)
        scores = {name: format_score(value) for name, value in explanation.probabilities.items()}
        key = "label_smoothed_tie" if len(most_probable) > 1 else "label_smoothed"
        return self.format_message(key, label=label, probabilities=self.format_by_class(scores))

    def format_threshold(self, threshold: BranchKey) -> str:
        """Return a number, a date or a duration. None of these needs escaping."""
        return str(threshold).replace(" days", self.catalog["days"])

    def format_categories(self, key: BranchKey) -> str:
        """Return the categories of a branch key as a set."""
        categories = get_branch_categories(key)
        texts = map(format_category, categories[: count_shown(len(categories))])
        return self.format_set(list(map(self.formatter.escape, texts)), len(categories))

    def format_condition(self, edge: Edge) -> str:
        """Return the condition of a branch."""
        attribute, operator, operands, includes_missing = decode_condition([edge], formats={})
        operand = ""
        if operator in ("in", "not in"):
            operand = self.format_categories(operands)
        elif operator == "=":
            operand = self.formatter.escape(operands[0])
        elif operands:
            operand = self.format_threshold(operands[0])
        text = self.format_message(operator, name=self.formatter.escape(attribute), operand=operand)
        return self.format_message("or_missing", condition=text) if includes_missing else text

    def format_branch(self, edge: Edge, text: str) -> str:
        """Return the condition of a branch, followed by ``text``."""
        return self.format_message("branch", condition=self.format_condition(edge), text=text)

    def format_titles(self, nodes: list[NodeExplanation]) -> dict[int, str]:
        """Return a title for the root and for each node with candidates, by node id."""
        titles = {id(nodes[0].node): self.catalog["root"]}
        for explanation in nodes[1:]:
            if explanation.candidates:
                edge = explanation.path[-1]
                prefix = (
                    titles[id(edge.parent)] + self.catalog["and"] if explanation.path[1:] else ""
                )
                titles[id(explanation.node)] = prefix + self.format_condition(edge)
        return titles

    def format_rule(self, condition: str, node: Tree) -> str:
        """Return ``condition`` with an arrow to the label of ``node``."""
        return f"{condition} {self.catalog['arrow']} {self.formatter.escape(node['label'])}"

    def format_tree(self, tree: Tree) -> list[str]:
        """Return ``tree`` as one block, or no block if it is large."""
        if leaf_count(tree) > MAX_SHOWN_LEAVES:
            return []
        items = []
        for path, node, is_leaf in list(traverse_depth_first(tree))[1:]:
            condition = self.format_condition(path[-1])
            items.append(
                (len(path) - 1, self.format_rule(condition, node) if is_leaf else condition)
            )
        nested_list = self.formatter.format_nested_list(items)
        return [nested_list or self.format_rule(self.catalog["root"], tree)]
