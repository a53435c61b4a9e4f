"""Listings for tests, made through the services as a publisher makes them."""

from core.arguments import parse_arguments
from marketplace.installing.arguments import Wanted
from marketplace.installing.services import install
from marketplace.models import Report, Review
from marketplace.publishing import releasing
from marketplace.publishing.arguments import Confirmed, Proposal
from marketplace.quality import reviews
from tests.support.memory import add_all

FERNS = [
    "Ferns reproduce by spores and have neither flowers nor zygomorphic seeds.",
    "A young frond that is still coiled is called a crozier.",
    "Staghorn ferns grow on trees in the wild as epiphytes.",
    "Spores lie in clusters under a frond, shielded by an indusium.",
]
WITHHELD = ["zygomorphic", "crozier", "epiphytes", "indusium"]
"""Of each of those, a word that lies beyond its teaser."""


def _arguments(person, listing, given):
    first = {"title": "Growing ferns", "handle": person.user.email.partition("@")[0]}
    if not given.keys() & {"skill", "topics"}:
        first["collection"] = "ferns"
    return given if listing else first | given


def preview(person, listing=None, **given):
    proposal = parse_arguments(Proposal, _arguments(person, listing, given))
    uid = listing and listing.uid
    return releasing.preview(caller=person.caller, proposal=proposal, listing=uid)


def publish(person, listing=None, *, digest=None, **given):
    """The collection `ferns`, unless another source is given; with `listing`, its next version."""
    digest = digest or preview(person, listing, **given).draft.digest
    proposal = parse_arguments(Confirmed, _arguments(person, listing, given) | {"digest": digest})
    uid = listing and listing.uid
    return releasing.publish(caller=person.caller, proposal=proposal, listing=uid)


def make_listing(person, texts=FERNS, *, collection="ferns", **given):
    add_all(person, texts, collection=collection, impersonal=True)
    return publish(person, collection=collection, **given)


def install_for(person, listing):
    return install(caller=person.caller, listing=listing.uid, wanted=Wanted())


def rate(person, listing, stars, comment=""):
    rating = parse_arguments(reviews.Rating, {"stars": stars, "comment": comment})
    return reviews.rate(caller=person.caller, uid=listing.uid, rating=rating)


def texts_of(listing):
    return [item.text for item in listing.latest.items.all()]


def admin_rows(owner):
    listing = make_listing(owner, FERNS[:1], title="Ferns for the admin")
    review = Review.objects.create(listing=listing, user=owner.user, stars=3, version=1)
    Report.objects.create(listing=listing, review=review, reporter=owner.user, reason="spam")
