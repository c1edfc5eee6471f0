"""A sound card made of a private PulseAudio server, which the real PortAudio reaches through ALSA.

`rig` records what is fed or played to `rigout` (five channels at 192 kHz), bit for bit. `speakers`, which is
also the default device, is a stereo loop at 48 kHz: what is played there can be recorded from it.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RIG_CHANNELS = "front-left,front-right,rear-left,rear-right,front-center"
SINKS = {
    "rig": f"rate=192000 channels=5 format=s32le channel_map={RIG_CHANNELS}",
    "speakers": "rate=48000 channels=2 format=float32le",
}
ALSA_DEVICES = """
pcm.rig { type pulse device "rig.monitor" }
pcm.rigout { type pulse device "rig" }
pcm.speakers {
    type asym
    playback.pcm { type pulse device "speakers" }
    capture.pcm { type pulse device "speakers.monitor" }
}
pcm.!default speakers
"""


class VirtualCard:
    @staticmethod
    def available():
        return sys.platform == "linux" and all(map(shutil.which, ("pulseaudio", "pacat")))

    def __enter__(self):
        # A socket's path must be short, which pytest's folders are not.
        self.folder = Path(tempfile.mkdtemp(prefix="card"))
        (self.folder / "alsa.conf").write_text(ALSA_DEVICES)
        self._socket = self.folder / "socket"
        # With ALSA's own configuration left out, no real card is listed or played to.
        self.environment = {
            "ALSA_CONFIG_PATH": str(self.folder / "alsa.conf"),
            "PULSE_SERVER": f"unix:{self._socket}",
            "JACK_NO_START_SERVER": "1",
        }
        self._clients = []
        self._start()
        return self

    def __exit__(self, *exception):
        self._stop_clients()
        self.unplug()
        shutil.rmtree(self.folder, ignore_errors=True)

    def feed(self, samples):
        """Starts sending (samples, 5) of int32 into `rig`, in real time. Returns the sending process."""
        path = self.folder / f"feed{len(self._clients)}.raw"
        samples.astype("<i4").tofile(path)
        return self.pacat("-d", "rig", "--rate=192000", "--channels=5", "--format=s32le", path)

    def pacat(self, *arguments, **options):
        command = ["pacat", "--raw", "--no-remap", "--no-remix", "--latency-msec=500", *map(str, arguments)]
        client = subprocess.Popen(
            command, env=self._server_environment(), stderr=subprocess.DEVNULL, **options
        )
        self._clients.append(client)
        return client

    def unplug(self):
        self.server.kill()
        self.server.wait()

    def hang(self):
        self.server.send_signal(signal.SIGSTOP)
        self._hung = True

    def reset(self):
        """Silences the card, and plugs it in again if it was unplugged or hung."""
        self._stop_clients()
        if self._hung or self.server.poll() is not None:
            self.unplug()
            self._start()

    def _start(self):
        self._hung = False
        self._socket.unlink(missing_ok=True)
        modules = [f"module-null-sink sink_name={name} norewinds=1 {form}" for name, form in SINKS.items()]
        modules.append(f"module-native-protocol-unix socket={self._socket} auth-anonymous=1")
        options = "-n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --realtime=no --high-priority=no"
        self.server = subprocess.Popen(
            ["pulseaudio", *options.split(), *(f"--load={module}" for module in modules)],
            env=self._server_environment(),
            stderr=subprocess.DEVNULL,
        )
        while not self._socket.exists():
            assert self.server.poll() is None, "PulseAudio did not start"
            time.sleep(0.02)

    def _stop_clients(self):
        for client in self._clients:
            client.kill()
            client.wait()
        self._clients.clear()

    def _server_environment(self):
        return os.environ | self.environment | {"HOME": str(self.folder), "XDG_RUNTIME_DIR": str(self.folder)}
