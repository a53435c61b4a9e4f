from datetime import date, timedelta
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.text.dates import (
    Period,
    asks_when,
    find_mentioned_period,
    find_mentions,
    find_named_dates,
    has_time_expression,
)

WEDNESDAY = date(2024, 3, 13)


def days(written):
    """A period from its first and last day, or its only one."""
    ends = [date.fromisoformat(day) for day in written.split()]
    return Period(ends[0], ends[-1] + timedelta(1))


def named(question):
    return find_named_dates(question, today=WEDNESDAY)


@pytest.mark.parametrize(
    ("phrase", "period"),
    [
        *(
            (phrase, "2023-05-07")
            for phrase in (
                *("on 2023-05-07", "at 2023-05-07T10:00:00Z", "on 7 May 2023", "on 7 May, 2023"),
                *("on May 7th, 2023", "on the 7th of May 2023", "on Sunday, May 7, 2023"),
                *("on 7.5.2023", "am 7. Mai 2023", "le 7 mai 2023", "el 7 de mayo de 2023"),
                *("il 7 maggio 2023", "em 7 de maio de 2023", "op 7 mei 2023", "在2023年5月7日"),
                *("on 7 May last year", "去年5月7日", "two days before 9 May 2023"),
            )
        ),
        ("on the evening of 7 May 2023", "2023-05-07"),
        ("on 25/12/2023", "2023-12-25"),
        ("on 12/25/2023", "2023-12-25"),
        ("on Sept. 3, 2023", "2023-09-03"),
        ("in May 2023", "2023-05-01 2023-05-31"),
        ("in 2022", "2022-01-01 2022-12-31"),
        ("in the 1990s", "1990-01-01 1999-12-31"),
        ("in Q2 2023", "2023-04-01 2023-06-30"),
        ("during the summer of 2022", "2022-06-01 2022-08-31"),
        ("in the first week of August 2023", "2023-08-01 2023-08-07"),
        ("in the last week of August 2023", "2023-08-25 2023-08-31"),
        ("on the last Friday of August 2023", "2023-08-25"),
        ("in the second half of 2022", "2022-07-01 2022-12-31"),
        ("in early June 2023", "2023-06-01 2023-06-10"),
        ("in mid-2023", "2023-05-01 2023-08-31"),
        ("at the end of June 2023", "2023-06-21 2023-06-30"),
        ("between 3 May and 9 June 2023", "2023-05-03 2023-06-09"),
        ("between August 11 and 15, 2023", "2023-08-11 2023-08-15"),
        ("between November and February 2023", "2022-11-01 2023-02-28"),
        ("between May and July 2023", "2023-05-01 2023-07-31"),
        ("between 2019 and 2021", "2019-01-01 2021-12-31"),
        ("from May to June 2023", "2023-05-01 2023-06-30"),
        ("the week before 10 May 2023", "2023-05-03 2023-05-09"),
        ("the weekend after 10 May 2023", "2023-05-13 2023-05-14"),
        ("on the Friday before 10 May 2023", "2023-05-05"),
        ("since May 2023", "2023-05-01 2024-03-13"),
    ],
)
def test_a_named_date_is_read_and_can_be_cut_out(phrase, period):
    question = f"What did Ana do {phrase}?"
    [found] = named(question)
    assert found.period == days(period)
    assert question[slice(*found.span)] == phrase
    assert found.periods(1999, 2001) == [days(period)]


@pytest.mark.parametrize(
    ("phrase", "periods"),
    [
        ("in June", ["2023-06-01 2023-06-30", "2024-06-01 2024-06-30"]),
        ("in may", ["2023-05-01 2023-05-31", "2024-05-01 2024-05-31"]),
        ("about the May invoice", ["2023-05-01 2023-05-31", "2024-05-01 2024-05-31"]),
        ("on 4 March", ["2023-03-04", "2024-03-04"]),
        ("on 29 February", ["2024-02-29"]),
        ("in late June", ["2023-06-21 2023-06-30", "2024-06-21 2024-06-30"]),
        ("in winter", ["2022-12-01 2023-02-28", "2023-12-01 2024-02-29", "2024-12-01 2025-02-28"]),
    ],
)
def test_a_date_with_no_year_falls_in_each_year(phrase, periods):
    [found] = named(f"What did Ana do {phrase}?")
    assert (found.period, found.relative) == (None, False)
    assert found.periods(2023, 2024) == [days(period) for period in periods]


def test_a_relative_date_says_so_and_spans_survive_case_folding():
    question = "İİ: yesterday or in 2022?"
    assert [(question[slice(*one.span)], one.relative) for one in named(question)] == [
        ("yesterday", True),
        ("in 2022", False),
    ]


@pytest.mark.parametrize(
    "text",
    [
        *("May I ask what Ana may like?", "Step 2 may fail", "Did they march 10 abreast?"),
        *("What did April tell June?", "Who is in June's band?", "Who came after May Okafor?"),
        *("Is port 2022 open?", "Is invoice 2019 paid?", "It fires at 1220 degrees"),
        *("Say it in 2000 words", "Is INV-2023-05 paid?", "Try version 2023.1.2"),
        *("On 03/04/2023?", "On 2023-02-31?", "Was it her fall in the spring show?"),
        *("What was the last week of term like?", "Guten Morgen, ich bin hier"),
        *("I read it in two days", "We meet every Friday", "I want my money back"),
    ],
)
def test_what_only_looks_like_a_date_is_none(text):
    assert named(text) == []


@pytest.mark.parametrize(
    ("text", "period"),
    [
        *(
            (text, "2024-03-12")
            for text in (
                *("I swam yesterday", "Last night was loud", "Gestern war ich da", "我昨天去了"),
                *("Je suis venu hier", "Ayer fui", "Ieri", "Ontem", "Gisteren", "昨日行きました"),
            )
        ),
        *(
            (text, "2024-03-04 2024-03-10")
            for text in ("last week", "letzte Woche", "la semaine dernière", "上周", "先週")
        ),
        *(
            (text, "2024-03-10")
            for text in (
                "3 days ago",
                "vor drei Tagen",
                "il y a 3 jours",
                "tre giorni fa",
                "三天前",
            )
        ),
        ("the day before yesterday", "2024-03-11"),
        ("this morning", "2024-03-13"),
        ("tomorrow", "2024-03-14"),
        ("last Friday", "2024-03-08"),
        ("last Wednesday", "2024-03-06"),
        ("next Tues", "2024-03-19"),
        ("上周五", "2024-03-08"),
        ("Friday last week", "2024-03-08"),
        ("We met on Monday", "2024-03-11"),
        ("I'll go on Monday", "2024-03-18"),
        ("last weekend", "2024-03-09 2024-03-10"),
        ("two weekends ago", "2024-03-02 2024-03-03"),
        ("next week", "2024-03-18 2024-03-24"),
        ("last month", "2024-02-01 2024-02-29"),
        ("I met her last year", "2023-01-01 2023-12-31"),
        ("last summer", "2023-06-01 2023-08-31"),
        ("last May", "2023-05-01 2023-05-31"),
        ("two weeks ago", "2024-02-25 2024-03-02"),
        ("a few days ago", "2024-03-08 2024-03-11"),
        ("a couple of months ago", "2023-12-01 2024-01-31"),
        ("twenty-one years ago", "2003-01-01 2003-12-31"),
        ("over the past 10 days", "2024-03-03 2024-03-13"),
        ("We will move in two months", "2024-05-01 2024-05-31"),
        ("We moved in July", "2023-07-01 2023-07-31"),
        ("We will move in December", "2024-12-01 2024-12-31"),
        ("Last year was hard, but yesterday and today were good", "2024-03-12"),
    ],
)
def test_a_memory_is_read_from_the_day_it_was_said(text, period):
    assert find_mentioned_period(text, said=WEDNESDAY) == days(period)


def test_every_mention_is_given_with_its_span():
    assert find_mentions("Yesterday, not in 2019", said=WEDNESDAY) == [
        ((0, 9), days("2024-03-12")),
        ((18, 22), days("2019-01-01 2019-12-31")),
    ]
    assert find_mentioned_period("No date here", said=WEDNESDAY) is None


@pytest.mark.parametrize(
    "text",
    [
        *("for three years", "since 2019", "on Fridays", "I moved recently", "the other day"),
        *(
            "leaves at 07:10",
            "by 5pm",
            "in May",
            "seit zwei Jahren",
            "我们周五开会",
            "when I was 10",
        ),
    ],
)
def test_time_expressions_are_noticed(text):
    assert has_time_expression(text)


@pytest.mark.parametrize(
    "text", ["You may go", "The code is 4471", "Have a nice day", "Wait a second", "What a day!"]
)
def test_other_text_has_no_time_expression(text):
    assert not has_time_expression(text)


@pytest.mark.parametrize(
    "question",
    [
        *("When did Ana move?", "And when's the ferry?", "when Ana moved", "Ana left when?"),
        *("Do you remember when Ana moved?", "How long has she rowed?", "In which year was it?"),
        *(
            "What time does it leave?",
            "How many weeks passed?",
            "Wann kommt Ana?",
            "¿Cuándo llegó?",
        ),
        *("Quand est-elle partie ?", "Quando è partita?", "Wanneer komt ze?", "她什么时候来？"),
        "いつ来ますか",
    ],
)
def test_a_question_asks_when(question):
    assert asks_when(question)


@pytest.mark.parametrize(
    "question",
    [
        *("What does Ana do when she is sad?", "When Ana is sad, what does she do?"),
        *("What did Ana say when Pip left?", "When Ana is sad what helps?", "How many dogs?"),
        *("Which time zone is she in?", "Que fait Ana quand elle est triste ?", "いつも何を食べる"),
    ],
)
def test_a_question_asks_something_else(question):
    assert not asks_when(question)


@settings(derandomize=True, deadline=None)
@given(
    st.dates(date(1900, 1, 1), date(2100, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%d.%m.%Y", "%Y年%m月%d日"]),
)
def test_any_written_day_is_read_back(day, form):
    assert find_mentioned_period(day.strftime(form), said=WEDNESDAY) == days(day.isoformat())


PIECES = [
    *("in", "since", "between", "and", "to", "the", "May", "29 February", "31", "2023", "winter"),
    *("last", "week", "before", "of", "end of", "999 years ago", "Friday", "was", "5月", "去年"),
    *("0 days ago", "fourth half of", "yesterday", "İ", "'s", "morning"),
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=10).map(" ".join),
    st.sampled_from([WEDNESDAY, date.min, date.max]),
)
def test_any_text_gives_ordered_spans_and_real_periods(text, today):
    found = find_named_dates(text, today=today)
    assert all(0 <= one.span[0] < one.span[1] <= len(text) for one in found)
    assert all(first.span[1] <= second.span[0] for first, second in pairwise(found))
    periods = [period for one in found for period in one.periods(2023, 2024)]
    periods += [mention.period for mention in find_mentions(text, said=today)]
    assert all(period.start < period.end for period in periods)


@pytest.mark.parametrize("piece", ["1", " ", "a", "May ", "1 May to ", "last ", "5月-", "when "])
def test_long_repeats_do_no_harm(piece):
    text = "When was 7 May 2023? " + piece * (200_000 // len(piece))
    assert named(text)[0].period == days("2023-05-07")
    assert has_time_expression(text)
    assert asks_when(text)
