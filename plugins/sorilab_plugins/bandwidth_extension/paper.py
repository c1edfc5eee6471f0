"""The experiment of Song and Kim, Journal of the Acoustical Society of Korea 26(6), 259-268, 2007."""

from typing import NamedTuple

from sorilab.training.contract import Arm, Claim, Size, Study
from sorilab_plugins.bandwidth_extension.settings import PAPER

LSD = "envelope_lsd_db"
TRAININGS = {"jax": "Jax", "baum-welch": "Baum-Welch", "in-between": "In-between"}
COMPARED = ("jax", "baum-welch")
# (states, mixtures) of its figures 3 to 6.
GRID = ((16, 8), (16, 16), (32, 4), (32, 8), (32, 16), (64, 4), (64, 8), (64, 16))
QUICK_GRID = ((4, 4), (8, 4), (16, 4))
QUICK_ITERATIONS = 15
PUBLISHED = (
    "On TIMIT the paper's LSDs span 7 to 9 dB, and Baum-Welch wins in every cell, by 0.31 to 0.8 dB and "
    "0.52 dB on average. Those were measured on other data. Every frame counts here, pauses too."
)


class Cell(NamedTuple):
    states: int
    mixtures: int

    def name(self, estimator: str) -> str:
        return f"{TRAININGS[estimator]} {self}"

    def __str__(self) -> str:
        return f"{self.states} × {self.mixtures}"


def study(size: Size) -> Study:
    cells = [Cell(*cell) for cell in (GRID if size == "full" else QUICK_GRID)]
    iterations = PAPER.iterations if size == "full" else QUICK_ITERATIONS

    def arm(estimator: str, cell: Cell) -> Arm:
        settings = PAPER.model_copy(
            update={"estimator": estimator, "iterations": iterations, **cell._asdict()}
        )
        series = f"{TRAININGS[estimator]}, L = {cell.mixtures}"
        return Arm(cell.name(estimator), settings, series=series, x=cell.states)

    smallest, middle, largest = cells[0], cells[2], cells[-1]
    return Study(
        arms=(
            *(arm(estimator, cell) for cell in cells for estimator in COMPARED),
            arm("in-between", middle)._replace(x=None),
        ),
        measures=(LSD, "audio_lsd_db", "hiss_percent", "falls"),
        claims=(
            *(
                Claim(f"Baum-Welch beats Jax at {cell}", cell.name("baum-welch"), cell.name("jax"), LSD)
                for cell in cells
            ),
            *(
                Claim(
                    f"{TRAININGS[one]} improves from {smallest} to {largest}",
                    largest.name(one),
                    smallest.name(one),
                    LSD,
                )
                for one in COMPARED
            ),
            Claim(
                "The in-between training oscillates",
                middle.name("baum-welch"),
                middle.name("in-between"),
                "falls",
            ),
        ),
        sentences=192 if size == "full" else 16,
        x_label="States",
        notes=(PUBLISHED,),
    )
