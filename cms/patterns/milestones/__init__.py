"""Milestones: the merges and releases that demonstrably succeeded."""
