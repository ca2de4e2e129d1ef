"""Harness edges. They know their harness, and nothing of the database or the queue."""
