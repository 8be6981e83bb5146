"""The `cms-hook` entry: one event in, one answer out."""
