"""What is kept about an account: its audit log, its export, and its deletion."""
