"""Shrinking a command's output for a model, without losing an error."""
