"""Durable background work: its records, the queue and the worker."""
