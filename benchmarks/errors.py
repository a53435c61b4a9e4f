class BenchmarkError(Exception):
    """A run cannot go on; the message says why."""
