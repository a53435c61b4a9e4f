"""Whether a later claim replaces an earlier one."""

from itertools import takewhile

from memory.change import finding as why
from memory.change import vocabulary as known
from memory.change.claim import Claim
from memory.change.denials import compare_endings, compare_polarity
from memory.change.finding import Finding
from memory.change.statement import ALSO, EVENT, PAST, PLURAL, UNSURE, Statement
from memory.change.tokens import has_digit
from memory.change.values import compare_values
from memory.change.wording import compare_wording, tells_change

CHANGE_LIKENESS = 0.75
"""From here, a stated change is raised against a fact on the same subject that no rule fits."""
_SPANS = frozenset({"minute", "hour", "day", "night", "weekend", "week", "fortnight", "month"})


def compare(earlier: Claim, later: Claim, *, likeness: float | None) -> Finding | None:
    """Whether `later` replaces `earlier`, may do so, or (None) can stand beside it.

    `likeness` is the calibrated similarity of their embeddings. It can only raise a conflict.
    """
    if earlier.words == later.words:
        return None
    if not set(earlier.keys).isdisjoint(later.keys):
        found = _compare_statements(earlier, later, likeness)
        is_unread = not earlier.statements or not later.statements
        if not found and is_unread:
            found = compare_wording(earlier.words, later.words)
        if found:
            return found
    is_close = likeness is not None and likeness >= CHANGE_LIKENESS
    if is_close and _share_subject(earlier, later) and _reports_change(earlier, later):
        return Finding(False, why.RELATED_CHANGE)
    return None


def _compare_statements(earlier: Claim, later: Claim, likeness: float | None) -> Finding | None:
    findings = []
    for old in earlier.statements:
        if any(_repeats(old, new) for new in later.statements):
            continue
        for new in later.statements:
            if old.topic != new.topic:
                continue
            found = (
                compare_endings(old, new)
                or compare_polarity(old, new)
                or compare_values(old, new, likeness)
            )
            if found:
                # Retiring a fact of two clauses would take the other clause with it.
                certain = found.certain and len(earlier.statements) == 1
                certain = certain and _is_beyond_doubt(old, new, later)
                findings.append(Finding(certain, found.why))
    return max(findings, key=lambda found: found.certain, default=None)


def _is_beyond_doubt(old: Statement, new: Statement, later: Claim) -> bool:
    if not old.sure or not new.sure or old.subject != new.subject:
        return False
    if not new.changed:
        # "My friend" may be another friend, and "lunch cost" is not "lunch costs".
        is_vague = not known.SEVERAL.isdisjoint(old.subject[1:])
        if (is_vague and not any(map(has_digit, old.subject))) or PLURAL in old.marks ^ new.marks:
            return False
    # Another clause may take the change back: "I moved to York, then came back to Leeds".
    value = old.phrases[0].words if old.phrases else None
    others = (other for other in later.statements if other is not new and not other.negated)
    return all(phrase.words != value for other in others for phrase in other.phrases)


def _repeats(old: Statement, new: Statement) -> bool:
    same = (old.topic, old.verb, old.negated) == (new.topic, new.verb, new.negated)
    is_new_ending = new.ended is not None and new.ended != old.ended
    return (
        same and not is_new_ending and [p[:2] for p in old.phrases] == [p[:2] for p in new.phrases]
    )


def _share_subject(earlier: Claim, later: Claim) -> bool:
    """A gale and a camera have only their article in common."""
    is_article = later.subject in known.ARTICLES
    return earlier.subject == later.subject and (
        not is_article or earlier.words[1] == later.words[1]
    )


def _reports_change(earlier: Claim, later: Claim) -> bool:
    if not later.statements:
        return tells_change(later.words)
    is_hinted = _hints_at_change(earlier, later)
    changes = [
        new
        for new in later.statements
        if (new.changed or (is_hinted and UNSURE not in new.marks))
        and ALSO not in new.marks
        and not _is_passing(new)
        and not _is_circumstance(new)
    ]
    if not earlier.statements:
        return bool(changes)
    return any(_may_touch(old, new) for old in earlier.statements for new in changes)


def _hints_at_change(earlier: Claim, later: Claim) -> bool:
    first = later.statements[0]
    # "Start a new page daily" orders and reports nothing, but "use the new form" may revise a rule.
    is_order = first.subject == ("we",) and later.words[0] in (first.verb, "always", "never")
    if is_order and all(old.verb != first.verb for old in earlier.statements):
        return False
    # What changed in a reason is something else: "it was late because a train was cancelled".
    said = takewhile(lambda word: word != "because", later.words)
    return not known.HINTS.isdisjoint(set(said).difference(earlier.words))


def _is_passing(change: Statement) -> bool:
    """Whether it lasted a stated while, as in "closed for two days", and so left all as it was."""
    # "A week" is read as "per week".
    spans = (phrase.words[-1] for phrase in change.phrases if phrase.link in ("for", "for per"))
    return EVENT in change.marks and any(span.removesuffix("s") in _SPANS for span in spans)


def _is_circumstance(change: Statement) -> bool:
    """Whether it only looks like a clause: "with time left", "with the door closed"."""
    return change.subject[0] in ("with", "without") and change.noun not in ("i", "we")


def _may_touch(old: Statement, new: Statement) -> bool:
    """Whether a change could bear on a statement, in words that no rule connects."""
    if PAST in old.marks or _repeats(old, new) or (old.ended and new.ended and not new.phrases):
        return False
    if new.verb == "start-to" and not old.negated:
        return False
    if old.topic != new.topic or (new.negated and new.phrases and old.verb != new.verb):
        # "I sold the Jazz" bears on "My car is a Jazz" because both mention it.
        return not _mentions(old).isdisjoint(_mentions(new))
    return old.verb not in known.MANY_VALUED_VERBS or old.verb != new.verb


def _mentions(statement: Statement) -> set[str]:
    phrases = filter(None, (*statement.phrases, statement.ended))
    is_relative = statement.noun in known.SEVERAL or statement.topic[0] == "i"
    return {*statement.topic[is_relative:], *(word for phrase in phrases for word in phrase.words)}
