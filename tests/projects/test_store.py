import hashlib
import pickle
import shutil
from typing import NamedTuple

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorilab_projects import Project, SorilabError
from sorilab_projects.errors import NewerFormatError
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.subjects import Consent, Subject
from sorilab_projects.sound import SLAB_SAMPLES
from sorilab_projects.verification import problems
from tests.recordings import add_recording, blank_recording


class Row(NamedTuple):
    number: int
    share: float
    text: str
    heard: bool = True


def check(project):
    return problems(Project.open(project.root), lambda _: None)


def file_digests(project):
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in project.root.glob("records/*/*")}


@pytest.mark.parametrize("dtype", ["int16", "int32", "float32", "float64"])
def test_samples_keep_their_type_and_values(project, dtype):
    samples = (np.random.default_rng(1).standard_normal((SLAB_SAMPLES + 777, 2)) * 5000).astype(dtype)
    stored = project.add(blank_recording(channels=2, dtype=dtype), sound=np.array_split(samples, 7))
    with Project.open(project.root).sound(stored) as sound:
        assert sound.read().dtype == dtype
        assert np.array_equal(sound.read(), samples)
        assert np.array_equal(sound.read(-5, 10, [1]), samples[:10, 1:])
    assert (stored.samples, stored.digest) == (len(samples), hashlib.sha256(samples.tobytes()).hexdigest())


@pytest.fixture(scope="module")
def long_sound(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("long"))
    samples = np.random.default_rng(2).laplace(size=2 * SLAB_SAMPLES + 4321).astype(np.float32)
    with project.sound(add_recording(project, samples)) as sound:
        yield sound, samples


@given(
    start=st.integers(0, 2 * SLAB_SAMPLES), length=st.integers(1, 3 * SLAB_SAMPLES), bins=st.integers(1, 900)
)
def test_the_envelope_holds_the_true_extremes(long_sound, start, length, bins):
    sound, samples = long_sound
    starts, lows, highs = sound.envelope(0, start, start + length, bins)
    assert starts[0] <= start
    assert len(starts) <= 2 * bins + 2
    stretches = np.split(samples, starts)[1:]
    assert np.array_equal(lows[:-1], [stretch.min() for stretch in stretches[:-1]])
    assert np.array_equal(highs[:-1], [stretch.max() for stretch in stretches[:-1]])
    assert highs.max() >= samples[start : start + length].max()


def test_arrays_and_tables_come_back(project):
    rows = [Row(1, 0.5, "소리"), Row(2**40, float("inf"), "", False)]
    arrays = {"layer.0/weight": np.eye(3, dtype=np.float32), "step": np.int64(7), "none": np.zeros((0, 2))}
    stored = project.add(Subject(name="S1"), arrays=arrays, tables={"rows": rows, "empty": []})
    assert project.rows(stored, "rows", Row) == rows
    assert project.rows(stored, "empty", Row) == []
    read = project.arrays(stored)
    assert read.keys() == arrays.keys()
    for name, values in arrays.items():
        assert (read[name].dtype, read[name].shape) == (values.dtype, values.shape)
        assert np.array_equal(read[name], values)


def test_a_change_is_a_new_version_and_touches_no_file(project):
    first = add_recording(project)
    before = file_digests(project)
    second = project.revise(project.revise(first, name="other"), split="test")
    assert before.items() < file_digests(project).items()
    assert Project.open(project.root).current(Recording) == [second]
    assert (second.key, second.name, second.samples) == (first.id, "other", 16000)
    with project.sound(second) as sound:
        assert sound.samples == 16000


def test_two_heads_are_a_conflict_in_which_the_stricter_consent_wins(project):
    subject = project.add(Subject(name="S1"))
    project.revise(subject, consent=Consent(training="granted", listening="refused", publishing="granted"))
    project.revise(subject, consent=Consent(training="refused", listening="granted", publishing="granted"))
    assert len(project.heads(Subject)[subject.key]) == 2
    [counted] = project.current(Subject)
    assert counted.consent == Consent(training="refused", listening="refused", publishing="granted")
    settled = project.settle(counted)
    assert project.heads(Subject) == {subject.key: [settled]}


def test_what_is_made_from_simulated_data_is_marked(project):
    source = add_recording(project, simulated=True)
    assert add_recording(project, made_from=(source.id,)).simulated


def test_one_program_sees_at_once_what_another_adds(project):
    other = pickle.loads(pickle.dumps(project))
    for count in range(1, 20):
        other.add(Subject(name=f"S{count}"))
        assert len(project.current(Subject)) == count


def test_the_trash_hides_and_restores(project):
    recording = add_recording(project)
    trash = project.trash([recording])
    assert Project.open(project.root).current(Recording) == []
    project.restore(trash)
    assert Project.open(project.root).current(Recording) == [recording]


@pytest.mark.parametrize("fate", [None, b"", b"not HDF5" * 100])
def test_a_lost_or_damaged_index_is_rebuilt(project, fate):
    recording = add_recording(project, name="a/b 소리")
    project.close()
    index = project.root / "project.h5"
    index.unlink() if fate is None else index.write_bytes(fate)
    assert Project.open(project.root).current(Recording) == [recording]
    moved = shutil.move(project.root, project.root.with_name("moved"))
    with h5py.File(moved / "project.h5") as file:
        [linked] = file["recording/by_name"].values()
        assert linked["samples"].shape == (16000, 1)


def test_a_project_at_rest_holds_only_hdf5(project):
    add_recording(project)
    project.close()
    assert {path.suffix for path in project.root.rglob("*") if path.is_file()} == {".h5"}


def test_a_failed_write_leaves_nothing(project):
    def blocks():
        yield np.zeros((SLAB_SAMPLES, 1), np.int16)
        raise SorilabError("The source broke.")

    with pytest.raises(SorilabError, match="source broke"):
        project.add(blank_recording(), sound=blocks())
    assert project.current(Recording) == []
    assert list(project.layout.work.iterdir()) == []


def test_one_damaged_file_costs_that_file_alone(project):
    good, bad = add_recording(project), add_recording(project, name="bad")
    path = project.content_path(bad)
    path.write_bytes(path.read_bytes()[:300])
    assert Project.open(project.root).current(Recording) == [good]
    [problem] = check(project)
    assert path.name in problem


def test_a_flipped_bit_is_found_or_harmless(project):
    recording = add_recording(project, np.arange(500, dtype=np.int16), text="the text")
    path = project.content_path(recording)
    whole = path.read_bytes()
    found = 0
    for place in np.random.default_rng(3).integers(len(whole), size=120):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
        fresh = Project(project.root)
        project.layout.index.unlink(missing_ok=True)
        if problems(fresh, lambda _: None):
            found += 1
            continue
        assert fresh.current(Recording) == [recording]
        with fresh.sound(recording) as sound:
            assert np.array_equal(sound.read()[:, 0], np.arange(500))
    assert found


def test_check_names_a_missing_reference(project):
    subject = project.add(Subject(name="S1"))
    add_recording(project, subject=subject.key)
    assert check(project) == []
    project.content_path(subject).unlink()
    project.layout.index.unlink()
    [problem] = check(project)
    assert subject.id in problem


def test_a_newer_format_is_refused(project):
    [about] = project.root.glob("records/project/*.h5")
    with h5py.File(about, "r+") as file:
        file.attrs["format_version"] = 2
    with pytest.raises(NewerFormatError, match="newer Sorilab"):
        Project.open(project.root)


def test_a_folder_that_is_no_project_is_named_and_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(SorilabError, match="not a Sorilab project"):
        Project.open(tmp_path)
    with pytest.raises(SorilabError, match="not an empty folder"):
        Project.create(tmp_path)
    with pytest.raises(SorilabError, match="does not exist"):
        Project.open(tmp_path / "nothing")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
