"""Decisions: recording them, and judging whether one still stands."""
