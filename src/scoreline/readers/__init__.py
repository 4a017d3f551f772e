"""Readers shared by both sports: file formats, headers, cells, dates and scores.

Data flows from `formats` (a `Table` with a recognised `Header`) through `sheets` (cells under
canonical column names) to `rows` (one validated table for each `Layout`).
"""
