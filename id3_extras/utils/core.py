"""Everything that the package uses from id3.py. No other module imports ``id3``.

The rules for ties, midpoints, identifier columns and empty branches are defined in id3.py, and are
only given public names here.
"""

from collections.abc import Callable
from types import SimpleNamespace

import id3
from id3 import Counts as Counts
from id3 import Criterion as Criterion
from id3 import Row as Row
from id3 import Tree as Tree
from id3 import UnseenCategoryWarning as UnseenCategoryWarning

# The undecorated @_dispatchable functions, such as reference.gain. They skip the backend.
reference = SimpleNamespace(
    **{function.__name__: function for function in id3._DISPATCHABLE_FUNCTIONS}
)

# Public functions, which dispatch to the backend.
build_tree = id3.build_tree
depth = id3.depth
leaf_count = id3.leaf_count
outline = id3.outline
pre_prune = id3.pre_prune
prune = id3.prune

# Counts and scores.
ROUNDING_ERROR = id3._ROUNDING_ERROR
TIE_TOLERANCE = id3._TIE_TOLERANCE
COUNT_DECIMALS = id3._COUNT_DECIMALS
WEIGHT_COLUMN = id3._WEIGHT_COLUMN
argmax = id3._argmax
compute_entropy: Callable[[Counts], float] = reference.entropy
compute_gini = id3._compute_gini
compute_midpoint = id3._compute_midpoint
list_best = id3._list_best
normalize_counts = id3._normalize_counts
sum_counts = id3._sum_counts
to_int_if_integral = id3._to_int_if_integral

# Tree structure.
MAX_CATEGORIES_WITH_EMPTY_BRANCHES = id3._MAX_CATEGORIES_WITH_EMPTY_BRANCHES
MAX_DEPTH = id3._MAX_DEPTH
add_empty_branches = id3._add_empty_branches
get_children = id3._get_children
list_internal_nodes = id3._list_internal_nodes
sort_values = id3._sort_values
validate_tree = id3._validate_tree

# Columns.
IDENTIFIER_NAME = id3._IDENTIFIER_NAME
MIN_HIGH_CARDINALITY = id3._MIN_HIGH_CARDINALITY
MIN_UNIQUE_ROWS = id3._MIN_UNIQUE_ROWS
NUMERIC_TYPES = id3._NUMERIC_TYPES
TEMPORAL_TYPES = id3._TEMPORAL_TYPES
get_column = id3._get_column
is_high_cardinality = id3._is_high_cardinality
is_row_numbering = id3._is_row_numbering
to_series = id3._to_series
warn_on_numeric_text = id3._warn_on_numeric_text

# Callable criteria, for check_tree.
call_criterion = id3._call_criterion
validate_options = id3._validate_options

VERSION = id3.__version__

# Export.
COLORS = id3._COLORS
FONTS = id3._FONTS
NodeStyle = id3._NodeStyle
WHITE = id3._WHITE
format_dot = id3._format_dot
