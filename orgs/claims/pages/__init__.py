"""The pages of questions, claims and verification."""
