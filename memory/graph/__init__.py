"""Typed, weighted links between the memories of a collection."""
