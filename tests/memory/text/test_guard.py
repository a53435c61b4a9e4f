import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.text.guard import invented

DECISION = [
    "Priya's team moved order_service from MySQL to PostgreSQL v16.2 in March.",
    "It has three replicas, 1,000 clients and 10GB of logs; see INV-2041 and docs/plan.md.",
]


@pytest.mark.parametrize(
    "output",
    [
        "Prefer the database that the team already knows. When load grows, add replicas.",
        "Avoid rewrites. Instead, migrate gradually: Keep the old system, e.g. as a fallback.",
        "Rely on mature tools. Weigh the costs. Opt for read/write splitting if I can.",
        "PRIYA chose postgresql, and Priya’s choice stands. MySQL's day is over.",
        "There are 3 replicas for 1000 clients, or one thousand, or 1k, or 1 000.",
        "Three replicas hold 10 GB, in a 3-replica, PostgreSQL-based cluster on 16.2.",
        "Run `order_service`, as invoice 2041, inv-2041 and plan.md say.",
        "1. Measure first.\n2. Pick the one that fits.\n- **Document** a second option.",
        "The password was [redacted:password].",
        "",
    ],
)
def test_removing_and_rephrasing_pass(output):
    assert invented(output, DECISION) == []


@pytest.mark.parametrize(
    ("output", "additions"),
    [
        ("Priya asked Tomasz to try Oracle.", ["Tomasz", "Oracle"]),
        (
            "Sarah approved it. Google did too. London's office waits.",
            ["Sarah", "Google", "London"],
        ),
        ("Ask Dr. Green, or use Apple's.", ["Green", "Apple"]),
        ("Monday suits, or a day in April.", ["Monday", "April"]),
        ("AWS hosts it, with MongoDB and an iPad.", ["AWS", "MongoDB", "iPad"]),
        ("Use a Redis-backed queue. Redis is quick, and so is REDIS.", ["Redis"]),
        ("Use four replicas for 100 clients and 10,000 rows.", ["four", "100", "10,000"]),
        ("It serves three hundred, or 3 million, or 3.5.", ["three hundred", "3 million", "3.5"]),
        ("Go from 16 to 16.2.1 with 10TB.", ["16", "16.2.1", "10TB"]),
        ("See INV-204 and INV-20410.", ["INV-204", "INV-20410"]),
        ("Call user_service with --force.", ["user_service", "--force"]),
        ("Run `drop table` from /etc/cron or main().", ["drop table", "/etc/cron", "main()"]),
        ("Open https://example.com/x or mail a@b.org.", ["https://example.com/x", "a@b.org"]),
        ("Ask Tom\u200basz about ４２.", ["Tomasz", "42"]),
    ],
)
def test_new_names_numbers_and_codes_are_listed(output, additions):
    assert invented(output, DECISION) == additions


@pytest.mark.parametrize(
    ("given_text", "written"),
    [
        ("twenty-five", "25"),
        ("two hundred and six", "206"),
        ("a dozen", "12"),
        ("the fourth", "4th"),
        ("2.5 million", "2,500,000"),
        ("1.234,50", "1234.5"),
        ("1,00,000", "100000"),
        ("٤٢", "42"),
    ],
)
def test_a_number_may_be_respelled_either_way(given_text, written):
    assert invented(f"about {written}", [given_text]) == []
    assert invented(f"about {given_text}", [written]) == []
    assert invented(f"about {given_text}", ["about 7"]) != []


@pytest.mark.parametrize(
    ("source", "faithful", "unfaithful", "name"),
    [
        ("Анна живёт в Казани.", "Она живет в Казани.", "Борис живёт в Казани.", "Борис"),
        ("Η Ελένη μένει εδώ.", "Εδώ ζει η Ελένη.", "Εδώ ζει ο Νίκος.", "Νίκος"),
        ("José vive en Málaga.", "La casa de Jose.", "La casa de Íñigo.", "Íñigo"),
        ("王伟住在成都。", "他住在成都。", "王伟住在杭州。", "杭州"),
        ("田中はソニーで働く。", "田中がソニーで働きます。", "田中はトヨタで働く。", "トヨタ"),
        ("يعمل أحمد هنا", "أحمد في هنا", "يعمل خالد هنا", "خالد"),
        ("राम दिल्ली गया", "राम दिल्ली में है", "राम मुंबई गया", "मुंबई"),
    ],
)
def test_names_are_found_in_any_script(source, faithful, unfaithful, name):
    assert invented(faithful, [source]) == []
    assert invented(unfaithful, [source]) == [name]


texts = st.text(max_size=60) | st.lists(
    st.sampled_from([*"aZé7०三ソ ,.-_/`'\n#", "one", "hundred", "000", "k", "()", "Ann"]),
    max_size=20,
).map("".join)


@given(texts, texts)
def test_an_input_repeated_invents_nothing(text, other):
    assert invented(text, [other, text]) == []


@given(texts, texts, texts)
def test_more_inputs_never_refuse_what_passed(output, one, other):
    assert invented(output, [one]) or not invented(output, [one, other])


@given(st.lists(st.sampled_from(" ".join(DECISION).split()), max_size=12))
def test_the_inputs_words_pass_in_any_order(words):
    assert invented(" ; ".join(words), DECISION) == []


@given(
    st.from_regex(r"Q[a-z]{3,8}|[a-z]{2,5}_[a-z]{2,5}|[A-Z]{2}-\d{3}", fullmatch=True).filter(
        str.isascii
    )
)
def test_a_planted_name_or_code_is_found(planted):
    assert invented(f"The team moved to {planted} in March.", DECISION) == [planted]


@given(st.integers(0, 10**12), st.integers(0, 10**12))
def test_a_number_passes_only_if_it_was_given(given_number, written):
    assert invented(f"about {given_number:,}", [f"just {given_number}"]) == []
    assert bool(invented(f"about {written:,}", [f"{given_number:,}"])) == (written != given_number)
