"""Answers, whole sets and single statements, made from what recall finds."""
