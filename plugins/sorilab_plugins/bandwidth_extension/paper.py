"""The experiment of Song and Kim, Journal of the Acoustical Society of Korea 26(6), 259-268, 2007."""

from sorilab.training.contract import Arm, Claim, Size, Study
from sorilab_plugins.bandwidth_extension.settings import PAPER

LSD = "envelope_lsd_db"
TRAININGS = {"jax": "Jax", "baum-welch": "Baum-Welch", "in-between": "In-between"}
# (states, mixtures) of its figures 3 to 6.
GRID = ((16, 8), (16, 16), (32, 4), (32, 8), (32, 16), (64, 4), (64, 8), (64, 16))
QUICK_GRID = ((8, 2), (16, 2), (16, 4))


def study(size: Size) -> Study:
    grid, iterations = (GRID, PAPER.iterations) if size == "full" else (QUICK_GRID, 15)

    def name(estimator: str, states: int, mixtures: int) -> str:
        return f"{TRAININGS[estimator]} {states} × {mixtures}"

    def arm(estimator: str, states: int, mixtures: int) -> Arm:
        changes = {"estimator": estimator, "states": states, "mixtures": mixtures, "iterations": iterations}
        series = f"{TRAININGS[estimator]}, L = {mixtures}"
        return Arm(
            name(estimator, states, mixtures), PAPER.model_copy(update=changes), series=series, x=states
        )

    claims = [
        Claim(
            f"Baum-Welch has a lower LSD than Jax at {cell[0]} × {cell[1]}",
            name("baum-welch", *cell),
            name("jax", *cell),
            LSD,
        )
        for cell in grid
    ]
    claims += [
        Claim(
            f"{TRAININGS[estimator]} improves with size",
            name(estimator, *grid[-1]),
            name(estimator, *grid[0]),
            LSD,
        )
        for estimator in ("jax", "baum-welch")
    ]
    middle = grid[2]
    claims.append(
        Claim(
            "The in-between training oscillates: its likelihood falls more often than Baum-Welch's",
            name("baum-welch", *middle),
            name("in-between", *middle),
            "falls",
        )
    )
    arms = [arm(estimator, *cell) for cell in grid for estimator in ("jax", "baum-welch")]
    return Study(
        arms=(*arms, arm("in-between", *middle)._replace(x=None)),
        measures=(LSD, "audio_lsd_db", "hiss_percent", "falls"),
        claims=tuple(claims),
        sentences=192 if size == "full" else 16,
        x_label="States",
    )
