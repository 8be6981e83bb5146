"""What the page shows of a working tree, and what a person may do there."""
