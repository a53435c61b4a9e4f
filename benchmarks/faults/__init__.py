"""A server under a steady load, while its parts are broken one at a time."""
