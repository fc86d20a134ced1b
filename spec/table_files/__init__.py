"""Tables in files: delimited text, NumPy arrays and Burmeister contexts."""

from .reading import TABLE_SUFFIXES, read_table, table_as_csv
from .sheet import Sheet, read_sheet

__all__ = ["TABLE_SUFFIXES", "Sheet", "read_sheet", "read_table", "table_as_csv"]
