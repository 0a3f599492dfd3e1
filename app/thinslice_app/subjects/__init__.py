"""Each person's profile across their clips, and their erasure."""
