"""An invented past for the charts of use. No tool writes one, so this area writes the rows."""

import random
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from accounts.models import ApiKey, User
from agents_app.models import Agent
from config.demo.account import EMAIL
from fernery import Client
from operations.models import DailySize, DailyUse
from operations.use.recording import measure

_DAYS = 60


def fill(client: Client) -> None:
    try:
        invent(User.objects.get(email=EMAIL))
    finally:
        connection.close()


def invent(user: User) -> None:
    """Each space grows to what it really holds today, with quiet weekends."""
    measure(user.pk, afresh=True)
    today, dice = timezone.now().date(), random.Random(9)
    spaces = {0: user.space_id, **dict(Agent.objects.filter(user=user).values_list("pk", "space"))}
    keys = dict(ApiKey.objects.filter(user=user).values_list("space", "pk"))
    used, held = [], []
    for now in DailySize.objects.filter(user=user, day=today).order_by("agent"):
        pace = dice.uniform(10, 45) if now.agent else 90
        for back in range(1, _DAYS):
            day, grown = today - timedelta(back), 1 - back / _DAYS
            busy = dice.uniform(0.6, 1.3) * (0.35 if day.weekday() > 4 else 1)
            calls = round(pace * busy * (0.4 + grown))
            whose = {"user": user, "day": day, "agent": now.agent}
            used.append(
                DailyUse(
                    **whose,
                    key=keys.get(spaces[now.agent], 0),
                    calls=calls,
                    failed=calls // 40,
                    written=round(now.memories / _DAYS * busy + dice.random()),
                    tokens=calls * dice.randrange(60, 240),
                )
            )
            sizes = {"memories": round(now.memories * grown), "storage": round(now.storage * grown)}
            held.append(DailySize(**whose, **sizes))
    DailyUse.objects.bulk_create(used, ignore_conflicts=True)
    DailySize.objects.bulk_create(held, ignore_conflicts=True)
