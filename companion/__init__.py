"""What coding agents are told, and what is learned from them."""
