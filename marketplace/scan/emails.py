"""E-mail addresses, also as people disguise them."""

import re
from collections.abc import Iterator

from marketplace.scan.findings import Span

_AT = re.compile(r" @ |@|%40|&#0?64;| ?[\[({<] ?at ?[\])}>] ?| at ", re.IGNORECASE)
_SPELLED_DOT = r" ?[\[({<] ?dot ?[\])}>] ?| dot "
_LOCAL = re.compile(r"\w(?:[\w.+'%-]*\w)?[_+-]?$")
_DOMAIN = re.compile(
    rf"(?:[^\W_][\w-]{{0,62}}+(?:\.|{_SPELLED_DOT})){{1,8}}"
    r"(?P<top>xn--[a-z0-9]{2,20}|[a-z]{2,24}+(?![\d_])|[^\W\d_a-z]{2,8}+)",
    re.IGNORECASE,
)
_LOCAL_CHARS = 64
# Reserved for examples (RFC 2606), so nobody's.
_SAMPLE = re.compile(r"(?:^|\.)(?:example(?:\.(?:com|org|net))?|test|invalid|localhost)$")
# icon@2x.png, getty@tty1.service, react@18.x.tgz
_EXTENSIONS = {"png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "js", "css", "json", "tgz"}
_EXTENSIONS |= {"service", "socket", "timer", "patch"}
_USUAL_TOPS = {"com", "org", "net", "edu", "gov", "io", "uk", "de", "fr", "it", "es", "nl", "ch"}


def find_emails(text: str) -> Iterator[Span]:
    for at in _AT.finditer(text):
        domain = _DOMAIN.match(text, at.end())
        if domain and _is_domain(domain, at[0].lower()):
            local = _LOCAL.search(text, max(at.start() - _LOCAL_CHARS, 0), at.start())
            # `git@host` is how everyone reaches a repository.
            if local and local[0] != "git":
                yield local.start(), domain.end()


def _is_domain(domain: re.Match[str], at: str) -> bool:
    name, top = domain[0].lower(), domain["top"].lower()
    if _SAMPLE.search(name) or top in _EXTENSIONS:
        return False
    # "Look at python.org" and `a @ b.shape` are no addresses.
    if at == " at ":
        return top in _USUAL_TOPS and re.search(_SPELLED_DOT, name) is not None
    return at != " @ " or top in _USUAL_TOPS
