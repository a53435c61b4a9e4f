import pytest


def test_a_key_is_made_shown_once_used_and_revoked(api, api_with, failure):
    created = api.post("keys/", name="Laptop", capabilities=["read"])
    assert created.status_code == 201
    key = created.json()
    laptop = api_with(key["secret"])
    assert laptop.post("memory_stats").status_code == 200
    assert key["secret"] not in api.get("keys/").text + api.get(f"keys/{key['id']}/").text

    assert api.send("DELETE", f"keys/{key['id']}").status_code == 204
    assert failure(laptop.post("memory_stats")) == (401, "unauthenticated")
    assert api.get(f"keys/{key['id']}/").json()["status"] == "revoked"


def test_a_misspelt_limit_makes_no_key(api, failure):
    reply = api.post("keys", name="Laptop", capabilities=["read"], colection="barn")
    assert failure(reply) == (400, "invalid_argument")
    assert api.get("keys").json()["count"] == 1


def test_lists_come_in_pages(api, failure):
    for name in "cab":
        api.post("collections/", name=name)
    first = api.get("collections/?page_size=2").json()
    second = api.get(first["next"].removeprefix("http://testserver")).json()
    assert [row["name"] for row in first["results"] + second["results"]] == ["a", "b", "c"]
    assert (first["count"], second["next"]) == (3, None)
    assert failure(api.get("collections/?page=9")) == (404, "not_found")


def test_a_collection_is_made_described_and_erased(api, failure):
    path = f"collections/{api.post('collections/', name='barn').json()['id']}/"
    assert failure(api.post("collections/", name="barn")) == (409, "conflict")
    api.post("memory_add", text="The hay is dry", collection="barn")
    changed = api.send("PATCH", path, {"description": "Red"}).json()
    assert (changed["description"], changed["memory_count"]) == ("Red", 1)
    assert api.send("DELETE", path).json() == {"deleted": 1}
    assert failure(api.get(path)) == (404, "not_found")


def test_erasing_a_collection_needs_delete_too(owner, api_with, failure):
    manager = api_with(owner.new_key("manage"))
    uid = manager.post("collections/", name="barn").json()["id"]
    assert failure(manager.send("DELETE", f"collections/{uid}/")) == (403, "forbidden")


@pytest.mark.parametrize("resource", ["keys", "collections"])
def test_resources_need_manage(owner, api_with, failure, resource):
    assert failure(api_with(owner.new_key("read")).get(f"{resource}/")) == (403, "forbidden")


@pytest.mark.parametrize("resource", ["keys", "collections"])
def test_another_accounts_rows_do_not_exist(api, api_with, outsider, failure, resource):
    api.post("collections/", name="barn")
    uid = api.get(f"{resource}/").json()["results"][0]["id"]
    stranger = api_with(outsider.key)
    assert uid not in stranger.get(f"{resource}/").text
    for method, target in [("GET", uid), ("DELETE", uid), ("GET", "%00")]:
        assert failure(stranger.send(method, f"{resource}/{target}/")) == (404, "not_found")
