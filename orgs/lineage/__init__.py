"""What claims rest on, and how much that is worth."""
