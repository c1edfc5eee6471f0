"""The Label screen beside Praat's editor: showing 10 s with a spectrogram, and showing the whole.

It needs Linux, `praat`, `Xvfb` and SORILAB_TEST_DATA. Each program runs in a process of its own, in a window
of the same size. A time is the CPU time of that process and of the display server, which does part of
Praat's drawing, from the request until both are idle. Every 10 s view is of sound not shown before.
Praat gets no labels, pitch or formants. It opens the rig as a LongSound, and the hour as a Sound, since
a LongSound shows no more than ten minutes at once.
"""

import os
import subprocess
import tempfile
import time
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median

import numpy as np
import soundfile
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from sorilab.gui.application import start_window
from sorilab.labelling.tiers import Label, Tier, speech_tier
from sorilab.labelling.versions import store_tier
from sorilab_devices.drivers.simulated.takes import simulate_take
from sorilab_projects import Project
from sorilab_projects.records.recordings import Channel, Recording
from tests.benchmarks.corpora import data
from tests.benchmarks.measuring import alone, apart, versus
from tests.benchmarks.watching import display, pause, watch

VIEW_S = 10
PLACES = (0.2, 0.35, 0.5, 0.65, 0.8)
WINDOW = (1366, 720)
OPENERS = {"rig": "Open long sound file", "hour": "Read from file"}


def make_case(case, seconds, folder):
    """Writes the same sound as sound.wav and as a project."""
    if case == "rig":
        pieces = [simulate_take("The quick brown fox jumps over the dog.", seed=n).samples for n in range(3)]
        rate_hz, encoding = 192_000, "PCM_24"
        pieces = [piece & ~np.int32(255) for piece in pieces]
    else:
        files = sorted(data().glob("speech/train/*/*.flac"))
        pieces = [soundfile.read(path, dtype="int16", always_2d=True)[0] for path in files]
        rate_hz, encoding = 16_000, "PCM_16"
    channels = [Channel(name="microphone")]
    channels += [Channel(name=f"Doppler {n}", sensor="ultrasonic") for n in range(1, pieces[0].shape[1])]

    def blocks(file):
        left = seconds * rate_hz
        for piece in cycle(pieces):
            file.write(piece[:left])
            yield piece[:left]
            if (left := left - len(piece)) <= 0:
                return

    with Project.create(folder / "project") as project:
        with soundfile.SoundFile(folder / "sound.wav", "w", rate_hz, len(channels), encoding) as file:
            record = Recording(name=case, rate_hz=rate_hz, channels=channels, encoding=encoding)
            recording = project.add(record, sound=blocks(file))
        rng = np.random.default_rng(0)
        count = 5000 * seconds // 3600
        cuts = np.sort(rng.choice(np.arange(1, seconds * 100), count - 1, replace=False))
        speech = np.searchsorted(cuts, np.arange(seconds * 100), "right") % 2 == 1
        probability = np.convolve(speech, np.ones(7) / 7, "same")
        store_tier(
            project, recording, speech_tier(speech), origin="automatic", labeller="x", probability=probability
        )
        edges = (np.r_[0, cuts, seconds * 100] * rate_hz // 100).tolist()
        words = tuple(Label(edges[n], edges[n + 1], f"word {n}") for n in range(count))
        store_tier(project, recording, Tier("words", "interval", words), origin="imported", labeller="x")


def peak_mb(pid):
    status = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def cpu_s(*pids):
    tasks = (task for pid in pids for task in Path(f"/proc/{pid}/task").glob("*/schedstat"))
    return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9


def cpu_when_idle(*pids):
    last = -1.0
    while (now := cpu_s(*pids)) - last > 0.0005:
        last = now
        time.sleep(0.5)
    return now


def time_praat(folder, seconds, opener, server):
    # With a home of its own, `--send` reaches this Praat and no other.
    environment = os.environ | {"HOME": str(folder), "NO_AT_BRIDGE": "1"}
    (folder / ".praat-dir").mkdir(exist_ok=True)
    sizes = zip(("Width", "Height"), WINDOW, strict=True)
    (folder / ".praat-dir" / "prefs5").write_text(
        "".join(f"FunctionEditor.shell{a}: {b}\n" for a, b in sizes)
    )
    script, done = folder / "step.praat", folder / "done"
    quiet = {"env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

    def write(*lines):
        done.unlink(missing_ok=True)
        script.write_text("\n".join([*lines, f'writeFile: "{done}", "done"', ""]))

    def wait():
        deadline = time.monotonic() + 300
        while not done.exists():
            assert praat.poll() is None, "Praat has ended"
            assert time.monotonic() < deadline, "Praat did not finish its script"
            time.sleep(0.1)
        return cpu_when_idle(praat.pid, server)

    def send(*lines):
        before = cpu_s(praat.pid, server)
        write(*lines)
        subprocess.run(["praat", "--send", script], check=True, **quiet)
        return wait() - before

    def in_editor(line):
        return send("editor: 1", line, "endeditor") - idle

    write()
    praat = subprocess.Popen(["praat", "--new-send", script], **quiet)
    try:
        wait()
        idle = median(send() for _ in range(3))
        send(f'{opener}: "{folder / "sound.wav"}"', "View" if "long" in opener else "View & Edit")
        in_editor(f'Show analyses: "yes", "no", "no", "no", "no", {VIEW_S + 0.1}')
        opening = cpu_s(praat.pid)
        views = [in_editor(f"Zoom: {place * seconds}, {place * seconds + VIEW_S}") for place in PLACES]
        wholes = [(in_editor("Zoom: 0, 1"), in_editor("Show all"))[1] for _ in range(3)]
        return {"open": opening, "view": median(views), "whole": median(wholes), "mb": peak_mb(praat.pid)}
    finally:
        praat.kill()
        praat.wait()


def time_sorilab(folder, server):
    """Runs in the measured process."""
    window = start_window(Project.open(folder / "project"))
    application = QApplication.instance()
    watch(window, partial(window.go_to, "label"))
    figures = {"open": time.process_time()}
    pause(window, 3)  # The memory counts the other screens, which are imported meanwhile.
    editor = window.screens["label"].editor
    canvas = editor.canvas

    def timed(action):
        before = time.process_time() + cpu_s(server)
        action()
        while canvas.pictures.waiting:
            application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        application.processEvents()
        time.sleep(0.1)
        application.processEvents()
        return time.process_time() + cpu_s(server) - before

    def show(start_s, stop_s):
        rate_hz = canvas.view.rate_hz
        return timed(lambda: canvas.show_view(canvas.view.showing(start_s * rate_hz, stop_s * rate_hz)))

    def views(shift_s):
        times = [show(place * seconds + shift_s, place * seconds + shift_s + VIEW_S) for place in PLACES]
        assert not any(isinstance(picture, str) for picture in canvas.pictures.ready.values())
        return median(times)

    seconds = canvas.view.samples / canvas.view.rate_hz
    figures["view"] = views(0)
    figures["pan"] = median(
        timed(lambda: canvas.show_view(canvas.view.panned(canvas.view.span / 50))) for _ in range(20)
    )
    editor.desk.select(canvas.view.start + canvas.view.span / 2)
    figures["edit"] = median(timed(editor.keys.actions["flip"].trigger) for _ in range(20))
    if canvas.doppler_column is not None:
        canvas.doppler_column = None
        figures["plain view"] = views(3 * VIEW_S)
    figures["whole"] = median((show(0, 1), show(0, seconds))[1] for _ in range(3))
    figures["mb"] = peak_mb(os.getpid())
    window.close()
    return figures


def compare(case, seconds, title, *, faster=None, smaller=None):
    with tempfile.TemporaryDirectory() as scratch, display() as server:
        make_case(case, seconds, Path(scratch))
        theirs = time_praat(Path(scratch), seconds, OPENERS[case], server)
        os.environ["OMP_NUM_THREADS"] = "1"
        ours = apart(time_sorilab, Path(scratch), server)
    yield versus(f"{title}: start and open", ours["open"], "Praat", theirs["open"])
    for name, work in (
        ("view", "10 s"),
        ("plain view", "10 s without the Doppler lane"),
        ("whole", "the whole"),
    ):
        if name in ours:
            yield versus(f"Show {work}", ours[name], "Praat", theirs[name.split()[-1]], at_least=faster)
    yield alone("Pan", ours["pan"], "s")
    yield alone("Edit a label, and store it", ours["edit"], "s")
    yield versus("Peak memory", ours["mb"], "Praat", theirs["mb"], "MB", at_least=smaller)


def views():
    yield from compare("rig", 600, "**10 min of 5 × 192 kHz** (simulated)", faster=30, smaller=4)
    yield from compare("hour", 3600, "**An hour at 16 kHz**", faster=3, smaller=2)


def ten_hours():
    yield from compare("hour", 36_000, "**Ten hours at 16 kHz**")
