"""From the bytes of a file to the records that become memories. Nothing here needs Django."""
