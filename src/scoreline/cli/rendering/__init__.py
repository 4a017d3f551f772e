"""Tables, views and progress, for a terminal or a file."""
