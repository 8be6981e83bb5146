"""cms: memory for coding agents, mined from their own transcripts."""

__version__ = "0.1.0"
