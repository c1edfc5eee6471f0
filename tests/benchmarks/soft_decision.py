"""Soft-decision noise removal beside logmmse, and its fast SVM beside scikit-learn's exact one."""

import numpy as np
from sklearn.svm import SVC

import sorilab
from sorilab_plugins.soft_decision import svm
from sorilab_plugins.soft_decision.learning import Frames
from sorilab_plugins.soft_decision.settings import PAPER
from tests.benchmarks import noisy_speech
from tests.benchmarks.corpora import lab
from tests.benchmarks.measuring import alone, best_of, cpu_s, timed, versus
from tests.benchmarks.methods import copy_of, data_for, on_one_thread, with_interval
from tests.benchmarks.noise_removal_peers import logmmse
from tests.benchmarks.noisy_speech import as_peer, noisy_itself, race

METHOD = "soft-decision"
FIT_ROWS, TEST_ROWS = 40_000, 10_000
MODELS = {
    f"`{preset}`, {title}": {"preset": preset, "decision": decision}
    for preset, gaussian in (("paper", "SEGSD"), ("best", "Gaussian"))
    for decision, title in (("gaussian", gaussian), ("svm", "SVM"))
}
BEST = "`best`, SVM"


def trained(project, names=MODELS):
    return {name: sorilab.train(project, METHOD, name=name, **MODELS[name]) for name in names}


def shuffled_rows(side, count):
    frames = Frames(side, PAPER, seed=0)
    frames.gather(count, lambda: False)
    rows, _, speech = frames.columns()
    order = np.random.default_rng(0).permutation(len(rows))
    return rows[order], speech[order]


def cleaning():
    with copy_of(lab()) as project:
        model = sorilab.open_model(project, trained(project, [BEST])[BEST])
    for seconds, runs in ((5, 9), (50, 3)):
        yield race(model, "logmmse", seconds, runs, at_least=10)


def solving():
    data = data_for(lab(), METHOD)
    rows, speech = shuffled_rows(data.train, 10 * FIT_ROWS)
    new_rows, new_speech = (part[:TEST_ROWS] for part in shuffled_rows(data.validation, 4 * TEST_ROWS))
    gamma = svm.scaled_gamma(rows, PAPER.kernel_gamma)

    def fit(count):
        start = svm.untrained(rows[:count], PAPER.centres, gamma, np.random.default_rng(0))
        return svm.fit_fast(rows[:count], speech[:count], PAPER.cost, start)

    peer, peer_fit_s = timed(SVC(C=PAPER.cost, gamma=gamma).fit, rows[:FIT_ROWS], speech[:FIT_ROWS])
    answers, peer_predict_s = timed(peer.predict, new_rows)
    ours = fit(FIT_ROWS)
    fit_s, larger_s, predict_s = best_of(
        2,
        lambda: cpu_s(fit, FIT_ROWS),
        lambda: cpu_s(fit, 10 * FIT_ROWS),
        lambda: cpu_s(ours.decide, new_rows),
    )
    our_share, peer_share = (np.mean(found == new_speech) for found in (ours.decide(new_rows) > 0, answers))
    yield versus(f"Fitting {FIT_ROWS:,} frames", fit_s, "SVC", peer_fit_s, at_least=30)
    yield alone(f"Fitting {10 * FIT_ROWS:,} frames", larger_s, "s")
    yield versus(f"Predicting {TEST_ROWS:,} frames", predict_s, "SVC", peer_predict_s, at_least=30)
    yield alone("… accuracy", 100 * our_share, "%", at_least=100 * peer_share - 0.5) | {
        "Peer": f"SVC, {100 * peer_share:.1f} %"
    }


def speed():
    return on_one_thread(cleaning) + on_one_thread(solving)


def quality():
    with copy_of(lab()) as project:
        ours = {name: as_peer(sorilab.open_model(project, model)) for name, model in trained(project).items()}
    systems = {"noisy": noisy_itself, "logmmse": logmmse(), **ours}
    return noisy_speech.quality(systems, noisy_speech.three_noises(), BEST, {"pesq_wb": 2.45, "stoi": 0.91})


def strong_noise():
    with copy_of(lab()) as project:
        models = trained(project)
        result = sorilab.evaluate(
            project, *models.values(), snrs_db=(0, 5), sentences=8, measures=["si_sdr_db"]
        )
    for row in result.summary()[1:]:
        rises = sorted(
            (one.difference, one.noise) for one in result.summary("noise") if one.system == row.system
        )
        yield {
            "Model": row.system,
            "Rise in SI-SDR (dB)": with_interval(row.difference, row.difference_high, 2),
            "Best and worst noise": ", ".join(
                f"{noise} {rise_db:.1f}" for rise_db, noise in (rises[-1], rises[0])
            ),
            "Frame error": f"{models[row.system].scores['frame_error']:.1f} %",
        }
