import pytest

from accounts.models import User
from core.errors import Forbidden, InvalidArgument
from marketplace import browsing
from marketplace.models import Listing, Report
from marketplace.publishing import releasing
from marketplace.quality import consistency, moderation, reviews
from tests.pages.markup import words
from tests.support.listings import FERNS, install_for, make_listing, preview, publish, rate
from tests.support.memory import add_all, listed

QUEUE = "/admin/marketplace/report/"
CONFLICT = ["The oven temperature is 230 degrees.", "The oven temperature is 250 degrees."]
REPEAT = ["Moss grows on the north side of trees.", "Moss grows on the north side of the trees."]
BOTH_HOLD = ["Room 12 has a projector.", "Room 14 has a projector."]


@pytest.mark.parametrize("fields", [{"source": "book"}, {"source": "book", "title": "Notes"}])
def test_self_consistency_counts_conflicts_and_near_duplicates(owner, fields):
    texts = CONFLICT + REPEAT + BOTH_HOLD + FERNS
    add_all(owner, texts, collection="ferns", impersonal=True, **fields)
    release = publish(owner).latest
    assert (release.conflicting, release.repeating, release.consistency) == (2, 2, 0.6)


def test_without_an_embedder_wording_is_still_compared():
    measured = consistency.measure(CONFLICT + REPEAT + BOTH_HOLD, None)
    assert (measured.conflicting, measured.repeating) == ({0, 1}, {2, 3})


def test_the_work_grows_with_the_size_and_not_its_square(monkeypatch):
    compared, compare = [], consistency.compare
    monkeypatch.setattr(
        consistency, "compare", lambda *a, **k: compared.append(1) or compare(*a, **k)
    )
    measured = consistency.measure([f"The oven is {n} degrees." for n in range(300)], None)
    assert measured.score == 0
    assert len(compared) < 300 * 13


@pytest.fixture
def listing(owner, hashed):
    return make_listing(owner)


def test_one_rating_for_each_installer_and_none_for_the_publisher(
    listing, owner, teammate, outsider
):
    with pytest.raises(Forbidden, match="Install it first"):
        rate(outsider, listing, 5)
    for person in (owner, teammate, outsider):
        install_for(person, listing)
    with pytest.raises(Forbidden, match="their own"):
        rate(owner, listing, 5)
    with pytest.raises(InvalidArgument, match=r"e-mail address .* in the comment"):
        rate(outsider, listing, 5, "Write to mira@kiln.dev")
    for person, stars in ((outsider, 5), (teammate, 2), (outsider, 3)):
        rate(person, listing, stars)
    shown = browsing.figured(listing)
    assert (shown.installs, shown.ratings, shown.stars, shown.latest.consistency) == (2, 2, 2.5, 1)
    reviews.withdraw_rating(caller=teammate.caller, uid=listing.uid)
    assert reviews.stars_of(listing).mean == 3


@pytest.fixture
def staff(client):
    client.force_login(User.objects.create_superuser("root@example.com"))
    return client


def report(person, listing, **said):
    complaint = moderation.Complaint(reason="spam", **said)
    return moderation.report(caller=person.caller, uid=listing.uid, complaint=complaint)


def act(staff, action, row):
    return staff.post(QUEUE, {"action": action, "_selected_action": [row.pk]}, follow=True)


def test_a_listing_that_was_taken_down_stays_down(listing, owner, teammate, outsider, staff):
    install_for(outsider, listing)
    report(teammate, listing)
    first = report(outsider, listing)
    assert report(outsider, listing, detail="<b>Adverts</b>") == first
    assert "&lt;b&gt;Adverts" in staff.get(QUEUE).text
    contents = f"/admin/marketplace/item/?release__exact={listing.latest_id}"
    assert FERNS[0] not in words(staff.get(contents))
    items = list(listing.latest.items.values_list("pk", flat=True))
    opening = {"action": "open_text", "_selected_action": items, "reason": "It was reported."}
    assert FERNS[0] in words(staff.post(contents, opening))
    assert "0 reports" in words(act(staff, "take_down", first))
    assert staff.get(f"/marketplace/{listing.uid}/").status_code == 404
    assert sorted(listed(outsider)) == sorted(FERNS)

    assert releasing.unpublish(caller=owner.caller, uid=listing.uid).status == "taken_down"
    for attempt in (
        lambda: publish(owner, listing),
        lambda: publish(owner, title="Under another name"),
        lambda: releasing.delete_listing(caller=owner.caller, uid=listing.uid),
    ):
        with pytest.raises(Forbidden, match="down"):
            attempt()
    moderation.reinstate(listing=listing)
    assert preview(owner, listing).draft.version == 1


def test_a_removed_comment_keeps_its_stars_and_cannot_return(listing, owner, outsider, staff):
    install_for(outsider, listing)
    review = rate(outsider, listing, 1, "Buy pills.")
    about = report(owner, listing, review=review.uid)
    assert "None of those is about a listing" in words(act(staff, "take_down", about))
    act(staff, "remove_comment", about)
    with pytest.raises(Forbidden, match="removed your comment"):
        rate(outsider, listing, 1, "Buy pills!")
    with pytest.raises(Forbidden):
        reviews.withdraw_rating(caller=outsider.caller, uid=listing.uid)
    assert list(listing.reviews.values_list("stars", "comment")) == [(1, "")]
    assert (Report.objects.get().status, Listing.objects.get().status) == ("upheld", "published")


def test_a_dismissed_report_leaves_the_queue(listing, outsider, staff):
    assert "0 reports" in words(act(staff, "dismiss", report(outsider, listing)))
    assert "1 report" in words(staff.get(QUEUE, {"status": "dismissed"}))
    assert Listing.objects.get().status == "published"
