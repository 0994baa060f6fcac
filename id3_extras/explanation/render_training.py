"""The text on training: an introduction, one section per node in preorder, and the final tree."""

from collections.abc import Iterator
from math import ceil
from statistics import fmean

from toolz import dissoc, groupby, partition, valmap

from ..export.text import format_count
from ..preprocessing.parameters import TreeParams
from ..tree.nodes import Edge
from ..tree.routing import get_routing
from ..utils.core import list_best
from . import formulas
from .formatters import CANDIDATE_LEVEL, NODE_LEVEL, PART_LEVEL
from .formulas import GAIN, GINI_INDEX, KNOWN_ROWS, format_score
from .records import MAX_CALCULATED_NODES, NodeExplanation, Solution, SplitCalculation, Subset
from .renderer import Renderer
from .trace import Candidate

GAIN_NAMES = {"gain": "gain", "gain_ratio": "gain", "gini": "gini_gain", "mdl": "net_gain"}
THRESHOLDS_PER_ROW = 4
MAX_TRANSPOSED_CANDIDATES = 8  # a brief solution has one table column for each, if they fit a page
SYMBOLS = {"D": "D", "p": "p_k", "k": "k", "Dv": "D^{v}", "v": "v", "a": "a"}


def render_training_sections(renderer: Renderer, solution: Solution) -> Iterator[str]:
    """Yield each section on training."""
    format_section = renderer.formatter.format_section
    if not renderer.is_brief:
        introduction = render_introduction(renderer, solution)
        yield format_section(PART_LEVEL, renderer.catalog["training_title"], introduction)
    titles = renderer.format_titles(solution.nodes)
    for explanation in solution.nodes:
        if title := titles.get(id(explanation.node)):
            blocks = render_node(renderer, solution.params, explanation)
            yield format_section(NODE_LEVEL, title, blocks)
    if len(titles) > MAX_CALCULATED_NODES and not renderer.is_brief:
        yield renderer.format_message("truncated", shown=MAX_CALCULATED_NODES, total=len(titles))
    if tree_blocks := renderer.format_tree(solution.nodes[0].node):
        yield format_section(PART_LEVEL, renderer.catalog["tree_title"], tree_blocks)


def render_introduction(renderer: Renderer, solution: Solution) -> Iterator[str]:
    """Yield the problem, the method, and the definitions that the calculations use."""
    formatter = renderer.formatter
    criterion = solution.params.criterion
    target = formatter.escape(solution.nodes[0].node["target"])
    attributes = renderer.format_categories(tuple(map(str, solution.attributes)))
    yield renderer.format_message("problem", target=target, attributes=attributes)
    if solution.table is not None:
        yield renderer.format_frame(solution.table)
    notation = renderer.format_message("notation", **valmap(formatter.format_math, SYMBOLS))
    yield formatter.format_paragraph([renderer.catalog[f"method_{criterion}"], notation])
    yield from map(formatter.format_equation, formulas.DEFINITIONS[criterion])
    if solution.params.min_rows:
        yield renderer.format_message("note_min_rows", count=format_count(solution.params.min_rows))
    if any(map(has_missing_values, solution.nodes)):
        known, rho = formatter.format_math(KNOWN_ROWS), formatter.format_math(r"\rho")
        yield renderer.format_message("note_missing", known=known, rho=rho)
        if criterion == "gini":
            yield renderer.catalog["note_missing_gini"]
    subsets = [explanation.subset for explanation in solution.nodes if explanation.subset]
    if any(set(subset.rows.weights) != {1} for subset in subsets):
        yield renderer.catalog["note_weights"]
    if solution.class_weights:
        factors = renderer.format_by_class(valmap(format_count, solution.class_weights))
        yield renderer.format_message("note_class_weights", factors=factors)
    yield renderer.catalog["note_rounding"]


def render_node(
    renderer: Renderer, params: TreeParams, explanation: NodeExplanation
) -> Iterator[str]:
    """Yield the calculations of a node, the comparison of its candidates, and its decision."""
    conclusion = render_conclusion(renderer, params, explanation)
    if explanation.subset is None or (renderer.is_brief and explanation.path):
        yield from conclusion
        return
    yield from render_impurity(renderer, params, "node_rows", "D", explanation.subset)
    reasons = explanation.exclusion_reasons
    for reason, attributes in groupby(reasons.get, reasons).items():
        names = renderer.format_names(attributes)
        reason_text = renderer.catalog[f"excluded_{reason}"]
        yield renderer.format_message("excluded", names=names, reason=reason_text)
    pairs = list(zip(explanation.candidates, explanation.calculations))
    if renderer.is_brief:  # as in the book, only the first candidate's branches are listed
        yield render_candidate_title(renderer, explanation.candidates[0])
        yield from render_candidate(renderer, params, explanation, *pairs[0])
        for pair in pairs[1:]:
            yield from render_scores(renderer, params, explanation, *pair)
        yield from conclusion
        return
    for candidate, calculation in pairs:
        title = render_candidate_title(renderer, candidate)
        blocks = render_candidate(renderer, params, explanation, candidate, calculation)
        yield renderer.formatter.format_section(CANDIDATE_LEVEL, title, blocks)
    if len(explanation.candidates) == 1:
        yield from conclusion
    else:
        title = renderer.catalog["comparison_title"]
        yield renderer.formatter.format_section(CANDIDATE_LEVEL, title, conclusion)


def render_conclusion(
    renderer: Renderer, params: TreeParams, explanation: NodeExplanation
) -> Iterator[str]:
    """Yield a node's comparison, its decision, and a line for each child without candidates."""
    if len(explanation.candidates) > 1 and explanation.calculations:
        yield render_comparison_table(renderer, params, explanation)
    elif len(explanation.candidates) > 1:
        yield render_comparison_sentences(renderer, params, explanation)
    if not explanation.children:
        yield render_leaf(renderer, explanation)
        return
    yield render_decision(renderer, params, explanation)
    if renderer.is_brief:  # the final tree shows the leaves
        return
    if explanation.calculations:
        yield from render_distributed_rows(renderer, explanation)
    if leaves := [child for child in explanation.children if not child.candidates]:
        yield renderer.formatter.format_list(
            [renderer.format_branch(leaf.path[-1], render_leaf(renderer, leaf))] for leaf in leaves
        )


def has_missing_values(explanation: NodeExplanation) -> bool:
    """Return whether any candidate of a node has missing values."""
    return any(calculation.has_missing for calculation in explanation.calculations)


def uses_gini_gain(params: TreeParams, explanation: NodeExplanation) -> bool:
    """Return whether a node's Gini indices are not computed, or cover different rows."""
    is_comparable = explanation.calculations and not has_missing_values(explanation)
    return params.criterion == "gini" and not is_comparable


# The calculation of one candidate -----------------------------------------------------------------


def render_subset(renderer: Renderer, symbol: str, subset: Subset) -> str:
    """Return the symbol, the rows and the class counts of ``subset``."""
    return renderer.format_message(
        "subset",
        symbol=renderer.formatter.format_math(symbol),
        rows=renderer.format_row_set(subset.rows),
        counts=renderer.format_counts(subset.counts),
    )


def render_impurity(
    renderer: Renderer, params: TreeParams, message_key: str, symbol: str, subset: Subset
) -> Iterator[str]:
    """Yield a sentence that introduces ``subset``, and the equation for its impurity."""
    impurity_name = renderer.catalog["gini_impurity" if params.criterion == "gini" else "entropy"]
    subset_text = render_subset(renderer, symbol, subset)
    yield renderer.format_message(message_key, subset=subset_text, impurity=impurity_name)
    equation = formulas.format_impurity(symbol, subset, params.criterion)
    yield renderer.formatter.format_equation(equation)


def render_candidate_title(renderer: Renderer, candidate: Candidate) -> str:
    """Return the line that introduces the calculation of ``candidate``."""
    name = renderer.formatter.escape(candidate.attribute)
    return renderer.format_message("candidate_title", name=name)


def render_candidate(
    renderer: Renderer,
    params: TreeParams,
    explanation: NodeExplanation,
    candidate: Candidate,
    calculation: SplitCalculation,
) -> Iterator[str]:
    """Yield a candidate's known rows, its alternative splits, its branches and its score."""
    if calculation.has_missing:
        yield from render_impurity(renderer, params, "known_rows", KNOWN_ROWS, calculation.known)
    if candidate.threshold is not None:
        yield from render_thresholds(renderer, params, calculation)
        yield from render_tied_thresholds(renderer, calculation)
        threshold = renderer.format_threshold(candidate.threshold)
        yield renderer.format_message("best_threshold", threshold=threshold)
    elif calculation.alternatives:
        yield from render_one_versus_rest(renderer, params, candidate, calculation)
        yield renderer.catalog["best_subsets"]
    elif candidate.is_ordered:
        first_edge, _ = calculation.branches[0]
        yield renderer.catalog["best_ordinal_split" if first_edge.key else "best_subsets"]
    # As in the book, only the first candidate of the root expands the impurity of its branches.
    is_first = not explanation.path and calculation is explanation.calculations[0]
    yield render_branches(renderer, params, calculation, show_sums=is_first)
    yield from render_scores(renderer, params, explanation, candidate, calculation)


def render_scores(
    renderer: Renderer,
    params: TreeParams,
    explanation: NodeExplanation,
    candidate: Candidate,
    calculation: SplitCalculation,
) -> Iterator[str]:
    """Yield the equations from the impurities of a candidate's branches to its score."""

    def format_equation(latex: str) -> str:
        return renderer.formatter.format_equation(latex, candidate.attribute)

    is_gini_gain = uses_gini_gain(params, explanation)
    equations = formulas.format_score_equations(calculation, params.criterion, is_gini_gain)
    yield from map(format_equation, equations)
    if candidate.mdl_penalty:
        bits = format_count(candidate.mdl_penalty * candidate.node_weight)
        yield renderer.format_message("description_length", bits=bits)
        yield format_equation(formulas.format_net_gain(candidate))
    if params.uses_gain_ratio:
        yield from map(format_equation, formulas.format_ratio_equations(candidate, calculation))


def render_thresholds(
    renderer: Renderer, params: TreeParams, calculation: SplitCalculation
) -> Iterator[str]:
    """Yield the sorted values, and a table with the score of each shown threshold."""
    formatter = renderer.formatter
    texts = list(map(renderer.format_threshold, calculation.sorted_values))
    values = renderer.format_set(texts, calculation.alternative_count + 1)
    sentences = [renderer.format_message("midpoints", values=values, t=formatter.format_math("t"))]
    if render_missing_branch(renderer, calculation):
        sentences.append(renderer.catalog["missing_included"])
    sentences += render_sample_size(renderer, calculation)
    yield formatter.format_paragraph(sentences)
    if len(calculation.alternatives) == 1:
        return
    is_gini = params.criterion == "gini"
    pairs = []
    for split in calculation.alternatives:
        gain = calculation.known_fraction * (calculation.known.impurity - split.children_impurity)
        score = split.children_impurity if is_gini else gain
        pairs.append((renderer.format_threshold(split.value), format_score(score)))
    headings = (formatter.format_math("t"), formatter.format_math(GINI_INDEX if is_gini else GAIN))
    column_groups = partition(ceil(len(pairs) / THRESHOLDS_PER_ROW), pairs, pad=("", ""))
    columns = [list(cells) for group in column_groups for cells in zip(headings, *group)]
    yield formatter.format_table(columns, left_aligned_count=len(columns))


def render_tied_thresholds(renderer: Renderer, calculation: SplitCalculation) -> Iterator[str]:
    """Yield a sentence if several of the shown thresholds have the best score."""
    scores = {split.value: -split.children_impurity for split in calculation.alternatives}
    texts = list(map(renderer.format_threshold, list_best(scores)))
    if len(texts) > 1:
        thresholds = renderer.catalog["item_separator"].join(texts)
        yield renderer.format_message("tied_thresholds", thresholds=thresholds)


def render_sample_size(renderer: Renderer, calculation: SplitCalculation) -> Iterator[str]:
    """Yield a sentence if only some of the alternative splits are shown."""
    shown, total = len(calculation.alternatives), calculation.alternative_count
    if shown < total:
        yield renderer.format_message("sample_size", shown=shown, total=total)


def render_one_versus_rest(
    renderer: Renderer, params: TreeParams, candidate: Candidate, calculation: SplitCalculation
) -> Iterator[str]:
    """Yield the score of each shown category against all the others."""
    yield renderer.catalog["one_versus_rest"]
    yield from render_sample_size(renderer, calculation)
    items = []
    for split in calculation.alternatives:
        latex = formulas.format_known_score(split, calculation, params.criterion)
        equation = renderer.formatter.format_math(latex, candidate.attribute)
        edge = Edge({"attribute": candidate.attribute, "branches": {}}, split.value)
        items.append([renderer.format_branch(edge, equation)])
    yield renderer.formatter.format_list(items)


def render_branches(
    renderer: Renderer, params: TreeParams, calculation: SplitCalculation, show_sums: bool
) -> str:
    """Return the rows and the impurity of each branch. An expanded sum gets its own line."""
    parent_symbol = KNOWN_ROWS if calculation.has_missing else "D"
    items = []
    for number, (edge, subset) in enumerate(calculation.branches, start=1):
        symbol = f"{parent_symbol}^{{{number}}}"
        show_sum = show_sums and len(subset.counts) > 1
        latex = formulas.format_impurity(symbol, subset, params.criterion, show_sum)
        lines = [
            renderer.format_branch(edge, render_subset(renderer, symbol, subset)),
            renderer.formatter.format_math(latex),
        ]
        items.append(lines if show_sum else [renderer.catalog["item_separator"].join(lines)])
    if omitted_count := len(calculation.sizes) - len(items):
        items.append([renderer.format_message("omitted", count=omitted_count)])
    return renderer.formatter.format_list(items)


# The comparison and the decision ------------------------------------------------------------------


def render_comparison_table(
    renderer: Renderer, params: TreeParams, explanation: NodeExplanation
) -> str:
    """Return a table with one row per candidate, and the columns that apply."""
    candidates = explanation.candidates
    calculations = explanation.calculations
    text_columns = {
        "attribute": [renderer.formatter.escape(candidate.attribute) for candidate in candidates],
        "threshold": [render_threshold(renderer, candidate) for candidate in candidates],
        "subsets": [render_subsets(renderer, *pair) for pair in zip(candidates, calculations)],
        "missing_branch": [render_missing_branch(renderer, each) for each in calculations],
    }
    columns = {heading: cells for heading, cells in text_columns.items() if any(cells)}
    left_aligned_count = len(columns)
    for heading, scores in collect_scores(params, explanation).items():
        columns[heading] = list(map(format_score, scores))
    if renderer.is_brief and len(candidates) <= MAX_TRANSPOSED_CANDIDATES:
        return renderer.format_transposed_table(dissoc(columns, "conditional_entropy"))
    return renderer.format_table(columns, left_aligned_count)


def render_threshold(renderer: Renderer, candidate: Candidate) -> str:
    """Return the threshold of ``candidate``, or "" if it has none."""
    return "" if candidate.threshold is None else renderer.format_threshold(candidate.threshold)


def render_subsets(renderer: Renderer, candidate: Candidate, calculation: SplitCalculation) -> str:
    """Return the two category subsets of ``candidate``, or "" if it has none."""
    if candidate.test is None or candidate.threshold is not None:
        return ""
    subsets = [renderer.format_categories(edge.key) for edge, _ in calculation.branches if edge.key]
    return " / ".join(subsets) or renderer.catalog["missing_or_known"]


def render_missing_branch(renderer: Renderer, calculation: SplitCalculation) -> str:
    """Return the branch that receives all missing values, or "" if there is none."""
    for edge, _ in calculation.branches:
        if edge.key is None:
            return renderer.catalog["separate_branch"]
        if edge.key != get_routing(edge.parent).missing_key:
            continue
        if "threshold" in edge.parent:
            return renderer.catalog["left_branch" if edge.key == "<=" else "right_branch"]
        return renderer.format_categories(edge.key)
    return ""


def collect_scores(params: TreeParams, explanation: NodeExplanation) -> dict[str, list[float]]:
    """Return one value per candidate under each message key."""
    candidates = explanation.candidates
    calculations = explanation.calculations
    is_gini = params.criterion == "gini"
    columns = {}
    if has_missing_values(explanation):
        columns["known_fraction"] = [calculation.known_fraction for calculation in calculations]
        impurities = [calculation.known.impurity for calculation in calculations]
        columns["gini_impurity" if is_gini else "entropy"] = impurities
    if calculations and params.criterion in ("gain", "gini"):
        impurities = [calculation.children_impurity for calculation in calculations]
        columns["gini_index" if is_gini else "conditional_entropy"] = impurities
    if calculations and params.is_mdl:
        columns["gain"] = [candidate.gain for candidate in candidates]
        columns["mdl_penalty"] = [candidate.mdl_penalty for candidate in candidates]
    if not is_gini or uses_gini_gain(params, explanation):
        columns[GAIN_NAMES[params.criterion]] = [candidate.net_gain for candidate in candidates]
    if calculations and params.uses_gain_ratio:
        columns["split_information"] = [each.split_information for each in calculations]
    if params.uses_gain_ratio:
        columns["gain_ratio"] = [candidate.score for candidate in candidates]
    return columns


def select_deciding_measure(params: TreeParams, explanation: NodeExplanation) -> str:
    """Return the key of collect_scores by which a node selects its attribute."""
    if params.criterion == "gini" and not uses_gini_gain(params, explanation):
        return "gini_index"
    return "gain_ratio" if params.uses_gain_ratio else GAIN_NAMES[params.criterion]


def render_comparison_sentences(
    renderer: Renderer, params: TreeParams, explanation: NodeExplanation
) -> str:
    """Return one sentence per measure, for a node without calculations."""
    names = [renderer.formatter.escape(each.attribute) for each in explanation.candidates]
    sentences = []
    for key, scores in collect_scores(params, explanation).items():
        items = [f"{name} {format_score(score)}" for name, score in zip(names, scores)]
        text = renderer.catalog["item_separator"].join(items)
        sentences.append(
            renderer.format_message("scores", measure=renderer.catalog[key], scores=text)
        )
    return renderer.formatter.format_paragraph(sentences)


def render_decision(renderer: Renderer, params: TreeParams, explanation: NodeExplanation) -> str:
    """Return a sentence on which attribute is selected, and why."""
    candidates = explanation.candidates
    measure_key = select_deciding_measure(params, explanation)
    scores = collect_scores(params, explanation)[measure_key]
    measure = renderer.catalog[measure_key]
    best = [(candidate, score) for candidate, score in zip(candidates, scores) if candidate.is_best]
    selected, score = best[0]
    outcome = "unique" if len(best) == 1 else "tied"
    extreme = "minimum" if measure_key == "gini_index" else "maximum"
    restriction = ""
    if params.uses_gain_ratio:
        average = format_score(fmean(candidate.net_gain for candidate in candidates))
        restriction = renderer.format_message("above_average", average=average)
    threshold = render_threshold(renderer, selected)
    return renderer.format_message(
        f"decision_{outcome}" if len(candidates) > 1 else "decision_single",
        name=renderer.format_names([selected.attribute]),
        names=renderer.format_names([candidate.attribute for candidate, _ in best]),
        at=renderer.format_message("at_threshold", threshold=threshold) if threshold else "",
        best=renderer.format_message(f"{outcome}_{extreme}", measure=measure),
        restriction=restriction,
        measure=measure,
        score=format_score(score),
    )


def render_distributed_rows(renderer: Renderer, explanation: NodeExplanation) -> Iterator[str]:
    """Yield a sentence if the selected attribute has missing values, on how those rows continue."""
    pairs = zip(explanation.candidates, explanation.calculations)
    selected = next(calculation for candidate, calculation in pairs if candidate.is_best)
    if selected.has_missing:
        proportions = formulas.format_proportions(selected.sizes)
        latex = formulas.join_terms(proportions, len(selected.sizes), separator=", ")
        yield renderer.format_message(
            "distributed_rows",
            rows=renderer.format_row_set(selected.missing),
            fractions=renderer.formatter.format_math(latex),
        )


def render_leaf(renderer: Renderer, explanation: NodeExplanation) -> str:
    """Return a sentence on why a node is a leaf, and on its label."""
    label = renderer.formatter.escape(explanation.node["label"])
    if explanation.stop_reason == "empty":
        return renderer.format_message("empty_leaf", label=label)
    reason = renderer.catalog[f"stop_{explanation.stop_reason}"]
    counts = renderer.format_counts(explanation.node["counts"])
    text = renderer.format_message("leaf", label=label, reason=reason, counts=counts)
    if explanation.has_majority_label:
        return text
    return text + renderer.catalog["sentence_separator"] + renderer.format_label_reason(explanation)
