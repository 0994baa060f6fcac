"""Selection of installed fonts that cover a text."""

import os
from typing import Any, NamedTuple

import matplotlib
from matplotlib import font_manager
from toolz import concat, unique

from ..utils.core import FONTS

REGULAR_WEIGHT = 400


class FontSelection(NamedTuple):
    """The fonts for one plot."""

    families: list[str]  # in matplotlib's fallback order
    missing_glyphs: str  # the characters that no installed font has


def select_fonts(text: str) -> FontSelection:
    """Select fonts for ``text``: those of rcParams first, then Chinese fonts, then any."""
    settings: Any = matplotlib.rcParams
    configured = concat(settings.get(f"font.{name}", [name]) for name in settings["font.family"])
    preferred_names = unique([*configured, *FONTS.split(",")])
    ranks = {name.lower(): rank for rank, name in enumerate(preferred_names)}
    installed_fonts = sorted(
        filter(is_usable, font_manager.fontManager.ttflist),
        key=lambda font: (ranks.get(font.name.lower(), len(ranks)), get_weight_deviation(font)),
    )
    families = []
    uncovered = set(text) - {"\n"}
    for font in unique(installed_fonts, key=lambda font: font.name):
        face = font_manager.get_font(font.fname)
        if covered := {character for character in uncovered if face.get_char_index(ord(character))}:
            families.append(font.name)
            uncovered -= covered
        if not uncovered:
            break
    return FontSelection(families, "".join(sorted(uncovered)))


def is_usable(font: font_manager.FontEntry) -> bool:
    """Return whether ``font`` is upright and exists. Last Resort has only placeholder glyphs."""
    return font.style == "normal" and "Last" not in font.name and os.path.exists(font.fname)


def get_weight_deviation(font: font_manager.FontEntry) -> int:
    """Return how far the weight of ``font`` is from regular."""
    weight = font_manager.weight_dict[font.weight] if isinstance(font.weight, str) else font.weight
    return abs(weight - REGULAR_WEIGHT)
