"""``read_table``: load delimited text, Excel, Parquet, ARFF and MATLAB files as a DataFrame."""

from .reader import read_table

__all__ = ["read_table"]
