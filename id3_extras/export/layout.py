"""Tidy tree layout. Lengths are in points, and y increases downward."""

from typing import NamedTuple

from toolz import groupby

PADDING = 6.0
LEVEL_SPACING = 3.5 * PADDING  # between two depths, in addition to the edge labels
FORK_OFFSET = 1.5 * PADDING  # from the bottom of a level to its horizontal edge segments
MAX_HORIZONTAL_STRETCH = 1.6
MAX_VERTICAL_STRETCH = 2.2


class Size(NamedTuple):
    """A width and a height."""

    width: float
    height: float


class LayoutNode(NamedTuple):
    """The space that one node needs."""

    parent: int | None  # index of the parent, which precedes its children
    box: Size
    edge_label: Size  # above the box


class Position(NamedTuple):
    """The position of one node."""

    x: float  # center of the box
    top: float
    fork_y: float  # where the edges to its children branch off


class Contour(NamedTuple):
    """The extent of a subtree, relative to the center of its root."""

    x_by_node: dict[int, float]
    left: list[float]  # by depth
    right: list[float]


def compute_positions(
    nodes: list[LayoutNode], x_stretch: float = 1.0, y_stretch: float = 1.0
) -> tuple[list[Position], Size]:
    """Return the position of each node and the total size, with the spacing stretched."""
    children = groupby(lambda index: nodes[index].parent, range(len(nodes)))
    widths = [(max(node.box.width, node.edge_label.width) + PADDING) * x_stretch for node in nodes]
    contour = compute_contour(0, children, widths)
    left = min(contour.left)
    positions: dict[int, Position] = {}
    level = [0]
    bottom = 0.0
    while level:
        label_height = max(nodes[index].edge_label.height for index in level)
        spacing = label_height + LEVEL_SPACING if positions else PADDING
        top = bottom + spacing * y_stretch
        bottom = top + max(nodes[index].box.height for index in level)
        fork_y = bottom + FORK_OFFSET * y_stretch
        for index in level:
            positions[index] = Position(contour.x_by_node[index] - left, top, fork_y)
        level = [child for index in level for child in children.get(index, [])]
    size = Size(max(contour.right) - left, bottom + PADDING * y_stretch)
    return [positions[index] for index in range(len(nodes))], size


def compute_contour(root: int, children: dict[int, list[int]], widths: list[float]) -> Contour:
    """Shift each subtree left until it touches its left siblings, and center their parent."""
    x_by_node: dict[int, float] = {}
    left: list[float] = []
    right: list[float] = []
    for child in children.get(root, []):
        subtree = compute_contour(child, children, widths)
        overlaps = (right_x - left_x for right_x, left_x in zip(right, subtree.left))
        shift = max(overlaps, default=0)
        x_by_node |= {index: x + shift for index, x in subtree.x_by_node.items()}
        left += [x + shift for x in subtree.left[len(left) :]]
        right[: len(subtree.right)] = [x + shift for x in subtree.right]
    center = x_by_node[children[root][-1]] / 2 if x_by_node else 0
    return Contour(
        {root: 0.0} | {index: x - center for index, x in x_by_node.items()},
        [-widths[root] / 2, *(x - center for x in left)],
        [widths[root] / 2, *(x - center for x in right)],
    )


def stretch_to_fit(nodes: list[LayoutNode], available_size: Size) -> tuple[list[Position], Size]:
    """Return compute_positions with the spacing stretched toward ``available_size``."""
    _, compact = compute_positions(nodes)
    _, doubled = compute_positions(nodes, y_stretch=2)
    x_stretch = available_size.width / compact.width
    y_stretch = 1 + (available_size.height - compact.height) / (doubled.height - compact.height)
    return compute_positions(
        nodes, min(x_stretch, MAX_HORIZONTAL_STRETCH), min(y_stretch, MAX_VERTICAL_STRETCH)
    )
