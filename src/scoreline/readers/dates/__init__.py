"""Date parsing.

`notation` splits a text into three fields, `candidates` computes its date under each field order,
and `order` selects one order for a whole file or sheet.
"""

from scoreline.readers.dates.order import DateOrder, parse_dates

__all__ = ["DateOrder", "parse_dates"]
