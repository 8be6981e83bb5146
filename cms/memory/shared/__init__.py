"""The files that a team keeps under `.cms/` in its repository, one for each record."""
