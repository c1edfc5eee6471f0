"""Finding a model, stored or built in, and moving one between projects as a file."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from sorilab.corpus.lookup import named, normal
from sorilab.exchange.replacing import replacing
from sorilab.failures import explain
from sorilab.training.contract import UNPROCESSED, AnyEngine, AnyMethod, Arrays, Settings
from sorilab.training.data import Samples, Sound
from sorilab.training.discovery import built_in_engine, built_in_models, find_method
from sorilab.training.pieces import processed
from sorilab_projects import Project, SorilabError
from sorilab_projects.errors import DamagedFileError
from sorilab_projects.record_file import read_arrays, read_fields, write_record
from sorilab_projects.records.models import Checkpoint, Model

WEIGHTS = "weights/"
MODEL_SUFFIX = ".h5"


@dataclass(frozen=True)
class OpenModel:
    """A model that is ready to use. It pickles as its settings and weights. A built-in one has no record."""

    name: str
    method_name: str
    settings: Settings
    weights: Arrays
    record: Model | None = None

    def __reduce__(self) -> tuple[type["OpenModel"], tuple[object, ...]]:
        return OpenModel, (self.name, self.method_name, self.settings, self.weights, self.record)

    @property
    def method(self) -> AnyMethod:
        return find_method(self.method_name)

    @property
    def id(self) -> str:
        return self.record.id if self.record else self.name

    @cached_property
    def engine(self) -> AnyEngine:
        return self.method.load()(self.settings, self.weights)

    def require_audio(self) -> None:
        if "audio" not in self.method.gives:
            raise SorilabError(f"“{self.name}” gives {' and '.join(self.method.gives)}, not sound.")

    def process(self, samples: NDArray[np.floating], rate_hz: int) -> Samples:
        """The model's sound for (samples,), at the same rate, of the same length and aligned with it."""
        self.require_audio()
        return processed(self.engine, Sound(np.asarray(samples, np.float32), rate_hz), rate_hz)


def open_model(project: Project | None, which: str | Path | Model) -> OpenModel:
    """A model of the project by its name or id, a built-in one by its name, or an exported file."""
    if isinstance(which, str) and which in built_in_models():
        engine = built_in_engine(which)
        return OpenModel(which, built_in_models()[which].name, engine.settings, engine.weights)
    if not isinstance(which, Model) and (isinstance(which, Path) or which.endswith(MODEL_SUFFIX)):
        return _opened(*_read_model_file(Path(which)))
    if project is None:
        built_in = ", ".join(name for name, method in built_in_models().items() if "audio" in method.gives)
        hint = f" Built-in models: {built_in}." if built_in else ""
        raise SorilabError(
            f"No built-in model is called “{which}”. For a trained one, give its project.{hint}"
        )
    record = which if isinstance(which, Model) else named(project, Model, which)
    return _opened(record, project.arrays(record))


def checked_settings(method: AnyMethod, values: Mapping[str, object]) -> Settings:
    if unknown := [name for name in values if name not in method.settings.model_fields]:
        known = ", ".join(method.settings.model_fields)
        raise SorilabError(f"{method.name} has no setting “{unknown[0]}”. It has: {known}.")
    try:
        settings: Settings = method.settings.model_validate(values)
    except ValidationError as error:
        raise SorilabError(explain(error)) from error
    return settings


def free_name(project: Project, wanted: str, *, exactly: bool = False) -> str:
    """`wanted`, numbered if a model or an unfinished run has it; with `exactly`, that is refused."""
    name = normal(wanted)
    if not name or name.endswith(MODEL_SUFFIX):
        raise SorilabError(f"A model needs a name, and one that does not end in {MODEL_SUFFIX}.")
    others = [record.name for record in (*project.current(Model), *project.current(Checkpoint))]
    taken = {other.casefold() for other in (*others, *built_in_models(), UNPROCESSED)}
    if name.casefold() not in taken:
        return name
    if exactly:
        raise SorilabError(f"The name “{name}” is taken by a model or an unfinished run. Choose another.")
    return next(f"{name}-{number}" for number in count(2) if f"{name}-{number}".casefold() not in taken)


def export_model(project: Project, model: str | Model, path: str | Path) -> Path:
    """Writes a model as one HDF5 file, which `import_model` and `apply` read. It holds no sound."""
    record = named(project, Model, model)
    target = Path(path)
    if target.suffix != MODEL_SUFFIX:
        target = target.with_name(target.name + MODEL_SUFFIX)
    if target.resolve().is_relative_to(project.root):
        raise SorilabError("Export the model to a place outside the project's folder.")
    with replacing(target) as partial:
        write_record(partial, record.replace(content_in=None), project.arrays(record), {}, ())
    return target


def import_model(project: Project, path: str | Path, *, name: str | None = None) -> Model:
    """Adds an exported model to the project, which then knows which recordings cannot test it."""
    record, arrays = _read_model_file(Path(path))
    _opened(record, arrays)
    for model in project.current(Model):
        if model.run == record.run:
            raise SorilabError(f"The project has that model already, as “{model.name}”.")
    fields = record.model_dump(exclude={"id", "key", "parents", "made_from", "content_in"})
    fields["name"] = free_name(project, record.name if name is None else name, exactly=name is not None)
    return project.add(Model.model_validate(fields | {"imported_from": Path(path).name}), arrays=arrays)


def _opened(record: Model, arrays: Arrays) -> OpenModel:
    weights = {name.removeprefix(WEIGHTS): arrays[name] for name in arrays if name.startswith(WEIGHTS)}
    settings = checked_settings(find_method(record.method), record.settings)
    return OpenModel(record.name, record.method, settings, weights, record)


def _read_model_file(path: Path) -> tuple[Model, Arrays]:
    if not path.is_file():
        raise SorilabError(f"There is no model file at {path}.")
    try:
        return Model.model_validate_json(read_fields(path)), read_arrays(path, "arrays")
    except (DamagedFileError, ValidationError) as error:
        raise SorilabError(f"{path} is not a model that Sorilab exported, or it is damaged.") from error
