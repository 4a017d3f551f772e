"""The match table, its schema, and the merging of rows from several files."""
