"""Many open chat sockets: whether any message is lost, and what they cost recall."""
