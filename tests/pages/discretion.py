"""Plants a marker in users' text, in every table, and looks for it all over the admin."""

from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.db import models
from django.db.models.functions import Cast
from django.urls import reverse

from accounts.privacy.models import AuditEvent
from core.admin import DiscreetAdmin
from core.opening import holds_free_text

MARKER = "zqmarker"

# Written out, so that an admin cannot pass by calling one of these plain.
USERS_TEXT = {
    "memory.Memory": "text title author thread source url tags metadata entities key external_id",
    "memory.Revision": "fields",
    "memory.Decision": "scenario choice reasoning strategy",
    "memory.Topic": "label themes entities",
    "memory.Rejection": "text invented",
    "memory.Speaker": "word author",
    "memory.Attachment": "name",
    "memory.Source": "name url",
    "memory.Job": "name options state report error",
    "agents_app.Turn": "message",
    "agents_app.Part": "arguments text",
    "agents_app.Offer": "note",
    "orgs.Claim": "text entities",
    "orgs.Question": "text",
    "orgs.Verification": "question answer",
    "skills.Skill": "name description triggers",
    "skills.SkillVersion": "skill_md note",
    "skills.Draft": "title passages skill_md",
    "marketplace.Item": "title text",
    "marketplace.InstalledItem": "title text",
}
# Without these, a constraint keeps some column empty.
_ALLOWING_TEXT = {
    "marketplace.InstalledItem": {"review": "waiting", "text": "A rule"},
    "marketplace.Item": {"type": "file", "path": "a"},
    "memory.Memory": {"impersonal": False},
    "agents_app.WireEvent": {
        "reported": True,
        "door": "otlp",
        "span_id": Cast("pk", models.CharField()),
    },
}


def check_every_admin(staff):
    sites = list(admin.site._registry.values())
    assert set(USERS_TEXT) <= {site.opts.label for site in sites}
    planted = {site: _plant(site) for site in sites}
    for site, fields in planted.items():
        _check_hidden(staff, site, fields)
    for site, fields in planted.items():
        if getattr(site, "hidden_fields", None) and site.model._default_manager.exists():
            _check_opening(staff, site, fields)
    entries = LogEntry.objects.values_list("object_repr", "change_message")
    told = AuditEvent.objects.filter(action="read.opened_by_an_operator")
    assert len(entries) > len(USERS_TEXT)
    assert MARKER not in str([*entries, *told.values(), staff.get("/admin/").text])


def _plant(site):
    """The fields that must stay hidden. They now hold the marker, in every row."""
    known = USERS_TEXT.get(site.opts.label, "").split()
    plain = getattr(site, "plain_fields", ())
    fields = [
        field
        for field in site.opts.concrete_fields
        if field.name in known or (holds_free_text(field) and field.name not in plain)
    ]
    if site.opts.app_label == "djstripe":
        return []  # Stripe's own records, which Stripe's dashboard shows the operator too.
    assert not fields or isinstance(site, DiscreetAdmin), f"{site} needs core.admin.DiscreetAdmin"
    assert set(known) <= {field.name for field in fields}
    rows = site.model._default_manager
    rows.update(**_ALLOWING_TEXT.get(site.opts.label, {}))
    for row in rows.all() if fields else ():
        rows.filter(pk=row.pk).update(**{field.name: _marked(field, row) for field in fields})
    return fields


def _marked(field, row):
    word = f"{MARKER}-{row.pk}"
    if isinstance(field, models.JSONField):
        return [word] if isinstance(getattr(row, field.name), list) else {"said": word}
    return [word] if hasattr(field, "base_field") else word


def _address(site, view, *arguments):
    return reverse(f"admin:{site.opts.app_label}_{site.opts.model_name}_{view}", args=arguments)


def _check_hidden(staff, site, fields):
    listing = _address(site, "changelist")
    found = staff.get(listing, {"q": MARKER}).context["cl"]
    assert not (found.search_fields and found.result_count), f"{site} searches users' text"
    if (row := site.model._default_manager.first()) is None:
        return
    assert MARKER not in str(row), site
    replies = [staff.get(listing)]
    replies += [staff.get(_address(site, view, row.pk)) for view in ("change", "delete")]
    for reply in replies:
        assert reply.status_code in (200, 403), site
        assert MARKER not in reply.text, (site, reply.request["PATH_INFO"])

    guesses = [field.name for field in fields]
    for link in (field for field in site.opts.concrete_fields if field.is_relation):
        behind = USERS_TEXT.get(link.related_model._meta.label, "").split()
        guesses += [f"{link.name}__{name}" for name in behind]
    for guess in guesses:
        for ending in ("", "__exact", "__startswith", "__gte", "__regex"):
            assert not site.lookup_allowed(guess + ending, "z", replies[0].wsgi_request), guess
    for guess in guesses[:1]:
        assert staff.get(listing, {f"{guess}__icontains": MARKER}).status_code == 400, site


def _check_opening(staff, site, fields):
    row = site.model._default_manager.first()
    told = AuditEvent.objects.filter(action="read.opened_by_an_operator")
    reason = f"Ticket about {site.opts.label}."
    opened = staff.post(_address(site, "open", row.pk), {"reason": reason})
    shown = [field for field in fields if field.name not in site.secret_fields]
    assert opened.text.count(MARKER) == len(shown), site
    assert told.filter(subject__endswith=reason).exists(), site
