"""How common a word is in general use, whatever a space happens to hold."""

from functools import cache

import wordfreq

RARE = 2.8
"""The frequency given to a word that is used less than once in a million."""

_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "ru")


def zipf(word: str) -> float:
    """Log10 of a word's uses in a billion, in whichever listed language uses it most."""
    return frequencies().get(word.casefold(), RARE)


@cache
def frequencies() -> dict[str, float]:
    merged: dict[str, float] = {}
    for language in _LANGUAGES:
        for centibels, words in enumerate(wordfreq.get_frequency_list(language, "small")):
            value = 9 - centibels / 100
            merged.update((word, value) for word in words if merged.get(word, 0) < value)
    wordfreq.get_frequency_list.cache_clear()
    return merged
