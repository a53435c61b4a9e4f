"""Organisations: shared memory that keeps its sources."""
