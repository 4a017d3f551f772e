"""Loading of a command's FILES, which are results files or one saved fit."""
