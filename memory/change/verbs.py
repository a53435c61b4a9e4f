"""Finding the verb of a clause, and reading its tense and negation."""

from memory.change import vocabulary as known
from memory.change.statement import CHANGE, EVENT, LABEL, ONGOING, PAST, SETTING, UNSURE
from memory.change.tokens import match

_BEFORE_NOUN = known.ARTICLES | known.OWNERS | known.PREPOSITIONS - {"not"}
_COPULAS = frozenset({"am", "is", "are", "was", "were", "be", "been"})
MODALS = frozenset({"can", "must", "should"})
_NOT_VERBS = known.PREPOSITIONS | known.ARTICLES | known.OWNERS | {"no"}


def find_verb(words: list[str], names: frozenset[str]) -> int | None:
    """Where a listed verb starts. Many verbs are nouns too, so the surest signs come first."""
    inflected = bare = None
    for at, word in enumerate(words):
        if word in ("=", ":"):
            return at or None
        if word in known.AUXILIARIES and word not in names and (at or word != "will"):
            return inflected if inflected is not None and words[at - 1] == "to" else at
        if inflected is not None and word in ("that", "which", "who", "when", "while", "where"):
            break
        form = known.VERB_FORMS.get(word)
        has_reading = word in known.READINGS and match(words, at, known.READINGS)
        if words[0] in known.PRONOUNS and at and word != "not":
            return at if form or has_reading else None
        if word in names or (at and words[at - 1] in _BEFORE_NOUN):
            continue
        if (form and form[1] in ("s", "ed")) or has_reading:
            # In "the nightly backups failed" the first of the two is a noun.
            follows_plural = inflected == at - 1 and words[at - 1].endswith("s")
            follows_plural = follows_plural and words[: at - 1] not in ([], ["not"], ["user"])
            inflected = at if inflected is None or follows_plural else inflected
        elif form and bare is None and (not form[1] or at == 0):
            bare = at
    if bare is not None and (inflected is None or _is_plural_subject(words, bare, inflected)):
        return bare
    return inflected


def _is_plural_subject(words: list[str], bare: int, inflected: int) -> bool:
    """Whether the bare form is the verb: "Use short answers", "Backups run at ..."."""
    if bare > inflected:
        return (
            bare == inflected + 1 and inflected == 0 and len(words) > 2 and words[2] in _NOT_VERBS
        )
    if bare == 0:
        return inflected == len(words) - 1 or inflected > 2
    return words[bare - 1] == "not" or words[bare - 1].endswith("s")


def read_verb(words: list[str], marks: set[str]) -> tuple[str, list[str], bool]:
    """The verb in its base form, the words after it, and whether it is negated."""
    if words[0] in ("=", ":"):
        marks.add(SETTING if words[0] == "=" else LABEL)
        negated = words[1:2] == ["not"]
        return "be", words[1 + negated :], negated
    at, negated, helper, modal = 0, False, "", ""
    while at < len(words) and (words[at] in known.AUXILIARIES or words[at] == "not"):
        word = words[at]
        if word == "not":
            negated = not negated
        elif word in MODALS:
            modal = word + " "
        else:
            helper = "be" if word in _COPULAS else {"has": "have", "does": "do"}.get(word, word)
            if word in ("was", "were", "did", "had"):
                marks.add(PAST)
            elif word in ("will", "shall"):
                marks.add(UNSURE)
        at += 1
    if (
        helper == "do"
        and words[at - 1] != "not"
        and not (words[at:] and words[at] in known.VERB_FORMS)
    ):
        verb, rest = "do", words[at:]  # "does yoga"
    else:
        verb, rest = _main_verb(words[at:], helper, marks)
    if modal == "can " and negated and verb in ("stand", "bear"):
        return "hate", rest, False
    if rest[:1] == ["not"] or (rest[:1] == ["no"] and len(rest) > 1):
        negated, rest = not negated, rest[1:]
    return modal + verb, rest, negated


def _main_verb(words: list[str], helper: str, marks: set[str]) -> tuple[str, list[str]]:
    if not words:
        return helper, words
    word, rest = words[0], words[1:]
    is_state = word in known.EXCLUSIVE and rest[:1] != ["to"] and rest[:1] != ["from"]
    if is_state and (helper == "be" or (not rest and word.endswith("ed"))):
        if word in known.DECIDED and not rest and PAST in marks:
            marks.remove(PAST)
            marks.add(CHANGE)
        return "be", words
    if found := match(words, 0, known.READINGS):
        verb, *more = found[1]
        if not (helper == "be" and verb in ("sell", "lose", "leave-off") and PAST not in marks):
            marks.update(part for part in more if part[0] == "+")
            if EVENT in marks and helper != "had":
                marks.discard(PAST)
            return verb, [part for part in more if part[0] != "+"] + words[found[0] :]
    verb, ending = known.VERB_FORMS.get(word, ("", ""))
    if helper == "be":
        if word == "based":
            return "base", rest
        if ending == "ing" and rest:
            marks.add(ONGOING)
        return (verb, rest) if ending in ("ing", "ed") and rest else ("be", words)
    is_past = ending == "ed" or (not verb and word.endswith("ed"))
    if helper in ("have", "had") and not is_past:
        return "have", words
    if word in _NOT_VERBS:
        return helper or "be", words
    if is_past:
        marks.add(PAST)
    if verb == "go" and rest and known.VERB_FORMS.get(rest[0], ("", ""))[1] == "ing":
        return root(rest[0]), rest[1:]  # "goes running"
    return root(word), rest


def guess_verb(words: list[str], names: frozenset[str]) -> int | None:
    """Where an unlisted verb starts, going by English word order and endings."""
    if len(words) > 1 and words[0] in known.PRONOUNS:
        return 1
    if "not" in words[:-1]:
        return words.index("not") + 1
    for at, word in enumerate(words[1:5], 1):
        is_inflected = word.isalpha() and word.endswith(("s", "ed")) and word not in _NOT_VERBS
        if is_inflected and word not in names and words[at - 1] not in _BEFORE_NOUN:
            return at
    return None


def root(word: str) -> str:
    """The base of a listed verb. Of another, what "bake", "bakes" and "baking" have in common."""
    if word in known.VERB_FORMS:
        return known.VERB_FORMS[word][0]
    return word.removesuffix("ing").rstrip("es") or word
