"""From the text of one file to its facts."""
