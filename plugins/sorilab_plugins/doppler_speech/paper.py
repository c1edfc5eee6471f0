"""The paper's experiment: units, layers and channels for both networks, with two controls."""

from sorilab.training.contract import Arm, Claim, Published, Size, Study
from sorilab_plugins.doppler_speech import measures
from sorilab_plugins.doppler_speech.measures import EPOCH_S, RMSE, TRAINING_RMSE
from sorilab_plugins.doppler_speech.settings import PAPER_LARGE

UNITS, LAYERS, CHANNELS = (640, 960, 1280, 1920), (2, 3, 4, 5), (1, 2, 3, 4)
USUAL = {"units": 1920, "layers": 3, "channels": 4}
QUICK_DIVISOR = 20
QUICK = {"epochs": 12, "batch": 64}
SCALED_DOWN = (
    f"The networks have 1/{QUICK_DIVISOR} of the paper's units, and stand beside its full-sized ones."
)
MEAN, WRONG = "Control: the mean", "Control: wrong sentences"

_TEST_RMSE = {
    ("lstm", "layers"): (0.6031, 0.5810, 0.5850, 0.6178),
    ("mlp", "layers"): (0.7380, 0.7491, 0.7626, 0.7837),
    ("lstm", "channels"): (0.6082, 0.6024, 0.5851, 0.5810),
    ("mlp", "channels"): (0.7765, 0.7593, 0.7467, 0.7491),
}


def study(size: Size) -> Study:
    """Each sweep leaves the other two values at the paper's choice, and all three share that one model."""
    divisor = QUICK_DIVISOR if size == "quick" else 1

    def name(network: str, **change: int) -> str:
        units, layers, channels = (USUAL | change).values()
        return f"{network.upper()} {layers} × {units // divisor:,}, {channels} ch"

    def arm(network: str, **change: int) -> Arm:
        units, layers, channels = (USUAL | change).values()
        own = {
            "network": network,
            "units": units // divisor,
            "layers": layers,
            "channels": CHANNELS[:channels],
        }
        settings = PAPER_LARGE.model_copy(update=own | (QUICK if size == "quick" else {}))
        place = {"units": units // divisor, "layers": layers, "channels": channels}
        sweeps = {swept.capitalize(): place[swept] for swept in change or USUAL}
        return Arm(name(network, **change), settings, series=network.upper(), sweeps=sweeps)

    grid = {"units": UNITS, "layers": LAYERS, "channels": CHANNELS}
    changes = [{swept: value} for swept, values in grid.items() for value in values if value != USUAL[swept]]
    usual, lstm, mlp = arm("lstm").settings, name("lstm"), name("mlp")
    published = [
        Published(name(network, **{swept: value}), RMSE, rmse)
        for (network, swept), figures in _TEST_RMSE.items()
        for value, rmse in zip(grid[swept], figures, strict=True)
    ]
    narrow = name("lstm", units=640)
    return Study(
        arms=(
            *(arm(network, **change) for network in ("lstm", "mlp") for change in ({}, *changes)),
            Arm(MEAN, usual.model_copy(update={"control": "mean"})),
            Arm(WRONG, usual.model_copy(update={"control": "wrong-sentences"})),
        ),
        measures=(*(group + RMSE for group in measures.GROUPS), TRAINING_RMSE, EPOCH_S),
        claims=(
            Claim("The LSTM beats the MLP", lstm, mlp, RMSE),
            Claim("It does so by the paper's 22 %", lstm, mlp, RMSE, share=0.22),
            Claim("The widest LSTM beats the narrowest", lstm, narrow, RMSE),
            Claim("Three LSTM layers beat two", lstm, name("lstm", layers=2), RMSE),
            Claim("Three LSTM layers beat five", lstm, name("lstm", layers=5), RMSE),
            Claim("Four channels beat one", lstm, name("lstm", channels=1), RMSE),
            Claim("Control: the LSTM beats the mean", lstm, MEAN, RMSE),
            Claim("Control: it beats learning from wrong sentences", lstm, WRONG, RMSE),
        ),
        published=(
            *published,
            Published(narrow, RMSE, 0.7304),
            Published(lstm, TRAINING_RMSE, 0.5170),
            Published(mlp, TRAINING_RMSE, 0.5876),
            Published(narrow, EPOCH_S, 250),
            Published(lstm, EPOCH_S, 1700),
        ),
        sentences=200 if size == "full" else 100,
        notes=(SCALED_DOWN,) if size == "quick" else (),
    )
