import parselmouth
import pytest
from hypothesis import given
from hypothesis import strategies as st
from parselmouth.praat import call

from sorilab.exchange.labels.reading import read_label_file
from sorilab_projects import SorilabError

TWO = [(0.5, 1.25, "안녕 a"), (1.25, 62.0, "b")]
SHORT_GRID = (
    '"ooTextFile"\n"TextGrid"\n0\n2\n<exists>\n1\n"IntervalTier"\n"w"\n0\n2\n{}\n0\n1\n"a"\n1\n2\n"b"\n'
)
EAF = """<ANNOTATION_DOCUMENT><HEADER>{}</HEADER><TIME_ORDER>
<TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="1000"/><TIME_SLOT TIME_SLOT_ID="t2"/>
<TIME_SLOT TIME_SLOT_ID="t3" TIME_VALUE="2000"/></TIME_ORDER>
<TIER TIER_ID="morphs" PARENT_REF="words">
<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a4" ANNOTATION_REF="a2" PREVIOUS_ANNOTATION="a3">
<ANNOTATION_VALUE>s</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>
<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a3" ANNOTATION_REF="a2">
<ANNOTATION_VALUE>cat</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="words">
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="t1" TIME_SLOT_REF2="t2">
<ANNOTATION_VALUE>two</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a2" TIME_SLOT_REF1="t2" TIME_SLOT_REF2="t3">
<ANNOTATION_VALUE>cats</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
</ANNOTATION_DOCUMENT>"""


@pytest.fixture
def read(tmp_path):
    def tracks(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_label_file(tmp_path / name).tracks

    return tracks


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "0.5\t1.25\t안녕 a\n1.25\t62\tb\n"),
        ("a.TXT", "Session 3\r\n\r\n0,500\t1,250\t안녕 a\r\n\\\t100\t200\r\n1,250\t62,000\tb"),
        (
            "a.txt",
            "Selection\tBegin Time (s)\tEnd Time (s)\tAnnotation\n1\t0.5\t1.25\t안녕 a\n2\t1.25\t62\tb",
        ),
        ("a.lab", "5000000 12500000 안녕 a\n  12500000 620000000 b\n"),
        ("a.txt", '"0,5";"1,25";"안녕 a"\n"1,25";"62";"b"\n'),
        ("a.txt", "0.5 1.25 안녕 a\n1.25 62 b\n"),
        ("a.lab", "0.5 1.25 안녕 a\n1.25 62 b\n"),
        ("a.csv", "Session 3\n\nLabel;END;Start\n안녕 a;1,25;0,5\n;;\nb;62;1,25\n"),
        ("a.csv", "tier,start,end,label\nWORDS,0.5,1.25,안녕 a\nwords,1.25,62,b\n"),
        ("a.csv", "0.5,1.25,안녕 a\n1.25,62,b\n"),
        ("a.csv", "start (ms),duration_ms,text\n500,750,안녕 a\n1250,60750,b\n"),
        ("a.csv", "시작,끝,라벨\n0:00.5,00:00:01.250,안녕 a\n0:01.25,1:02,b\n"),
        ("a.tsv", "tmin\ttier\ttext\ttmax\n0.5\tw\t안녕 a\t1.25\n1.25\tw\tb\t62\n"),
    ],
)
def test_the_same_labels_however_they_are_saved(read, name, text, encoding):
    (track,) = read(name, text, encoding)
    assert list(track.marks) == TWO


@pytest.mark.parametrize("form", ["text", "short text", "binary"])
def test_each_form_that_praat_saves(tmp_path, form):
    grid = parselmouth.TextGrid(-1.5, 2.0, ["words", "tones"], ["tones"])
    call(grid, "Insert boundary", 1, -1e-5)
    call(grid, "Set interval text", 1, 1, '소리 "x" ! 𝄞\n3 <exists>')
    call(grid, "Insert point", 2, -0.25, "é")
    call(grid, f"Save as {form} file", str(tmp_path / "a.TextGrid"))
    words, tones = read_label_file(tmp_path / "a.TextGrid").tracks
    assert words.marks == [(-1.5, -1e-5, '소리 "x" ! 𝄞\n3 <exists>'), (-1e-5, 2.0, "")]
    assert (tones.points, tones.marks) == (True, [(-0.25, -0.25, "é")])


def test_elan_annotations_without_times_share_their_parents(read):
    morphs, words = read("a.eaf", EAF.format(""))
    assert words.marks == [(1, 1.5, "two"), (1.5, 2, "cats")]
    assert sorted(morphs.marks) == [(1.5, 1.75, "cat"), (1.75, 2, "s")]


def test_elan_times_count_from_the_sounds_origin(read):
    _, words = read("a.eaf", EAF.format('<MEDIA_DESCRIPTOR MIME_TYPE="audio/x-wav" TIME_ORIGIN="500"/>'))
    assert words.marks[0] == (1.5, 2, "two")


def test_an_esps_line_gives_the_end_of_its_segment(read):
    (track,) = read("a.lab", "signal a\nnfields 1\n#\n\t0.2\t125\tH#\n\t0.5\t125\tV\n")
    assert track.marks == [(0, 0.2, "H#"), (0.2, 0.5, "V")]


def test_an_aligners_words_become_a_tier_of_their_own(read):
    phones, words = read("a.lab", "0 1000000 h -1.5 HI\n1000000 3000000 ay -2\n3000000 4000000 sp -3 SP\n.\n")
    assert [mark.text for mark in phones.marks] == ["h", "ay", "sp"]
    assert words.marks == [(0, 0.3, "HI"), (0.3, 0.4, "SP")]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.TextGrid", SHORT_GRID.format(1), "line 15 holds more than the file declares"),
        ("a.TextGrid", SHORT_GRID.format(999999999), "the file ends where a number"),
        ("a.TextGrid", "", "no Praat TextGrid"),
        ("a.TextGrid", '"ooTextFile"\n"Pitch 1"\n', "a Praat Pitch 1"),
        ("a.TextGrid", "ooBinaryFile\x08TextGrid\0\0", "ends early"),
        ("a.eaf", EAF[:200], "damaged"),
        ("a.eaf", EAF.replace('ID="t3"', 'ID="t9"'), "'t3' is missing"),
        ("a.txt", "1\t2\ta\n4\t3\tb\n", "line 2: the label ends at 3, before its start at 4"),
        ("a.txt", "1\t2\ta\nthree\t4\tb\n", "line 2"),
        ("a.txt", "1.2.3\t2\ta\n3\t4\tb\n", "line 1"),
        ("a.lab", "A TRANSCRIPT WITH NO TIMES\n", "does not give a start and an end"),
        ("a.lab", "0 7812 sil\n", "too early for HTK's units"),
        ("a.phn", "0 0.5 sil\n", "whole samples"),
        ("a.rttm", "SPEAKER a 1 0.5\n", "line 1"),
        ("a.csv", "tier,start,end,label\nw,1,2,a\nw,2,3,b\nTotal,3,5,\n", "row of totals"),
        ("a.csv", "von,bis,was\n1,2,a\n", 'no column "start"'),
        ("a.csv", "start,bis,label\n1,2,a\n", 'no column "end"'),
        ("a.csv", "start (min),end (min),label\n1,2,a\n", "not seconds, ms or samples"),
        ("a.csv", "start,end,label\n1,2,a\n,3,b\n", "row 3"),
        ("a.txt", "NaN\t2\ta\n3\t4\tb\n", "line 1"),
        ("a.rttm", "", "holds no labels"),
        ("a.docx", "", "not a kind of label file"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(read, name, text, cause):
    with pytest.raises(SorilabError, match=cause):
        read(name, text)


@given(st.data())
def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path_factory, data):
    samples = {
        "a.TextGrid": SHORT_GRID.format(2),
        "a.eaf": EAF.format(""),
        "a.lab": "0 1000000 h -1.5 HI\n",
        "a.rttm": "SPEAKER a 1 0.5 1 <NA> <NA> s <NA>\n",
        "a.csv": "start,end,label\n1,2,a\n",
    }
    name, text = data.draw(st.sampled_from(list(samples.items())))
    start = data.draw(st.integers(0, len(text)))
    damaged = text[:start] + data.draw(st.text('"\n\t 1e-#,', max_size=3)) + text[start + 2 :]
    path = tmp_path_factory.mktemp("damaged") / name
    path.write_text(damaged, encoding="utf-8")
    try:
        marks = [mark for track in read_label_file(path).tracks for mark in track.marks]
    except SorilabError as error:
        marks, message = [], str(error)
    else:
        message = name
    assert name in message
    assert all(mark.start <= mark.end for mark in marks)
