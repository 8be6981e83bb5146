"""Follow a shell call without running it, and tell the watch what it would touch."""
