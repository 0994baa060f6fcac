"""Measuring a tree's nodes, fitting them into matplotlib axes, and drawing them."""

import math
import re
import textwrap
from functools import lru_cache
from typing import Any, NamedTuple

import matplotlib
from matplotlib.artist import Artist
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch
from matplotlib.textpath import text_to_path
from toolz import concat, unique

from ..tree.nodes import traverse_depth_first
from ..utils.core import Tree, depth, get_children
from ..utils.messages import Message, Parameter, warn
from .fonts import FontSelection, select_fonts
from .layout import PADDING, LayoutNode, Position, Size, compute_positions, stretch_to_fit
from .node_style import TreeStyle

LINE_COLOR = "#555555"
HIGHLIGHT_COLOR = "#c00000"
BOX_LINE_WIDTH = 1.0
EDGE_LINE_WIDTH = 0.6
HIGHLIGHT_LINE_WIDTH = 3.0
CORNER_RADIUS = 8
PENDING_HEADING = "?"  # of a node whose split is not shown yet
POINTS_PER_INCH = 72
MAX_FIGURE_SIZE = Size(20 * POINTS_PER_INCH, 10 * POINTS_PER_INCH)
FIGURE_WIDTH_FACTOR = 1.3  # a new figure is this much wider than the compact layout
MAX_UNTRUNCATED_LEAVES = 30
MAX_SCALE = 2.4
MIN_SCALE = 0.55  # a larger tree is truncated rather than drawn smaller than this
MIN_SCALE_WITH_MAX_DEPTH = 0.33
MIN_NARROW_ADVANTAGE = 1.1  # narrow boxes are used only if they increase the scale by this factor

# Line lengths in characters, and font sizes in points.
WIDE_LINE_LENGTH = 32
NARROW_LINE_LENGTH = 16
TITLE_LINE_LENGTH = 90
HEADING_FONT_SIZE = 15
EDGE_FONT_SIZE = 13
STATISTICS_FONT_SIZE = 11
LINE_SPACING = 1.4
MEASUREMENT_FONT_SIZE = 10
HINTING_MARGIN = 1.07  # small text is rendered slightly wider than it measures


class IdentifierWrapper(textwrap.TextWrapper):
    """A TextWrapper that also breaks after underscores, since column names often lack spaces."""

    wordsep_re = re.compile(r"(\s+|[^\s_-]+[_-]+)")


class StyledNode(NamedTuple):
    """The text and the appearance of one node."""

    parent: int | None  # index of the parent
    edge_label: str
    heading: str
    statistics: str
    style: str  # Graphviz style names, such as "rounded,dashed"
    color: str
    is_highlighted: bool  # the node and the edge to it are on the highlighted path


class TextBlock(NamedTuple):
    """Wrapped text with its measured size."""

    text: str
    font_size: float
    size: Size


class MeasuredNode(NamedTuple):
    """A StyledNode with its texts wrapped and measured."""

    styled: StyledNode
    edge_label: TextBlock
    heading: TextBlock
    statistics: TextBlock
    layout: LayoutNode


class MeasuredTree(NamedTuple):
    """A tree that is ready to draw."""

    title: TextBlock
    nodes: list[MeasuredNode]  # in preorder
    fonts: FontSelection
    size: Size  # of the compact layout at scale 1
    scale: float  # at which it fits the available size


def draw_tree(
    tree: Tree, style: TreeStyle, ax: Any, max_depth: int | None, max_splits: int | None
) -> Any:
    """Draw ``tree`` in ``ax``, or in a new figure if that is None. Return the Axes."""
    available_size = MAX_FIGURE_SIZE if ax is None else get_axes_size(ax)
    measured = fit_depth(tree, style, max_depth, available_size)
    scale = min(measured.scale, 1 if ax is None else MAX_SCALE)
    if ax is None:
        width = min(FIGURE_WIDTH_FACTOR * measured.size.width * scale, available_size.width)
        available_size = Size(width, measured.size.height * scale)
        ax = create_axes(available_size)
    fonts = measured.fonts
    if fonts.missing_glyphs:
        warn(
            f"no installed font has {fonts.missing_glyphs[:10]}; install one, such as Noto Sans "
            f"CJK (apt install fonts-noto-cjk), then clear the cache {matplotlib.get_cachedir()}"
        )
    view = Size(available_size.width / scale, available_size.height / scale)
    title_height = measured.title.size.height
    tree_area = Size(view.width, view.height - title_height)
    positions, size = stretch_to_fit([node.layout for node in measured.nodes], tree_area)
    left = (size.width - view.width) / 2
    top = (size.height - tree_area.height) / 2 - title_height
    ax.set(xlim=(left, left + view.width), ylim=(top + view.height, top))
    ax.set_axis_off()
    texts = []
    for index, node in select_shown_nodes(measured.nodes, max_splits).items():
        position = positions[index]
        texts += draw_node(ax, node, position, fonts, scale)
        if (parent := node.styled.parent) is not None:
            parent_bottom = positions[parent].top + measured.nodes[parent].layout.box.height
            draw_edge(ax, node, positions[parent]._replace(top=parent_bottom), position, scale)
    if measured.title.text:
        texts.append(draw_text(ax, measured.title, size.width / 2, -title_height / 2, fonts, scale))
    ax.add_artist(FontRescaler(texts, scale))
    return ax


def select_shown_nodes(
    nodes: list[MeasuredNode], max_splits: int | None
) -> dict[int, MeasuredNode]:
    """Return, by index, the nodes after the first splits in preorder. Later splits are hidden."""
    internal_indices = list(unique(node.styled.parent for node in nodes[1:]))
    split_count = len(internal_indices) if max_splits is None else int(max_splits)
    pending_indices = set(internal_indices[split_count:])
    shown_nodes = {}
    for index, node in enumerate(nodes):
        if node.styled.parent in pending_indices:
            continue
        if index in pending_indices:
            heading = node.heading._replace(text=PENDING_HEADING)
            node = node._replace(heading=heading, styled=node.styled._replace(style="dashed"))
        shown_nodes[index] = node
    return shown_nodes


def get_axes_size(ax: Any) -> Size:
    """Return the size of ``ax`` in points."""
    return Size(*(ax.bbox.size * POINTS_PER_INCH / ax.figure.dpi))


def create_axes(size: Size) -> Any:
    """Return axes that fill a new pyplot figure of ``size`` points."""
    from matplotlib import pyplot  # not imported for callers who pass their own axes

    inches = (size.width / POINTS_PER_INCH, size.height / POINTS_PER_INCH)
    return pyplot.figure(figsize=inches).add_axes((0, 0, 1, 1))


# Measuring ----------------------------------------------------------------------------------------


def fit_depth(
    tree: Tree, style: TreeStyle, max_depth: int | None, available_size: Size
) -> MeasuredTree:
    """Measure the complete tree if it is small, and otherwise its deepest legible truncation."""
    requested_depth = depth(tree) if max_depth is None else int(min(max_depth, depth(tree)))
    leaf_counts = count_leaves_by_depth(tree, requested_depth)
    is_large = leaf_counts[requested_depth] > MAX_UNTRUNCATED_LEAVES
    min_scale = MIN_SCALE if max_depth is None else MIN_SCALE_WITH_MAX_DEPTH
    shown_depth = sum(count <= MAX_UNTRUNCATED_LEAVES for count in leaf_counts) - 1
    measured = measure_tree(tree, style, shown_depth, available_size)
    while is_large and shown_depth > 1 and measured.scale < min_scale:
        shown_depth -= 1
        measured = measure_tree(tree, style, shown_depth, available_size)
    while shown_depth < requested_depth:
        if leaf_counts[shown_depth + 1] * PADDING * min_scale >= available_size.width:
            break
        deeper = measure_tree(tree, style, shown_depth + 1, available_size)
        if deeper.scale < min_scale:
            break
        shown_depth += 1
        measured = deeper
    if shown_depth < requested_depth:
        warn(
            Message(
                f"only {shown_depth} of the tree's {depth(tree)} levels fit; prune it with ",
                Parameter("max_leaves", MAX_UNTRUNCATED_LEAVES),
                ", or use ",
                Parameter("output", "tree.dot", python_text="to_dot or a larger ax"),
            )
        )
    return measured


def count_leaves_by_depth(tree: Tree, max_depth: int) -> list[int]:
    """Return the leaf count of ``tree`` when truncated at each depth from 0 to ``max_depth``."""
    leaf_counts = [1]
    level = [tree]
    for _ in range(max_depth):
        internal_nodes = [node for node in level if "branches" in node]
        level = list(concat(map(get_children, internal_nodes)))
        leaf_counts.append(leaf_counts[-1] + len(level) - len(internal_nodes))
    return leaf_counts


def style_nodes(tree: Tree, style: TreeStyle, max_depth: int) -> list[StyledNode]:
    """Apply ``style`` to the nodes down to ``max_depth``, in preorder."""
    nodes = []
    latest_index_by_depth: dict[int, int] = {}
    for index, (path, node, is_terminal) in enumerate(traverse_depth_first(tree, max_depth)):
        latest_index_by_depth[len(path)] = index
        parent = latest_index_by_depth.get(len(path) - 1)
        edge_label = style.format_edge(*path[-1]) if path else ""
        (heading, *lines), box_style, color = style.style_node(node, is_terminal)
        statistics = "\n".join(lines)
        is_highlighted = id(node) in style.highlighted_ids
        nodes.append(
            StyledNode(parent, edge_label, heading, statistics, box_style, color, is_highlighted)
        )
    return nodes


def measure_tree(
    tree: Tree, style: TreeStyle, max_depth: int, available_size: Size
) -> MeasuredTree:
    """Measure the nodes with wide boxes, or with narrow ones if these fit at a larger scale."""
    styled_nodes = style_nodes(tree, style, max_depth)
    node_texts = (node.edge_label + node.heading + node.statistics for node in styled_nodes)
    fonts = select_fonts("a" + style.title + "".join(node_texts))  # "a" selects a Latin font
    title = measure_text(style.title, EDGE_FONT_SIZE, fonts, TITLE_LINE_LENGTH)

    def measure_all(is_narrow: bool) -> MeasuredTree:
        nodes = [measure_node(node, fonts, is_narrow) for node in styled_nodes]
        _, tree_size = compute_positions([node.layout for node in nodes])
        size = Size(max(tree_size.width, title.size.width), tree_size.height + title.size.height)
        scale = min(available_size.width / size.width, available_size.height / size.height)
        return MeasuredTree(title, nodes, fonts, size, scale)

    wide = measure_all(is_narrow=False)
    if wide.scale >= 1:
        return wide
    narrow = measure_all(is_narrow=True)
    return narrow if narrow.scale > MIN_NARROW_ADVANTAGE * wide.scale else wide


def measure_node(node: StyledNode, fonts: FontSelection, is_narrow: bool) -> MeasuredNode:
    """Wrap and measure the texts of ``node``. A narrow box has one class count per line."""
    statistics_text = re.sub(r"(?<=\d), ", "\n", node.statistics) if is_narrow else node.statistics
    line_length = NARROW_LINE_LENGTH if is_narrow else WIDE_LINE_LENGTH
    edge_label = measure_text(node.edge_label, EDGE_FONT_SIZE, fonts, line_length)
    heading = measure_text(node.heading, HEADING_FONT_SIZE, fonts, line_length)
    statistics = measure_text(statistics_text, STATISTICS_FONT_SIZE, fonts, WIDE_LINE_LENGTH)
    width = max(heading.size.width, statistics.size.width) + 1.5 * PADDING
    height = heading.size.height + statistics.size.height + PADDING
    layout = LayoutNode(node.parent, Size(width, height), edge_label.size)
    return MeasuredNode(node, edge_label, heading, statistics, layout)


def measure_text(text: str, font_size: float, fonts: FontSelection, line_length: int) -> TextBlock:
    """Wrap and measure ``text``. A character without a glyph is replaced by its escape sequence."""
    if not text:
        return TextBlock("", font_size, Size(0, 0))
    escapes = {ord(character): ascii(character)[1:-1] for character in fonts.missing_glyphs}
    wrapper = IdentifierWrapper(line_length)
    lines = list(concat(wrapper.wrap(line) or [""] for line in text.translate(escapes).split("\n")))
    width = max(measure_line_width(line, tuple(fonts.families)) for line in lines)
    size = Size(width * font_size, len(lines) * font_size * LINE_SPACING)
    return TextBlock("\n".join(lines), font_size, size)


@lru_cache(maxsize=4096)
def measure_line_width(line: str, families: tuple[str, ...]) -> float:
    """Return the width of ``line`` in ems."""
    font = FontProperties(family=list(families), size=MEASUREMENT_FONT_SIZE)
    width, _, _ = text_to_path.get_text_width_height_descent(line, font, False)
    return float(width) * HINTING_MARGIN / MEASUREMENT_FONT_SIZE


# Drawing ------------------------------------------------------------------------------------------


def draw_node(
    ax: Any, node: MeasuredNode, position: Position, fonts: FontSelection, scale: float
) -> list[Any]:
    """Draw the box of ``node``, its texts and its edge label. Return the Text artists."""
    width, height = node.layout.box
    style = node.styled.style
    box_style = f"round,pad=0,rounding_size={CORNER_RADIUS if 'rounded' in style else 0}"
    patch = FancyBboxPatch((position.x - width / 2, position.top), width, height, box_style)
    line_color, line_width = get_line_style(node, BOX_LINE_WIDTH, scale)
    ax.add_patch(patch).set(
        facecolor=node.styled.color,
        edgecolor=line_color,
        linestyle="dashed" if "dashed" in style else "solid",
        linewidth=line_width,
    )
    blocks_with_y = [
        (node.heading, position.top + (PADDING + node.heading.size.height) / 2),
        (node.statistics, position.top + height - (PADDING + node.statistics.size.height) / 2),
        (node.edge_label, position.top - PADDING - node.edge_label.size.height / 2),
    ]
    return [
        draw_text(ax, block, position.x, y, fonts, scale)
        for block, y in blocks_with_y
        if block.text
    ]


def draw_text(
    ax: Any, block: TextBlock, x: float, y: float, fonts: FontSelection, scale: float
) -> Any:
    """Draw ``block`` centered on (x, y), without interpreting mathtext or TeX."""
    options = {
        "ha": "center",
        "va": "center",
        "color": "black",
        "parse_math": False,
        "usetex": False,
    }
    return ax.text(x, y, block.text, family=fonts.families, size=block.font_size * scale, **options)


def draw_edge(ax: Any, node: MeasuredNode, start: Position, end: Position, scale: float) -> None:
    """Draw the edge down to ``node``. NaN interrupts the line at the edge label."""
    label_top = end.top - PADDING - node.edge_label.size.height
    xs = [start.x, start.x, end.x, end.x, math.nan, end.x, end.x]
    ys = [start.top, start.fork_y, start.fork_y, label_top, math.nan, end.top - PADDING, end.top]
    color, width = get_line_style(node, EDGE_LINE_WIDTH, scale)
    zorder = 0.5 if node.styled.is_highlighted else 0  # above its siblings, and below the boxes
    options = {"antialiased": False, "solid_capstyle": "butt", "zorder": zorder}
    ax.plot(xs, ys, "-", color=color, linewidth=width, **options)


def get_line_style(node: MeasuredNode, default_width: float, scale: float) -> tuple[str, float]:
    """Return the color and the width of the border of ``node``, or of the edge to it."""
    if node.styled.is_highlighted:
        return HIGHLIGHT_COLOR, HIGHLIGHT_LINE_WIDTH * math.sqrt(scale)
    return LINE_COLOR, default_width * math.sqrt(scale)


class FontRescaler(Artist):
    """An invisible artist that rescales the texts when the axes are resized, as by tight_layout."""

    zorder = -1  # drawn before the texts

    def __init__(self, texts: list[Any], scale: float) -> None:
        """Track ``texts``, whose font sizes are currently at ``scale``."""
        super().__init__()
        self.texts = texts
        self.scale = scale
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        """Adjust the font sizes to the current size of the axes."""
        ax: Any = self.axes
        size = get_axes_size(ax)
        scale = min(size.width / abs(ax.viewLim.width), size.height / abs(ax.viewLim.height))
        for text in self.texts:
            text.set_fontsize(text.get_fontsize() * scale / self.scale)
        self.scale = scale
