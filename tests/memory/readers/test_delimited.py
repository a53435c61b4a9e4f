import csv
from io import StringIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.readers import delimited
from memory.readers.base import Unreadable
from tests.support import office


def texts(folder, text, encoding="utf-8"):
    return office.texts(folder, text.encode(encoding), read=delimited.read)


@pytest.mark.parametrize(
    "text",
    [
        'Plant,Price\nFern,"3,5"\n"Peat\nmoss",12\n',
        "Plant;Price\r\nFern;3,5\r\nPeat moss;12",
        "Plant\tPrice\rFern\t3,5\rPeat moss\t12\r",
        "Plant|Price\nFern|3,5\nPeat moss|12\n",
        "sep=:\nPlant:Price\nFern:3,5\nPeat moss:12\n",
        '"Plant", "Price"\n"Fern", "3,5"\n"Peat moss", "12"\n',
        "Prices, in euros\n\nPlant;Price\nFern;3,5\n;\nPeat moss;12\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_however_it_was_saved_it_gives_the_same_rows(tmp_path, text, encoding):
    assert delimited.looks_delimited(text)
    expected = ["Plant: Fern; Price: 3,5", "Plant: Peat moss; Price: 12"]
    assert texts(tmp_path, text, encoding) == expected


@pytest.mark.parametrize(
    "text",
    [
        "name,age\nAnn,30",
        "1,2\n3,4\n",
        "name, age\nAnn, 30\n",
        "名前,住所\n佐藤,東京\n",
        "Report\nname,town\nAnn,Leeds\n",
        "a,b,c,d\n1,2\n1,2,3\n1,2,3,4\n",
        "time,level,message\n2024-01-01 10:00:00,INFO,started\n",
        'id,text\n1,"One, two. Three, four.\n\n# Five"\n2,Six\n',
        "Time,How did you first hear about our shop?\n10:00,From a friend\n",
    ],
)
def test_tables_look_delimited(text):
    assert delimited.looks_delimited(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "one, two, three",
        "Dear Ann,\nthanks for the fern,\nBo",
        "It rained, so we stayed in.\nLater, we went out.\n",
        "Ferns are green, moss is too\nRoses are red, and violets blue\n",
        "We sold 1,200 pots last year.\nThis year we sold 3,400 of them.\n",
        "# Stock\n\n| Plant | Pots |\n|---|---|\n| Fern | 3 |\n",
        "Plant | Pots\n--- | ---\nFern | 3\n",
        "- fern, moss, ivy\n- rose, lily, iris\n",
        "2024-01-01 10:00:00,123 INFO started\n2024-01-01 10:00:01,456 INFO ready\n",
        "2024-01-01 10:00:00.123 | INFO | started\n2024-01-01 10:00:01.456 | INFO | ready\n",
        '{"a":1,"b":2}\n{"a":3,"b":4}\n',
        "\tfirst line\n\tsecond line\n",
        "int a = 1;\nint b = 2;\n",
        "Shopping\nmilk\neggs,butter\nbread\njam,tea\nrice\nsalt\n",
    ],
)
def test_other_text_does_not(text):
    assert not delimited.looks_delimited(text)


def test_a_long_cell_is_whole(tmp_path):
    assert texts(tmp_path, f"Id,Text\n1,{'x' * 300_000}\n") == [f"Id: 1; Text: {'x' * 300_000}"]


@pytest.mark.parametrize("rest", ["", "3,Ivy\n", '3,"Ivy"\n'])
def test_an_unclosed_quote_is_named_by_its_line(tmp_path, rest):
    with pytest.raises(Unreadable, match="quote opened on line 4 "):
        texts(tmp_path, f'Id,Plant\n1,"Tree\nfern"\n2,"Moss\n{rest}')


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ('Id,Note\n1,a 5" pot\n', 'a 5" pot'),
        ('Id\tNote\n1\t"Big" pot\n', '"Big" pot'),
        ('Id,Note\n1,"a \\"big\\" pot"\n', 'a "big" pot'),
    ],
)
def test_stray_quotes_are_text(tmp_path, text, cell):
    assert texts(tmp_path, text) == [f"Id: 1; Note: {cell}"]


@office.quick
@given(st.lists(st.text('ab,;|\t"\n é', max_size=9), min_size=1), st.sampled_from(",;|\t"))
def test_every_cell_comes_back(tmp_path, cells, separator):
    rows = [[n, f"x{cell}x"] for n, cell in enumerate(cells)]
    csv.writer(file := StringIO(), delimiter=separator).writerows([["Id", "Note"], *rows])
    expected = [f"Id: {n}; Note: {' '.join(cell.split())}" for n, cell in rows]
    assert texts(tmp_path, file.getvalue()) == expected


@office.quick
@given(st.binary(max_size=200))
def test_any_bytes_are_read_or_refused(tmp_path, junk):
    try:
        assert all(office.texts(tmp_path, b"a,b\n" + junk, read=delimited.read))
    except Unreadable as error:
        refusal = str(error)
        assert refusal.endswith(".")
