"""Building and keeping the search index."""
