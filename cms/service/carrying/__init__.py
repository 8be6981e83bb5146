"""Export a bundle; import one, or another machine's database."""
