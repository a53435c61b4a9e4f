"""Sending mail, and saying why it could not be sent."""

import logging
import smtplib
from collections.abc import Sequence
from dataclasses import dataclass

from anymail.exceptions import AnymailError, AnymailRecipientsRefused
from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string

from core.errors import Unavailable

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Letter:
    subject: str
    text: str
    button: str = ""
    link: str = ""
    notes: Sequence[str] = ()


def send_letter(to: str, letter: Letter) -> None:
    context = {"letter": letter, "server": settings.PUBLIC_URL}
    text, html = (render_to_string(f"mail/letter.{each}", context) for each in ("txt", "html"))
    send(to, letter.subject, text, html)


def send(to: str, subject: str, text: str, html: str | None = None) -> None:
    """Unavailable, with the cause, if the mail service did not take the message."""
    try:
        send_mail(" ".join(subject.split()), text, None, [to], html_message=html)
    except (OSError, ValueError, AnymailError) as error:
        cause = _cause(error)
        # Not the error's own text, which can hold the address.
        logger.error("Mail was not sent: %s (%s).", cause, type(error).__name__)
        raise Unavailable(f"The e-mail could not be sent: {cause}.") from None


def _cause(error: Exception) -> str:
    status = getattr(error, "status_code", None) or getattr(error, "smtp_code", None)
    if isinstance(error, smtplib.SMTPRecipientsRefused | AnymailRecipientsRefused):
        return "the mail service refused the address"
    if isinstance(error, smtplib.SMTPAuthenticationError) or status in (401, 403):
        return "the mail service refused this server's credentials or its sender"
    if status:
        return f"the mail service answered with error {status}"
    if isinstance(error, ValueError):
        return "the sender or the recipient is not a usable address"
    return "the mail service is not answering"
