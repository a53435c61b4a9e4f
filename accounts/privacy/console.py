"""Deleting an account from the command line, where there may be no worker to finish it."""

from collections.abc import Callable

from accounts.models import User
from accounts.privacy.closing import close_account, plan_deletion
from accounts.privacy.erasing import finish
from accounts.services.users import clean_email
from core.errors import Conflict, NotFound


def delete_by_address(email: str, *, force: bool, confirm: Callable[[str], bool]) -> None:
    address = clean_email(email)
    if not (user := User.objects.filter(email=address).first()):
        raise NotFound(f"No account has the address {address}.")
    plan = plan_deletion(user)
    if plan.obstacles and not force:
        told = " ".join(each.what for each in plan.obstacles)
        raise Conflict(f"{told} --force deletes it all the same.")
    print("\n".join(f"Erased: {each.what}" for each in plan.goes))
    for each in plan.stays:
        print(f"Kept by others: {each.what}")
    if not confirm(f"Delete {address}? This cannot be undone."):
        raise Conflict("Nothing was deleted.")
    if finish(close_account(user=user, force=force).pk):
        print(f"Deleted {address}.")
    else:
        print(f"Closed {address}. A worker will finish erasing it: see Deletions in the admin.")
