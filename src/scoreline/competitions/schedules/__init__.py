"""Selection of a season's matches, and inference of its remaining fixtures."""
