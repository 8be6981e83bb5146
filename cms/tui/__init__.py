"""`cms tui` and `cms shell`."""
