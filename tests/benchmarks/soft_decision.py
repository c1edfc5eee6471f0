"""The fast SVM beside scikit-learn's exact one, on the paper's 16 features of real noisy speech.

    python -m tests.benchmarks.soft_decision PROJECT

PROJECT holds labelled speech and noise. `noise_removal` compares the sound and its speed with peers.
"""

import sys
import time

import numpy as np
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from sorilab.training.clips import training_data
from sorilab.training.runs import plan_run
from sorilab_plugins.soft_decision import svm
from sorilab_plugins.soft_decision.learning import Frames
from sorilab_plugins.soft_decision.settings import PAPER
from sorilab_projects import Project

FIT_ROWS, TEST_ROWS, PAPER_ROWS = 40_000, 10_000, 200_000


def shuffled_rows(side, count):
    frames = Frames(side, PAPER, seed=0)
    frames.gather(count, lambda: False)
    rows, _, speech = frames.columns()
    order = np.random.default_rng(0).permutation(len(rows))
    return rows[order], speech[order]


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def fit_fast(rows, speech, gamma):
    start = svm.untrained(rows, PAPER.centres, gamma, np.random.default_rng(0))
    return svm.fit_fast(rows, speech, PAPER.cost, start)


def main(folder):
    project = Project.open(folder)
    data = training_data(project, plan_run(project, "soft-decision", "paper").plan.sides)
    rows, speech = shuffled_rows(data.train, 2 * PAPER_ROWS)
    new_rows, new_speech = (part[:TEST_ROWS] for part in shuffled_rows(data.validation, 4 * TEST_ROWS))
    gamma = svm.scaled_gamma(rows, PAPER.kernel_gamma)
    peer, peer_fit_s = timed(SVC(C=PAPER.cost, gamma=gamma).fit, rows[:FIT_ROWS], speech[:FIT_ROWS])
    answers, peer_predict_s = timed(peer.predict, new_rows)
    accuracy = np.mean(answers == new_speech)
    print(f"SVC  {FIT_ROWS:7,} rows: fit {peer_fit_s:.2f} s, predict {peer_predict_s:.3f} s, {accuracy:.2%}")
    for count in (FIT_ROWS, PAPER_ROWS, len(rows)):
        machine, fit_s = timed(fit_fast, rows[:count], speech[:count], gamma)
        decisions, predict_s = timed(machine.decide, new_rows)
        accuracy = np.mean((decisions > 0) == new_speech)
        ratios = f" ({peer_fit_s / fit_s:.0f}x, {peer_predict_s / predict_s:.0f}x)" * (count == FIT_ROWS)
        print(f"ours {count:7,} rows: fit {fit_s:.2f} s, predict {predict_s:.3f} s, {accuracy:.2%}{ratios}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1])
