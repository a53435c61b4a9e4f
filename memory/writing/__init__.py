"""Everything that changes memories. Each service owns its transaction."""
