"""What kind of answer a question wants: a fact, a person, a time, a list or a count."""

import re
from typing import Literal, NamedTuple

from memory.text.dates import asks_when
from memory.text.words import Form, Word, fold, read_words

Kind = Literal["fact", "who", "when", "list", "count"]

_COUNT = re.compile(
    r"\b(?:how many|(?:the|total) number of|^count|wie ?viele[nr]?|combien d(?:e\b|(?='))"
    r"|cuant[oa]s|quant[ie]|quant[oa]s|hoeveel|сколько)(?!\w)|多少|几[个只本次位条]|いくつ|何[個人匹冊回]"
)
_WHO = re.compile(
    r"^\W*(?:\w+ )?(?:who|whom|whose|wer|wem|wen|wessen|qui|quien(?:es)?|chi|quem|кто|кого|кому)\b"
    # "Wie" is "who" in Dutch and "how" in German.
    r"|^wie (?:is|zijn|heeft|was|werkt|woont)\b|^(?:what|which) person\b|[谁誰]"
)
_LIST = re.compile(
    r"^\W*(?:please |can you |could you )?(?:list|enumerate|name (?=all|the|every|some)"
    r"|(?:(?:show|give|tell|find|get) (?:me |us )?)?(?:all|every)"
    r"|liste[rz]?|nenne|lista|enumera|elenca|noem|перечисли\w*|quels|quelles|cuales|quali|quais|какие)\b"
    r"|\b(?:what|which|who|where) (?:are |were )?(?:all|some)\b|\bwho are\b"
    r"|\b(?:what|where|who|whom) (?:else )?ha(?:s|ve) (?!.*\bbeen\b)"
    r"|\bwelche \w+(?:en|er|e|s) (?:hat|haben|sind|gibt)\b|\bwelke \w+(?:en|s)\b|¿que \w+s\b"
    r"|哪些|列出|所有|すべて|全部"
)
_WHICH = re.compile(r"\b(?:what|which)(?: (?:are|were))?\b")
_POSSESSIVES = frozenset({"s", "my", "our", "your", "his", "her", "their"})
_LEADING = _POSSESSIVES | {"the", "all", "of", "some", "other", "are", "were", "me", "us"}
_PLURALS = frozenset({"people", "children", "men", "women"})
_NOT_PLURAL = re.compile(r"(?:ss|us|is|ics|news|series)$")
_DETERMINERS = frozenset({"the", "a", "an", "my", "our", "his", "her", "their", "this", "that"})
_FRAME = """
    list enumerate name show give tell find get got please every many much number total count
    different various kind kinds type types sort sorts thing things item items time times ever far
    else altogether know known remember mention mentioned stored exist currently
    liste nenne alle lista enumera elenca noem tous toutes todos todas tutti tutte quali quante
    quantas hoeveel wieviele quienes перечисли все
"""
FRAME = frozenset(_FRAME.split())
"""Words that shape a question, and that its answer need not have."""


class Asking(NamedTuple):
    kind: Kind
    category: list[Word]
    """What is listed or counted, ending with its noun: "unpaid invoices". It may be empty."""
    topic: list[Word]
    """Every word that says what the question is about."""


def read_asking(question: str) -> Asking:
    words = [word for word in read_words(question).words if word.form is not Form.CODE]
    topic = [word for word in words if _is_content(word)]
    folded = fold(question).replace("’", "'")
    count, listing, which = (each.search(folded) for each in (_COUNT, _LIST, _WHICH))
    opening = count or which or listing
    category = _noun_phrase(question, words, opening.end()) if opening else []
    kind: Kind = "fact"
    if asks_when(question):
        kind = "when"
    elif count:
        kind = "count"
    elif listing or (category and _is_plural_noun(question, category[-1], words)):
        kind = "list"
    elif _WHO.search(folded):
        kind = "who"
    return Asking(kind, category, topic)


def is_plural(folded: str) -> bool:
    return folded in _PLURALS or (folded.endswith("s") and not _NOT_PLURAL.search(folded))


def _is_content(word: Word) -> bool:
    return word.form is not Form.STOP and word.folded not in FRAME


def _noun_phrase(question: str, words: list[Word], start: int) -> list[Word]:
    """The words that follow, up to the first plural or function word, less their owner."""
    phrase: list[Word] = []
    for word in (word for word in words if word.start >= start):
        if word.folded == "s":
            phrase = []
        elif _is_content(word):
            if phrase and is_plural(phrase[-1].folded) and not is_plural(word.folded):
                break
            phrase.append(word)
        elif phrase or not (word.folded in _LEADING or word.folded in FRAME):
            break
    return phrase


def _is_plural_noun(question: str, word: Word, words: list[Word]) -> bool:
    """Not a name, nor the verb in "What causes the outage?" or "Which team owns billing?"."""
    if not is_plural(word.folded) or question[word.start].isupper():
        return False
    after = [each for each in words if each.start > word.start]
    if not after or re.search(r"\b(?:are|were|do|does|did|has|have|will|can)\b", fold(question)):
        return True
    return after[0].folded.endswith("ed") and after[0].folded not in _DETERMINERS
