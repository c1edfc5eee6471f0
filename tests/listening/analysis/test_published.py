"""Real ratings against the values that their makers published."""

import csv

import numpy as np
import pytest
from scipy import stats

from sorilab.exchange.votes.reading import read_votes
from sorilab.factors import means_by, some_row
from sorilab.listening.analysis.bradley_terry import strengths, win_counts
from sorilab.listening.analysis.importing import import_votes
from sorilab.listening.analysis.results import listen_results
from tests.listening.analysis.tables import by_system, results_of


def table(shared_data, name):
    with (shared_data / "ratings" / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t" if name.endswith(".tsv") else ","))


def published(shared_data, name):
    return [row for row in table(shared_data, "expected.tsv") if row["file"] == name]


def assert_published(found, rows):
    for value, row in zip(found, rows, strict=True):
        assert value == pytest.approx(float(row["published_value"]), abs=float(row["tolerance"])), row


def analysed(project, shared_data, name, **options):
    return listen_results(project, import_votes(project, shared_data / "ratings" / name, **options).test)


def test_netflix_means_and_standard_errors(project, shared_data):
    means = by_system(
        analysed(project, shared_data, "nflx_public_acr.csv", columns={"system": "stimulus_index"})
    )
    overall = np.mean([(mean.mean, mean.naive_se, mean.sd) for mean in means.values()], axis=0)
    found = [means["0"].mean, means["10"].mean, *overall]
    assert_published(found, published(shared_data, "nflx_public_acr.csv"))


def test_bradley_terry_figures_and_groups(project, shared_data):
    votes = read_votes(shared_data / "ratings" / "krasula_paired.csv").votes
    logs = np.log(strengths(win_counts(votes)))
    assert_published(
        [logs.sum(), logs.var(), stats.kurtosis(logs)], published(shared_data, "krasula_paired.csv")
    )
    shown = analysed(project, shared_data, "krasula_paired.csv").bradley_terry
    assert np.bincount([one.group for one in shown]).tolist() == [0, 8, 8, 8, 8, 8]
    for group in range(1, 6):
        members = [one for one in shown if one.group == group]
        theirs = logs[[votes.system.names.index(one.system) for one in members]]
        assert [one.score for one in members] == pytest.approx(theirs - theirs.mean(), abs=1e-3)


def test_vcc2018_system_means(project, shared_data):
    rows = [
        ("all", row["item"], row["system"], row["mos"])
        for row in table(shared_data, "vcc2018_utterance_mos.csv")
    ]
    means, expected = (
        by_system(results_of(project, rows)),
        published(shared_data, "vcc2018_utterance_mos.csv"),
    )
    assert_published([means[row["statistic"].split()[-1]].mean for row in expected], expected)


def test_vcc2018_utterance_means_and_all_its_pairs(project, shared_data):
    votes = read_votes(shared_data / "ratings" / "vcc2018_ratings.csv").votes
    clips = votes[some_row(votes.clip)]
    theirs = {
        (row["system"], row["item"]): row["mos"] for row in table(shared_data, "vcc2018_utterance_mos.csv")
    }
    expected = [float(theirs[clip]) for clip in zip(clips.system.texts(), clips.item.texts(), strict=True)]
    np.testing.assert_allclose(means_by(votes.score, votes.clip), expected, atol=1e-6)
    results = analysed(project, shared_data, "vcc2018_ratings.csv")
    assert (results.votes, len(results.listeners), len(results.pairs)) == (54_040, 270, 703)
    assert all(mean.high - mean.mean > 1.96 * mean.naive_se for mean in results.systems)


def test_vcc2020_claims_hold_on_its_valid_votes(project, shared_data):
    results = analysed(project, shared_data, "vcc2020_en_naturalness.csv")
    converted = {
        name: one.mean
        for name, one in by_system(results).items()
        if name[:6] not in ("team34", "ref_in", "ref_cr")
    }
    assert max(mean for name, mean in converted.items() if name.endswith("cross")) > 4
    assert (
        max(mean for name, mean in converted.items() if name.endswith("intra"))
        < by_system(results)["ref_intra"].mean
    )
    assert (results.votes, sum(not one.excluded for one in results.listeners)) == (26_660, 119)
    assert "342" in " ".join(results.notes)
    assert "341" in " ".join(results.notes)


def test_mushra_exclusions(project, shared_data):
    results = analysed(project, shared_data, "stahl_mushra.csv")
    found = " ".join(one.listener for one in results.listeners if one.excluded), str(results.votes)
    assert found == tuple(row["published_value"] for row in published(shared_data, "stahl_mushra.csv"))


def test_real_webmushra_files(project, shared_data):
    folder = shared_data / "formats" / "webmushra"
    mushra, bs1116 = (import_votes(project, folder / name) for name in ("mushra.csv", "bs1116.csv"))
    assert (mushra.test.method, mushra.votes, mushra.listeners, mushra.items) == ("mushra", 9, 1, 3)
    assert (bs1116.votes, bs1116.listeners, len(bs1116.test.systems)) == (22, 1, 12)
