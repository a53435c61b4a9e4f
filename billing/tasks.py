from celery import shared_task
from django.conf import settings

RECONCILE = "billing.tasks.reconcile"


@shared_task
def reconcile() -> None:
    if settings.BILLING:
        from billing.payments import reconciling

        reconciling.reconcile()
