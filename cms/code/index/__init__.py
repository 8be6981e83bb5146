"""A database for each working tree, with the facts of each file. It can be rebuilt at will."""
