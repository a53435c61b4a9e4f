import pytest

from tests.support.agents import make_agent
from tests.support.listings import FERNS, WITHHELD, install_for, make_listing
from tests.support.memory import add_all

SAID = {"collection": "ferns", "title": "Ferns", "handle": "grower"}


def test_from_marking_to_unpublishing(api, api_with, owner, outsider):
    theirs = api_with(outsider.key)
    add_all(owner, FERNS, collection="ferns")
    assert api.post("listings/marks/", collection="ferns").json() == {"changed": 4}
    shown = api.post("listings/preview/", **SAID).json()
    assert ([item["text"] for item in shown["items"]], shown["findings"]) == (FERNS, [])
    made = api.post("listings/", **SAID, digest=shown["digest"])
    assert (made.status_code, made.json()["teasers"]) == (201, shown["teasers"])
    one = f"listings/{made.json()['id']}/"

    owner.call("memory_add", text="Moss is green.", collection="ferns", impersonal=True)
    shown = api.post(one + "preview/").json()
    assert shown["changes"] == {"added": 1, "changed": 0, "removed": 0}
    assert api.post(one + "versions/", digest=shown["digest"]).json()["latest"]["version"] == 2
    assert [each["facts"] for each in theirs.get(one + "versions/").json()["results"]] == [5, 4]

    install_for(outsider, owner.user.publisher.listings.get())
    assert theirs.post(one + "rating/", stars=4, comment="Good.").json()["version"] == 2
    [found] = theirs.get("listings/?q=ferns&sort=stars").json()["results"]
    assert (found["stars"], found["installs"], found["publisher"]["handle"]) == (4, 1, "grower")
    assert "outsider" not in api.get(one + "ratings/").text
    assert theirs.send("DELETE", one + "rating/").status_code == 204
    assert theirs.post(one + "report/", reason="spam").status_code == 201

    assert api.post(one + "unpublish/").json()["status"] == "unpublished"
    assert theirs.get(one).status_code == 404
    assert (api.get("listings/").json()["count"], api.get("listings/mine/").json()["count"]) == (
        0,
        1,
    )
    assert api.send("DELETE", one).status_code == 204


def test_no_call_reveals_more_than_the_teasers(api_with, owner, outsider):
    listing, theirs = make_listing(owner), api_with(outsider.key)
    one = f"listings/{listing.uid}/"
    replies = [theirs.get(each) for each in ("listings/", one, one + "versions/", one + "ratings/")]
    assert {reply.status_code for reply in replies} == {200}
    replies += [theirs.post(one + "preview/"), theirs.post(one + "versions/", digest="0")]
    replies.append(theirs.post("listings/preview/", **SAID))
    seen = " ".join(reply.text for reply in replies)
    assert listing.latest.teasers[0] in seen
    assert [word for word in [*WITHHELD, "owner@", owner.caller.space.uid] if word in seen] == []
    assert {theirs.get(f"listings/?q={word}").json()["count"] for word in WITHHELD} == {0}


def test_it_takes_an_accounts_own_unconfined_key(api_with, owner):
    add_all(owner, FERNS, collection="ferns", impersonal=True)
    keys = [make_agent(owner, "scout").key, owner.new_key(collection="ferns")]
    for key in [*keys, owner.new_key("manage"), owner.new_key("read", "write")]:
        assert api_with(key).post("listings/preview/", **SAID).status_code == 403
        assert api_with(key).post("listings/marks/", collection="ferns").status_code == 403


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("listings/", SAID, 400, "digest"),
        ("listings/preview/", SAID | {"title": "\x00 "}, 400, "title"),
        ("listings/preview/", SAID | {"title": "x" * 101}, 413, "title"),
        ("listings/preview/", SAID | {"language": "<en>"}, 400, "language"),
        ("listings/preview/", SAID | {"licence": "mine"}, 400, "licence"),
        ("listings/preview/", SAID | {"skill": "a"}, 400, "not both"),
        ("listings/preview/", SAID | {"topics": ["\ud800"]}, 404, "No topic"),
        ("listings/%00/unpublish/", {}, 404, "no such listing"),
        ("listings/a/rating/", {"stars": 6}, 400, "stars"),
        ("listings/a/report/", {"reason": "dull"}, 400, "reason"),
    ],
)
def test_bad_input_is_named(api, path, body, status, cause):
    reply = api.post(path, **body)
    assert reply.status_code == status
    assert cause in reply.json()["error"]["message"]
