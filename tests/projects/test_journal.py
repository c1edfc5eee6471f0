import json
import shutil
import struct
import subprocess
import sys
import zlib
from contextlib import suppress
from copy import deepcopy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorilab_projects import Project
from sorilab_projects.errors import DamagedFileError, NewerFormatError
from sorilab_projects.journal import Draft
from sorilab_projects.merging import merge
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.subjects import Subject
from tests.conftest import ROOT
from tests.projects.test_store import Row, check
from tests.recordings import blank_recording

BLOCKS = np.arange(4 * 50 * 2, dtype=np.int16).reshape(4, 50, 2)

ENDLESS_WRITER = """
import itertools, sys, numpy as np
from sorilab_projects import Project
from tests.recordings import blank_recording
journal = Project.open(sys.argv[1]).journal(blank_recording(dtype="int32"))
for block in itertools.count():
    journal.append_samples(np.arange(block * 1000, block * 1000 + 1000, dtype=np.int32)[:, None])
    journal.sync()
    print(block, flush=True)
"""


def start_take(project, blocks=BLOCKS):
    journal = project.journal(blank_recording(channels=2, flags=("interrupted",)))
    for block in blocks:
        journal.append_samples(block)
    return journal


def samples_of(project, recording):
    with project.sound(recording) as sound:
        return sound.read()


def test_finished_work_becomes_its_record(project):
    journal = start_take(project)
    journal.end(flags=())
    take = project.seal(Recording, journal.record.id, text="read")
    assert (take.id, take.flags, take.text, take.recovered) == (journal.record.id, (), "read", 0)
    assert np.array_equal(samples_of(project, take), np.concatenate(BLOCKS))
    assert list(project.layout.work.iterdir()) == []


def test_a_live_journal_is_left_alone(project):
    journal = start_take(project)
    assert Project.open(project.root).current(Recording) == []
    assert check(project) == []
    journal.end()
    assert project.seal(Recording, journal.record.id).samples == 200


def test_last_changes_survive_when_another_program_seals_first(project):
    journal = start_take(project)
    journal.end(flags=())
    assert Project.open(project.root).notices == []
    take = project.seal(Recording, journal.record.id, flags=("clipping",))
    assert project.current(Recording) == [take]
    assert (take.flags, take.samples) == (("clipping",), 200)


def test_a_killed_writer_loses_nothing_that_was_confirmed(project):
    command = [sys.executable, "-c", ENDLESS_WRITER, project.root]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT) as writer:
        confirmed = [writer.stdout.readline() for _ in range(20)]
        writer.kill()
    reopened = Project.open(project.root)
    [take] = reopened.current(Recording)
    assert take.recovered
    assert take.samples >= 1000 * len(confirmed)
    assert np.array_equal(samples_of(reopened, take)[:, 0], np.arange(take.samples))
    assert "Recovered" in reopened.notices[0]
    assert list(project.layout.work.iterdir()) == []


def test_recovering_twice_is_harmless(project):
    journal = start_take(project)
    journal.abandon()
    path = project.layout.journal(journal.record.id)
    left = path.read_bytes()
    first = Project.open(project.root).current(Recording)
    path.write_bytes(left)
    assert Project.open(project.root).current(Recording) == first
    assert first[0].flags == ("interrupted",)


def test_the_complete_record_supersedes_a_recovered_part(project, tmp_path):
    journal = start_take(project, BLOCKS[:2])
    copy = Project.open(shutil.copytree(project.root, tmp_path / "copy"))
    assert copy.current(Recording)[0].samples == 100
    journal.append_samples(BLOCKS[2])
    journal.end(flags=())
    whole = project.seal(Recording, journal.record.id)
    merge(copy, project)
    merge(project, copy)
    assert copy.current(Recording) == project.current(Recording) == [whole]
    assert len(samples_of(copy, whole)) == 150


def test_work_that_never_began_leaves_no_record(project):
    project.journal(Subject(name="S1"), {"rows": [Row(1, 1.0, "a")]}).abandon()
    assert Project.open(project.root).current(Subject) == []
    assert list(project.layout.work.iterdir()) == []


def test_damage_inside_a_journal_is_reported_and_the_journal_kept(project):
    journal = start_take(project)
    journal.abandon()
    path = project.layout.journal(journal.record.id)
    content = bytearray(path.read_bytes())
    content[content.index(BLOCKS[1].tobytes()) + 5] ^= 1
    path.write_bytes(content)
    reopened = Project.open(project.root)
    assert reopened.current(Recording)[0].samples == 50
    assert "damaged" in reopened.notices[-1]
    assert path.with_suffix(".damaged").read_bytes() == content
    assert len(check(project)) == 1


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return Project.create(tmp_path_factory.mktemp("scratch"))


def test_a_journal_cut_anywhere_gives_its_whole_blocks(scratch, tmp_path):
    journal = start_take(scratch)
    content = scratch.layout.journal(journal.record.id).read_bytes()
    journal.discard()
    ends = [content.index(block.tobytes()) + block.nbytes for block in BLOCKS]
    for length in range(len(content) + 1):
        (tmp_path / "cut").write_bytes(content[:length])
        draft = Draft(tmp_path / "cut")
        assert not draft.is_damaged
        assert np.array_equal(
            np.reshape(list(draft.blocks()), (-1, 50, 2)), BLOCKS[: sum(end <= length for end in ends)]
        )


@given(st.binary(max_size=300))
def test_any_bytes_read_as_no_work(scratch, content):
    path = scratch.root.parent / "fuzzed"
    path.write_bytes(content)
    draft = Draft(path)
    assert draft.is_empty
    with pytest.raises(DamagedFileError):
        _ = draft.record


ROWS = st.lists(
    st.builds(Row, st.integers(-(2**62), 2**62), st.floats(allow_nan=False), st.text('a 소\n"', max_size=5)),
    max_size=3,
)


@given(first=ROWS, splices=st.lists(st.tuples(st.integers(0, 5), st.integers(0, 2), ROWS), max_size=6))
def test_splices_replay_like_a_list(scratch, first, splices):
    expected = list(first)
    journal = scratch.journal(Subject(name="S"), {"rows": first})
    for start, count, rows in splices:
        journal.splice("rows", start, start + count, rows)
        expected[start : start + count] = rows
    journal.append_rows("rows", first)
    journal.end()
    assert scratch.rows(scratch.seal(Subject, journal.record.id), "rows", Row) == expected + first


@pytest.fixture(scope="module")
def real_entries(scratch):
    journal = start_take(scratch, BLOCKS[:2])
    journal.append_rows("rows", [Row(1, 1.0, "a"), Row(2, 2.0, "b")])
    journal.splice("rows", 0, 1, [Row(3, 3.0, "c")])
    journal.update(text="said")
    entries = list(scratch.draft(journal.record.id)._entries())
    journal.discard()
    return journal.record.id, entries


def places(value):
    """Every container in some JSON, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


NONSENSE = [None, -1, 0, 1e300, 2**70, "", "a/b", "<U1", "<f2", "samples", [], [[1]], {}, {"a": 1}]


@given(data=st.data())
def test_a_mutated_journal_never_keeps_a_project_from_opening(real_entries, tmp_path_factory, data):
    record_id, entries = deepcopy(real_entries)
    holder, key = data.draw(st.sampled_from([place for entry, _ in entries for place in places(entry)]))
    holder[key] = data.draw(st.sampled_from(NONSENSE))
    content = bytearray()
    for entry, samples in entries:
        text = json.dumps(entry, separators=(",", ":")).encode()
        body = struct.pack("<II", len(text), len(samples)) + text + samples
        content += struct.pack("<I", zlib.crc32(body)) + body
    if data.draw(st.booleans()):
        content[data.draw(st.integers(0, len(content) - 1))] ^= 1
    project = Project.create(tmp_path_factory.mktemp("mutated"))
    project.layout.journal(record_id).write_bytes(content)
    with suppress(NewerFormatError):
        reopened = Project.open(project.root)
        assert not project.layout.journal(record_id).exists()
        assert all("journal" in problem or "refers to" in problem for problem in check(reopened))
