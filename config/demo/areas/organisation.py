"""An organisation of invented colleagues, and what they have shared."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.db import connection

from accounts.models import ApiKey
from accounts.services import create_operator_key
from accounts.services.users import find_or_create_user
from accounts.tokens import digest
from config.demo.sample import item, read
from fernery import Client
from orgs.models import Membership, Organisation
from orgs.services.joining import admit
from orgs.services.organisations import erase_organisation


def address(name: str) -> str:
    return f"{name}@fernery.invalid"


@contextmanager
def colleagues(client: Client) -> Iterator[dict[str, Client]]:
    """A client for each person of the story, with a key that lasts as long as this context."""
    others = [name for name in read("organisation")["people"] if name != "demo"]
    keys = {name: create_operator_key(email=address(name)) for name in others}
    try:
        with ExitStack() as stack:
            opened = {n: stack.enter_context(Client(client.url, key)) for n, key in keys.items()}
            yield {"demo": client, **opened}
    finally:
        ApiKey.objects.filter(digest__in=map(digest, keys.values())).delete()
        connection.close()


def fill(client: Client) -> None:
    story = read("organisation")
    erase_abandoned()
    org = own_organisation(client)
    for department in story["departments"]:
        _ensure(client, f"orgs/{org}/departments", **department)
    with colleagues(client) as people:
        _seat(client, org, story["people"])
        for name, members in story["projects"].items():
            _ensure(client, f"orgs/{org}/projects", name=name, members=list(map(address, members)))
        for age, each in enumerate(reversed(story["shares"]), 2):
            sharer = people[each["by"]]
            uid = sharer.call("memory_add", **item(each["text"], days_ago=age)).data["id"]
            where = {"to": each["to"], "organisation": org}
            sharer.call("memory_share", id=uid, answerable=each.get("answerable"), **where)
    _outdate(client, org, story["outdated"])


def own_organisation(client: Client) -> str:
    """Its id. Anyone can found another of the same name."""
    return _ensure(client, "orgs", name=read("organisation")["name"])


def erase_abandoned() -> None:
    """When the demo account is deleted, an invented colleague inherits its organisation."""
    story = read("organisation")
    invented = [address(name) for name in story["people"] if name != "demo"]
    in_use = Membership.objects.exclude(user__email__in=invented).values("organisation")
    for each in Organisation.objects.filter(name=story["name"]).exclude(pk__in=in_use):
        erase_organisation(each)


def _ensure(client: Client, path: str, **fields: Any) -> str:
    listed = client.resource("GET", path)["results"]
    found = next((each for each in listed if each["name"] == fields["name"]), None)
    return str((found or client.resource("POST", path, **fields))["id"])


def _seat(client: Client, org: str, people: dict[str, dict[str, str]]) -> None:
    """Nobody is there to open an invitation, so they are admitted as if they had."""
    organisation = Organisation.objects.get(uid=org)
    for name, place in people.items():
        department = organisation.departments.get(name=place["department"])
        member = admit(
            organisation, find_or_create_user(email=address(name)), place["role"], department
        )
        client.resource("PATCH", f"orgs/{org}/members/{member.uid}", department=department.uid)


def _outdate(client: Client, org: str, fact: dict[str, str]) -> None:
    found = client.call("memory_recall", query=fact["now"], k=5).data["hits"]
    if any(each["text"] == fact["now"] for each in found):
        return
    uid = client.call("memory_add", **item(fact["was"], days_ago=20, key=fact["key"])).data["id"]
    client.call("memory_share", id=uid, to=fact["to"], organisation=org)
    client.call("memory_correct", id=uid, text=fact["now"])
