"""Importing a module here registers its tools."""
