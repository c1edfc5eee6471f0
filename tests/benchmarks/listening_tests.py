"""Times building, carrying and sitting a listening test on real speech, at a usual size and ten times that.

Run it as `python -m tests.benchmarks.listening_tests`, with SORILAB_TEST_DATA set. Times are CPU time.
"""

import os
import tempfile
import time
import tracemalloc
from pathlib import Path

from sorilab.corpus.importing import import_sounds
from sorilab.listening.building import new_test
from sorilab.listening.counting import counted_votes
from sorilab.listening.kits import write_kit
from sorilab.listening.outline import outline_test
from sorilab.listening.presentation import Presentation
from sorilab.listening.simulation import simulate_listeners
from sorilab.listening.sitting import sit
from sorilab_devices.player import Player
from sorilab_projects import Project
from sorilab_projects.records.listening import Design
from tests.listening.sitting.material import answer_all, key_of


def timed(work, *arguments, **options):
    start = time.process_time()
    result = work(*arguments, **options)
    return time.process_time() - start, result


def measure(project, folder, sentences):
    systems = ("clean", "noisy", "mnru:15", "lowpass:3500")
    design = Design(systems=systems, noises=("white", "babble"), snrs_db=(0, 5, 10), sentence_count=sentences)
    outline_s, _ = timed(outline_test, project, design)
    build_s, test = timed(new_test, project, f"{sentences} sentences", design)
    tracemalloc.start()
    new_test(project, f"{sentences} sentences, traced", design)
    peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    key = key_of(project, test)
    sound_s = sum(test.sentences[row.sentence].duration_s for row in key.values())
    kit_s, _ = timed(write_kit, project, test, folder / f"kit {sentences}")
    with sit(project, test) as sitting:
        answer_all(sitting, most=5)
        start = time.process_time()
        for _ in range(20):
            answer_all(sitting, most=1)
            Presentation(project, "mos", sitting.trial, Player())
        vote_ms = 1000 * (time.process_time() - start) / 20
    simulate_listeners(project, test, 20, {})
    count_s, counted = timed(counted_votes, project, test)
    print(f"{len(key)} stimuli, {sound_s / 60:.0f} min of sound")
    print(f"  outline {1000 * outline_s:.0f} ms, kit {kit_s:.1f} s")
    print(f"  build {build_s:.1f} s, {sound_s / build_s:.0f}× real time, peak {peak_mb:.0f} MB")
    print(f"  a vote and the next trial's sound {vote_ms:.1f} ms")
    print(f"  counting {len(counted.rows)} simulated votes {1000 * count_s:.0f} ms")


def main():
    with tempfile.TemporaryDirectory() as name:
        project = Project.create(Path(name) / "lab")
        import_sounds(project, [Path(os.environ["SORILAB_TEST_DATA"]) / "speech" / "train"])
        for sentences in (12, 120):
            measure(project, Path(name), sentences)


if __name__ == "__main__":
    main()
