"""What a text says about the code, and whether the working tree agrees."""
