"""What people and agents state: memories, tasks, handoffs, and the forms in which they travel."""

# Raise it when a memory's claims, fingerprint or hint change: the next sync derives them anew.
VERSION = 1
