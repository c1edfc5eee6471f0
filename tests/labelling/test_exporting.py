import csv

import numpy as np
import pympi
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sorilab.labelling.exporting import export_labels
from sorilab.labelling.importing import import_labels
from sorilab.labelling.tiers import Tier, speech_tier
from sorilab.labelling.versions import current_tiers, speech_frames, store_tier
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.labels import Label
from tests.exchange.labels.praat import praat_tiers
from tests.recordings import add_recording

FRAMES = np.repeat(np.int8([0, 1, -1, 1, 0]), [7, 22, 28, 1, 42])
WORDS = [Label(-441, 100, 'say "소리"'), Label(50, 60000, "=1+1"), Label(70, 70, "click")]


def labelled(project, *tiers, name="take", rate_hz=44100):
    take = add_recording(project, np.zeros(rate_hz + 17, np.int16), name, rate_hz=rate_hz)
    for position, tier in enumerate(tiers):
        store_tier(project, take, tier, origin="corrected", labeller="kim", position=position)
    return take


def round_trip(folder, tiers, format, rate_hz=44100):
    first, second = (Project.create(folder / name) for name in ("first", "second"))
    labelled(first, *tiers, rate_hz=rate_hz)
    export_labels(first, folder / "out", format=format)
    take = labelled(second, rate_hz=rate_hz)
    assert not import_labels(second, folder / "out").problems
    return current_tiers(second, take)


@pytest.mark.parametrize("format", ["textgrid", "elan", "audacity", "csv"])
def test_a_round_trip_moves_no_boundary_of_the_speech_tier(tmp_path, format):
    tier = speech_tier(FRAMES)
    split = Tier.of(
        "speech", "speech", [Label(0, 3, "non-speech"), Label(3, 7, "non-speech"), *tier.labels[1:]]
    )
    assert round_trip(tmp_path, [split], format) == [split]


def test_rttm_brings_back_the_speech_and_warns_of_unlabelled_time(project, tmp_path):
    labelled(project, speech_tier(FRAMES))
    assert "not labelled" in export_labels(project, tmp_path / "warned", format="rttm").notes[0]
    assert round_trip(tmp_path, [speech_tier(FRAMES)], "rttm") == [speech_tier(FRAMES == 1)]


@pytest.mark.parametrize("format", ["audacity", "csv"])
def test_overlaps_points_and_negative_times_come_back_to_the_sample(tmp_path, format):
    tiers = [Tier.of("tones", "point", [Label(1, 1, "H*")]), Tier.of("words", "interval", WORDS)]
    assert round_trip(tmp_path, tiers, format, 192000) == tiers


spans = st.tuples(st.integers(-50, 50), st.integers(0, 40))
texts = st.text('a소ə" !\n=<1', min_size=1, max_size=5).filter(str.strip)


@settings(max_examples=20)
@given(st.lists(st.tuples(spans, texts), min_size=1, max_size=8), st.sampled_from([8000, 44100, 192000]))
def test_praat_finds_every_label_in_our_textgrid(tmp_path_factory, drawn, rate_hz):
    folder = tmp_path_factory.mktemp("praat")
    labels = [Label(start * 997, (start + length) * 997, text) for (start, length), text in drawn]
    back = round_trip(folder, [Tier.of("w", "interval", labels)], "textgrid", rate_hz)
    rows = [row for _, tier in praat_tiers(folder / "out/take.TextGrid") for row in tier if row[2]]
    assert sorted(rows) == sorted((start / rate_hz, stop / rate_hz, text) for start, stop, text in labels)
    assert sorted(label for tier in back for label in tier.labels) == sorted(labels)


def test_another_reader_opens_our_elan_file_and_what_elan_lacks_is_named(project, tmp_path):
    labelled(project, speech_tier(FRAMES), Tier.of("words", "interval", WORDS))
    report = export_labels(project, tmp_path, format="ELAN")
    document = pympi.Eaf(str(report.files[0]))
    assert document.get_annotation_data_for_tier("speech")[1] == (70, 290, "speech")
    assert document.get_annotation_data_for_tier("words") == [(0, 2, 'say "소리"'), (2, 3, "click")]
    assert document.get_annotation_data_for_tier("words 2") == [(1, 1361, "=1+1")]
    for cause in ("no negative times", "no points", "whole milliseconds", "would overlap"):
        assert cause in " ".join(report.notes)


def test_csv_has_a_row_for_each_label_and_runs_no_formula(project, tmp_path):
    labelled(project, Tier.of("words", "interval", WORDS), rate_hz=10000)
    (path,) = export_labels(project, tmp_path, format="csv").files
    assert list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines())) == [
        ["tier", "start_s", "end_s", "label"],
        ["words", "-0.0441", "0.01", 'say "소리"'],
        ["words", "0.005", "6.0", "'=1+1"],
        ["words", "0.007", "0.007", "click"],
    ]


def test_frame_arrays_keep_unlabelled_frames_apart(project, tmp_path):
    take = labelled(project, speech_tier(FRAMES))
    (path,) = export_labels(project, tmp_path, format="frames").files
    assert np.load(path).tolist() == FRAMES.tolist() == speech_frames(project, take).frames.tolist()


def test_an_export_keeps_a_file_that_someone_has_corrected(project, tmp_path):
    labelled(project, speech_tier(FRAMES))
    (path,) = export_labels(project, tmp_path / "out").files
    assert not export_labels(project, tmp_path / "out").notes
    path.write_text("an afternoon's work")
    assert "kept as take.TextGrid.bak" in export_labels(project, tmp_path / "out").notes[0]
    assert path.with_suffix(".TextGrid.bak").read_text() == "an afternoon's work"


def test_names_stay_inside_the_folder_and_apart(project, tmp_path):
    for name in ("../a", "Same", "same"):
        labelled(project, Tier.of("../T", "interval", WORDS), Tier.of("../t", "interval", WORDS), name=name)
    files = export_labels(project, tmp_path / "out", format="audacity").files
    assert {path.parent for path in files} == {tmp_path / "out"}
    assert len({path.name.casefold() for path in files}) == 6


def test_a_tier_in_conflict_is_named(project, tmp_path):
    take = labelled(project, speech_tier(FRAMES))
    store_tier(project, take, speech_tier(FRAMES == 0), origin="corrected", labeller="lee", heads=[])
    with pytest.raises(SorilabError, match=r"“speech” is left out.*conflict"):
        export_labels(project, tmp_path / "out")
    assert not (tmp_path / "out").exists()
