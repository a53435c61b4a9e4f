"""Takes keys, tokens and passwords out of text before it is stored or sent to a model.

A secret is known by its shape (a provider's prefix, a key block) or by its place (after
`password=`, inside a URL). Randomness alone is never enough: hashes and ids are worth remembering.

Every pattern starts at a fixed word or at the start of a run, so the time taken is linear.
"""

import re
from base64 import b64decode
from collections.abc import Callable
from typing import Any, NamedTuple

MIN_PASSWORD_CHARS = 6
MIN_TOKEN_CHARS = 12

_MARKER = "[redacted:"
_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt]))"

# Tokens that name their issuer. Where two prefixes overlap, the longer stands first.
_TOKENS = {
    "anthropic_key": r"sk-ant-[\w-]{20,}",
    "openrouter_key": r"sk-or-v1-\w{32,}",
    "openai_key": r"sk-(?:proj|svcacct|admin)-[\w-]{20,}|sk-[A-Za-z0-9]{20,}",
    "aws_key_id": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",
    "github_token": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{22,}",
    "gitlab_token": r"gl(?:pat|dt|rt|ptt|cbt|oas)-[\w-]{20,}(?:\.\w\w\.\w{9}\b)?",
    "slack_token": r"(?:xox[abcdeoprs]|xapp)-\d[\w%-]{15,}",
    "stripe_key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9+/]{24,}=*",
    "google_key": r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w.-]{20,}[\w-]|1//0[\w-]{40,}",
    "huggingface_token": r"hf_[A-Za-z0-9]{30,}",
    "npm_token": r"npm_[A-Za-z0-9]{30,}",
    "pypi_token": r"pypi-AgE[\w-]{30,}",
    "sendgrid_key": r"SG\.[\w-]{16,32}\.[\w-]{30,}",
    "twilio_key": r"SK[0-9a-f]{32}\b",
    "telegram_token": r"(?:bot)?\d{6,12}:AA[\w-]{30,}",
    "discord_token": r"[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}",
    "groq_key": r"gsk_[A-Za-z0-9]{40,}",
    "xai_key": r"xai-[A-Za-z0-9]{40,}",
    "perplexity_key": r"pplx-[A-Za-z0-9]{40,}",
    "replicate_token": r"r8_[A-Za-z0-9]{30,}",
    "digitalocean_token": r"do[opr]_v1_[0-9a-f]{64}",
    "docker_token": r"dckr_[po]at_[\w-]{24,}",
    "shopify_token": r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}",
    "notion_token": r"(?:ntn|secret)_[A-Za-z0-9]{40,}",
    "linear_key": r"lin_api_[A-Za-z0-9]{32,}",
    "atlassian_token": r"ATATT3[\w=-]{40,}",
    "databricks_token": r"dapi[0-9a-f]{32}\b",
    "supabase_key": r"sbp_[0-9a-f]{40}|sb_secret_[\w-]{20,}",
    "vault_token": r"hv[sb]\.[\w-]{24,}",
    "tailscale_key": r"tskey-[\w-]{24,}",
    "private_key": r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    # Not a name in lower-case words, such as a French translation's.
    "fernery_key": r"fr_(?![a-z]+(?:[_-][a-z]+){2,20}(?![\w-]))[\w-]{30,}",
    "jwt": r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*(?:\.[\w-]{16,}){0,2}",
}
_TOKEN = re.compile(
    _START + "(?:" + "|".join(f"(?P<{kind}>{shape})" for kind, shape in _TOKENS.items()) + ")",
    re.ASCII,
)
_LONG_RUN = re.compile(r"[\w+/-]{20}", re.ASCII)

_PASSWORD_NAMES = (
    "pass(?:word|wd|phrase|wort)|pwd|(?-i:(?<=_)PASS)|(?<=db_)pass|kennwort|wachtwoord"
    "|mot de passe|contraseña|senha|密码|密碼|パスワード"
)
_TOKEN_NAMES = (
    "secret(?:[_ -]?access)?(?:[_ -]?key(?:_base)?)?|token|credentials?"
    "|(?:api|access|account|app|auth|client|encryption|licen[cs]e|master|private|signing"
    "|subscription)[_ -]?key"
)
_SECRET_NAME = re.compile(
    rf"(?:(?P<password>{_PASSWORD_NAMES})|{_TOKEN_NAMES}|authorization)$", re.I
)
# Tokens that mark a place in a list or a text, and open nothing.
_HARMLESS_NAME = re.compile(
    r"(?:page|next|continuation|cursor|sync|cancellation|(?<![a-z])(?:eos|bos|pad|unk|sep|cls|mask"
    r"|stop|start|end|first|last))[_ -]?token$|^(?:OLD)?(?-i:PWD)$",
    re.I,
)
_LONGEST_NAME = 40

_PLACEHOLDER = re.compile(
    r"""
      ^(?:\$[{(]|\$[A-Z_][A-Z0-9_]*$|\$[a-z_:]+$|%[(s]|%\w+%$|\#\{)
    | ^[<{\[]++[\w .:|/-]*+(?:[>}\]]|$)
    | ^(?:your|my|the|some|insert|enter|replace|example|dummy|fake)[_ -][a-z_ -]+$
    | ^(?i:your[_ -]|(?:password|passwd|pass|pwd|secret|token|string|changeme|example|none|null
        |true|false|required|optional|redacted|hidden|undefined)$)
    | ^[A-Z]+(?:_[A-Z][A-Z0-9]*)+$
    | (?i:x{5})|\*{3}|•{3}|…|\.{3}
    """,
    re.VERBOSE,
)
_CODE = re.compile(
    r"[A-Za-z_][\w.]*+[(\[](?:[A-Za-z_*][\w.=(\[]*+|\d+)?$|(?:self|this|cls)\.\w"
    r"|[a-z_]\w*+(?:\.\w++)+[(\[]|\w++\(\)"
    r"|(?:[A-Za-z_]++\d{0,2}\.)+[A-Za-z_]+$|(?:O?[A-Z][a-z]{2,}+\d?){2,}(?<=[a-z])$"
    r"|[a-z]+\d{0,3}(?:_[a-z]+\d{0,3})*_[a-z]+$|(?:~|\.{0,2})/[a-z.][\w.-]*+/|\w++://"
)
# Said of a password, and not one: "case-sensitive", "SHA-256", "base64-encoded", "12-character".
_DESCRIPTION = re.compile(
    r"(?:sha|aes|md|base|argon|pbkdf|utf|rot)-?\d+\w{0,2}(?:-[a-z]+)?$|\d+\+?-[a-z-]+$|1password$"
    r"|[a-z]+(?:[-'’/][a-z]+)*$|\d{4}-\d\d-\d\d$",
    re.I,
)


def _is_placeholder(value: str) -> bool:
    return _MARKER in value or _PLACEHOLDER.search(value) is not None


def _looks_random(value: str) -> bool:
    """Whether a value is long, and mixed as no word or name is."""
    if len(value) < MIN_TOKEN_CHARS or " " in value or not value.isascii():
        return False
    if re.search(r"[A-Za-z]\d|\d[A-Za-z]", value):
        return True
    return len(re.findall("[a-z][A-Z]", value)) * 6 > len(value)


def _looks_like_password(value: str) -> bool:
    return len(value) >= MIN_PASSWORD_CHARS and not _DESCRIPTION.match(value.rstrip("!"))


def _assigned_kind(match: re.Match[str]) -> str | None:
    """The kind of an assignment's value, or None when it is prose, code or a placeholder."""
    value = match["secret"]
    lead = match.string[max(0, match.start() - _LONGEST_NAME) : match.end("name")]
    name = re.split(r"[^\w -]", lead)[-1]
    if _is_placeholder(value) or _HARMLESS_NAME.search(name) or match["name"] == name == "PWD":
        return None
    # A string literal or an environment variable holds a value, however wordlike it is.
    is_variable = match["name"].isupper() and match["sign"] == "=" and not set(value) & set("([")
    literal = is_variable or bool(match["quote"])
    if not literal and _CODE.match(value):
        return None
    if match["password"]:
        if " " in value:
            found = "phrase" in match["name"].lower() or any(map(str.isdigit, value.split(" ")[0]))
        else:
            found = _looks_like_password(value) or (literal and len(value) >= MIN_PASSWORD_CHARS)
        return "password" if found else None
    is_everyday_word = match["name"] in ("secret", "Secret") or "token" in match["name"].lower()
    is_given = literal and not is_everyday_word and re.fullmatch(r"[!-~]{8,}", value)
    if not (is_given or _looks_random(value)):
        return None
    return "aws_secret" if re.search(r"(?i)aws.?secret|secret.?access", lead) else "secret"


def _header_kind(match: re.Match[str]) -> str | None:
    value = match["secret"]
    if _is_placeholder(value) or _CODE.match(value):
        return None
    if match["scheme"].lower() == "basic":
        # Outside a header "basic" is an everyday word.
        found = not value[1:].islower() if match["header"] else _is_basic_pair(value)
        return "basic_auth" if found else None
    return "bearer_token" if _looks_random(value) else None


def _is_basic_pair(value: str) -> bool:
    try:
        return re.fullmatch(rb"[ -9;-~]+:[ -~]*", b64decode(value, validate=True)) is not None
    except ValueError:
        return False


def _unless_placeholder(kind: str) -> Callable[[re.Match[str]], str | None]:
    return lambda match: None if _is_placeholder(match["secret"]) else kind


def _parameter_kind(match: re.Match[str]) -> str | None:
    value = match["secret"]
    return "url_secret" if _looks_random(value) and not _is_placeholder(value) else None


class _Rule(NamedTuple):
    """Where a secret stands. The pattern runs only if the lower-cased text holds a hint."""

    hints: tuple[str, ...]
    pattern: re.Pattern[str]
    kind: Callable[[re.Match[str]], str | None]


_KEY_LABEL = r"[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_KEY_GAP = r"(?:[\s>]|\\{1,2}[nr]){0,40}"
_KEY_BLOCK = _Rule(
    ("private key",),
    # The block need not end: a cut-off key is taken as far as its lines look like a key's.
    re.compile(
        rf"(?P<secret>-{{4,5}} ?BEGIN {_KEY_LABEL}"
        rf"(?:{_KEY_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,100}}+){{0,4}}"
        rf"(?:{_KEY_GAP}(?:\\?[/+]|[A-Za-z0-9=]){{16,}})+"
        rf"(?:(?:{_KEY_GAP}[A-Za-z0-9+/=]{{1,15}}+){{0,2}}{_KEY_GAP}-{{4,5}} ?END {_KEY_LABEL}"
        rf"|(?:\r?\n|\\n)[A-Za-z0-9+/=]{{1,15}}+$)?)"
    ),
    lambda match: "private_key",
)
_PLACES = (
    _Rule(
        ("hooks",),
        re.compile(
            r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|hooks\.zapier\.com/hooks/catch"
            r"|discord(?:app)?\.com/api/(?:v\d\d?/)?webhooks)/(?P<secret>[\w/-]{12,})",
            re.ASCII,
        ),
        _unless_placeholder("webhook"),
    ),
    _Rule(
        ("://",),
        re.compile(r"://[^\s:/?#\[\]\"<>]*+:(?!\d+[,;])(?P<secret>[^\s/\"<>]+)@(?=[\w\[/])"),
        _unless_placeholder("password"),
    ),
    _Rule(
        ("://",),
        re.compile(r"(?<=://)(?P<secret>[\w-]{20,}+)@", re.ASCII),
        _parameter_kind,
    ),
    _Rule(
        ("key=", "sig=", "signature=", "auth=", "code="),
        re.compile(
            r"[?&](?:key|sig|(?:x-amz-|x-goog-)?signature|auth|code)=(?P<secret>[\w%+/=~-]+)",
            re.I | re.ASCII,
        ),
        _parameter_kind,
    ),
    _Rule(
        ("bearer", "basic", "authorization"),
        re.compile(
            r"(?P<header>authorization[\"'\\]{0,2} ?[:=] ?[\"'\\]{0,2})?"
            r"(?P<scheme>(?(header)(?:(?:bearer|basic|token|bot|apikey)(?= )|)|\b(?:bearer|basic)))"
            r"(?(header) ?| )(?P<secret>[\w+/~-][\w+/~.-]{6,}[\w+/~-]=*)",
            re.I | re.ASCII,
        ),
        _header_kind,
    ),
    _Rule(
        ("mysql", "mariadb", " login ", "sshpass "),
        re.compile(
            r"(?:\b(?:mysql|mariadb)[\w-]{0,10} [^\n|;&]{0,200}?(?<= )-p"
            r"|\b(?:(?:docker|podman|az) login|sshpass) (?:[^\n|;&]{0,200}? )??-p )"
            r"[\"']?(?P<secret>[^\s\"']+)"
        ),
        _unless_placeholder("password"),
    ),
    _Rule(
        ("curl ",),
        re.compile(r" (?:-u|--user)[ =][\"']?[\w.@-]++:(?!\d+\b)(?P<secret>[^\s\"']+)"),
        _unless_placeholder("password"),
    ),
    _Rule(
        (
            *("pass", "pwd", "secret", "token", "key", "credential"),
            *("kennwort", "wachtwoord", "contraseña", "senha", "密码", "密碼", "パスワード"),
        ),
        re.compile(
            rf"""(?<!\[redacted:)(?=[acelmpstkw密パ])
            (?P<name>(?P<password>(?-x:{_PASSWORD_NAMES}))|(?-x:{_TOKEN_NAMES}))
            (?:\\?["']\]?|\*\*|`)?
            (?:\ (?:for|to|of|on)(?:\ [\w.@'-]{{1,30}}+){{1,4}}?)??
            (?P<sign>[ \t]{{0,20}}(?::=|=>|=(?!=)|[:：](?:\*\*)?|[是为は])[ \t]{{0,20}}
              |\ (?:is|was|(?:set\ |changed\ )?to|ist|lautet|est|es|é|è)(?:\ now)?:?[ ]
              |(?:(?<=--password)|(?<=--token)|(?<=--api-key))\ (?!-))
            (?P<quote>\\?["'`]|“)?
            (?P<secret>(?(quote)
                (?:[^\n\\"'`”]|\\[^\n"']|(?!(?P=quote))["'`]|(?!(?P=quote))\\["'])+
              | (?:[.,;:?)\]}}]{{0,3}}(?![,;&]\w{{1,30}}=)(?<![,;](?=\w{{1,30}}=))
                   [!#-&(*+\-/-9<=@-\[^_a-{{|~\u00c0-\u024f])+
            ))""",
            re.I | re.VERBOSE,
        ),
        _assigned_kind,
    ),
)


def redact(text: str) -> tuple[str, list[str]]:
    """The text with each secret replaced by `[redacted:<kind>]`, and the kinds found, sorted."""
    kinds: set[str] = set()
    return _redact_text(text, kinds), sorted(kinds)


def find_secrets(text: str) -> list[tuple[int, int]]:
    """Where `redact` would cut. Two rules may find the same secret, so spans can overlap."""
    lowered = text.lower()
    spans = [found.span() for found in _TOKEN.finditer(text) if not _is_sample(found[0])]
    for rule in (_KEY_BLOCK, *_PLACES):
        if any(map(lowered.__contains__, rule.hints)):
            spans += [
                found.span("secret") for found in rule.pattern.finditer(text) if rule.kind(found)
            ]
    return sorted(spans, key=lambda span: (span[0], -span[1]))


def redact_value(value: Any) -> tuple[Any, list[str]]:
    """`redact` through a JSON value. A string under a name such as `password` is a secret whole."""
    kinds: set[str] = set()
    root = [value]
    # A stack, so that no depth of nesting is too deep.
    pending: list[tuple[Any, Any, str]] = [(root, 0, "")]
    while pending:
        parent, slot, name = pending.pop()
        item = parent[slot]
        if isinstance(item, str):
            parent[slot] = _redact_field(name, item, kinds)
        elif isinstance(item, dict):
            parent[slot] = copy = _with_redacted_names(item, kinds)
            pending.extend((copy, key, str(key)) for key in copy)
        elif isinstance(item, list | tuple):
            parent[slot] = items = list(item)
            pending.extend((items, index, name) for index in range(len(items)))
    return root[0], sorted(kinds)


def _with_redacted_names(fields: dict[Any, Any], kinds: set[str]) -> dict[Any, Any]:
    copy = {}
    for position, (name, value) in enumerate(fields.items(), start=1):
        kept = _redact_text(name, kinds) if isinstance(name, str) else name
        # Two secrets of one kind leave the same marker, and neither entry may be lost.
        while kept != name and (kept in copy or kept in fields):
            kept = f"{kept} {position}"
        copy[kept] = value
    return copy


def _redact_field(name: str, value: str, kinds: set[str]) -> str:
    value = _redact_text(value, kinds)
    name = name[-_LONGEST_NAME:]
    named = _SECRET_NAME.search(name)
    if not named or _HARMLESS_NAME.search(name) or not value.strip() or _is_placeholder(value):
        return value
    return _mark("password" if named["password"] else "secret", kinds)


def _redact_text(text: str, kinds: set[str]) -> str:
    lowered = text.lower()
    text = _apply(_KEY_BLOCK, text, lowered, kinds)
    if _LONG_RUN.search(text):
        text = _TOKEN.sub(lambda match: _replace_token(match, kinds), text)
    for rule in _PLACES:
        text = _apply(rule, text, lowered, kinds)
    return text


def _replace_token(match: re.Match[str], kinds: set[str]) -> str:
    return match[0] if _is_sample(match[0]) else _mark(str(match.lastgroup), kinds)


def _is_sample(token: str) -> bool:
    return re.search(r"[xX]{10}$|(?i:your[_-](?:api|key|token))", token) is not None


def _apply(rule: _Rule, text: str, lowered: str, kinds: set[str]) -> str:
    def replace(match: re.Match[str]) -> str:
        kind = rule.kind(match)
        if kind is None:
            return match[0]
        return text[match.start() : match.start("secret")] + (
            _mark(kind, kinds) + text[match.end("secret") : match.end()]
        )

    return rule.pattern.sub(replace, text) if any(map(lowered.__contains__, rule.hints)) else text


def _mark(kind: str, kinds: set[str]) -> str:
    kinds.add(kind)
    return f"{_MARKER}{kind}]"
