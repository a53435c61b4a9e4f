"""Sample listings, from an account of their own so that the demo's can install and rate them.

Nobody has used them, so they have no ratings.
"""

from typing import Any

from django.db import connection

from accounts.models import ApiKey
from accounts.services import create_operator_key
from accounts.services.users import find_or_create_user
from accounts.tokens import digest
from config.demo.sample import read
from fernery import Client
from gateway.callers import user_caller
from marketplace.models import Listing, Publisher
from skills.format import SkillFiles
from skills.services import create_skill, list_skills

EMAIL = "samples@fernery.invalid"


def fill(client: Client) -> None:
    story, key = read("listings"), create_operator_key(email=EMAIL)
    publisher = story["publisher"]
    if Publisher.objects.filter(handle=publisher["handle"]).exclude(user__email=EMAIL).exists():
        publisher["handle"] += "-of-the-demo"
    try:
        with Client(client.url, key) as samples:
            done = {each["title"] for each in samples.resource("GET", "listings/mine")["results"]}
            for listing in reversed(story["listings"]):
                if listing["title"] not in done:
                    _publish(samples, listing | publisher)
    finally:
        Listing.objects.filter(publisher__user__email=EMAIL).update(sample=True)
        ApiKey.objects.filter(digest=digest(key)).delete()
        connection.close()


def _publish(samples: Client, listing: dict[str, Any]) -> None:
    if "skill" in listing:
        listing["skill"] = _save_skill(SkillFiles.parse(listing["skill"]))
    else:
        listing["collection"] = listing["title"]
        # With a source, two facts that disagree both stay current.
        shared = {"collection": listing["title"], "source": "sample", "impersonal": True}
        items = [
            {"text": text, "type": type_, **shared}
            for name, type_ in (("facts", "semantic"), ("rules", "procedural"))
            for text in listing.pop(name, ())
        ]
        samples.call("memory_add_many", items=items)
    shown = samples.resource("POST", "listings/preview", **listing)
    samples.resource("POST", "listings", **listing, digest=shown["digest"])


def _save_skill(files: SkillFiles) -> str:
    caller = user_caller(find_or_create_user(email=EMAIL))
    if not list_skills(caller).filter(name=files.name).exists():
        create_skill(caller=caller, files=files)
    return files.name
