"""A publisher's collection, and installing from it."""

from dataclasses import dataclass, field

from marketplace.installing import services
from marketplace.installing.arguments import Verdict, Wanted
from marketplace.models import Installation, InstalledItem, Listing
from marketplace.publishing import releasing
from marketplace.publishing.arguments import Confirmed, Proposal
from memory.models import Space
from tests.support.accounts import Person


def publish(person, listing=None, **given):
    if listing is None:
        given = {"title": "Apple growing", "handle": "orchard"} | given
    seen = releasing.preview(caller=person.caller, proposal=Proposal(**given), listing=listing)
    confirmed = Confirmed(**given, digest=seen.draft.digest)
    return releasing.publish(caller=person.caller, proposal=confirmed, listing=listing)


@dataclass
class Shelf:
    """The collection `apples` of a publisher. Its memories are named by their texts."""

    publisher: Person
    ids: dict[str, str] = field(default_factory=dict)
    listing: Listing | None = None

    def add(self, *texts, **fields):
        items = [{"text": t, "collection": "apples", "impersonal": True} | fields for t in texts]
        results = self.publisher.call("memory_add_many", items=items)["results"]
        self.ids |= {text: result["id"] for text, result in zip(texts, results, strict=True)}
        return self

    def change(self, old, new, **fields):
        self.ids[new] = self.ids.pop(old)
        self.publisher.call("memory_update", id=self.ids[new], text=new, impersonal=True, **fields)
        return self

    def withdraw(self, text):
        self.publisher.call("memory_update", id=self.ids[text], impersonal=False)
        return self

    def publish(self, **given):
        uid = self.listing and self.listing.uid
        self.listing = publish(self.publisher, uid, collection="apples", **given)
        return self


def install(person, listing, **wanted):
    return services.install(caller=person.caller, listing=listing.uid, wanted=Wanted(**wanted))


def review(person, installation, action="accept", **given):
    verdict = Verdict(**{"action": action, "version": installation.version} | given)
    return services.review(caller=person.caller, uid=installation.uid, verdict=verdict)


def update(person, installation, version):
    return services.update(caller=person.caller, uid=installation.uid, version=version)


def ids_by_text(person):
    return {item["text"]: item["id"] for item in person.call("memory_list")["items"]}


def admin_rows(owner):
    installation = Installation.objects.create(user=owner.user, space=Space.objects.create())
    InstalledItem.objects.create(installation=installation, key="a", type="semantic")
