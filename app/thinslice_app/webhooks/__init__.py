"""Telling the operator's endpoints that a job has ended."""
