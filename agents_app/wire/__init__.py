"""The wire: who called what and who asked whom. It holds no memory text, queries or arguments."""
