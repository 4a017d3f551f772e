"""The vectorised simulation engine. The last axis of each array is the run."""
