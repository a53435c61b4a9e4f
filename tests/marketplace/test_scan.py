"""The scan, on generated numbers of every country and scheme, and on the labelled set."""

import random
import re
import string
import sys
from itertools import product

import phonenumbers
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import iban, luhn

from benchmarks.scanning import SETS, measure_scan, read_cases
from fernery.secrets import find_secrets, redact
from marketplace.scan import scan
from marketplace.scan.ibans import structure_of

COUNTRIES = [a + b for a, b in product(string.ascii_uppercase, repeat=2) if structure_of(a + b)]
# From the schemes' published ranges, and not from the scan's patterns.
SCHEMES = {
    "visa": ("4", (13, 16, 19)),
    "mastercard": ("51 55 2221 2229 2300 2699 2720", (16,)),
    "amex": ("34 37", (15,)),
    "diners": ("300 305 3095 36 38 39", (14, 16, 19)),
    "discover": ("6011 644 649 65 622126", (16, 19)),
    "jcb": ("3528 3589", (16, 19)),
    "unionpay": ("62 81", (16, 17, 18, 19)),
    "maestro": ("5018 5020 5893 56 6304 6759 6763", range(12, 20)),
    "mir": ("2200 2204", (16, 19)),
    "rupay": ("60 65 81 82 508 353 356", (16,)),
    "verve": ("506099 650002 507865", (16, 18, 19)),
    "uatp": ("1", (15,)),
    "others": ("5019 9792 9704 9860 8600 2205 1946 636 637 606282 384100", (16,)),
}
GAPS = ["", " ", "-", ".", "\u00a0", "\u202f", "\u2011", " – ", "\n", "\r\n", "\u200b", "\u3000"]
BEFORE = [
    "",
    "Pay ",
    "ref",
    "12 ",
    "2024-01-15 ",
    "1234 5678 ",
    "7-",
    "+44 ",
    "(",
    "é\u200d😀",
    "9,",
]
AFTER = ["", ".", "then", " 12/27", " 123", " 0000 1111", "-1", "\n2. Next", ")", ",50"]
WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def spelled(number, dice):
    size = dice.choice([4, 4, 4, len(number)])
    text = dice.choice(GAPS).join(re.findall(f".{{1,{size}}}", number))
    return dice.choice([text, text, text.lower(), text.translate(WIDE)])


def card(prefix, length, dice):
    body = prefix + "".join(dice.choices(string.digits, k=length - len(prefix) - 1))
    return body + luhn.calc_check_digit(body)


def covers(kind, before, value, after):
    start, end = len(before), len(before) + len(value)
    found = scan(before + value + after)
    return any(each.kind == kind and each.start <= start and end <= each.end for each in found)


def test_no_iban_of_any_country_is_missed():
    dice = random.Random(1)
    letters = {"n": string.digits, "a": string.ascii_uppercase}
    letters["c"] = letters["n"] + letters["a"]
    assert len(COUNTRIES) > 110
    for country in COUNTRIES * 12:
        parts = re.findall(r"(\d+)!(.)", structure_of(country))
        bban = "".join("".join(dice.choices(letters[kind], k=int(n))) for n, kind in parts)
        number = country + iban.calc_check_digits(f"{country}00{bban}") + bban
        case = dice.choice([*BEFORE, "99"]), spelled(number, dice), dice.choice([*AFTER, "99"])
        assert covers("iban", *case), case


@pytest.mark.parametrize("scheme", SCHEMES)
def test_no_card_of_any_scheme_is_missed(scheme):
    dice, (prefixes, lengths) = random.Random(2), SCHEMES[scheme]
    for prefix, length, _ in product(prefixes.split(), lengths, range(15)):
        number = card(prefix, length, dice)
        case = dice.choice(BEFORE), spelled(number, dice), dice.choice(AFTER)
        assert covers("card", *case), case


def test_a_card_is_found_with_digits_joined_to_it():
    dice = random.Random(3)
    for prefix, length in [("4", 16), ("55", 16), ("2221", 16), ("37", 15), ("6011", 16)] * 30:
        number, other = card(prefix, length, dice), str(dice.randrange(1, 10**6))
        grouped = " ".join(re.findall(".{1,4}", number))
        assert covers("card", "", number, other)
        assert covers("card", other, number, "")
        assert covers("card", other, grouped, other)
        assert covers("card", f"card {other}", number, other)


def test_every_countrys_phone_number_is_found_in_its_international_form():
    for region, kind in product(sorted(phonenumbers.SUPPORTED_REGIONS), (0, 1)):
        if number := phonenumbers.example_number_for_type(region, kind):
            for form in (0, 1):
                written = phonenumbers.format_number(number, form)
                assert [each.kind for each in scan(f"Try {written}.")] == ["phone"], written


def test_the_set_it_was_tuned_on_has_no_miss_and_one_false_alarm():
    score = measure_scan(read_cases(SETS[0]))
    assert all(tally.marked >= 10 for tally in score.kinds.values())
    wrong = [text for each in score.kinds.values() for text in each.missed + each.false_alarms]
    assert wrong == ["Sizes: 256 512 1024"]  # It is also a number in Alabama.


def test_a_finding_says_where_it_is_and_shows_little():
    text = (
        "\u200bMail mira@fernworks.io\r\nor pay ４１１１\u00ad1111 1111 1111, password: hunter22x"
    )
    assert [(f.label, f.line, text[f.start : f.end], f.excerpt) for f in scan(text)] == [
        ("e-mail address", 1, "mira@fernworks.io", "m••••@••••s.io"),
        ("card number", 2, "４１１１\u00ad1111 1111 1111", "•••••••• •••• 1111"),
        ("secret", 2, "hunter22x", "••••••••"),
    ]


@pytest.mark.parametrize(
    ("before", "value", "kind"),
    [
        ("&lt;b&gt; ", "DE89&nbsp;3704&#160;0044&#xA0;0532&thinsp;0130&nbsp;00", "iban"),
        ("?iban=", "DE89%203704%200044%200532%200130%2000", "iban"),
        ("\\u00e9&nonsense; ", r"4111\u202f1111\xa01111\-1111", "card"),
        (r"Ring\n", "+44 20 7946 0958", "phone"),
        ("", r"mira\@tansy\u200b.org", "email"),
        (r"C:\new ", "mira@tansy.org", "email"),
    ],
)
def test_escapes_hide_nothing(before, value, kind):
    text = rf"{before}{value}\n"
    assert [(each.kind, text[each.start : each.end]) for each in scan(text)] == [(kind, value)]


def test_a_secret_is_found_wherever_one_would_be_redacted():
    texts = [case.text for case in read_cases(SETS[0])]
    assert [bool(find_secrets(text)) for text in texts] == [bool(redact(t)[1]) for t in texts]


@given(
    st.text(st.sampled_from("0123456789 +-.()@aDE\\n&#;%\n\0\u200b\ud800²٣４") | st.characters())
)
def test_any_text_is_scanned(text):
    found = scan(text)
    assert all(0 <= each.start < each.end <= len(text) for each in found)
    assert found == sorted(found, key=lambda each: each.span)


@pytest.mark.parametrize(
    "unit", ["4", "4242 ", "+1 ", "a@b.", "de89", "tax id 12345678 ", "(0", "1&#32;"]
)
def test_twice_the_text_takes_twice_the_calls(unit):
    def calls(text):
        made = []
        sys.setprofile(lambda *_: made.append(None))
        try:
            scan(text)
        finally:
            sys.setprofile(None)
        return len(made)

    scan(unit * 30)
    assert calls(unit * 400) < 2.3 * calls(unit * 200)
