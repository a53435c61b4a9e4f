"""The dashboard, search, the list of memories and each memory, in the browser."""
