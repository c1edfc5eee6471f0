import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

from sorilab.corpus.lookup import named
from sorilab.labelling.tiers import speech_tier
from sorilab.labelling.versions import store_tier
from sorilab.progress import Cancelled, Progress
from sorilab.training.cases import Unseen
from sorilab.training.contract import Claim
from sorilab.training.discovery import find_method
from sorilab.training.evaluation import evaluate, read_result
from sorilab.training.findings import judge
from sorilab.training.jobs import LocalPool
from sorilab.training.models import export_model, import_model
from sorilab.training.reports import compare_models, number, result_legend
from sorilab.training.runs import train
from sorilab.training.studies import study
from sorilab.training.study_listening import study_mos_test
from sorilab.training.summaries import missing_notes, summarise
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.models import Model, Result, Score
from tests.training.corpus import VOICES, add_hiss, add_takes

QUICK = {"snrs_db": [0, 5], "sentences": 2, "measures": ["si_sdr_db"]}


def scores_of(system, values, measure="stoi"):
    """From (speakers, cases of each) values."""
    return [
        Score(system, case, f"r{case}", f"s{case // values.shape[1]}", "white", 5, measure, value, "")
        for case, value in enumerate(values.ravel())
    ]


def test_intervals_are_students_over_the_speakers_means():
    rng = np.random.default_rng(0)
    first = rng.normal(size=(6, 1)) + rng.normal(size=(6, 4))
    second = first + 0.5 + 0.1 * rng.normal(size=(6, 4))
    _, row = summarise(scores_of("a", first) + scores_of("b", second))
    assert (row.low, row.high) == pytest.approx(
        stats.ttest_1samp(second.mean(axis=1), 0).confidence_interval()
    )
    paired = stats.ttest_rel(second.mean(axis=1), first.mean(axis=1)).confidence_interval()
    assert (row.difference_low, row.difference_high) == pytest.approx(paired)


def test_a_case_that_one_system_misses_counts_for_none():
    scores = scores_of("a", np.array([[1.0, 2, 90]])) + scores_of("b", np.array([[2.0, 3, 0]]))
    scores[-1] = scores[-1]._replace(value=math.nan, missing="it is short")
    assert [(row.mean, row.cases) for row in summarise(scores)] == [(1.5, 2), (2.5, 2)]
    assert missing_notes(scores, {"stoi": "STOI"}) == ["STOI is missing in 1 case, because it is short."]


@pytest.mark.parametrize(
    ("gain", "measure", "share", "verdict"),
    [
        (1, "stoi", 0, "held"),
        (0, "stoi", 0, "not shown"),
        (-1, "stoi", 0, "did not hold"),
        (-1, "rmse", 0, "held"),
        (1, "stoi", 0.3, "did not hold"),
    ],
)
def test_a_claim_holds_only_when_its_whole_interval_does(gain, measure, share, verdict):
    old = np.full((4, 1), 10.0)
    scores = scores_of("old", old, measure) + scores_of(
        "new", old + gain + [[0.1], [-0.1], [0.2], [-0.1]], measure
    )
    claim = Claim("", "new", "old", measure, share=share)
    assert judge(claim, find_method("soft-decision"), scores, {})["verdict"] == verdict
    in_units = claim._replace(share=0, margin=10 * share)
    assert judge(in_units, find_method("soft-decision"), scores, {})["verdict"] == verdict


def test_models_are_scored_on_the_same_unseen_cases_and_the_result_is_kept(trained):
    result = evaluate(trained, "svm", "baseline", **QUICK)
    seen = named(trained, Model, "svm")
    assert {score.recording for score in result.scores} <= set(seen.test)
    assert set(result.record.made_from).isdisjoint(seen.trained_on)
    rows = result.summary()
    assert [(row.system, row.cases) for row in rows] == [("unprocessed", 16), ("svm", 16), ("baseline", 16)]
    assert all(row.difference > 2 for row in rows[1:])
    assert "simulated" in result.notes[0]
    assert read_result(Project.open(trained.root), result.record.key).scores == result.scores


def test_a_noise_that_the_model_has_heard_cannot_test_it(trained):
    heard = trained.find(named(trained, Model, "svm").sides.train[-1])
    with pytest.raises(SorilabError, match="have not heard"):
        evaluate(trained, "svm", noises=[heard.name])


def test_an_imported_model_is_not_tested_on_its_own_training_sounds(trained, project, tmp_path):
    model = import_model(project, export_model(trained, "svm", tmp_path / "m.h5"))
    held_out = {trained.find(key).name for key in model.test}
    add_takes(project, labelled=False)
    result = evaluate(project, model, **QUICK)
    assert {project.find(score.recording).name for score in result.scores} <= held_out


def test_with_no_unseen_speech_there_is_no_evaluation(project):
    for recording in add_takes(project, VOICES[:2]):
        project.revise(recording, split="train")
    model = train(project, "soft-decision", rows=1000)
    with pytest.raises(SorilabError, match="have not seen"):
        evaluate(project, model)


def test_a_stopped_study_goes_on_and_equals_one_run_by_workers(trained):
    def stop(update):
        if len(trained.current(Model)) == 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        study(trained, "soft-decision", progress=Progress(stop))
    result = study(trained, "soft-decision")
    assert len(trained.current(Model)) == 4
    published = {
        (row["system"], row["snr_db"]): row["published"] for row in result.record.cells if row["published"]
    }
    assert (published["SEGSD", 5], published["SVM", 15]) == (1.918, 2.621)
    assert [claim["verdict"] == "not tested" for claim in result.record.claims] == [False, True, True]
    with ThreadPoolExecutor(1) as refusing:
        refusing.shutdown()
        assert study(trained, "soft-decision", scheduler=refusing).record.cells == result.record.cells
    trained.trash([*trained.current(Model), *trained.current(Result)])
    with LocalPool(1) as pool:
        assert study(trained, "soft-decision", scheduler=pool).record.cells == result.record.cells


def test_a_setting_does_not_stand_in_for_a_score_of_its_name(trained):
    model = named(trained, Model, "svm")
    model = model.replace(scores={"rows": 731}, settings=model.settings | {"rows": 200_000})
    shown = {row[""]: row["svm"] for row in compare_models([model])}
    assert (shown["Training frames"], shown["Training frames, as set"]) == ("731", "200000")


def test_a_study_finds_the_papers_noises_and_sets_up_its_mos_test(trained):
    for seed, name in enumerate(("noisex_F16", "cards", "scar"), 7):
        add_hiss(trained, name, seed, kind="noise", split="test")
    result = study(trained, "soft-decision")
    assert {row["noise"] for row in result.record.cells} == {"white", "F-16", None}
    test = study_mos_test(trained, result.record)
    assert {system.source for system in test.systems} == set(result.record.models.values())
    assert (test.method, test.rate_hz, len(test.conditions)) == ("mos", 8000, 6)


def test_two_models_of_one_name_are_not_taken_for_one(trained, tmp_path):
    first = export_model(trained, "svm", tmp_path / "first.h5")
    namesake = trained.revise(named(trained, Model, "baseline"), name="svm")
    second = export_model(trained, namesake, tmp_path / "second.h5")
    with pytest.raises(SorilabError, match="Two of the models"):
        evaluate(trained, first, second, **QUICK)


def test_a_study_is_scored_again_when_the_labels_of_its_test_speech_change(trained):
    before = study(trained, "soft-decision").record
    take = trained.find(trained.find(before.models["SVM"]).sides.test[0])
    labels = store_tier(trained, take, speech_tier(np.ones(5, bool)), origin="corrected", labeller="a model")
    cells = len(trained.current(Result))
    after = study(trained, "soft-decision").record
    assert after.models == before.models
    assert len(trained.current(Result)) == cells + len(after.systems) + 1
    assert labels.id in after.made_from


def test_a_count_has_no_decimals_and_a_lone_system_no_change():
    assert (number(646, "updates"), number(12, "snr_db")) == ("646", "12.00")
    assert "change" not in result_legend(Result(name="best", systems=("best",)))


def test_simulated_takes_are_test_speech_only_where_no_real_speech_is_left(project):
    practice = add_takes(project, VOICES[:1], labelled=False)
    assert len(Unseen(project, "clean speech", []).speech) == len(practice)
    add_hiss(project, "real", 0)
    assert [one.name for one in Unseen(project, "clean speech", []).speech] == ["real"]
