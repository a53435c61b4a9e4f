"""Which skills suit a task: by their trigger words, their own words, and their meaning."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from memory import runtime
from memory.embedding import Embedder, ModelUnavailable
from memory.ranking.vectors import label_of
from memory.text.terms import keywords, stem
from memory.text.words import Form, fold, read_words
from skills.models import Skill

# Set by eye on the starter skills, not fitted. Meaning runs from 0 (unrelated) to 1 (an answer);
# a trigger outweighs the other two together, because the author asked for it.
_TRIGGER = 0.5
_WORDS = 0.2
_MEANING = 0.3
_LEAST_MEANING = 0.45
_LEAST_WORDS = 0.34


class Match(NamedTuple):
    skill: Skill
    score: float
    triggers: list[str]
    """Those that the task holds."""


def match_skills(skills: Sequence[Skill], task: str) -> tuple[list[Match], list[str]]:
    """Those that suit it, best first; and a warning if meaning could not be used."""
    meanings, warnings = [0.0] * len(skills), []
    if skills and (model := runtime.embedder()):
        try:
            meanings = _meanings(model, skills, task)
        except ModelUnavailable as problem:
            runtime.note_embedder(problem)
            warnings = ["The embedder is unavailable, so skills were matched by words alone."]
    reading = read_words(task)
    wanted = {keyword.terms for keyword in keywords(reading.words)}
    phrase = _phrase(task, reading.language)
    matches = []
    for skill, meaning in zip(skills, meanings, strict=True):
        own = {term for each in keywords(read_words(_card(skill)).words) for term in each.terms}
        words = sum(not own.isdisjoint(terms) for terms in wanted) / max(len(wanted), 1)
        triggers = [each for each in skill.triggers if _phrase(each, reading.language) in phrase]
        if triggers or meaning >= _LEAST_MEANING or words >= _LEAST_WORDS:
            score = _TRIGGER * bool(triggers) + _WORDS * words + _MEANING * meaning
            matches.append(Match(skill, round(score, 3), triggers))
    return sorted(matches, key=lambda each: -each.score), warnings


def _phrase(text: str, language: str) -> str:
    """Stems between spaces, so that one phrase is in another only as whole words, in order."""
    pieces = [
        " ".join(word.folded) if word.form is Form.RUN else stem(word.folded, language)
        for word in read_words(text).words
        if word.form is not Form.CODE
    ]
    return f" {' '.join(pieces) or fold(text)} "


def _card(skill: Skill) -> str:
    return f"{skill.name.replace('-', ' ')}. {skill.description} {', '.join(skill.triggers)}"


def _meanings(model: Embedder, skills: Sequence[Skill], task: str) -> list[float]:
    [asked] = model.embed([task], query=True)
    label = label_of(model, asked)
    rows = Skill.objects.filter(pk__in=[skill.pk for skill in skills], vector_of=label)
    kept = {pk: bytes(vector) for pk, vector in rows.values_list("pk", "vector") if vector}
    if missing := [skill for skill in skills if skill.pk not in kept]:
        for skill, made in zip(missing, model.embed(list(map(_card, missing))), strict=True):
            kept[skill.pk] = made.vector.astype(np.float32).tobytes()
            unchanged = Skill.objects.filter(pk=skill.pk, version=skill.version)
            unchanged.update(vector=kept[skill.pk], vector_of=label)
    vectors = np.array([np.frombuffer(kept[skill.pk], np.float32) for skill in skills])
    placed = runtime.scale_of(model, label).text.place(vectors @ asked.vector)
    return [float(each) for each in np.clip(placed, 0, 1)]
