"""What a method plugin is: a light `Method` that describes it, and a heavy `Engine` that does the work.

A plugin's `plugin.py` holds its `METHOD` and imports nothing heavy, since every start of the window
reads it. Splitting, mixing, storing and the common measures are the workbench's, so an engine never
sees a project or the test data, and every method is judged alike.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from sorilab.progress import SILENT, Progress
from sorilab.training.data import Data, Example, Sound
from sorilab_projects import SorilabError

Arrays = Mapping[str, NDArray[Any]]
Takes = Literal["noisy speech", "clean speech", "narrow-band speech", "doppler"]
Gives = Literal["audio", "probabilities", "features", "bits"]
Size = Literal["quick", "full"]

UNPROCESSED = "unprocessed"
"""The name, in results, of the sound that the models were given."""

ADVANCED: dict[str, Any] = {"advanced": True}
"""Give it as a field's `json_schema_extra`, and the form folds that field away."""


def prefixed(parts: Mapping[str, Arrays]) -> dict[str, NDArray[Any]]:
    """Several sets of arrays as one, in which each name begins with its part's and a dot."""
    return {f"{part}.{name}": array for part, arrays in parts.items() for name, array in arrays.items()}


def part_of(arrays: Arrays, part: str) -> dict[str, NDArray[Any]]:
    """One of the sets that `prefixed` joined."""
    return {name[len(part) + 1 :]: array for name, array in arrays.items() if name.startswith(f"{part}.")}


class Settings(BaseModel):
    """Base of a method's settings, which alone yield its form, flags, help and stored record.

    Give each field a default and a description. Stored models must keep opening, so a field that is
    added later defaults to the earlier behaviour.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


S = TypeVar("S", bound=Settings)


class Needs(NamedTuple):
    """What training needs of the speech, checked before it starts."""

    labels: bool = False
    lowest_rate_hz: int = 8000


class Measure(NamedTuple):
    """A number that scores an output. The key names it in files and JSON, the title on screen."""

    key: str
    title: str
    higher_is_better: bool = True
    timing: bool = False
    """A time differs from run to run, so a study's JSON keeps it apart from the table's other cells."""


class Curve(NamedTuple):
    name: str
    x: NDArray[np.floating]
    y: NDArray[np.floating]


class Picture(NamedTuple):
    """(x, y) values that fill the plot from the origin to `width` and `height`, in the axes' units."""

    values: NDArray[np.floating]
    width: float
    height: float


class Figure(NamedTuple):
    """A diagnostic plot as plain data, which the workbench draws. Labels include their units."""

    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve] = ()
    picture: Picture | None = None


@dataclass(frozen=True)
class Output:
    """What an engine makes of a sound: one field for each thing that its method `gives`."""

    audio: Sound | None = None
    """Mono, as long as the input and aligned with it to the sample, though perhaps at another rate."""
    probabilities: NDArray[np.float32] | None = None
    """(frames,) chance of speech in each 10 ms of the input."""
    features: NDArray[np.float32] | None = None
    """(frames, values), such as envelopes or spectra."""
    bits: bytes | None = None


@dataclass(frozen=True)
class Trained:
    """What training returns, and the workbench stores. Scores and figures are of the validation side."""

    weights: Arrays
    scores: Mapping[str, float] = field(default_factory=dict)
    figures: Sequence[Figure] = ()


def _forget(state: Arrays) -> None:
    """Keeps no checkpoint."""


@dataclass(frozen=True)
class Run:
    """One training run's link to the workbench.

    Call `progress` at least once a second, which is also how a run is cancelled, and draw live curves
    with `progress.plot`, named as in `Loss by epoch: validation`. Take all randomness from `seed`. Hand
    `checkpoint` the weights and the optimiser's, random and data-position state whenever they are
    consistent: it stores them now and then, and a resumed run finds the last in `resumed`. `start_from`
    holds the weights to fine-tune.
    """

    seed: int = 0
    progress: Progress = SILENT
    budget_s: float | None = None
    checkpoint: Callable[[Arrays], None] = _forget
    resumed: Arrays | None = None
    start_from: Arrays | None = None
    started_s: float = field(default_factory=time.monotonic)

    def spent(self) -> float:
        """The share of the time budget that is used. Wrap up with the best model so far before 1."""
        return (time.monotonic() - self.started_s) / self.budget_s if self.budget_s else 0.0


class Engine(ABC, Generic[S]):
    """A method's work. An instance is one trained model, built once and applied many times."""

    context_s: float = 2.0
    """A long sound is applied in pieces, each with this much of its neighbours on both sides."""
    training_threads: int | None = None
    """Set 1 where matrices are small, since threads that wait for a busy core cost more than they save."""

    def __init__(self, settings: S, weights: Arrays) -> None:
        self.settings = settings
        self.weights = weights

    @classmethod
    @abstractmethod
    def train(cls, settings: S, data: Data, run: Run) -> Trained:
        """Fits a model. Too little or unsuitable data raises `SorilabError`."""

    @classmethod
    def training_s(cls, settings: S, speech_s: float) -> float | None:
        """About how long this computer would train on so much speech, if the method can tell."""
        return None

    @abstractmethod
    def apply(self, sound: Sound) -> Output:
        """Processes a sound of any rate and length: (samples,), or (samples, receivers) of Doppler."""

    def decode(self, bits: bytes) -> Sound:
        """The sound of a bit stream that `apply` gave. A method that gives bits overrides it."""
        raise SorilabError("This model cannot decode a bit stream.")

    def output_rate_hz(self, input_rate_hz: int) -> int:
        """The rate at which `apply` writes files. Override it where the input's rate is not the right one."""
        return input_rate_hz

    def measure(self, example: Example, output: Output) -> Mapping[str, float]:
        """The method's own `measures` of one output, by key."""
        return {}

    def measure_directly(self, example: Example, keys: Collection[str]) -> Mapping[str, float] | None:
        """Its own measures, if all of `keys` can be had without the cost of `apply`; else None."""
        return None

    def named_outputs(self, example: Example) -> Mapping[str, Output]:
        """What the Example tab plays, by title. A model that holds two rivals gives both."""
        return {"Output": self.apply(example.given)}

    def explain(self, example: Example) -> Sequence[Figure]:
        """Plots that show what the model does with one example."""
        return ()


class Arm(NamedTuple):
    """One model of a study. Arms with an `x` are drawn against it, one curve for each `series`.

    In a study of several sweeps, `sweeps` takes its place, with the arm's value on each named axis.
    """

    name: str
    settings: Settings
    minutes: float | None = None
    series: str = ""
    x: float | None = None
    sweeps: Mapping[str, float] | None = None


class Claim(NamedTuple):
    """The paper says that one arm beats another, by at least `share` of the other's value.

    It is judged on paired differences over all test cases, or those of one noise. `UNPROCESSED` may
    stand for an arm. A measure that is a training score has one value an arm, and so no interval.
    """

    text: str
    better: str
    worse: str
    measure: str
    noise: str = ""
    share: float = 0.0
    margin: float = 0.0
    """Like `share`, but in the measure's own unit. A negative one allows a loss."""


class Published(NamedTuple):
    """A figure of the paper, shown beside ours."""

    arm: str
    measure: str
    value: float
    noise: str = ""
    snr_db: float | None = None


@dataclass(frozen=True, kw_only=True)
class Study:
    """A paper's experiment as plain data. The workbench trains each arm and scores all on the same cases."""

    arms: tuple[Arm, ...]
    measures: tuple[str, ...]
    """Keys of common measures, of the method's own, or of its training scores."""
    claims: tuple[Claim, ...] = ()
    published: tuple[Published, ...] = ()
    noises: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each noise of the table, with words to find it by, best first. Empty takes every test noise."""
    snrs_db: tuple[float, ...] = (0, 5, 10, 15)
    sentences: int = 10
    """Test clips for each noise and SNR."""
    rate_hz: int = 16000
    x_label: str = ""
    notes: tuple[str, ...] = ()
    mos_sentences: int = 0
    """How many sentences the paper's MOS test of these arms had, if it ran one."""


@dataclass(frozen=True, kw_only=True)
class Method(Generic[S]):
    """A plugin's description. The first preset is the default."""

    name: str
    title: str
    summary: str
    settings: type[S]
    presets: Mapping[str, S]
    takes: Takes
    gives: tuple[Gives, ...]
    load: Callable[[], type[Engine[S]]]
    """Imports the engine, with all that is heavy."""
    needs: Callable[[S], Needs] = lambda settings: Needs()
    measures: tuple[Measure, ...] = ()
    """What `Engine.measure` and `Trained.scores` report."""
    study: Callable[[Size], Study] | None = None
    built_in: Mapping[str, Callable[[], Engine[S]]] = field(default_factory=dict)
    """Models that ship with the plugin, by the name that `apply` knows them by."""


AnyMethod = Method[Any]
AnyEngine = Engine[Any]
