"""What a server may look into: which projects, and which of their files."""
