"""Importing a module here registers its models."""
