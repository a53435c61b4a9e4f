"""Whether one statement denies another: by a negation, an opposite, or an ending."""

from memory.change import finding as why
from memory.change import vocabulary as known
from memory.change.finding import Finding
from memory.change.statement import EVENT, PAST, Phrase, Statement
from memory.change.tokens import has_digit


def compare_polarity(old: Statement, new: Statement) -> Finding | None:
    if old.negated == new.negated:
        return None if old.negated else _compare_opposites(old, new)
    denied, stated = (old, new) if old.negated else (new, old)
    if (PAST in old.marks) != (PAST in new.marks):
        return None
    same_verb = denied.verb in (stated.verb, known.IMPLIES.get(stated.verb))
    narrow, wide = _content(stated), _content(denied)
    if narrow == wide and same_verb:
        return Finding(True, why.NEGATES)
    if same_verb and narrow[: len(wide)] == wide:
        # Whoever no longer drinks coffee does not drink it every morning either.
        is_habit = bool(wide) and all(
            link in ("every", "per", "on") for link, _ in narrow[len(wide) :]
        )
        return Finding(denied is new and new.changed and is_habit, why.NEGATES)
    said, unsaid = _words(stated), _words(denied)
    if same_verb and unsaid and unsaid <= said:
        return Finding(False, why.NEGATES)
    if same_verb and new.changed and said and said <= unsaid:
        return Finding(False, why.NEGATES)
    if new.changed and unsaid and unsaid <= said and stated.verb not in known.MANY_VALUED_VERBS:
        return Finding(False, why.NEGATES)
    return None


def _compare_opposites(old: Statement, new: Statement) -> Finding | None:
    one, other = _content(old), _content(new)
    if new.verb in known.OPPOSITE_VERBS.get(old.verb, ()) and one == other:
        return Finding(True, why.OPPOSES)
    if old.verb != new.verb or not one or not other:
        return None
    if old.verb == "prefer" and len(one) == len(other) > 1 and one[1][0] in ("over", "to"):
        swapped = (one[0][1], one[1][1]) == (other[1][1], other[0][1])
        return Finding(True, why.OPPOSES) if swapped and one[2:] == other[2:] else None
    if old.verb != "be":
        return None
    (link, (state, *rest)), (other_link, (other_state, *other_rest)) = one[0], other[0]
    if link or other_link or other_state not in known.EXCLUSIVE.get(state, ()):
        return None
    if rest == other_rest and one[1:] == other[1:]:
        is_bare = not (old.phrases[0].indefinite and rest)  # "is a private tutor"
        return Finding(is_bare, why.OPPOSES)
    is_general = not other[1:] and not other_rest
    is_named = other[-1][0] == "to" and new.changed and not one[1:]
    return Finding(False, why.OPPOSES) if is_general or is_named or new.changed else None


def compare_endings(old: Statement, new: Statement) -> Finding | None:
    if new.ended and not old.negated and PAST not in old.marks and not new.negated:
        if found := _ends(new, new.ended, old):
            return found
    if old.ended and not new.ended and not new.negated and PAST not in new.marks:
        if found := _ends(old, old.ended, new):
            # A sale stays true when another is bought.
            return Finding(found.certain and old.verb not in ("sell", "cancel"), why.RESUMES)
    return None


def _ends(ending: Statement, ended: Phrase, state: Statement) -> Finding | None:
    if (
        EVENT in state.marks
        and state.verb in known.ENDINGS
        and state.verb not in ("switch", "move", "replace")
    ):
        return None
    gone = set(ended.words)
    verbs = known.ENDINGS.get(ending.verb, {ending.verb, "be"})
    for at, phrase in enumerate(state.phrases):
        held = set(phrase.words)
        if not (gone <= held or held <= gone or ended.words[-1] == phrase.words[-1]):
            continue
        if not (gone <= held or held <= gone) or state.verb in ("like", "love", "hate", "adore"):
            if state.verb != ending.verb:
                return None
        fits = state.verb in verbs or state.verb in ("switch", "move", "replace")
        # "Sold the kayak" ends "owns a green kayak", but "gave up tennis" not "plays table tennis".
        is_shortened = ending.verb in ("sell", "replace") and gone < held and phrase.indefinite
        is_shortened = is_shortened and "and" not in held and "'s" not in held
        is_same = gone == held or (is_shortened and not any(map(has_digit, ended.words)))
        return Finding(fits and is_same and at == 0 and _same_scope(ending, state), why.ENDS)
    return None


def _same_scope(ending: Statement, state: Statement) -> bool:
    successor = 0 if ending.verb in ("quit", "stop", "sell", "leave-off", "cancel", "part") else 1
    limits = [phrase[:2] for phrase in ending.phrases[successor:]]
    if ending.verb == "sell":
        limits = [limit for limit in limits if limit[0] not in ("to", "for")]
    conditions = [phrase[:2] for phrase in state.phrases[1:] if phrase.link not in ("every", "as")]
    return limits == conditions


def _content(statement: Statement) -> list[tuple[str, tuple[str, ...]]]:
    return [(phrase.link, phrase.words) for phrase in statement.phrases]


def _words(statement: Statement) -> set[str]:
    return {word for phrase in statement.phrases for word in phrase.words}
