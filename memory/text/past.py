"""Telling a question about how things used to be from one about how they are."""

import re

# Past tense alone is not enough: "what was the gate code?" usually wants today's.
_FORMERLY = re.compile(
    r"""\b(?:
        (?<!\bis\ )(?<!\bare\ )(?<!\bbe\ )used?\ to(?!\ (?:the|a|an|my)\b)
        |previous(?:ly)?|former(?:ly)?|originally
        |in\ the\ past|back\ then|at\ first|over\ the\ years|history\ of
        |(?:my|our|his|her|their|the|'s)\ (?:old|earlier|original|prior)
        |fr[üu]her\w*|vorher\w*|zuvor|damals|ehemalig\w*
        |auparavant|autrefois|pr[ée]c[ée]dent\w*|anciens?|anciennes?
        |anteriormente|anterior|antigu[oa]s?|in\ passato|precedente\w*|vroeger|раньше|прежде
    )\b|以前|之前|曾经|過去|过去""",
    re.IGNORECASE | re.VERBOSE,
)
_PAST_TENSE = re.compile(r"\b(?:did|was|were|had|lived|worked)\b|\b(?:have|has) \w+ ever\b", re.I)
_BEFORE = re.compile(r"\b(?:before|earlier|until|prior|once|ever|ago)\b", re.IGNORECASE)
_NEEDS_PAST_TENSE = re.compile(r"\buse to\b", re.IGNORECASE)


def asks_about_past(question: str) -> bool:
    past_tense = _PAST_TENSE.search(question) is not None
    if past_tense and _BEFORE.search(question):
        return True
    found = _FORMERLY.search(question)
    return found is not None and (past_tense or not _NEEDS_PAST_TENSE.fullmatch(found[0]))
