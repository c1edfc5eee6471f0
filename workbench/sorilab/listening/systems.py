"""The systems and noises that a design names, found in the project."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

from sorilab.corpus.lookup import named, normal
from sorilab.corpus.subjects import by_consent
from sorilab.dsp.noises import BUILT_IN_NOISES
from sorilab.dsp.telephone import Channel
from sorilab.listening.methods import METHODS
from sorilab.listening.plan import CLEAN, RUINED
from sorilab.training.discovery import built_in_models, list_methods
from sorilab.wording import distinct
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.listening import Condition, Design, Role, System
from sorilab_projects.records.models import Model
from sorilab_projects.records.recordings import Recording

CLEAN_SYSTEM = System(name=CLEAN, kind="clean")
NOISY_SYSTEM = System(name="noisy", kind="noisy", in_noise=True)
CHANNEL_SYSTEMS = {name: System(name=name, kind="channel", channel=name) for name in get_args(Channel)}
RUINED_SYSTEM = System(name=RUINED, kind="mnru", source="-5")
ANCHOR_ROLES: dict[str, Role] = {"3500": "anchor_3500", "7000": "anchor_7000"}
MOST_SYSTEMS, MOST_IN_MUSHRA = 50, 12
# Under this rate, speech has so little above 7 kHz that the anchor would pass for the reference.
MID_ANCHOR_RATE_HZ = 22_050


def audible_models(project: Project) -> list[System]:
    """The models that give speech: the project's, newest first, then the built-in ones.

    One that takes narrow-band speech stands there once for each channel.
    """
    methods = list_methods().methods
    stored = [
        (one.name, one.id, methods[one.method]) for one in project.current(Model) if one.method in methods
    ]
    shipped = [(name, name, method) for name, method in sorted(built_in_models().items())]
    return [
        System(
            name=f"{name} by telephone" if channel == "telephone" else name,
            kind="model",
            source=source,
            in_noise=method.takes == "noisy speech",
            channel=channel,
        )
        for name, source, method in (*reversed(stored), *shipped)
        if "audio" in method.gives
        for channel in (get_args(Channel) if method.takes == "narrow-band speech" else [""])
    ]


def fair_comparison(project: Project, model: System) -> list[System]:
    """A model beside the clean speech and what it is given. A coder works on the narrow band alone."""
    if any("bits" in one.gives for one in stored_models(project, [model])):
        return [CHANNEL_SYSTEMS["narrow-band"], model]
    given = CHANNEL_SYSTEMS.get(model.channel, NOISY_SYSTEM if model.in_noise else CLEAN_SYSTEM)
    return list(dict.fromkeys([CLEAN_SYSTEM, given, model]))


def stored_models(project: Project, systems: Iterable[System]) -> list[Model]:
    found = map(project.find, dict.fromkeys(system.source for system in systems if system.kind == "model"))
    return [model for model in found if isinstance(model, Model)]


def find_system(project: Project, spec: str) -> System:
    """Reads one of the forms that `Design.systems` lists, or `model:NAME`."""
    kind, _, source = (part.strip() for part in spec.partition(":"))
    match kind.casefold(), source:
        case "clean", "":
            return CLEAN_SYSTEM
        case "noisy", "":
            return NOISY_SYSTEM
        case channel, _ if channel in CHANNEL_SYSTEMS:
            return _model(project, source, channel) if source else CHANNEL_SYSTEMS[channel]
        case "mnru", _:
            q_db = _number(source, -10, 60, "an MNRU as mnru:15, with Q from -10 to 60 dB")
            return System(name=f"MNRU {q_db:g} dB", kind="mnru", source=f"{q_db:g}")
        case "lowpass", _:
            cutoff_hz = _number(source, 200, 20_000, "a low-pass as lowpass:3500, from 200 to 20000 Hz")
            return System(name=f"low-pass {cutoff_hz / 1000:g} kHz", kind="lowpass", source=f"{cutoff_hz:g}")
        case "folder", _:
            folder = Path(source).expanduser().resolve()
            if not source or not folder.is_dir():
                raise SorilabError(f"There is no folder “{source}”.")
            return System(name=normal(folder.name) or "folder", kind="folder", source=str(folder))
    return _model(project, source if kind.casefold() == "model" and source else spec.strip())


def spec_of(system: System) -> str:
    """The inverse of `find_system`."""
    kind = system.channel or system.kind
    return f"{kind}:{system.source}" if system.source else kind


def chosen_systems(project: Project, design: Design) -> list[System]:
    """The design's systems under distinct names, with the reference marked if the method has one."""
    if len(design.systems) > MOST_SYSTEMS:
        raise SorilabError(f"A test compares at most {MOST_SYSTEMS} systems.")
    systems = list(dict.fromkeys(find_system(project, spec) for spec in design.systems))
    rules = METHODS[design.method]
    if rules.compares in ("reference", "all"):
        reference = _reference(project, design, systems)
        systems = [reference.replace(role="reference"), *(one for one in systems if one != reference)]
    if len(systems) < (1 if rules.compares == "alone" else 2):
        wanted = "a system" if rules.compares == "alone" else "two systems, or one besides the reference"
        raise SorilabError(f"{rules.title} needs {wanted}. Choose more.")
    # These names mean the same in every test, so a model or folder that has one gives way.
    reserved = [CLEAN, NOISY_SYSTEM.name, RUINED, *CHANNEL_SYSTEMS]
    names = iter(distinct([*reserved, *(one.name for one in systems if one.source)])[len(reserved) :])
    return [one.replace(name=next(names)) if one.source else one for one in systems]


def with_anchors(project: Project, systems: list[System], rate_hz: int) -> list[System]:
    """MUSHRA's systems: the two low-pass anchors are added where the rate leaves room for them."""
    cutoffs = ["3500"] * (rate_hz > 9000) + ["7000"] * (rate_hz >= MID_ANCHOR_RATE_HZ)
    present = {system.source for system in systems if system.kind == "lowpass"}
    systems = systems + [find_system(project, f"lowpass:{hz}") for hz in cutoffs if hz not in present]
    if len(systems) > MOST_IN_MUSHRA:
        raise SorilabError(
            f"MUSHRA shows at most {MOST_IN_MUSHRA} versions, the reference and anchors included, and this "
            f"test has {len(systems)}. Split it in two."
        )
    return [
        one.replace(role=one.role or ANCHOR_ROLES.get(one.source, "")) if one.kind == "lowpass" else one
        for one in systems
    ]


def chosen_conditions(project: Project, design: Design) -> list[Condition]:
    """Each noise at each SNR."""
    if not design.snrs_db or not all(-30 <= snr_db <= 60 for snr_db in design.snrs_db):
        raise SorilabError("Give at least one SNR, and each from -30 to 60 dB.")
    noises = list(dict.fromkeys(_noise(project, name) for name in design.noises or ("white",)))
    names = distinct(name for name, _ in noises)
    return [
        Condition(noise=name, recording=recording, snr_db=snr_db)
        for name, (_, recording) in zip(names, noises, strict=True)
        for snr_db in dict.fromkeys(design.snrs_db)
    ]


def _model(project: Project, name: str, channel: str = "") -> System:
    try:
        source = name if name in built_in_models() else named(project, Model, name).id
    except SorilabError as error:
        kinds = "clean, noisy, narrow-band, telephone, a model's name, folder:PATH, mnru:Q_DB or lowpass:HZ"
        raise SorilabError(f"{error} A system is {kinds}.") from error
    for system in audible_models(project):
        if system.source == source and channel in ("", system.channel):
            return system
    if channel:
        raise SorilabError(f"The model “{name}” does not take {channel} speech.")
    raise SorilabError(f"The model “{name}” gives no speech, or its plugin is missing.")


def _noise(project: Project, name: str) -> tuple[str, str | None]:
    """A recording that has a built-in noise's name is meant, unless `built-in:` comes first."""
    plain = name.strip().casefold()
    recorded = any(one.kind == "noise" and one.name.casefold() == plain for one in project.current(Recording))
    if not recorded and (built_in := plain.removeprefix("built-in:")) in BUILT_IN_NOISES:
        return built_in, None
    recording = named(project, Recording, name)
    if recording.kind != "noise":
        raise SorilabError(f"“{recording.name}” is speech, not noise.")
    if by_consent(project, [recording], "listening").refused:
        raise SorilabError(
            f"The subject of “{recording.name}” refused listening tests. Choose another noise."
        )
    return recording.name, recording.id


def _reference(project: Project, design: Design, systems: list[System]) -> System:
    if design.reference:
        by_name = (system for system in systems if system.name == normal(design.reference))
        return next(by_name, None) or find_system(project, design.reference)
    if design.method == "cmos" and systems:
        return next((one for one in (NOISY_SYSTEM, *CHANNEL_SYSTEMS.values()) if one in systems), systems[0])
    return CLEAN_SYSTEM


def _number(text: str, low: float, high: float, form: str) -> float:
    try:
        number = float(text.casefold().removesuffix("db").removesuffix("hz").replace("−", "-"))
    except ValueError:
        number = math.nan
    if not low <= number <= high:
        raise SorilabError(f"Write {form}, not “{text}”.")
    return number
