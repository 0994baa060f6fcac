"""The formulas of the solution, in LaTeX, with the book's notation."""

from collections.abc import Iterator

from ..export.text import format_count
from .formatters import ATTRIBUTE_PLACEHOLDER as ATTRIBUTE
from .records import BinarySplit, SplitCalculation, Subset
from .trace import Candidate

MAX_TERM_COUNT = 5  # a longer sum would not fit on a page

KNOWN_ROWS = r"\tilde{D}"
ENT = r"\operatorname{Ent}"
GINI = r"\operatorname{Gini}"
GAIN = r"\operatorname{Gain}"
NET_GAIN = r"\operatorname{Gain\_MDL}"
IV = r"\operatorname{IV}"
GAIN_RATIO = r"\operatorname{Gain\_ratio}"
GINI_INDEX = r"\operatorname{Gini\_index}"
GINI_GAIN = r"\operatorname{Gini\_gain}"

BRANCH_FRACTION = r"\frac{\left|D^{v}\right|}{\left|D\right|}"
GAIN_DEFINITIONS = [
    rf"{ENT}(D) = -\sum_k p_k \log_2 p_k",
    rf"{GAIN}(D, a) = {ENT}(D) - \sum_v {BRANCH_FRACTION} {ENT}(D^{{v}})",
]
DEFINITIONS = {  # by criterion
    "gain": GAIN_DEFINITIONS,
    "gain_ratio": [
        *GAIN_DEFINITIONS,
        rf"{IV}(a) = -\sum_v {BRANCH_FRACTION} \log_2 {BRANCH_FRACTION}",
        rf"{GAIN_RATIO}(D, a) = {GAIN}(D, a) / {IV}(a)",
    ],
    "mdl": GAIN_DEFINITIONS,
    "gini": [
        rf"{GINI}(D) = 1 - \sum_k p_k^2",
        rf"{GINI_INDEX}(D, a) = \sum_v {BRANCH_FRACTION} {GINI}(D^{{v}})",
    ],
}


def format_score(score: float) -> str:
    """Return ``score`` to three decimals.

    >>> format_score(0.10812), format_score(-1e-17)
    ('0.108', '0.000')
    """
    return f"{score:.3f}".replace("-0.000", "0.000")


def format_fraction(numerator: float, denominator: float) -> str:
    """Return a fraction of two row counts."""
    return rf"\frac{{{format_count(numerator)}}}{{{format_count(denominator)}}}"


def format_proportions(sizes: list[float]) -> list[str]:
    """Return each size as a fraction of the total; only the first few if there are many."""
    total = sum(sizes)
    shown_sizes = sizes if len(sizes) <= MAX_TERM_COUNT else sizes[: MAX_TERM_COUNT - 1]
    return [format_fraction(size, total) for size in shown_sizes]


def join_terms(terms: list[str], term_count: int, separator: str = " + ") -> str:
    """Join the first ``terms`` of a sum or a list, with an ellipsis if it has more."""
    return separator.join(terms if len(terms) == term_count else [*terms, r"\cdots"])


def format_entropy_sum(sizes: list[float]) -> str:
    """Return the entropy of ``sizes`` as a sum."""
    terms = [rf"{proportion} \log_2 {proportion}" for proportion in format_proportions(sizes)]
    return rf"-\left({join_terms(terms, len(sizes))}\right)"


def format_gini_sum(sizes: list[float]) -> str:
    """Return the Gini impurity of ``sizes`` as a sum."""
    terms = [rf"\left({proportion}\right)^2" for proportion in format_proportions(sizes)]
    return rf"1 - \left({join_terms(terms, len(sizes))}\right)"


def format_impurity(symbol: str, subset: Subset, criterion: str, show_sum: bool = True) -> str:
    """Return the equation for the entropy or the Gini impurity of ``subset``."""
    function = GINI if criterion == "gini" else ENT
    sizes = list(subset.counts.values())
    if len(sizes) == 1 or not show_sum:
        return f"{function}({symbol}) = {format_score(subset.impurity) if subset.impurity else 0}"
    expansion = format_gini_sum(sizes) if criterion == "gini" else format_entropy_sum(sizes)
    return f"{function}({symbol}) = {expansion} = {format_score(subset.impurity)}"


def format_known_score(split: BinarySplit, calculation: SplitCalculation, criterion: str) -> str:
    """Return the equation for the gain or the Gini index of ``split`` on the known rows."""
    products = [
        rf"{proportion} \times {format_score(impurity)}"
        for proportion, impurity in zip(format_proportions(split.sizes), split.impurities)
    ]
    terms = join_terms(products, len(split.sizes))
    arguments = f"({KNOWN_ROWS if calculation.has_missing else 'D'}, {ATTRIBUTE})"
    if criterion == "gini":
        return f"{GINI_INDEX}{arguments} = {terms} = {format_score(split.children_impurity)}"
    node_impurity = calculation.known.impurity
    expansion = rf"{format_score(node_impurity)} - \left({terms}\right)"
    return (
        f"{GAIN}{arguments} = {expansion} = {format_score(node_impurity - split.children_impurity)}"
    )


def format_score_equations(
    calculation: SplitCalculation, criterion: str, uses_gini_gain: bool
) -> Iterator[str]:
    """Yield a candidate's gain or Gini index, and then its adjustment for missing values."""
    impurities = [subset.impurity for _, subset in calculation.branches]
    children_impurity = calculation.children_impurity
    split = BinarySplit("", calculation.sizes, impurities, children_impurity)
    yield format_known_score(split, calculation, criterion)
    node_impurity = calculation.known.impurity
    decrease = node_impurity - children_impurity
    rho = ""
    if calculation.has_missing:
        known_weight = sum(calculation.sizes)
        rho = rf"{format_fraction(known_weight, known_weight / calculation.known_fraction)} \times "
    result = format_score(calculation.known_fraction * decrease)
    if uses_gini_gain:
        expansion = f"{rho}({format_score(node_impurity)} - {format_score(children_impurity)})"
        yield f"{GINI_GAIN}(D, {ATTRIBUTE}) = {expansion} = {result}"
    elif rho:
        definition = rf"\rho \times {GAIN}({KNOWN_ROWS}, {ATTRIBUTE})"
        yield f"{GAIN}(D, {ATTRIBUTE}) = {definition} = {rho}{format_score(decrease)} = {result}"


def format_net_gain(candidate: Candidate) -> str:
    """Return the equation that subtracts the MDL penalty from the gain."""
    penalty = format_fraction(candidate.mdl_penalty * candidate.node_weight, candidate.node_weight)
    expansion = f"{format_score(candidate.gain)} - {penalty}"
    return f"{NET_GAIN}(D, {ATTRIBUTE}) = {expansion} = {format_score(candidate.net_gain)}"


def format_ratio_equations(candidate: Candidate, calculation: SplitCalculation) -> Iterator[str]:
    """Yield the equations for a candidate's split information and gain ratio."""
    split_information = format_score(calculation.split_information)
    yield f"{IV}({ATTRIBUTE}) = {format_entropy_sum(calculation.sizes)} = {split_information}"
    expansion = rf"\frac{{{format_score(candidate.net_gain)}}}{{{split_information}}}"
    yield f"{GAIN_RATIO}(D, {ATTRIBUTE}) = {expansion} = {format_score(candidate.score)}"
