"""Building a test: its stimuli are rendered once and frozen with their origin."""

import math
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from sorilab.corpus.copies import log_dispatch, outside
from sorilab.dsp.levels import TARGET_DBOV
from sorilab.exchange.file_names import file_stems
from sorilab.exchange.sound_files import write_sound
from sorilab.failures import explain
from sorilab.listening.booklet import why_unplayable
from sorilab.listening.folders import stem_in
from sorilab.listening.mixtures import Mixer
from sorilab.listening.outline import outline_test
from sorilab.listening.plan import in_blocks
from sorilab.listening.rendering import Renderer
from sorilab.listening.stimuli import FULL_SCALE
from sorilab.listening.systems import stored_models
from sorilab.listening.tests import check_name, find_built_test, why_locked
from sorilab.progress import SILENT, Progress
from sorilab_projects import Project, SorilabError
from sorilab_projects.errors import writing_to
from sorilab_projects.records.listening import Design, ListeningTest, Stimuli, Stimulus, Wording
from sorilab_projects.records.recordings import Recording

# Leaves room for the peaks between samples, which a sound card's resampler brings out.
HIGHEST_PEAK = 10 ** (-1 / 20)


def new_test(
    project: Project,
    name: str,
    design: Design | None = None,
    *,
    wording: Wording | None = None,
    replace: bool = False,
    progress: Progress = SILENT,
    **choices: object,
) -> ListeningTest:
    """Builds a test from a `Design`, from its fields as keywords, or from both.

    With `replace`, it becomes the next version of the test of this name, unless that is locked.
    """
    earlier = _unlocked(project, name) if replace else None
    name = earlier.name if earlier else check_name(project, name)
    test = outline_test(project, _design(design, choices), wording).test.replace(name=name)
    if earlier and _sounds_of(earlier) == _sounds_of(test) and not why_unplayable(project, earlier):
        kept = {field: getattr(earlier, field) for field in ("sentences", "level_dbov", "made_from")}
        test, stimuli = test.replace(**kept), project.rows(earlier, "stimuli", Stimulus)
    else:
        test, stimuli = _render(project, test, progress)
        with suppress(SorilabError):  # An outside system's files may be longer than the sentences.
            test = in_blocks(test)
    # Rendering takes long enough for a listener to have voted, or for the name to have been taken.
    if earlier:
        test = test.replace(key=earlier.key, parents=(_unlocked(project, earlier.key).id,))
    else:
        check_name(project, name)
    return project.add(test, tables={"stimuli": stimuli})


def export_mixtures(
    project: Project,
    folder: str | Path,
    design: Design | None = None,
    *,
    progress: Progress = SILENT,
    **choices: object,
) -> list[Path]:
    """Writes the noisy speech of a design, for an outside system to process into a folder system.

    The files hold floats, since a mixture may pass full scale.
    """
    design = _design(design, choices)
    test = outline_test(project, design.replace(systems=(*design.systems, "noisy"))).test
    mixer = Mixer(project, test.rate_hz, design.seed)
    stems, paths = file_stems(project.current(Recording)), []
    target = outside(project, folder)
    heard: list[Recording] = []
    for sentence in progress.each(test.sentences, "Mixing"):
        recording = project.get(Recording, sentence.recording)
        clean = mixer.clean(recording)
        for condition in test.conditions:
            noise, others = mixer.noise(recording, len(clean), condition)
            heard += [recording, *others]
            simulated = any(one.simulated for one in (recording, *others))
            paths.append(target / f"{stem_in(stems[recording.key], condition)}.wav")
            write_sound(paths[-1], [(clean + noise)[:, None]], test.rate_hz, 1, "FLOAT", simulated=simulated)
    log_dispatch(project, "export", target, heard)
    return paths


def _design(design: Design | None, choices: dict[str, object]) -> Design:
    try:
        return (design or Design()).replace(**choices)
    except ValidationError as error:
        raise SorilabError(explain(error)) from error


def _unlocked(project: Project, name: str) -> ListeningTest:
    test = find_built_test(project, name)
    if reason := why_locked(project, test):
        raise SorilabError(f"“{test.name}” is locked, since {reason}. Build the change under a new name.")
    return test


def _sounds_of(test: ListeningTest) -> object:
    """All that decides the stimuli. A folder's files may have changed, so it equals nothing."""
    systems = [object() if one.kind == "folder" else one.replace(role="") for one in test.systems]
    recordings = [sentence.recording for sentence in test.sentences]
    return systems, recordings, test.conditions, test.rate_hz, test.design.seed, bool(test.design.checks)


def _render(
    project: Project, test: ListeningTest, progress: Progress
) -> tuple[ListeningTest, list[Stimulus]]:
    """Everything waits on disk until the highest peak is known, so a failure stores nothing."""
    renderer, rendering, storing = Renderer(project, test), progress.part(0, 0.8), progress.part(0.8, 1)
    stimuli: list[Stimulus] = []
    heard: list[dict[str, Recording]] = [{} for _ in test.sentences]
    peak = HIGHEST_PEAK
    with writing_to(project.root), tempfile.TemporaryFile(dir=project.root) as spool:
        for index, sentence in enumerate(test.sentences):
            for stimulus, samples, recordings in renderer.render(index):
                np.save(spool, samples)
                stimuli.append(stimulus)
                heard[index] |= {recording.id: recording for recording in recordings}
                peak = max(peak, float(np.abs(samples).max()))
                rendering(len(stimuli) / (len(renderer) * len(test.sentences)), f"Rendering {sentence.name}")
        spool.seek(0)
        # One gain for the whole test keeps every level equal.
        gain = np.float32(FULL_SCALE * HIGHEST_PEAK / peak)
        sentences = []
        for index, sentence in enumerate(storing.each(test.sentences, "Storing the stimuli")):
            own = stimuli[index * len(renderer) : (index + 1) * len(renderer)]
            sounds = {stimulus.id: np.rint(np.load(spool) * gain).astype(np.int16) for stimulus in own}
            length = max(map(len, sounds.values()))
            # Written in the order of their random names, which says nothing of the systems.
            arrays = {name: np.pad(sounds[name], (0, length - len(sounds[name]))) for name in sorted(sounds)}
            stored = project.add(_stimuli_record(test, heard[index].values()), arrays=arrays)
            sentences.append(sentence.replace(stimuli=stored.id, duration_s=length / test.rate_hz))
    sources = [
        *(recording for recordings in heard for recording in recordings),
        *(model.id for model in stored_models(project, test.systems)),
    ]
    level_dbov = TARGET_DBOV + 20 * math.log10(HIGHEST_PEAK / peak)
    return test.replace(
        sentences=sentences, level_dbov=level_dbov, made_from=tuple(dict.fromkeys(sources))
    ), stimuli


def _stimuli_record(test: ListeningTest, heard: Iterable[Recording]) -> Stimuli:
    recordings = list(heard)
    return Stimuli(
        rate_hz=test.rate_hz,
        recordings=tuple(recording.key for recording in recordings),
        simulated=any(recording.simulated for recording in recordings),
    )
