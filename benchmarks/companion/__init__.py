"""The companion: compression, the code graph, and the time that a hook takes."""
