"""The blocks that cms keeps in the agents' instruction files: its own, and promoted instincts."""
