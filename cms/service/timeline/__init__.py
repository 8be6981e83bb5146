"""A session's timeline: what was said, done and injected, in the order of reading."""
