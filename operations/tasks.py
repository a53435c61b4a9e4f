from celery import shared_task

from operations.use import recording


@shared_task
def record_use() -> None:
    recording.record_use()
