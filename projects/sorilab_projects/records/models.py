"""Trained models, the checkpoints of unfinished ones, and the tables that measuring them gave."""

from typing import Literal, NamedTuple

from pydantic import Field, JsonValue

from sorilab_projects.records.base import Frozen, Record


class Selection(Frozen):
    """Which recordings a model may learn from. An empty list allows all.

    Attributes:
        subjects: Subjects, by name or id.
        sessions: Sessions, by name or id.
        recordings: Speech recordings, by name or id.
        noises: Noises, by recording, by category, or `white`, `pink` and `babble`.
        labelled_by: `anyone` counts automatic labels too; `people` only takes that a person finished.
        flagged: Whether flagged takes are let in.
        split_by: `speaker`, or `sentence`, which is also used where there is only one speaker.
    """

    subjects: tuple[str, ...] = Field((), description="Only these subjects. Empty takes all.")
    sessions: tuple[str, ...] = Field((), description="Only these sessions. Empty takes all.")
    recordings: tuple[str, ...] = Field((), description="Only these speech recordings. Empty takes all.")
    noises: tuple[str, ...] = Field(
        (), description="Only these noise recordings, categories or built-in noises. Empty takes all."
    )
    labelled_by: Literal["anyone", "people"] = Field(
        "anyone", description="anyone counts automatic labels too; people only takes that a person finished."
    )
    flagged: bool = Field(False, title="Use flagged takes", description="Let flagged takes in.")
    split_by: Literal["speaker", "sentence"] = Field(
        "speaker", description="What never stands on two sides. A lone speaker, or Doppler, goes by sentence."
    )


class Sides(Frozen):
    """How the data was split. Recordings, of speech and of noise, are named by their keys.

    Attributes:
        train: What the model was fitted to.
        validation: What it was calibrated, stopped or chosen on.
        test: What was kept from it.
        split_by: `speaker` or `sentence`: what the test side shares with neither of the others.
        built_in_noises: The built-in noises that every side mixed in.
        labels: By recording key, the id of the version of the speech tier that was used.
    """

    train: tuple[str, ...]
    validation: tuple[str, ...]
    test: tuple[str, ...]
    split_by: Literal["speaker", "sentence"]
    built_in_noises: tuple[str, ...] = ()
    labels: dict[str, str] = Field(default_factory=dict)


class Training(Record):
    """What decides a training run. A model that was imported names records that this project may lack.

    Attributes:
        name: The model's name.
        method: The plugin's name.
        gives: The method's outputs: `audio`, `probabilities`, `features` or `bits`.
        preset: The preset that the settings began from.
        settings: Every setting of the method.
        seed: The source of all randomness.
        minutes: The time budget, if there was one.
        sides: The split.
        start_from: The id, or the built-in name, of the model that was fine-tuned.
        trained_on: The keys of all recordings that shaped it, through `start_from` too.
        speakers: The keys of their subjects.
        fingerprints: The first 16 hexadecimal digits of the SHA-256 of each of those recordings' digests,
            and of their speakers or sentences. A recording that matches one is never used to test it.
        run: An id that a model shares with its checkpoints.
        trained_s: The time that training has taken.
    """

    OUTLIVES_SOURCES = True

    name: str
    method: str
    gives: tuple[str, ...]
    preset: str = ""
    settings: dict[str, JsonValue]
    seed: int = 0
    minutes: float | None = None
    sides: Sides
    start_from: str = ""
    trained_on: tuple[str, ...] = ()
    speakers: tuple[str, ...] = ()
    fingerprints: tuple[str, ...] = ()
    run: str = ""
    trained_s: float = 0.0


class Plot(Frozen):
    """The labels of a stored figure. Figure i has the arrays `figures/i/c/x` and `y` for its curve c.

    Attributes:
        title: Its title.
        x_label: The horizontal axis, with its unit.
        y_label: The vertical axis, with its unit.
        curves: The curves' names.
        picture: The width and height, in the axes' units, of the array `figures/i/picture`, if it has one.
    """

    title: str
    x_label: str
    y_label: str
    curves: tuple[str, ...] = ()
    picture: tuple[float, float] | None = None


class Model(Training):
    """A trained method. Its weights are the arrays under `weights`, named by its plugin.

    Attributes:
        scores: What the method measured on the validation side.
        threads: How many threads the numerical libraries had.
        figures: The method's diagnostic plots.
        imported_from: The name of the file that it came in, if it was trained elsewhere.
    """

    KIND = "model"

    scores: dict[str, float] = Field(default_factory=dict)
    figures: tuple[Plot, ...] = ()
    threads: int = 1
    imported_from: str = ""

    @property
    def test(self) -> tuple[str, ...]:
        return self.sides.test


class Checkpoint(Training):
    """An unfinished run, whose arrays are its plugin's state. Its file is deleted once it is superseded."""

    KIND = "checkpoint"
    # A plugin's state may hold features of the voices, and a run that has lost data cannot resume anyway.
    OUTLIVES_SOURCES = False


class Score(NamedTuple):
    """A row of a result's table `scores`: one measure of one system on one test case.

    Attributes:
        system: A model's name, or `unprocessed`.
        case: Counts the test cases from 0. All systems got the same sound in one case.
        recording: The key of the speech recording.
        speaker: The key of its subject, by which intervals group cases; empty for none, and for Doppler.
        noise: The noise that was mixed in; empty for none.
        snr_db: The ratio of the active speech level to that noise; NaN for none.
        measure: The measure's key.
        value: NaN where it could not be taken.
        missing: Why not.
    """

    system: str
    case: int
    recording: str
    speaker: str
    noise: str
    snr_db: float
    measure: str
    value: float
    missing: str


class Result(Record):
    """Measures of models on test cases, in the table `scores`.

    Attributes:
        name: What was compared.
        kind: `evaluation`, `study`, or `cell` for one finished model of a study.
        systems: The systems, in the order of their columns.
        models: By system, the id of the model or its built-in name.
        measures: By key, each measure's title.
        notes: What the reader should know about the data.
        fingerprint: For a cell, a hash of the model and test cases, by which a study finds it again.
        method: For a study, the plugin's name.
        size: For a study, `quick` or `full`.
        noises: For a study, by each noise's name in the table, the key of its first recording, or
            `built-in:` and its name.
        cells: For a study, its table, with the published figures beside ours.
        claims: For a study, each claim of the paper with its verdict.
        figures: For a study, its plots.
    """

    KIND = "result"
    OUTLIVES_SOURCES = True

    name: str
    kind: Literal["evaluation", "study", "cell"] = "evaluation"
    systems: tuple[str, ...] = ()
    models: dict[str, str] = Field(default_factory=dict)
    measures: dict[str, str] = Field(default_factory=dict)
    notes: tuple[str, ...] = ()
    fingerprint: str = ""
    method: str = ""
    size: str = ""
    noises: dict[str, str] = Field(default_factory=dict)
    cells: tuple[dict[str, JsonValue], ...] = ()
    claims: tuple[dict[str, JsonValue], ...] = ()
    figures: tuple[Plot, ...] = ()
