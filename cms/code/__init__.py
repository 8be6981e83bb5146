"""What is true in the working tree now: its index, claims about it, lifelines and the guard."""
