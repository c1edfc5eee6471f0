"""Label files that other people made, against the facts that independent readers found in them."""

import csv
import json
from unicodedata import normalize

import numpy as np
import pytest

from sorilab.exchange.labels.reading import read_label_file
from sorilab.labelling.exporting import export_labels
from sorilab.labelling.importing import import_labels
from sorilab_projects import SorilabError
from tests.exchange.labels.praat import praat_tiers
from tests.recordings import add_recording


@pytest.fixture(scope="module")
def expected(shared_data):
    with (shared_data / "formats/expected.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))

    def under(folder):
        found = [row for row in rows if row["file"].startswith(folder) and not row["file"].endswith(".wav")]
        assert found
        return {shared_data / "formats" / row["file"]: json.loads(row["expected"]) for row in found}

    return under


def marks_of(path):
    return [mark for track in read_label_file(path).tracks for mark in track.marks]


def test_textgrids_give_the_facts_that_praat_found(expected):
    for path, facts in expected("textgrid").items():
        if "praat_rejects" in facts:
            with pytest.raises(
                SorilabError, match=r"line 7\d has a number where a text.*declares 8 intervals"
            ):
                read_label_file(path)
            continue
        content = read_label_file(path)
        found = {
            "start": content.span_s[0],
            "end": content.span_s[1],
            "tiers": len(content.tracks),
            "names": [track.name for track in content.tracks],
            "kinds": "".join("P" if track.points else "I" for track in content.tracks),
            "entries": [len(track.marks) for track in content.tracks],
            "labelled": [sum(bool(mark.text.strip()) for mark in track.marks) for track in content.tracks],
        }
        assert found == {fact: facts[fact] for fact in found}, path.name
        assert facts["sample_label"] in [mark.text for mark in marks_of(path)], path.name


def test_every_textgrid_comes_back_through_a_project_as_praat_first_read_it(expected, project, tmp_path):
    paths = [path for path, facts in expected("textgrid").items() if "praat_rejects" not in facts]
    for path in paths:
        add_recording(project, np.zeros(44100, np.int16), path.stem, rate_hz=44100)
    assert not import_labels(project, paths).problems
    export_labels(project, tmp_path / "out")

    def labelled(path):
        rows = [row for _, tier in praat_tiers(path) for row in tier if row[2].strip()]
        return sorted(rows, key=lambda row: (round(row[0] * 44100), round(row[1] * 44100), row[2]))

    for path in paths:
        before, after = labelled(path), labelled(tmp_path / "out" / path.name)
        assert [normalize("NFC", row[2]) for row in after] == [normalize("NFC", row[2]) for row in before], (
            path.name
        )
        moved = np.array([row[:2] for row in after]) - np.array([row[:2] for row in before])
        assert np.abs(moved).max() <= 0.5001 / 44100, path.name


def test_elan_files_keep_aligned_and_referring_annotations(expected):
    for path, facts in expected("eaf").items():
        content, marks = read_label_file(path), marks_of(path)
        assert len(content.tracks) == facts["tiers"]
        assert len(marks) == facts["aligned"] + facts["referring"]
        assert max(mark.end for mark in marks) == facts["last_ms"] / 1000
        told = f"{facts['unaligned_slots']:,} time slots had no time" in " ".join(content.notes)
        assert told == bool(facts["unaligned_slots"])


def test_audacity_files(expected):
    for path, facts in expected("audacity").items():
        marks = marks_of(path)
        assert (len(marks), marks[0].start) == (facts["labels"], facts["first_start"])
        assert max(mark.end for mark in marks) == facts["end"]
        told = f"frequency ranges of {facts['spectral_lines']} labels" in " ".join(
            read_label_file(path).notes
        )
        assert told == bool(facts["spectral_lines"])


@pytest.mark.parametrize(("folder", "units_a_second"), [("htk_lab", 1), ("esps_lab", 1), ("timit", 16000)])
def test_corpus_segmentations(expected, folder, units_a_second):
    for path, facts in expected(folder).items():
        marks = marks_of(path)
        assert len(marks) == facts.get("segments", facts.get("marks"))
        assert marks[-1].end / units_a_second == pytest.approx(facts["end"], abs=1e-9)


def test_rttm_files(expected):
    for path, facts in expected("rttm").items():
        marks = marks_of(path)
        assert (len(marks), len({mark.text for mark in marks})) == (facts["turns"], facts["speakers"])
        assert max(mark.end for mark in marks) == pytest.approx(facts["end"])
        assert sum(end - start for start, end, _ in marks) == pytest.approx(facts["summed_duration"])
