"""Every tuned number of ranking.

The final weights were fitted on LoCoMo and BEAM together and then rounded; `python -m benchmarks
fit` fits them again. docs/recall.md says what each stage does.
"""

from typing import NamedTuple

# Candidates.
LIST_LENGTH = 200
SHORTLIST = 100
PASSAGES_A_MEMORY = 3
NEIGHBOUR_SHARES = {-1: 0.5, 1: 0.3, -2: 0.3, 2: 0.15}
"""How much of a neighbour's score a memory receives, by the neighbour's distance in the thread."""
THREAD_SHARE = 0.3
AUTHOR_BONUS = 0.8
DATE_BONUS = 2.0
LINK_SHARE = 0.2
SHORT_WORDS = 60
"""Context helps a turn up to this long in full, and longer ones less and less."""
DAYS_TO_TELL = 7
"""What happened on a date is often told in the days after it."""

# Word by word.
STEM_SHARE = 0.2
STOP_WORD_RARITY = 1.5
"""Stands in for the IDF of a function word, which the keyword index leaves out."""
SPACE_RARITY_POWER = 0.5
LANGUAGE_RARITY_POWER = 0.75
WINDOW_SHARES = {-1: 0.9, -2: 0.9, -3: 0.8, -4: 0.8, 1: 0.8, 2: 0.8}
MOST_NEW_TERMS = 20
NEW_TERMS_DECAY = 0.35
"""By Heaps' law, new words grow rarer with about this power of the size of a text."""
MOST_NAMES = 3
LEAST_SPREAD = 0.02
"""Standardising never divides by less, so that near-equal candidates stay near-equal."""

DATE_ALONE = 2.0
INFERRED_WEIGHT = 0.85
INSTALLED_WEIGHT = 0.85
"""An own fact with this share of an installed one's relevance comes before it, by the gap."""
INSTALLED_GAP = 0.1

# Use and feedback: the days in which each halves, and how much of it earns half its weight.
USE_HALF_LIFE = 30
FEEDBACK_HALF_LIFE = 180
USES_FOR_HALF = 5
VOTES_FOR_HALF = 2

# Hops. The echo was chosen on LoCoMo, from a broad plateau; the chains are set by judgement.
ECHO = 0.5
ECHO_SEEDS = 5
EVERYDAY_ZIPF = 6.2
MOST_RARITY = 3
CHAINS = 2
FOR_A_LINK = 1.0
WORTH_A_PLACE = 0.55


class Term(NamedTuple):
    weight: float
    label: str


TERMS = {
    "window": Term(1.0, "Words match, with nearby turns"),
    "own": Term(0.3, "Words match"),
    "sentence": Term(0.2, "Words match in one sentence"),
    "exact": Term(0.6, "Has a rare word or code"),
    "author": Term(1.15, "Its author is named"),
    "first_author": Term(1.4, "Its author is named first"),
    "near_date": Term(2.5, "Said around the named date"),
    "on_date": Term(2.2, "Said on the named date"),
    "about_date": Term(1.45, "Speaks of the named date"),
    "tells_time": Term(2.8, "Says when"),
    "link": Term(0.3, "Shares a name with a strong match"),
    # Only for messages in a conversation.
    "reply": Term(0.55, "Replies to a matching question"),
    "thread": Term(0.35, "Its conversation matches"),
    "asking": Term(-1.65, "Tells rather than asks"),
    "length": Term(-0.6, "Length"),
    "overlong": Term(-1.9, "Length beyond a short message"),
    "novelty": Term(0.4, "Brought something new"),
    "names": Term(0.8, "Names people or things"),
    "opening": Term(0.7, "Place in its conversation"),
    # Only for facts and documents.
    "keywords": Term(0.3, "Keywords match"),
    "meaning": Term(0.2, "Meaning matches"),
    # For questions about the past: set by judgement, to outweigh a slightly better match of words.
    "held_then": Term(4.5, "Was true at the named date"),
    "former": Term(3.5, "Used to be true"),
    # Trust and use: set by judgement, and kept small.
    "pinned": Term(0.3, "Pinned"),
    "importance": Term(0.4, "Importance"),
    "feedback": Term(0.3, "Feedback"),
    "use": Term(0.03, "Often recalled"),
    "inferred": Term(-(1 - INFERRED_WEIGHT), "Inferred, not stated"),
    "installed": Term(-1.0, "Installed, so after your own"),
}
LABELS = {name: term.label for name, term in TERMS.items()}
LABELS |= {"rerank": "Reranker", "hops": "Linked to a better hit", "boost": "Its kind was boosted"}
