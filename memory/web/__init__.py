"""Turns a link or a search into files for the readers."""
