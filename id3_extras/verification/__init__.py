"""``check_tree``: whether a student's tree is a correct result of ID3, and where it goes wrong."""

from .checker import check_tree

__all__ = ["check_tree"]
