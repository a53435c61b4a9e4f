"""Periodic work that belongs to no one app."""

import logging

from celery import shared_task

from core import hooks

logger = logging.getLogger(__name__)


@shared_task
def housekeeping() -> None:
    for chore in hooks.housekeeping:
        try:
            chore()
        except Exception:
            logger.exception("Housekeeping failed in %s; the other chores go on.", chore)
