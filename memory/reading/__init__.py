"""Reading memories by id, key or filter, within what a caller may see."""
