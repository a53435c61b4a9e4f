"""Whether two statements put one subject's home in different places."""

from memory.change import finding as why
from memory.change import vocabulary as known
from memory.change.finding import Finding
from memory.change.sorts import same_value, size_of, sort_of
from memory.change.statement import PAST, PLURAL, Phrase, Statement


def are_homes(old: Statement, new: Statement) -> bool:
    has_place = size_of(old.phrases[0]) or size_of(new.phrases[0]) or "live" in (old.verb, new.verb)
    return bool(has_place) and _is_home(old) and _is_home(new)


def _is_home(statement: Statement) -> bool:
    link = statement.phrases[0].link
    if statement.verb == "move":
        return link in ("to", "into")
    return statement.verb in ("live", "base") and link in ("in", "at", "on")


def compare_homes(old: Statement, new: Statement) -> Finding | None:
    one, other = old.phrases[0], new.phrases[0]
    if same_value(one, other) or PAST in old.marks | new.marks:
        return None
    conditions = [[p[:2] for p in side.phrases[1:] if _limits(p)] for side in (old, new)]
    if conditions[0] != conditions[1]:
        return None if all(conditions) and not new.changed else Finding(False, why.OTHER_VALUE)
    sizes = size_of(one), size_of(other)
    reason = why.CHANGES if new.changed else why.NEW_VALUE
    # "My cousin" may be another cousin, and "our customers" live all over.
    is_one = new.changed or not (old.noun in known.SEVERAL or PLURAL in old.marks)
    is_one = is_one and old.noun not in ("friend", "colleague", "client", "customer")
    if sizes[0] == sizes[1] and sizes[0] in ("cities", "countries"):
        return Finding(is_one and {old.verb, new.verb} != {"live", "base"}, reason)
    if sort_of(one) == sort_of(other) == "number":
        is_street = one.named and other.named
        return Finding(is_one and is_street and (new.changed or one.link == "at"), reason)
    if new.changed:
        # An unlisted name may be a part of the earlier city.
        is_town = one.named and other.named and sizes in ((None, None), (None, "cities"))
        return Finding(is_one and is_town and new.verb == "live" and one.link == other.link, reason)
    is_nested = sizes[0] != sizes[1] and None not in sizes
    if is_nested or one.link != other.link or one.named != other.named:
        return None
    return Finding(False, why.OTHER_VALUE)


def _limits(phrase: Phrase) -> bool:
    """Whether a phrase after a place says when it holds, and not where it lies or with whom."""
    is_company = phrase.link == "with" and known.PERIODS.isdisjoint(phrase.words)
    return not is_company and not (phrase.link == "" and size_of(phrase))
