"""Texts with plain subjects, and the placing of what is pending."""

import random

from memory.pending import Stage, collections_at
from memory.tree.placing import place_pending

SUBJECTS = {
    "kiln": "glaze stoneware porcelain firing cone slip bisque wheel",
    "beehive": "honey queen swarm nectar pollen frames drones wax",
    "sailboat": "mast keel rudder anchor harbour jib tiller mooring",
    "violin": "bow rosin strings sonata bridge concerto vibrato scales",
}


def notes(count, seed=0, subjects=tuple(SUBJECTS)):
    """Distinct texts that fall evenly into the subjects."""
    chance = random.Random(seed)
    texts = []
    for number in range(count):
        subject = subjects[number % len(subjects)]
        first, second, third = chance.sample(SUBJECTS[subject].split(), 3)
        texts.append(f"The {subject}, {subject}: {first}, {second}, {third}. {seed}-{number}")
    return texts


def place():
    for pk in collections_at(Stage.PLACE).values_list("pk", flat=True):
        list(place_pending(pk))
