"""Building, carrying and sitting a listening test on real speech, at a usual size and ten times that."""

import tempfile
import tracemalloc
from pathlib import Path

from sorilab.corpus.importing import import_sounds
from sorilab.listening.building import new_test
from sorilab.listening.kits import write_kit
from sorilab.listening.outline import outline_test
from sorilab.listening.presentation import Presentation
from sorilab.listening.sitting import sit
from sorilab_devices.player import Player
from sorilab_projects import Project
from sorilab_projects.records.listening import Design
from tests.benchmarks.corpora import data
from tests.benchmarks.measuring import amount, cpu_s, timed
from tests.listening.sitting.material import answer_all, key_of

VOTES = 20


def vote(project, sitting):
    answer_all(sitting, most=1)
    Presentation(project, "mos", sitting.trial, Player())


def measure(project, folder, sentences):
    systems = ("clean", "noisy", "mnru:15", "lowpass:3500")
    design = Design(systems=systems, noises=("white", "babble"), snrs_db=(0, 5, 10), sentence_count=sentences)
    outline_s = cpu_s(outline_test, project, design)
    tracemalloc.start()
    test, build_s = timed(new_test, project, f"{sentences} sentences", design)
    peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    key = key_of(project, test)
    sound_s = sum(test.sentences[row.sentence].duration_s for row in key.values())
    kit_s = cpu_s(write_kit, project, test, folder / f"kit {sentences}")
    with sit(project, test) as sitting:
        answer_all(sitting, most=5)
        vote_s = sum(cpu_s(vote, project, sitting) for _ in range(VOTES)) / VOTES
    return {
        "Stimuli": f"{len(key):,} ({sound_s / 60:.0f} min)",
        "Builder's estimate": amount(outline_s),
        "Build": amount(build_s),
        "Its arrays at the peak": amount(peak_mb, "MB"),
        "Kit": amount(kit_s),
        "A vote and the next sound": amount(vote_s),
    }


def speed():
    with tempfile.TemporaryDirectory() as name:
        project = Project.create(Path(name) / "lab")
        import_sounds(project, [data() / "speech" / "train"])
        for sentences in (12, 120):
            yield measure(project, Path(name), sentences)
