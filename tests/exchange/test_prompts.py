import unicodedata

import openpyxl
import pytest

from sorilab.exchange.prompts import MAX_PROMPTS, read_prompts
from sorilab.recording.prompts import in_order
from sorilab_projects import SorilabError

TEXTS = ["Well, the bus is late.", "비가 그치자 하늘에 무지개가 떴습니다.", "Pour more milk, please."]
SCRIPT = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE script SYSTEM "SpeechRecPrompts_4.dtd">
<script id="s"><recordingscript>
  <section order="sequential">
    <nonrecording><mediaitem>Welcome</mediaitem></nonrecording>
    <recording itemcode="a1"><recinstructions> Read
      slowly </recinstructions><recprompt><mediaitem>First
      line</mediaitem></recprompt></recording>
    <recording itemcode="a2"><recprompt><mediaitem mimetype="text/x-prompt"><promptdoc><body>
      <p><text>Say </text><font><text>bat</text></font><br/><text>again</text></p>
    </body></promptdoc></mediaitem></recprompt></recording>
  </section>
  <section order="random">
    <group>{question}{answer}</group>{others}
  </section>
</recordingscript></script>
"""


def item(code):
    return f'<recording itemcode="{code}"><recprompt><mediaitem>{code}</mediaitem></recprompt></recording>'


def read(tmp_path, name, text, encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return read_prompts(tmp_path / name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_lines_of_text_are_numbered_in_any_encoding(tmp_path, encoding):
    prompts = read(tmp_path, "list.txt", "\r\n\r\n".join(TEXTS), encoding)
    assert [(p.code, p.text) for p in prompts] == list(zip(["0001", "0002", "0003"], TEXTS, strict=True))


def test_korean_saved_letter_by_letter_is_the_same_text(tmp_path):
    assert read(tmp_path, "mac.txt", unicodedata.normalize("NFD", TEXTS[1]))[0].text == TEXTS[1]


@pytest.mark.parametrize(
    ("name", "head", "line"),
    [
        ("a.csv", "id,text\n", '{},"{}"'),
        ("a.csv", "Day 1\n\n번호;문장\n", "{};{}"),
        ("a.csv", "", '{},"{}"'),
        ("a.tsv", "Item code\tSentence\n", "{}\t{}"),
        ("a.txt", "", "{}\t{}"),
        ("a.tsv", "Day one\n\nNr\tSatz\n", "{}\t{}"),
        ("a.txt", "id\ttext\n", "{}\t{}"),
        ("txt.done.data", "", '( {} "{}" )'),
    ],
)
def test_codes_and_texts_come_from_every_usual_layout(tmp_path, name, head, line):
    rows = list(zip(["k7", "k8", "k9"], TEXTS, strict=True))
    prompts = read(tmp_path, name, head + "\n".join(line.format(*row) for row in rows))
    assert [(p.code, p.text) for p in prompts] == rows


@pytest.mark.parametrize("header", [[], ["Sentence"]])
def test_one_column_of_a_workbook_needs_no_header(tmp_path, header):
    book = openpyxl.Workbook()
    for text in header + TEXTS:
        book.active.append([text])
    book.save(tmp_path / "list.xlsx")
    assert [p.text for p in read_prompts(tmp_path / "list.xlsx")] == TEXTS


def test_a_script_keeps_its_sections_and_groups_when_shuffled(tmp_path):
    others = "".join(item(f"b{n}") for n in range(8))
    prompts = read(tmp_path, "s.xml", SCRIPT.format(question=item("q"), answer=item("r"), others=others))
    assert prompts[0][:3] == ("a1", "First line", "Read slowly")
    assert prompts[1].text == "Say bat\nagain"
    orders = {" ".join(p.code for p in in_order(prompts, seed)) for seed in range(10)}
    assert len(orders) == 10
    assert all(order.startswith("a1 a2 ") and "q r" in order for order in orders)


@pytest.mark.parametrize("name", ["ExampleRecScript.xml", "ExampleRecScript_2.xml"])
def test_speechrecorders_own_examples_are_read(shared_data, name):
    prompts = {p.code: p for p in read_prompts(shared_data / "formats" / "speechrecorder" / name)}
    assert prompts["demo_020"][1:3] == ("Wie heißen Sie?", "Bitte antworten Sie")
    assert prompts["demo_013"].text.endswith('"もう一度ダイヤルします"')


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", "\n \n", "no prompts"),
        ("a.csv", "id,text\n1,One\n1,Two", "code 1"),
        ("a.csv", "id,text\n1,One\n2,", "row 3"),
        ("a.csv", "id,text\n1,One\n,Two", "has no code"),
        ("a.csv", "Nr,Satz,Art\n1,Guten Tag,a\n2,Gute Nacht,b", 'no column "text"'),
        ("a.csv", "id,instruction\nk1,Read\nk2,\nk3,Slowly", 'no column "text"'),
        ("a.csv", "Satz\nGuten Tag\nGute Nacht", 'no column "text"'),
        ("a.xml", "<script><recordingscript>", "not well-formed"),
        ("a.xml", "<html/>", "not a SpeechRecorder script"),
        ("a.txt", "RIFF\x00\x01\x02WAVE", "not a text file"),
        pytest.param("a.txt", "a\n" * (MAX_PROMPTS + 1), "more than 50,000", id="too many"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(tmp_path, name, text, cause):
    with pytest.raises(SorilabError, match=cause):
        read(tmp_path, name, text)


def test_instructions_without_texts_are_not_taken_for_prompts(tmp_path):
    (path := tmp_path / "list.csv").write_text("code,instruction\na1,Whisper it\na2,Say it slowly\n")
    with pytest.raises(SorilabError, match="text"):
        read_prompts(path)
