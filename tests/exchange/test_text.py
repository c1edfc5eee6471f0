import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorilab.exchange.labels.reading import read_label_file
from sorilab.exchange.text import read_text
from sorilab_projects import SorilabError

SENTENCES = [
    ("cp1250", "Příliš žluťoučký kůň úpěl ďábelské ódy"),
    ("cp1250", "W środę będzie łatwiej"),
    ("cp1251", "привет мир"),
    ("shift_jis", "今日 は いい 天気 です ね"),
    ("gbk", "今天 天气 很 好"),
    ("cp949", "음성 무음"),
    ("cp949", "똠방각하 뷁"),
    ("cp1252", "Le garçon a été très déçu à Noël"),
    ("utf-8", "ʃ ə ŋ θ"),
]


def textgrid(words):
    entries = (f'xmin = {at / 4}\nxmax = {(at + 1) / 4}\ntext = "{word}"\n' for at, word in enumerate(words))
    span = f"xmin = 0\nxmax = {len(words) / 4}\n"
    header = f'File type = "ooTextFile"\nObject class = "TextGrid"\n{span}tiers? <exists>\nsize = 1\n'
    return f'{header}class = "IntervalTier"\nname = "words"\n{span}size = {len(words)}\n{"".join(entries)}'


@pytest.mark.parametrize("plain_words", [0, 6000])
@pytest.mark.parametrize(
    ("encoding", "sentence"),
    [*SENTENCES, ("mac_roman", "Le garçon a été très déçu à Noël"), ("mac_roman", "Größe über schön")],
)
def test_a_textgrid_is_read_in_its_code_page_wherever_its_words_stand(
    tmp_path, encoding, sentence, plain_words
):
    words = ["sil"] * plain_words + sentence.split() * 3
    (tmp_path / "a.TextGrid").write_bytes(textgrid(words).encode(encoding))
    [track] = read_label_file(tmp_path / "a.TextGrid").tracks
    assert [mark.text for mark in track.marks] == words


@pytest.mark.parametrize(
    ("encoding", "cell"),
    [
        *SENTENCES,
        ("cp1252", "It’s a fine day."),
        ("cp1252", "20 °C"),
        ("cp1252", "naïve"),
        ("cp949", "너무"),
        ("utf-8", "김철수\0\0\0\0"),
    ],
)
def test_one_cell_among_thousands_of_numbers_is_read(tmp_path, encoding, cell):
    text = "".join(f"L{row},{row * 0.37}\n" for row in range(2000)) + f"{cell},1\n"
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a.csv") == text


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")),
    st.sampled_from(["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]),
    st.booleans(),
)
def test_unicode_is_never_taken_for_a_code_page(tmp_path_factory, text, encoding, marked):
    path = tmp_path_factory.getbasetemp() / "unicode.txt"
    path.write_bytes(("\ufeff" * (marked or encoding != "utf-8") + text).encode(encoding))
    assert read_text(path) == unicodedata.normalize("NFC", text)


def test_bytes_that_are_no_text_are_refused(tmp_path):
    (tmp_path / "a.txt").write_bytes(bytes(range(256)) * 4)
    with pytest.raises(SorilabError, match="not text in a known encoding"):
        read_text(tmp_path / "a.txt")
