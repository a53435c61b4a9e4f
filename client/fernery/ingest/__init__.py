"""Finds what to load on this machine, and sends it."""
