"""Text analysis. Nothing here imports Django."""
