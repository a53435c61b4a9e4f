"""Whether one statement denies another: by a negation, an opposite, or an ending."""

from memory.change import finding as why
from memory.change import vocabulary as known
from memory.change.finding import Finding
from memory.change.statement import EVENT, ONGOING, PAST, SPEAKERS, Phrase, Statement
from memory.change.tokens import has_digit
from memory.change.vocabulary import Words

_SUCCESSIONS = frozenset({"switch", "move", "replace"})
_FEELINGS = frozenset({"like", "love", "hate", "adore"})


def compare_polarity(old: Statement, new: Statement) -> Finding | None:
    if (PAST in old.marks) != (PAST in new.marks) and not new.changed:
        return None
    if old.negated == new.negated:
        return None if old.negated else _compare_opposites(old, new)
    denied, stated = (old, new) if old.negated else (new, old)
    said, unsaid = _words(stated), _words(denied)
    if denied.verb not in (stated.verb, known.IMPLIES.get(stated.verb)):
        is_related = new.changed and unsaid and unsaid <= said and stated.verb not in _FEELINGS
        return Finding(False, why.NEGATES) if is_related else None
    narrow, wide = _content(stated), _content(denied)
    if narrow[: len(wide)] == wide:
        # Whoever no longer drinks coffee does not drink it every morning either.
        is_habit = all(link in ("every", "per", "on") for link, _ in narrow[len(wide) :])
        covers = narrow == wide or (bool(wide) and is_habit and denied is new and new.changed)
        same_aspect = (ONGOING in old.marks) == (ONGOING in new.marks) or EVENT in denied.marks
        return Finding(covers and same_aspect and _same_things(stated, denied), why.NEGATES)
    if (unsaid and unsaid <= said) or (new.changed and said and said <= unsaid):
        return Finding(False, why.NEGATES)
    return None


def _same_things(stated: Statement, denied: Statement) -> bool:
    """Having a key is denied by not having "a key", but not by not having "the key"."""
    pairs = zip(stated.phrases, denied.phrases, strict=False)
    return all(other.article in (one.article, "", "a") for one, other in pairs)


def _compare_opposites(old: Statement, new: Statement) -> Finding | None:
    one, other = _content(old), _content(new)
    if new.verb in known.OPPOSITE_VERBS.get(old.verb, ()) and one == other:
        return Finding(_same_things(old, new), why.OPPOSES)
    if not one or not other:
        return None
    if old.verb == new.verb == "prefer" and len(one) == len(other) > 1:
        swapped = (one[0][1], one[1][1]) == (other[1][1], other[0][1]) and one[2:] == other[2:]
        return Finding(True, why.OPPOSES) if swapped and one[1][0] in ("over", "to") else None
    if old.verb == "marry" and new.verb == "be":
        is_over = other[0][1][0] in known.EXCLUSIVE["married"]
        return Finding(False, why.OPPOSES) if is_over else None
    if old.verb != "be" or new.verb != "be":
        return None
    (link, (state, *rest)), (other_link, (other_state, *other_rest)) = one[0], other[0]
    if link or other_link or not _exclude(state, other_state):
        return None
    if rest == other_rest and one[1:] == other[1:]:
        # A noun follows in "is a private tutor", and one person can be both kinds.
        return Finding(not old.phrases[0].indefinite and old.noun not in known.SEVERAL, why.OPPOSES)
    is_general = not other[1:] and not other_rest
    return Finding(False, why.OPPOSES) if is_general or new.changed or not one[1:] else None


def _exclude(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    is_prefixed = len(short) > 3 and long.removesuffix(short) in ("un", "dis", "non", "non-")
    return is_prefixed or other in known.EXCLUSIVE.get(one, ())


def compare_endings(old: Statement, new: Statement) -> Finding | None:
    if old.negated or new.negated:
        return None
    if new.ended and PAST not in old.marks and (found := _ends(new, new.ended, old)):
        return found
    if old.ended and not new.ended and PAST not in new.marks:
        found = _ends(old, old.ended, new)
        # A sale stays true when another is bought.
        return found and Finding(found.certain and old.verb not in ("sell", "cancel"), why.RESUMES)
    return None


def _ends(ending: Statement, ended: Phrase, state: Statement) -> Finding | None:
    if state.verb in known.ENDINGS and state.verb not in _SUCCESSIONS:
        return None
    if state.verb in _FEELINGS and state.verb != ending.verb:
        return None
    gone = set(ended.words)
    for at, phrase in enumerate(state.phrases):
        if gone.issubset(phrase.words) or gone.issuperset(phrase.words):
            is_same = at == 0 and _is_same_thing(ending, ended, phrase)
            certain = is_same and _suits(ending, ended, state) and _same_scope(ending, state)
            return Finding(certain, why.ENDS)
    return None


def _is_same_thing(ending: Statement, ended: Phrase, held: Phrase) -> bool:
    own = ("my", "our") if ending.subject in SPEAKERS else ("his", "her", "their", "its")
    if not {ended.article, held.article} <= {"", "a", "the", *own}:
        return False
    if ended.words == held.words:
        return True
    # "The kayak" is "a green kayak", but "the car" is not "a toy car".
    extra = set(held.words) - set(ended.words)
    if ending.verb not in ("sell", "replace") or not extra or not held.indefinite:
        return False
    if ended.named and held.named:
        return "and" not in extra
    return all(word in known.DESCRIBERS or word in known.CONTRASTING for word in extra)


def _suits(ending: Statement, ended: Phrase, state: Statement) -> bool:
    """Whether this kind of ending puts a stop to this kind of state."""
    is_particular = ended.named or any(map(has_digit, ended.words))
    if state.verb not in known.ENDINGS.get(ending.verb, (ending.verb,)):
        return state.verb in _SUCCESSIONS and state.phrases[0].link in ("to", "with")
    match ending.verb:
        case "sell":  # A shop that sold bread may still have bread.
            return bool(ended.article)
        case "leave-off":  # One leaves the office every day.
            return ended.named or ended.words[-1] in known.GROUPS
        case "replace":  # Whoever replaced the boiler still has a boiler.
            return bool(ending.phrases) and (is_particular or not ended.article)
        case "move":  # One can move from Pune and still work in Pune.
            return state.verb in ("live", "be") or state.phrases[0].link != "in"
    return True


def _same_scope(ending: Statement, state: Statement) -> bool:
    has_successor = ending.verb in _SUCCESSIONS or ending.verb not in known.ENDINGS
    limits = _content(ending)[has_successor:]
    if ending.verb == "sell":
        limits = [limit for limit in limits if limit[0] not in ("to", "for")]
    return limits == [limit for limit in _content(state)[1:] if limit[0] not in ("every", "as")]


def _content(statement: Statement) -> list[tuple[str, Words]]:
    return [(phrase.link, phrase.words) for phrase in statement.phrases]


def _words(statement: Statement) -> set[str]:
    return {word for phrase in statement.phrases for word in phrase.words}
