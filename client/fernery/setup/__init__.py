"""`fernery init`: finding agents' hosts, and changing their settings so that it can be undone."""
