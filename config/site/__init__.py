"""What a visitor sees before signing in: the landing page and the manual."""
