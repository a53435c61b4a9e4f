"""Every route and tool, tried by everyone who should get nothing of the owner's from it."""

import json

from django.db import connection, transaction
from django.test import Client

from core import registry
from core.caller import ALL_CAPABILITIES
from tests.walk import routes, tools
from tests.walk.world import MARK, OPEN, undone

PAGE_METHODS = ("GET", "POST")
API_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
REFUSED = (403, 404)
FORM = (
    "act=pause&keep=both&action=accept&text=Mine&name=Mine&outcome=held&minutes=0&answering=closed"
)
FOR_A_READER = {
    *("api-document", "api-tool", "api-mcp-tool", "api-trace", "api-otlp", "api-me-list"),
    *("api-mem0-ping", "api-mem0-search", "api-mem0-list", "api-mem0-entities"),
}
# Enough to pass the check of arguments, which may come before the look-up.
BODIES = {
    "api-collections-detail": {"description": "Mine"},
    "api-sources-detail": {"poll_minutes": 0},
    "api-orgs-detail": {"name": "Mine"},
    "api-org-departments-detail": {"name": "Mine"},
    "api-org-agents-detail": {"department": None},
    "api-mem0-one": {"text": "Mine"},
    "api-skills-activate": {"version": 1},
    "api-skills-assign": {"agents": []},
    "api-skills-restore": {"version": 1},
    "api-listings/installed-differences": {"version": 1},
    "api-listings/installed-review": {"version": 1, "action": "accept"},
    "api-listings-versions": {"digest": "0"},
    "api-org-departments-list": {"name": "Mine"},
    "api-org-projects-list": {"name": "Mine"},
    "api-org-invitations-list": {"email": "mine@example.com"},
    "api-org-agents-list": {"agent": "scout"},
}
# Using a key or a session is recorded, whatever comes of it.
TRACES = ("django_session", "accounts_apikey", "usersessions_", "agents_app_wire", "privacy_audit")


class Visitor:
    def __init__(self, name, user=None, key=None):
        self.name, self.key, self.client = name, key, Client(raise_request_exception=False)
        self.has_pages = bool(user) or not key
        if user:
            self.client.force_login(user)

    def send(self, route, method, body=None):
        cookies, headers = self.client.cookies.copy(), {}
        if route.takes_a_key:
            given = body or BODIES.get(route.name, {})
            sent, kind = json.dumps(given) * (method != "GET"), "application/json"
            headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        else:
            sent, kind = FORM * (method != "GET"), "application/x-www-form-urlencoded"
        query = "?path=notes.txt" * (route.name == "api-skills-file")
        reply = self.client.generic(method, route.address + query, sent, kind, headers=headers)
        self.client.cookies = type(self.client.cookies)(cookies)
        reply.seen = reply.getvalue().decode("latin-1") + str(reply.headers)
        return reply


def stored():
    """A hash of each table."""
    names = [n for n in connection.introspection.table_names() if not n.startswith(TRACES)]
    each = "(SELECT md5(string_agg(t::text, '' ORDER BY t::text)) FROM {} t)"
    with connection.cursor() as cursor:
        cursor.execute("SELECT " + ", ".join(map(each.format, names)))
        return dict(zip(names, cursor.fetchone(), strict=True))


def cast(world):
    owner, teammate, outsider = world.owner, world.teammate, world.outsider
    return [
        Visitor("stranger"),
        Visitor("outsider", outsider.user, outsider.key),
        Visitor("teammate", teammate.user, teammate.key),
        Visitor("narrow key", key=owner.new_key("read", collection=OPEN)),
    ]


def is_right(route, method, who, reply):
    status = reply.status_code
    if route.kind == "ANYONE" or status == 405:
        return True
    if route.kind == "OPERATOR":
        return status in (401, *REFUSED) or "/login/" in reply.get("Location", "")
    if who == "stranger":
        return status in (401, 404) or "/accounts/login/" in reply.get("Location", "")
    if who == "narrow key" and route.name not in FOR_A_READER:
        return status in REFUSED
    if route.kind == "SELF" or (route.kind, method) == ("PUBLISHED", "GET"):
        return True
    if who == "teammate" and route.kind == "MEMBERS":
        return status == 200 if method == "GET" else not route.takes_a_key or status in REFUSED
    if route.kind in ("PUBLISHED", "PUBLISHERS") or (who, route.kind) == ("teammate", "MANAGERS"):
        return status in REFUSED
    return status == 404


def test_every_route_is_known():
    assert routes.unknown() == set()


def test_no_route_gives_or_changes_what_is_anothers(world):
    owner, visitors, wrong = Visitor("owner", world.owner.user, world.owner.key), cast(world), []
    before, shown = stored(), 0
    for route in routes.routes(world.ids):
        methods = API_METHODS if route.takes_a_key else PAGE_METHODS
        if route.kind not in ("ANYONE", "SELF", "VISIT", "OPERATOR"):
            with undone():
                own = [owner.send(route, method) for method in methods]
            shown += MARK in own[0].seen
            statuses = {each.status_code for each in own}
            if max(statuses) >= 500 or (statuses <= {404, 405} and "billing" not in route.name):
                wrong.append(f"owner {route.name}: {statuses}")
        methods = ["GET"] if route.kind == "OPERATOR" else methods
        for visitor in (each for each in visitors if route.takes_a_key or each.has_pages):
            for method in methods:
                with undone() if route.kind in ("ANYONE", "SELF") else transaction.atomic():
                    reply = visitor.send(route, method)
                leaked = MARK in reply.seen and route.name != "api-export"
                fits = is_right(route, method, visitor.name, reply)
                if leaked or reply.status_code >= 500 or not fits:
                    said = f"{reply.status_code}{' leaked' * leaked}"
                    wrong.append(f"{visitor.name} {method} {route.kind} {route.name}: {said}")
    assert not wrong, "\n".join(wrong)
    assert stored() == before
    assert shown > 40, "the owner's own pages should show the mark"


def test_no_tool_gives_or_changes_what_is_anothers(world):
    calls, wrong = tools.calls(world.ids), []
    assert {name for name, *_ in calls} == {tool.name for tool in registry.all_tools()}
    # An account's skills and agents are in no collection.
    granted = ALL_CAPABILITIES - {"skills", "agents"}
    confined = Visitor("confined key", key=world.owner.new_key(*granted, collection=OPEN))
    owner, visitors = Visitor("owner", key=world.owner.key), [*cast(world), confined]
    before = stored()
    for name, arguments, is_owners in calls:
        for door in ("/api/v1/", "/api/tool/"):
            route = routes.Route("api-tool", "SELF", door + name)
            with undone():
                status = owner.send(route, "POST", arguments).status_code
            if door == "/api/v1/" and status != 200 and name not in tools.OWNER_CANNOT:
                wrong.append(f"owner {name} {arguments}: {status}")
            for visitor in visitors:
                with transaction.atomic() if is_owners else undone():
                    reply = visitor.send(route, "POST", arguments)
                refused = reply.status_code in (401, *REFUSED) or '"isError":true' in reply.seen
                lacks = (
                    visitor.name == "narrow key" and registry.get_tool(name).capability != "read"
                )
                must_refuse = is_owners or lacks or visitor.name == "stranger"
                leaked = MARK in reply.seen
                if leaked or reply.status_code >= 500 or (must_refuse and not refused):
                    said = f"{reply.status_code}{' leaked' * leaked}"
                    wrong.append(f"{visitor.name} {door}{name} {arguments}: {said}")
    assert not wrong, "\n".join(wrong)
    assert stored() == before
