"""The marketplace: knowledge and skills, published for others to install."""
