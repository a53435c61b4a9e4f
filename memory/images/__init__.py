"""Finding images: by their words, and with CLIP by what they show."""
