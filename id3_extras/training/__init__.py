"""The vectorized engine: id3.py's recursion, for all nodes of one depth at once. Start at grower.

frontier   the nodes at the current depth, with their rows
candidate  one (attribute, node) pair, for which the best split is evaluated
code, bin  the integer that encodes a value; 0 is a missing value
histogram  the weighted row count of each (candidate, code, class)
"""
