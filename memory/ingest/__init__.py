"""From an upload or an address to the memories of a source."""
