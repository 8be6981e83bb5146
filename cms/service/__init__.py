"""The operations that every surface shares."""
