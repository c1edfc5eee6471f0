import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sorilab.exchange import text
from sorilab.exchange.csv_writer import write_csv
from sorilab.exchange.numbers import readings
from sorilab.exchange.tables import MissingColumnError, read_table
from sorilab_projects.errors import SorilabError

COLUMNS = {"name": ("이름",), "start_s": ("start", "onset"), "note": ()}


def table_of(tmp_path, content, encoding="utf-8", required=("name",)):
    path = tmp_path / "table.csv"
    path.write_bytes(content.encode(encoding))
    return read_table(path, COLUMNS, required)


@pytest.mark.parametrize(
    "content",
    [
        "name,start_s\na,1.5\nb,2\n",
        "name;start_s\r\na;1,5\r\nb;2\r\n",
        "Onset\tNAME \r1.5\t a\r2\tb",
        'sep=,\nMy labels, by name\n\n"Name", "Start (s)",\n"a", "1,5",\n,,\n  \n"b", "２",\n',
        "name|start\na|15e-1\nname|start\nb|2.0\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    table = table_of(tmp_path, content)
    assert table.texts("name") == ["a", "b"]
    assert table.numbers("start_s").tolist() == [1.5, 2.0]
    assert table.texts("note") == ["", ""]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("김철수", encoding) for encoding in ("cp949", "utf-16", "utf-8-sig", "utf-8")]
    + [("Luë Dâfô-Vaçnîné", "utf-8"), ("ʃʷɪ̃ːə", "utf-8")]
    + [(name, "cp1252") for name in ("Müller", "José Núñez", "Größe – “groß”")],
)
def test_korean_and_western_encodings_are_read(tmp_path, name, encoding):
    assert table_of(tmp_path, f"name,start\n{name},1\nb,2\n", encoding).texts("name") == [name, "b"]


def test_one_korean_word_among_many_english_ones_is_still_korean(tmp_path):
    content = "name,note\n기준,\n" + "Reference,the Proposed condition\n" * 300
    assert table_of(tmp_path, content, "cp949").texts("name")[0] == "기준"


def test_one_column_keeps_its_commas(tmp_path):
    assert table_of(tmp_path, 'name\nWell, yes; no\n"a, b"\n').texts("name") == ["Well, yes; no", "a, b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\nname,start\na,1\n\nb,soon\n", 'row 6: "soon" under "start" is not a number'),
        ("name,start\na,inf\n", "row 2.*not a number"),
        ("name,start\na,\n", "row 2.*empty"),
        ('name,start\na,"1,234"\n', "row 2.*may mean 1.234 or 1234"),
        ("name,start\na,1,5\n", "row 2 has more cells"),
        ('name,start\na,1\n"b,2\nc,3\n', "row 3: a quotation mark"),
        ("name,start,start\na,1,2\n", 'two columns are called "start"'),
        ("Title\nname,stop\na,1\n", 'row 2: the header has no column "start_s"'),
        ("\n\n", "is empty"),
    ],
)
def test_a_fault_is_named_with_its_row(tmp_path, content, message):
    with pytest.raises(SorilabError, match=message):
        table_of(tmp_path, content).numbers("start_s")


def test_a_file_without_a_header_is_told_apart(tmp_path):
    with pytest.raises(MissingColumnError):
        table_of(tmp_path, "a,1\nb,2\n")


@pytest.mark.parametrize(
    ("cells", "values"),
    [(["1,234", "0,5"], [1.234, 0.5]), (["1.234", "2,5"], [1234, 2.5]), (["1,234", "2.5"], [1234, 2.5])],
)
def test_a_number_that_reads_two_ways_follows_its_column(tmp_path, cells, values):
    content = "name\tstart\n" + "".join(f"a\t{cell}\n" for cell in cells)
    assert table_of(tmp_path, content).numbers("start_s").tolist() == values


def test_blanks_are_nan_only_where_allowed(tmp_path):
    numbers = table_of(tmp_path, "name,start\na,\nb,N/A\nc,3\n").numbers("start_s", blanks=True)
    np.testing.assert_array_equal(numbers, [np.nan, np.nan, 3])


@settings(derandomize=True, database=None, deadline=None)
@given(st.floats(-1e9, 1e9), st.sampled_from([(",", "."), (".", ","), ("\u202f", ",")]))
def test_grouped_numbers_read_back(value, marks):
    typed = f"{value:,.2f}".translate(str.maketrans(",.", "".join(marks)))
    assert readings(typed) == {marks[1]: float(f"{value:.2f}")}


def test_what_write_csv_guards_reads_back(tmp_path):
    write_csv(tmp_path / "t.csv", ["name"], [["=1+1"], ["-6 dB"], ["'tis"]])
    assert read_table(tmp_path / "t.csv", COLUMNS).texts("name") == ["=1+1", "-6 dB", "'tis"]


def test_a_workbook_is_read_from_the_sheet_that_has_the_table(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    book.active.append(["Read me first"])
    sheet = book.create_sheet("day 1")
    for row in (["Title"], [], ["이름", "Start"], [7, 0.1 + 0.2], [], ["b", "x"]):
        sheet.append(row)
    book.save(path)
    table = read_table(path, COLUMNS)
    assert (table.texts("name"), table.texts("start_s"), list(table.row_numbers)) == (
        ["7", "b"],
        ["0.3", "x"],
        [4, 6],
    )
    book.copy_worksheet(sheet).title = "day 2"
    book.save(path)
    with pytest.raises(SorilabError, match="day 1, day 2"):
        read_table(path, COLUMNS)
    assert len(read_table(path, COLUMNS, sheet="day 2")) == 2


def test_unreadable_files_get_a_message(tmp_path, monkeypatch):
    (tmp_path / "t.xlsx").write_text("name\na\n")
    (tmp_path / "big.csv").write_text("name\n" * 100)
    monkeypatch.setattr(text, "MAX_FILE_BYTES", 100)
    for name, message in [
        ("t.xlsx", "damaged"),
        ("no.csv", "cannot be read"),
        ("", "folder"),
        ("big.csv", "larger"),
    ]:
        with pytest.raises(SorilabError, match=message):
            read_table(tmp_path / name, COLUMNS)


@pytest.mark.parametrize("offset", [6, 8], ids=["version", "encrypted"])
def test_a_workbook_with_a_damaged_zip_directory_is_refused(tmp_path, offset):
    path = tmp_path / "t.xlsx"
    openpyxl.Workbook().save(path)
    content = bytearray(path.read_bytes())
    content[content.rindex(b"PK\1\2") + offset] = 0xC1
    path.write_bytes(content)
    with pytest.raises(SorilabError, match="damaged"):
        read_table(path, {"name": ()}, ["name"])
