"""Writes the typed parts of the Python and TypeScript clients, from the OpenAPI document."""
