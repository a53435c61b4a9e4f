"""`fernery serve --demo`: a sample account about an invented island."""
