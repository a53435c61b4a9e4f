"""What the pages, the REST resources and the operator's commands do to accounts."""

from accounts.services.keys import (
    KEY_PREFIX,
    NewKey,
    create_key,
    create_operator_key,
    get_key,
    list_keys,
    revoke_key,
)
from accounts.services.links import (
    check_login_link,
    check_setup_link,
    login_link,
    owner_setup_link,
    redeem_login_link,
    redeem_setup_link,
)

__all__ = [
    "KEY_PREFIX",
    "NewKey",
    "check_login_link",
    "check_setup_link",
    "create_key",
    "create_operator_key",
    "get_key",
    "list_keys",
    "login_link",
    "owner_setup_link",
    "redeem_login_link",
    "redeem_setup_link",
    "revoke_key",
]
