"""The engine: stores memories in spaces and finds them again."""
