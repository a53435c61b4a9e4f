"""Installing a listing, reviewing its rules and skills, updating it and uninstalling it."""
