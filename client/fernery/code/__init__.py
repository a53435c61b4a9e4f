"""A graph of a repository's definitions, calls and imports. It never leaves this machine."""
