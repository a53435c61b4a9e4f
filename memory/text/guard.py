"""The guard: a model may remove or rephrase, but not add a name, number or code of its own."""

from collections.abc import Sequence

import regex

from memory.text.words import fold


def invented(output: str, inputs: Sequence[str]) -> list[str]:
    """The output's names, numbers and code-like tokens that no input has, each once, in order."""
    known = {fold(word) for text in inputs for word in regex.findall(r"\w+", text)}
    found = regex.finditer(r"(?<![.!?]\s|^)\b\p{Lu}\w+|\w*[\d_]\w*", output)
    return list(dict.fromkeys(match[0] for match in found if fold(match[0]) not in known))
