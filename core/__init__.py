"""Errors, the caller, the tool registry and limits: what every other app stands on."""
