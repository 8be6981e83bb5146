"""How a working tree came to be as it is: what git and the index saw happen to its files."""
