from django.db import connection

_AGENTS_OF_ACCOUNT = 0x6167


def lock_account(user_id: int | None) -> None:
    """Orders the changes to one account's agents, grants and offers, until the transaction ends.

    Take it before any collection's lock. Token charges would queue behind the user's own row.
    """
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT pg_advisory_xact_lock(%s, %s)", [_AGENTS_OF_ACCOUNT, (user_id or 0) % 2**31]
        )
