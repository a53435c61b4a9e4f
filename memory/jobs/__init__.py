"""Long work that a caller starts and watches: leased rows, run by Celery."""
