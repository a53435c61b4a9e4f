"""Whether two statements give different values for one attribute."""

from memory.change import finding as why
from memory.change import vocabulary as known
from memory.change.finding import Finding
from memory.change.homes import are_homes, compare_homes
from memory.change.measures import compare_assigned, compare_measures
from memory.change.names import compare_names
from memory.change.sorts import (
    MEASURED,
    contrast,
    same_value,
    size_of,
    sort_of,
)
from memory.change.statement import (
    ALSO,
    ASSIGNING,
    INSTEAD,
    PAST,
    PLURAL,
    SETTING,
    SPEAKERS,
    Statement,
)

RIVAL_LIKENESS = 1.1
"""From here, two values of an attribute that is usually one-valued are taken for rivals."""


def compare_values(old: Statement, new: Statement, likeness: float | None) -> Finding | None:
    if old.negated or new.negated or not old.phrases or not new.phrases or ALSO in new.marks:
        return None
    if are_homes(old, new):
        return compare_homes(old, new)
    assigned = not ASSIGNING.isdisjoint((old.verb, new.verb))
    if old.verb != new.verb and not assigned:
        return None
    if PAST in old.marks | new.marks and (old.verb != "be" or old.marks != new.marks):
        return None
    if _is_put_elsewhere(old, new):
        return Finding(True, why.CHANGES)
    if assigned and (found := compare_assigned(old, new)):
        return found
    if old.verb != new.verb and {old.verb, new.verb} - ASSIGNING != {"be"}:
        return None
    if len(old.phrases) != len(new.phrases):
        found = _compare_at(old, new, 0, likeness)
        return Finding(False, why.OTHER_VALUE) if found and (found.certain or new.changed) else None
    differing = [
        at for at, phrase in enumerate(old.phrases) if phrase.words != new.phrases[at].words
    ]
    if not differing:
        return None
    if INSTEAD in new.marks and len(differing) == 1 and old.verb == new.verb:
        is_swap = old.phrases[differing[0]].link == new.phrases[differing[0]].link
        return Finding(is_swap and old.verb not in known.MANY_VALUED_VERBS, why.CHANGES)
    found = _compare_at(old, new, differing[0], likeness)
    if len(differing) > 1:
        # Another value under another condition is another fact, unless both are parts of a time.
        sorts = {sort_of(side.phrases[at]) for side in (old, new) for at in differing}
        is_moment = sorts <= {"time", "date", "day"} and old.verb == "be"
        return Finding(False, why.OTHER_VALUE) if found and (new.changed or is_moment) else None
    if found and [p.link for p in old.phrases[1:]] != [p.link for p in new.phrases[1:]]:
        return Finding(False, found.why)
    return found


def _is_put_elsewhere(old: Statement, new: Statement) -> bool:
    """Whether one thing, which was in one spot, is now said to be in another."""
    if not new.changed or old.subject in SPEAKERS or PLURAL in old.marks:
        return False
    if old.verb not in known.PLACING_VERBS or new.verb not in (old.verb, "move"):
        return False
    spots = old.phrases + new.phrases
    if len(spots) != 2 or same_value(*spots):
        return False
    if old.noun in known.PREMISES and all(sort_of(spot) == "name" for spot in spots):
        is_town = {size_of(spot) for spot in spots} <= {"cities", None}
        return is_town and spots[0].link == "in" and spots[1].link in ("in", "to")
    return all(spot.link and spot.words[-1] in known.SPOTS for spot in spots)


def _compare_at(old: Statement, new: Statement, at: int, likeness: float | None) -> Finding | None:
    one, other = old.phrases[at], new.phrases[at]
    if same_value(one, other):
        return None
    if one.link != other.link and ASSIGNING.isdisjoint((old.verb, new.verb)):
        is_place = old.verb in known.PLACING_VERBS and one.link and other.link
        return Finding(False, why.CHANGES) if new.changed and is_place else None
    if sort_of(one) in MEASURED and sort_of(other) in MEASURED:
        return compare_measures(old, new, at)
    if old.noun in known.SEVERAL and old.verb == "be":
        return None
    if SETTING in old.marks & new.marks:
        is_setting = old.noun in known.ATTRIBUTES or not old.noun.isalpha()
        return Finding(at == 0 and is_setting and "".join(old.subject).isascii(), why.NEW_VALUE)
    if at == 0 and (found := compare_names(old, new)):
        return found
    if old.verb in known.MANY_VALUED_VERBS:
        return None
    if contrast(one.words, other.words):
        is_pair = len(set(one.words) ^ set(other.words)) == 2
        is_single = (old.verb == "be" and at == 0) or one.words[-1].endswith("ly")
        if is_pair and ((old.verb == "prefer" and at == 0) or (new.changed and is_single)):
            return Finding(True, why.OPPOSES)
        if new.changed or (at == 0 and old.verb not in ("have", "own")):
            return Finding(False, why.OTHER_VALUE)
    if old.verb in ("be", "have", "own", "prefer"):
        is_job = old.verb == "be" and {one.words[-1], other.words[-1]} <= known.TRADES
        is_close = (likeness or 0) >= RIVAL_LIKENESS and (new.changed or old.verb == "prefer")
        is_rival = is_job or is_close or (one.words[-1] == other.words[-1] and new.changed)
    else:
        usual = known.USUALLY_ONE_PLACE_VERBS if one.link else known.USUALLY_ONE_VALUED_VERBS
        is_rival = new.changed or old.verb in usual
    return Finding(False, why.CHANGES if new.changed else why.OTHER_VALUE) if is_rival else None
