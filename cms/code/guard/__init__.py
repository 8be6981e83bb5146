"""What an agent may not change or read, and the changes that were announced."""
