"""Tables in files: delimited text, NumPy arrays and Burmeister contexts."""

from .reading import read_table, table_as_csv
from .sheet import Sheet, read_sheet

__all__ = ["Sheet", "read_sheet", "read_table", "table_as_csv"]
