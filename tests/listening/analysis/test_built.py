"""Results of tests that were built and sat here."""

import numpy as np
import pytest

from sorilab.listening.analysis.figures import figures
from sorilab.listening.analysis.objective import measure_stimuli
from sorilab.listening.analysis.overview import overview
from sorilab.listening.analysis.results import listen_results, open_ballot
from sorilab.listening.booklet import open_booklet
from sorilab.listening.building import new_test
from sorilab.listening.simulation import simulate_listeners
from sorilab.listening.sitting import Sitting
from sorilab_projects import SorilabError
from sorilab_projects.records.measures import StimulusMeasures
from tests.listening.analysis.tables import by_system
from tests.listening.sitting.material import METHODS, add_speech, answer_all

QUALITY = {"clean": 1.0, "noisy": 0.0}


@pytest.fixture
def speech(project):
    return add_speech(project, each=3)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_the_better_system_and_is_marked_as_simulated(project, speech, method):
    simulate_listeners(project, new_test(project, "test", method=method, practice=1), 5, QUALITY)
    results, listings, charts, methods = overview(open_ballot(project, "test"))
    [pair] = [pair for pair in results.pairs if {pair.system, pair.versus} == {"clean", "noisy"}]
    expected = "told apart" if method == "abx" else "better" if pair.system == "clean" else "worse"
    assert pair.verdict == expected
    assert method == "abx" or results.systems[0].system == "clean"
    assert results.simulated
    assert all(part.caption.startswith("Simulated data.") for part in (*listings, *charts))
    assert methods.startswith("These results are simulated")


def test_p835_keeps_its_questions_apart(project, speech):
    booklet = open_booklet(project, new_test(project, "test", method="p835", practice=0))
    with Sitting(booklet) as sitting:
        answer_all(sitting, lambda now: [{"signal": 5, "background": 1, "overall": 3}[now.scale.name]])
    means = [
        listen_results(project, "test", question=asked).systems[0].mean
        for asked in ("", "signal", "background")
    ]
    assert means == [3, 5, 1]
    assert not listen_results(project, "test").simulated
    with pytest.raises(SorilabError, match="overall, signal, background"):
        listen_results(project, "test", question="loudness")


def test_failed_attention_checks_exclude_and_the_methods_state_the_real_settings(project, speech):
    test = new_test(project, "test", noises=("pink",), snrs_db=(-5, 10), checks=4, practice=2, seed=7)
    assert listen_results(project, "test").notes == ["No vote counts yet."]
    simulate_listeners(project, test, 3, QUALITY)
    with Sitting(open_booklet(project, test)) as sitting:
        answer_all(sitting, lambda _: [3])
    results, _, _, methods = overview(open_ballot(project, "test"))
    assert [one.excluded for one in results.listeners] == ["", "", "", "failed 4 of 4 attention checks"]
    assert [part.label for part in results.conditions] == ["no noise", "pink, -5 dB", "pink, 10 dB"]
    for fact in (
        "2 systems (clean and noisy)",
        "follows ITU-T P.800",
        "6 sentences by 2 talkers (1 female, 1 male), 0.4 s",
        "Noise (pink) was added at −5 and 10 dB SNR",
        "16 kHz",
        "(seed 7), with 2 unscored practice trials and 4 attention checks",
        "4 listeners cast 72 votes",
        "That left 3 listeners and 54 votes",
    ):
        assert fact in methods


def test_measures_are_taken_once_and_set_against_the_scores(project, speech):
    simulate_listeners(project, new_test(project, "test", snrs_db=(0, 10, 20), practice=0), 2, QUALITY)
    for _ in range(2):
        measure_stimuli(project, "test", ["snr_db"])
    results = listen_results(project, "test")
    [found] = results.objective
    assert (len(project.versions(StimulusMeasures)), found.clips, found.missing) == (1, 18, 6)
    assert np.diff([point.measure for point in found.points]) == pytest.approx([10, 10], abs=1.5)
    noisy = [by_system(part)["noisy"].mean for part in results.conditions[1:]]
    assert [point.score for point in found.points] == pytest.approx(noisy)
    assert figures(results)[-1].x.label.startswith("SNR (dB)")
