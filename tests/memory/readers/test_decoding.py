import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.readers.decoding import decode, open_text
from tests.support.texts import Files, quick


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-8-sig", "Zoë"),
        ("utf-16", "Zoë"),
        ("utf-32", "Zoë"),
        ("utf-16-le", "Привет мир тут"),
        ("utf-16-be", "Zoë"),
        ("cp1252", "café"),
        ("cp1252", "“I’m sure it’s Ana’s"),
        ("cp1252", "“Zoë” paid 5 € – it’s 20°C"),
        ("cp1252", "José,Málaga\nSøren,Århus\nMüller,Köln"),
        ("cp1250", "Příliš žluťoučký kůň"),
        ("cp1254", "Işık ve ağaç, İstanbul'da güzel"),
        ("mac_roman", "Le café est très bon à Genève"),
        ("cp932", "品名,産地\n山﨑,北海道"),
        ("cp932", "テスト,1"),
        ("euc_jp", "今日は会議があります"),
        ("iso2022_jp", "こんにちは"),
        ("gbk", "姓名,城市\n张三,北京\n李四,上海"),
        ("big5", "姓名,城市\n張三,台北\n李四,高雄"),
        ("euc_kr", "이름,도시\n김철수,서울"),
        ("cp1251", "имя,город\nИван,Москва"),
        ("koi8_r", "Сегодня хорошая погода"),
        ("cp1253", "Καλημέρα, τι κάνεις σήμερα;"),
        ("cp1255", "שלום עולם, מה שלומך היום"),
    ],
)
def test_a_few_words_are_enough_to_tell_the_encoding(encoding, text):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("declared", ["iso-8859-1", "utf-16", "us-ascii", "rot13", "none", "a\0"])
def test_utf8_outweighs_what_was_declared(declared):
    assert decode("Zoë".encode(), declared) == "Zoë"


def test_a_declared_encoding_settles_what_bytes_cannot():
    assert decode("Да".encode("iso8859_5"), "ISO-8859-5") == "Да"
    assert decode("髙".encode("cp932"), "Shift_JIS") == "髙"
    assert decode("Zoë".encode("cp1252"), "utf-8") == "Zoë"


def test_a_stray_byte_does_not_spoil_a_utf8_file():
    assert decode("Привет, ".encode() + b"caf\xe9") == "Привет, café"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_deep_in_a_large_file_is_found(tmp_path, encoding):
    data = b"plain words\r\n" * 200_000 + "Köln\r".encode(encoding)
    with open_text(Files(tmp_path).document(data)) as text:
        assert list(text)[-2:] == ["plain words\n", "Köln\n"]


def test_accents_are_composed(tmp_path):
    with open_text(Files(tmp_path).document("Zoe\u0308\n")) as text:
        assert list(text) == ["Zoë\n"]


def test_fixed_spaces_and_colour_codes_are_tidied_away():
    assert decode("\x1b[32mAll\xa0well\x1b[0m".encode()) == "All well"


@quick
@given(st.binary(max_size=60))
def test_any_bytes_give_text_that_can_be_stored(data):
    assert b"\r" not in decode(data).encode()
