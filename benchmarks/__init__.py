"""Measures recall quality and speed through the HTTP API, beside other systems."""
