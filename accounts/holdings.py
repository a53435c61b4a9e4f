"""What an account holds here and in its own space, for its export and its deletion."""

from collections.abc import Iterator

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from allauth.usersessions.models import UserSession
from django.db.models import F, Sum

from accounts.models import ApiKey, SignUpInvitation, TokenUsage, User
from accounts.privacy.auditing import events_of, present
from core import hooks
from core.holdings import Consequence, Exported, Goes, Obstacle, OwnedSpace, Records
from memory.models import Blob, Collection, Job, Space
from memory.rendering import counted


@hooks.account_spaces.register
def spaces(user_id: int) -> Iterator[OwnedSpace]:
    yield OwnedSpace("account", User.objects.get(pk=user_id).space_id)


@hooks.account_exporting.register
def export(user_id: int) -> Iterator[Exported]:
    user = User.objects.filter(pk=user_id)
    yield Records("account", user.values("email", "date_joined", "last_login", "is_staff"))
    owned = [each.pk for each in hooks.spaces_of(user_id)]
    kept = ("keep_corrected_days", "keep_history_days", "consolidates", "archive_after_days")
    settings = Space.objects.filter(pk__in=owned).values("uid", "name", "created_at", *kept)
    yield Records("space-settings", settings.order_by("pk"))
    jobs = Job.objects.filter(space__in=owned).order_by("pk")
    yield Records("jobs", jobs.values("uid", "kind", "name", "status", "error", "created_at"))
    times = ("created_at", "expires_at", "last_used_at", "revoked_at")
    keys = ApiKey.objects.filter(user=user_id).order_by("pk")
    shown = ("uid", "name", "prefix", "capabilities", "collection", *times)
    yield Records("keys", keys.values(*shown, space_uid=F("space__uid")))
    for name, model, fields in (
        ("sign-in/addresses", EmailAddress, ("email", "verified", "primary")),
        ("sign-in/second-factors", Authenticator, ("type", "created_at", "last_used_at")),
        ("sign-in/providers", SocialAccount, ("provider", "uid", "date_joined", "last_login")),
        ("sign-in/devices", UserSession, ("ip", "user_agent", "created_at", "last_seen_at")),
        ("model-tokens", TokenUsage, ("day", "purpose", "tokens")),
    ):
        yield Records(name, model.objects.filter(user=user_id).order_by("pk").values(*fields))
    yield Records("audit-log", map(present, events_of(user_id).iterator()))


@hooks.account_consequences.register
def consequences(user_id: int) -> Iterator[Consequence]:
    owned = [each.pk for each in hooks.spaces_of(user_id)]
    collections = Collection.objects.filter(space__in=owned)
    memories = collections.aggregate(count=Sum("memory_count", default=0))["count"]
    within = counted(len(owned), "space", "spaces")
    yield Goes(f"{counted(memories)} in {within}, with their history, decisions and sources")
    if files := Blob.objects.filter(space__in=owned, stored=True).count():
        yield Goes(counted(files, "attached file", "attached files"))
    if keys := ApiKey.objects.filter(user=user_id, revoked_at=None).count():
        yield Goes(counted(keys, "key or connection", "keys and connections"))
    yield Goes("Your address, sign-in methods, devices, uploads, exports and audit log")

    others = User.objects.filter(is_active=True).exclude(pk=user_id)
    is_operator = User.objects.filter(pk=user_id, is_superuser=True).exists()
    if is_operator and others.exists() and not others.filter(is_superuser=True).exists():
        yield Obstacle(
            "This is the server's only superuser, and other people have accounts. "
            "Make one of them a superuser first.",
            "/admin/accounts/user/",
        )


@hooks.account_erasing.register
def erase(user_id: int) -> None:
    SignUpInvitation.objects.filter(email=User.objects.get(pk=user_id).email).delete()
