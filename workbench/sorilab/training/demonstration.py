"""One unseen example through a model, to look at and listen to. Nothing of it is stored."""

from collections.abc import Sequence
from typing import NamedTuple

from sorilab.training.cases import Unseen, has_unprocessed
from sorilab.training.contract import Figure
from sorilab.training.data import Sound
from sorilab.training.figures import marked
from sorilab.training.models import open_model
from sorilab_projects import Project
from sorilab_projects.records.models import Model
from sorilab_projects.records.recordings import Recording


class Demonstration(NamedTuple):
    """The sounds by title, the method's own figures, and the noises that could be chosen instead."""

    caption: str
    sounds: dict[str, Sound]
    figures: Sequence[Figure]
    noise: str
    noises: list[str]


def demonstrate(
    project: Project, model: Model, noise: str = "", snr_db: float = 5, turn: int = 0
) -> Demonstration:
    """Runs the model on test clip number `turn`, in this noise if it has not heard it, else in another."""
    opened = open_model(project, model)
    takes = opened.method.takes
    unseen = Unseen(project, takes, [model])
    noises = {one.name: one for one in unseen.every_noise()} if takes == "noisy speech" else {}
    chosen = [noises.get(noise) or noises["white"]] if noises else []
    cases = unseen.cases(chosen, [snr_db], turn + 1)
    example = cases.example(turn % len(cases.cases))
    sounds = {"Clean": example.clean}
    if has_unprocessed(takes):
        sounds["Input"] = example.given
    if (audio := opened.engine.apply(example.given).audio) is not None:
        sounds["Output"] = audio
    simulated = model.simulated or project.latest(Recording, example.clip.recording).simulated
    caption = example.clip.name + " (simulated)" * simulated
    figures = marked(opened.engine.explain(example), simulated=simulated)
    return Demonstration(caption, sounds, figures, example.noise, list(noises))
