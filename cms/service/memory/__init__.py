"""The operations on stated memories. Each returns what `--json` prints."""
