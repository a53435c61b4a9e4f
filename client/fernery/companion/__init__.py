"""The companion of a coding agent. What a hook loads uses the standard library alone."""
