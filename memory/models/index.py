"""The search index: derived rows, written and read in bulk by `memory.index`.

The bulk tables have no foreign-key constraints, whose checks would cost more than the rows; the
lock on a collection keeps them in step with its memories.
"""

from typing import Any

from django.db import models

from memory.models.memories import Memory
from memory.models.spaces import Collection, Space


class BitsField(models.Field):
    """A string of bits of any length, so that the schema fixes no dimension."""

    def db_type(self, connection: Any) -> str:
        return "varbit"


def bulk_link(to: type[models.Model], *, indexed: bool = False) -> Any:
    on_delete = models.CASCADE if indexed else models.DO_NOTHING
    return models.ForeignKey(to, on_delete, db_constraint=False, db_index=indexed, related_name="+")


class Passage(models.Model):
    """The indexed piece of a memory. Its id is the memory's, shifted left, plus its ordinal."""

    id = models.BigIntegerField(primary_key=True)
    memory = bulk_link(Memory, indexed=True)
    start = models.IntegerField()
    stop = models.IntegerField()
    terms = models.BinaryField(help_text="The hash of each distinct stem, and its BM25 weight.")

    def __str__(self) -> str:
        return f"Passage {self.pk}"


class Posting(models.Model):
    """One term, or one entity, of one passage."""

    memory = bulk_link(Memory, indexed=True)
    passage = bulk_link(Passage)
    space = bulk_link(Space)
    collection = bulk_link(Collection)
    term = models.BigIntegerField()
    weight = models.SmallIntegerField(help_text="BM25's term-frequency factor, in thousandths.")

    class Meta:
        indexes = [
            models.Index(
                fields=["space", "term", "weight", "passage"],
                include=["collection"],
                name="posting_by_term",
            )
        ]

    def __str__(self) -> str:
        return f"Posting {self.pk}"


class Sketch(models.Model):
    """The signs of a passage's vector, in a narrow row that is quick to scan."""

    memory = bulk_link(Memory, indexed=True)
    passage = bulk_link(Passage)
    space = bulk_link(Space)
    collection = bulk_link(Collection)
    tag = models.IntegerField(help_text="Stands for the embedder and its dimension.")
    bits = BitsField()

    class Meta:
        verbose_name_plural = "sketches"
        indexes = [
            models.Index(
                fields=["space", "tag", "collection"],
                include=["passage", "bits"],
                name="sketch_by_space",
            )
        ]

    def __str__(self) -> str:
        return f"Sketch {self.pk}"


class Encoding(models.Model):
    """A passage's vector in 8 bits, and its words' vectors in one."""

    passage = models.OneToOneField(
        Passage, models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="+"
    )
    memory = bulk_link(Memory, indexed=True)
    tag = models.IntegerField(help_text="Stands for the embedder and its dimension.")
    vector = models.BinaryField()
    signs = models.BinaryField()
    marks = models.BinaryField(
        db_default=b"", help_text="Which words open a sentence, and which are in a question."
    )

    def __str__(self) -> str:
        return f"Encoding {self.pk}"


class Speaker(models.Model):
    """One word of an author's name, so that a question can be seen to name them."""

    space = bulk_link(Space)
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    word = models.TextField()
    author = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["space", "word", "collection", "author"], name="speaker_once"
            )
        ]

    def __str__(self) -> str:
        return f"Speaker {self.pk}"


class ClaimKey(models.Model):
    """A key that facts share when one might replace the other."""

    memory = bulk_link(Memory, indexed=True)
    key = models.BigIntegerField(help_text="A hash that takes in the collection.")

    class Meta:
        indexes = [models.Index(fields=["key", "memory"], name="claim_by_key")]

    def __str__(self) -> str:
        return f"Claim key {self.pk}"


class FrequentTerm(models.Model):
    """The share of a space's passages that hold a term, for terms too common to count on recall."""

    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False)
    term = models.BigIntegerField()
    share = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "term"], name="frequent_term_once")]

    def __str__(self) -> str:
        return f"Frequent term {self.pk}"
