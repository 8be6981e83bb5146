"""The steps of forgetting: choose, erase from a database, and clear the files around it."""
