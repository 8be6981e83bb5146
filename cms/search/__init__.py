"""The full-text index and the ranking of its hits."""
