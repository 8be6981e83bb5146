"""`cms tui` and `cms shell`. They show what the other commands print, by the same functions."""
