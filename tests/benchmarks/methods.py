"""What the benchmarks of the methods share: a project to train in, one thread, and an older processor."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from sorilab.training.clips import training_data
from sorilab.training.runs import plan_run
from sorilab_projects import Project
from tests.benchmarks.measuring import apart

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


@contextmanager
def copy_of(project):
    """A project to store models and results in. Records never change, so links serve as copies."""
    with tempfile.TemporaryDirectory() as folder:
        root = shutil.copytree(project.root, Path(folder, "project"), copy_function=os.link)
        with Project.open(root) as copy:
            yield copy


def data_for(project, method):
    """The training and validation sides that a run of the method would get."""
    return training_data(project, plan_run(project, method).plan.sides)


def on_one_thread(rows, *arguments, avx2=False):
    """The rows from a fresh process, since libraries choose their threads and instructions as they load."""
    with patch.dict(os.environ, ONE_THREAD | (AVX2 if avx2 else {})):
        found = apart(_listed, rows, *arguments)
    return [row | {"Work": f"{row['Work']}, AVX2"} for row in found] if avx2 else found


def with_interval(difference, high, places):
    """A paired difference and half of its interval, or nothing for the system that it is taken from."""
    return (
        ""
        if difference is None
        else f"{difference:+.{places}f} ± {high - difference:.{places}f}".replace("-", "−")
    )


def _listed(rows, *arguments):
    return list(rows(*arguments))
