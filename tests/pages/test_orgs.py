import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from orgs.models import Organisation, Share
from tests.pages.conftest import client_of
from tests.pages.markup import untouched_form, words
from tests.support.agents import make_agent
from tests.support.orgs import make_org

pytestmark = pytest.mark.usefixtures("hashed")

HOSTILE = "<script>alert(1)</script>"
SECRET = "Oslo pays in kroner."


@pytest.fixture
def acme(owner):
    return make_org(owner, HOSTILE, {"Sales": None, HOSTILE: "Sales"})


@pytest.fixture
def ada(acme, teammate):
    return acme.join(teammate, "Sales")


def test_each_page_opens_for_those_it_is_for(acme, ada, web, outsiders_web, owner, teammate):
    project = acme.project(HOSTILE + "!", teammate).uid
    agent = acme.assign(make_agent(teammate, "scout"), "Sales").uid
    ada.share(SECRET, "Sales")
    ada.share(SECRET, project)
    sales, boss, her = acme["Sales"].uid, acme.membership(owner).uid, acme.membership(ada).uid
    everyones = [
        *("", "members/", "projects/", "agents/", "activity/", "activity/?show=people&page=x"),
        *("settings/", f"departments/{sales}/", f"projects/{project}/", f"members/{her}/"),
        *(f"members/{her}/remove/", f"agents/{agent}/", "members/?q=%00"),
    ]
    managers = [
        *("departments/new/", f"departments/{sales}/edit/", f"departments/{sales}/remove/"),
        *("projects/new/", f"projects/{project}/edit/", f"projects/{project}/delete/"),
        *("members/invite/", f"members/{boss}/", f"members/{her}/edit/", "settings/delete/"),
    ]
    hers = client_of(ada)
    for path in everyones + managers:
        url = f"/app/orgs/{acme.uid}/{path}"
        seen = web.get(url)
        assert seen.status_code == 200, path
        assert HOSTILE not in seen.text, path
        assert SECRET not in seen.text, path
        assert hers.get(url).status_code == (200 if path in everyones else 403), path
        assert outsiders_web.get(url).status_code == 404, path
    assert SECRET in hers.get(f"/app/orgs/{acme.uid}/departments/{sales}/").text


def test_pages_make_no_more_queries_as_the_organisation_grows(acme, ada, web):
    me = acme.join(acme.owner, "Sales", "owner")

    def grow(n):
        acme.department(f"Team {n}", "Sales")
        acme.project(f"Project {n}", me, acme.join(f"p{n}@example.com", f"Team {n}"))
        me.share(f"Fact {n}.", f"Team {n}")

    def queries():
        tabs = [f"/app/orgs/{acme.uid}/{tab}" for tab in ("", "members/", "projects/", "activity/")]
        with CaptureQueriesContext(connection) as made:
            assert all(web.get(url).status_code == 200 for url in [*tabs, "/app/shared/"])
        return len(made)

    grow(0)
    before = queries()
    grow(1)
    grow(2)
    assert queries() == before


def test_a_share_from_the_memorys_page_to_its_withdrawal(acme, ada, web):
    hers = client_of(ada)
    uid = ada.call("memory_add", text=SECRET)["id"]
    assert f"/app/memories/{uid}/share/" in hers.get(f"/app/memories/{uid}/").text
    assert "Choose where" in words(hers.post(f"/app/memories/{uid}/share/"))
    done = hers.post(f"/app/memories/{uid}/share/", {"to": acme["Sales"].uid}, follow=True)
    assert "Shared with Sales." in words(done)
    share = Share.objects.get()
    copy = f"/app/memories/{share.memory.uid}/"
    assert "It is now answerable" in words(
        hers.post(f"{copy}answerable/", {"answerable": "true"}, follow=True)
    )
    for url in (copy, f"{copy}share/", f"/app/shared/{share.uid}/withdraw/"):
        assert web.get(url).status_code == 404

    ada.call("memory_correct", id=uid, text="Oslo pays in euros.")
    assert "Shared copies that are outdated" in words(hers.get("/app/"))
    assert "Original corrected" in words(hers.get(copy))
    assert web.post(f"/app/shared/{share.uid}/renew/").status_code == 404
    renewed = hers.post(f"/app/shared/{share.uid}/renew/", follow=True)
    assert "in place of the earlier copy" in words(renewed)
    assert "outdated" not in words(hers.get("/app/"))

    withdraw = f"/app/shared/{Share.objects.latest('pk').uid}/withdraw/"
    assert "euros" in hers.get(withdraw).text
    assert "You have shared nothing" in words(hers.post(withdraw, follow=True))


def test_members_read_a_space_and_admins_who_read_it_tend_it(acme, ada, web):
    copy = ada.share(SECRET, "Sales")
    page = f"/in/{copy['space']}/app/memories/{copy['id']}/"
    assert web.get(page).status_code == 404
    assert SECRET in client_of(ada).get(page).text
    assert client_of(ada).post(f"{page}delete/").status_code == 403

    acme.join(acme.owner, "Sales", "owner")
    assert web.post(f"{page}correct/", {"text": "Oslo pays in euros."}).status_code == 302
    assert Share.objects.get().memory.text == "Oslo pays in euros."
    ada.call("memory_share", id=copy["share"], withdraw=True)
    assert not acme["Sales"].space.memories.exists()


def test_removing_a_department_does_what_its_page_said_or_nothing(acme, ada, web):
    legal = acme.department("Legal")
    url = f"/app/orgs/{acme.uid}/departments/{acme['Sales'].uid}/remove/"
    plain, moved = web.get(url), web.get(url, {"people_to": legal.uid})
    assert "Nobody will read anything that they do not read now" in words(plain)
    assert "will start to read Legal" in words(moved)

    stale = web.post(url, untouched_form(plain) | {"people_to": legal.uid})
    assert "no longer what would happen" in words(stale)
    assert web.post(url, untouched_form(moved)).status_code == 302
    assert acme.membership(ada).department == legal


def test_forms_keep_refusals_beside_their_fields(acme, web, owner):
    org = f"/app/orgs/{acme.uid}"
    for path, given, said in [
        ("departments/new/", {"name": "sales", "answering": "open"}, "There is already"),
        ("members/invite/", {"email": "nobody", "role": "member"}, "not an e-mail address"),
        (f"members/{acme.membership(owner).uid}/edit/", {"role": "admin"}, "needs an owner"),
        ("projects/new/", {"name": "x" * 300}, "at most 255"),
        ("settings/delete/", {"name": "Acme"}, "not its name"),
    ]:
        assert said in words(web.post(f"{org}/{path}", given)), path
    web.post(f"{org}/settings/delete/", {"name": HOSTILE})
    assert not Organisation.objects.exists()
