"""The demo project: the whole loop on the simulated rig, so that every screen has something to show."""

from pathlib import Path
from tempfile import TemporaryDirectory

from sorilab.home import demo_folder
from sorilab.labelling.prelabelling import detect_speech
from sorilab.listening.analysis.objective import measure_stimuli
from sorilab.listening.building import new_test
from sorilab.listening.simulation import simulate_listeners
from sorilab.progress import SILENT, Progress
from sorilab.recording.profiles import RIGS
from sorilab.recording.prompts import shipped_prompts
from sorilab.recording.saving import check_recording, draft_take
from sorilab.recording.sessions import new_session, store_session
from sorilab.training.discovery import list_methods
from sorilab.training.evaluation import evaluate
from sorilab.training.runs import train
from sorilab_devices.drivers.simulated.takes import simulate_take
from sorilab_devices.drivers.simulated.voices import VOICES
from sorilab_projects import Project
from sorilab_projects.merging import merge
from sorilab_projects.records.models import Model
from sorilab_projects.records.prompts import Prompt
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.sessions import Take
from sorilab_projects.records.subjects import Consent, Subject

LANGUAGES = ("english", "english", "english", "korean", "english", "korean")
TAKES_A_SUBJECT = 3
TEST_SUBJECTS = 2
LISTENERS = 8
MEASURES = ["si_sdr_db", "stoi"]


def demo(folder: str | Path | None = None, *, progress: Progress = SILENT) -> Project:
    """Opens the demo project, by default in the user's folder, first filling it if it has no recordings."""
    root = Path(folder).expanduser() if folder else demo_folder()
    project = Project.open(root) if Project.exists(root) else Project.create(root)
    if not project.versions(Recording):
        # It is built apart, so that stopping halfway leaves no half of a demo.
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            built = Project.create(scratch)
            _record(built, progress.part(0, 0.25))
            detect_speech(built, progress=progress.part(0.25, 0.35))
            _listen(built, _train(built, progress.part(0.35, 0.8)), progress.part(0.8, 1))
            merge(project, built)
        project.close()
    return project


def _record(project: Project, progress: Progress) -> None:
    rig = RIGS.find("doppler").replace(device="simulated")
    consent = Consent(training="granted", listening="granted", publishing="granted")
    speakers = list(zip(VOICES, LANGUAGES, strict=False))
    for number, (voice, language) in enumerate(progress.each(speakers, "Recording on the simulated rig")):
        subject = Subject(
            name=f"SIM{number + 1}",
            sex=VOICES[voice].sex,
            language=language.title(),
            consent=consent,
            simulated=True,
        )
        prompts = shipped_prompts(project, language)
        session = store_session(
            project, new_session(project, project.add(subject), rig, prompts, seed=number), simulated=True
        )
        chosen = project.rows(prompts, "prompts", Prompt)[number * TAKES_A_SUBJECT :][:TAKES_A_SUBJECT]
        for place, prompt in enumerate(chosen):
            faults = ("clipping",) if (number, place) == (0, TAKES_A_SUBJECT - 1) else ()
            sound = simulate_take(prompt.text, voice, seed=number * TAKES_A_SUBJECT + place, faults=faults)
            take = Take(session=session.key, prompt=prompt.code, rig=rig, driver="simulated")
            draft = draft_take(session, take, prompt.text)
            draft = draft.replace(split="test" if number >= len(speakers) - TEST_SUBJECTS else "train")
            samples = (sound.samples >> 16).astype("int16") if rig.bits == 16 else sound.samples
            check_recording(project, project.add(draft, sound=[samples]))


def _train(project: Project, progress: Progress) -> list[Model]:
    """Each preset of the method that both finds speech and cleans it, which trains in seconds."""
    method = next(
        one for one in list_methods().methods.values() if {"audio", "probabilities"} <= set(one.gives)
    )
    share = 0.8 / len(method.presets)
    models = [
        train(
            project,
            method.name,
            preset=preset,
            progress=progress.part(done * share, (done + 1) * share),
        )
        for done, preset in enumerate(method.presets)
    ]
    evaluate(project, *models, snrs_db=[0, 5], sentences=3, measures=MEASURES, progress=progress.part(0.8, 1))
    return models


def _listen(project: Project, models: list[Model], progress: Progress) -> None:
    """The opinions are made up, and rank the models alike, so that they claim nothing about a method."""
    names = [model.name for model in models]
    quality = {"clean": 0.85, "noisy": 0.25} | dict.fromkeys(names, 0.55)
    designs = {"Demo A/B": ("ab", ("noisy", names[0])), "Demo MOS": ("mos", ("clean", "noisy", *names))}
    for name, (method, systems) in progress.each(list(designs.items()), "Building listening tests"):
        test = new_test(project, name, method=method, systems=systems, sentence_count=6, rate_hz=16000)
        simulate_listeners(project, test, LISTENERS, quality)
        if method == "mos":
            measure_stimuli(project, test, keys=MEASURES)
