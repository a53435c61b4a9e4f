"""Ranking as pure functions of arrays. Nothing here imports Django."""
