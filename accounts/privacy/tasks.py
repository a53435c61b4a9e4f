from celery import shared_task

from accounts.privacy.erasing import erase_closed_accounts


@shared_task
def erase_accounts() -> None:
    erase_closed_accounts()
