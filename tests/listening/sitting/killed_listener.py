"""Sits a test as a chain of processes, each of which resumes, gives one answer and is killed."""

import os
import signal
import sys

from sorilab.listening.sitting import sit
from sorilab_projects import Project
from tests.listening.sitting.material import answer_all


def vote_once(folder):
    sitting = sit(Project.open(folder), "t", "P1")
    answer_all(sitting, choose, most=1)
    os.kill(os.getpid(), signal.SIGKILL)


def choose(sitting):
    print(sitting.done, sitting.scale.name, sitting.trial.clips, flush=True)
    return 1 + sitting.done % 5


if __name__ == "__main__":
    for _ in range(int(sys.argv[2])):
        if os.fork() == 0:
            vote_once(sys.argv[1])
        assert os.wait()[1] == signal.SIGKILL
