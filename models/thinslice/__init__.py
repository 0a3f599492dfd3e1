"""Apparent personality from short video: the library, with no HTTP, database or job engine."""
