"""Django settings, one module a concern. Operators change them through `FERNERY_*` variables."""

from config.settings.api import *  # noqa: F403
from config.settings.base import *  # noqa: F403
from config.settings.billing import *  # noqa: F403
from config.settings.connectors import *  # noqa: F403
from config.settings.files import *  # noqa: F403
from config.settings.mail import *  # noqa: F403
from config.settings.operations import *  # noqa: F403
from config.settings.pages import *  # noqa: F403
from config.settings.privacy import *  # noqa: F403
from config.settings.signin import *  # noqa: F403
