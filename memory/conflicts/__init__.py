"""Facts that may not both hold: finding them, listing them and settling them."""
