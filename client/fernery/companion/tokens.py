"""Sizes are told in tokens, estimated alike for every model."""

CHARS_A_TOKEN = 4


def tokens_in(text: str) -> int:
    return -(-len(text) // CHARS_A_TOKEN)
