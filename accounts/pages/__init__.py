"""Sign-in, one-time links and keys, in the browser."""
