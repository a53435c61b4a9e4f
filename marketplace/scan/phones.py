"""Phone numbers: by their country code, by a national way of writing them, or by a word before."""

import re
from collections.abc import Iterator
from functools import lru_cache

import phonenumbers

from marketplace.scan.context import digits_of, follows, opens_with_date_or_address, words
from marketplace.scan.findings import Span

_DIGITS = range(7, 18)
_RUN = re.compile(
    r"(?<![A-Za-z0-9])(?:\(?\+ ?)?\(?\d++(?>(?:(?:\)[ .-]?| ?\(| ?[./-] ?| {1,2})\d++)*)"
)
# Inside a run of figures, only a number with a shape of its own can begin.
_START = re.compile(r"^.|(?<=[ /])(?:\(|0\d|\d{3}|[18](?=[ .-]\(|[ .-]\d{3}|\())")
_GROUP = re.compile(r"\d+")
_NORTH_AMERICAN = re.compile(r"(?:1[ .-]?)?(?:\(\d{3}\) ?\d{3}[ .-]?|\d{3}([ .-])\d{3}\1)\d{4}")
_BRACKETED = re.compile(r"(?:8 ?)?\(\d{2,5}\) ?\d{3,5}[ -]?\d{2,4}(?:[ -]\d\d)?")
_TRUNK = re.compile(r"\(?0[1-9]\d{0,4}(?:\) ?| ?[./-] ?| )\d{2,}(?:[ .-]\d{2,})*")
_MOBILE = re.compile(r"0(?:7\d{9}|1[5-7]\d{8,9}|[67]\d{8})|1[3-9]\d([ -])\d{4}\1\d{4}")
_AMOUNT = re.compile(r"\+? ?\d{1,3}([ .])\d{3}(?:\1\d{3})*|\+?\d+\.\d+")
_REGIONS = (
    *("GB", "DE", "FR", "IT", "NL", "BE", "CH", "AT", "IE", "SE"),
    *("AU", "NZ", "JP", "KR", "CN", "IN", "ZA", "BR", "RU"),
)
_CUE = words(
    r"(?:tele|cell)?phone\w{0,6}|t[eé]l|t[eé]l[eé]f[oó]\w{1,10}|téléphone|mobile?|mob|cell\w{0,6}"
    r"|fax|sms|whatsapp|hotline|landline|dial|(?:call|ring|text|reach)(?: \w{1,12}){0,3} (?:on|at)"
    r"|(?:call|ring|text)(?: me| us| him| her)?(?=:? [(\d]|:? $)|(?:my|his|her) number|handy\w{0,6}"
    r"|rufnummer|portable|m[oó]vil|celular|ll[aá]ma\w{0,4}|chiama\w{0,4}|тел\w{0,6}"
    r"|電話|电话|手机|携帯|전화"
)
_OTHER_CUE = words(
    r"isbn|issn|ean|gtin|upc|sku|doi|version|build|order|invoice|serial|part|tracking|ticket|id"
    r"|ref|reference|zip"
)
_NEAR = 16


def find_phones(text: str) -> Iterator[Span]:
    for run in _RUN.finditer(text):
        reached = 0
        for opening in _START.finditer(run[0]):
            start = run.start() + opening.start()
            if start >= reached and (end := _longest(text, start, run)):
                reached = end
                yield start, end


def _longest(text: str, start: int, run: re.Match[str]) -> int | None:
    """Where a number from here ends. It may be followed by other figures, after a space."""
    is_first = start == run.start()
    ends = [group.end() for group in _GROUP.finditer(text, start, min(run.end(), start + 40))]
    for end in reversed(ends):
        after = text[end : end + 2]
        if end < run.end() and after[0] not in " /":
            continue
        written = text[start:end]
        if len(digits_of(written)) not in _DIGITS or re.match(r"%|[A-Za-z]{2}|[a-wyz]", after):
            continue
        if _is_phone(written, text, start, is_first and end == run.end(), is_first):
            return end
    return None


def _is_phone(written: str, text: str, start: int, is_whole: bool, is_first: bool) -> bool:
    digits = digits_of(written)
    if opens_with_date_or_address(written):
        return False
    is_named_otherwise = follows(_OTHER_CUE, text, start, _NEAR)
    if is_first and len(digits) <= 15 and follows(_CUE, text, start, 28):
        is_price = re.search(r"[$€£¥] ?$", text[max(start - 2, 0) : start])
        is_small_amount = _AMOUNT.fullmatch(written) and (len(digits) < 9 or "." in written)
        if not (is_price or is_small_amount or is_named_otherwise):
            return True
    if "+" in written:
        number = "+" + digits_of(written.replace("(0)", ""))
        is_round = written.endswith("000") and _AMOUNT.fullmatch(written)
        is_decimal = re.fullmatch(r"\+\d+\.\d{1,7}", written)
        return not (is_round or is_decimal) and _is_dialled(number, None, surely=not is_whole)
    if is_named_otherwise or text[max(start - 1, 0) : start] in ("-", ".", "_", "#"):
        return False
    if digits.startswith(("00", "011")) and is_first:
        number = "+" + re.sub("^(?:00|011)", "", digits_of(written.replace("(0)", "")))
        if len(digits) >= 12 and _is_dialled(number, None):
            return True
    if _NORTH_AMERICAN.fullmatch(written) and (is_whole or written.count(" ") < 2):
        return _is_dialled(digits, "US", surely=written.count(" ") > 1 or "." in written)
    forms = (_BRACKETED, _MOBILE, _TRUNK) if is_first else (_BRACKETED, _MOBILE)
    is_national = any(form.fullmatch(written) for form in forms)
    if not is_national or not 9 <= len(digits) <= 12 or re.fullmatch(r"\d{5}-\d{4}", written):
        return False
    return any(_is_dialled(digits, region) for region in _REGIONS)


@lru_cache(4096)
def _is_dialled(number: str, region: str | None, *, surely: bool = True) -> bool:
    """`surely` asks for a range that is in use, and not just a possible length."""
    try:
        parsed = phonenumbers.parse(number, region)
    except phonenumbers.NumberParseException:
        return False
    if phonenumbers.is_valid_number(parsed):
        return True
    reason = phonenumbers.is_possible_number_with_reason(parsed)
    return not surely and len(number) >= 10 and reason == phonenumbers.ValidationResult.IS_POSSIBLE
