"""The operations on a working tree: its files and symbols, claims about it, and the guard."""
