"""A listing's self-consistency, its stars, and reports about it."""
