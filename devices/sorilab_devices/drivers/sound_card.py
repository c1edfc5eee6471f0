"""Sound cards, through PortAudio."""

import queue
import time
from collections.abc import Iterator
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from sorilab_devices.contract import FULL_SCALE, Block, Device, Driver, Options, Request, Stream
from sorilab_devices.pacing import block_samples
from sorilab_devices.portaudio import portaudio
from sorilab_projects.errors import SorilabError

NAME = "sound card"
# The depth of the driver's buffer: how long the computer may stall before samples are lost.
LATENCY_S = 0.5
FADE_IN_S = 0.05

# Both pass through the Windows mixer, which cuts to 16 bits and may resample so that the carrier is gone.
MIXED_HOST_APIS = ("MME", "Windows DirectSound")
SILENT_ON_OVERFLOW = ("Windows WASAPI", "ASIO")


class _Status(Protocol):
    input_overflow: bool


def carrier_blocks(request: Request, level_dbfs: float, samples: int) -> Iterator[NDArray[np.int32]]:
    """An endless sine, faded in because a step would be heard as a click."""
    assert request.carrier_hz is not None
    amplitude = FULL_SCALE * 10 ** (level_dbfs / 20)
    index = np.arange(samples)
    while True:
        fade = np.minimum(index / (FADE_IN_S * request.rate_hz), 1.0)
        cycles = index * request.carrier_hz % request.rate_hz / request.rate_hz
        yield (amplitude * fade * np.sin(2 * np.pi * cycles)).astype(np.int32)
        index = index + samples


class SoundCardStream(Stream):
    """PortAudio's thread only copies each block into a queue, and `read` takes it from there."""

    def __init__(self, device: Device, request: Request, options: Options) -> None:
        sounddevice = portaudio()
        self.reports_overflow = device.host_api not in SILENT_ON_OVERFLOW
        self._name = device.name
        self._blocks: queue.SimpleQueue[Block] = queue.SimpleQueue()
        size = block_samples(request.rate_hz)
        common = {
            "device": _inputs()[device],
            "samplerate": request.rate_hz,
            "blocksize": size,
            "dtype": "int32",
            "latency": LATENCY_S,
            "dither_off": True,
            "extra_settings": _without_conversion(device.host_api),
        }
        try:
            if request.carrier_output is None:
                self._stream = sounddevice.InputStream(channels=request.inputs, callback=self._take, **common)
            else:
                self._output = request.carrier_output.output
                self._carrier = carrier_blocks(request, request.carrier_output.level_dbfs, size)
                channels = (request.inputs, self._output + 1)
                self._stream = sounddevice.Stream(channels=channels, callback=self._take_and_send, **common)
            if round(self._stream.samplerate) != request.rate_hz:
                raise sounddevice.PortAudioError(f"it runs at {self._stream.samplerate:.0f} Hz")
            self._stream.start()
        except sounddevice.PortAudioError as error:
            raise SorilabError(
                f"'{device.name}' refuses {request.inputs} inputs at {request.rate_hz} Hz ({error}). Set "
                "that rate in the interface's own control panel, and close other programs that use it."
            ) from error

    def read(self, timeout_s: float) -> Block | None:
        try:
            return self._blocks.get(timeout=timeout_s)
        except queue.Empty:
            if not self._stream.active:
                raise SorilabError(f"'{self._name}' has stopped. Check its cable and power.") from None
            return None

    def close(self) -> None:
        self._stream.abort()
        self._stream.close()

    def _take(self, samples: NDArray[np.int32], count: int, times: object, status: _Status) -> None:
        self._blocks.put(Block(samples.copy(), time.perf_counter(), status.input_overflow))

    def _take_and_send(
        self, samples: NDArray[np.int32], out: NDArray[np.int32], count: int, times: object, status: _Status
    ) -> None:
        self._take(samples, count, times, status)
        out.fill(0)
        out[:, self._output] = next(self._carrier)


def _without_conversion(host_api: str) -> object:
    """The settings under which the system gives the converter's own samples, or fails."""
    if host_api == "Windows WASAPI":
        return portaudio().WasapiSettings(exclusive=True, auto_convert=False)
    if host_api == "Core Audio":
        return portaudio().CoreAudioSettings(change_device_parameters=True, fail_if_conversion_required=True)
    return None


def _inputs() -> dict[Device, int]:
    """Each device that has inputs, with PortAudio's index for it."""
    sounddevice = portaudio()
    host_apis = sounddevice.query_hostapis()
    found: dict[Device, int] = {}
    names: list[tuple[str, str]] = []
    for info in sounddevice.query_devices():
        if info["max_input_channels"] < 1:
            continue
        host_api = host_apis[info["hostapi"]]
        names.append((info["name"], host_api["name"]))
        twins = names.count(names[-1])
        mixed = host_api["name"] in MIXED_HOST_APIS
        device = Device(
            name=info["name"] if twins == 1 else f"{info['name']} #{twins}",
            driver=NAME,
            inputs=info["max_input_channels"],
            outputs=info["max_output_channels"],
            host_api=host_api["name"],
            preferred=info["index"] == host_api["default_input_device"] and not mixed,
            unusable=f"{host_api['name']} changes the samples. Choose ASIO or WASAPI." if mixed else "",
        )
        found[device] = info["index"]
    return found


def _devices() -> list[Device]:
    if not (found := _inputs()):
        raise SorilabError("This computer has no sound input. Plug in the interface and switch it on.")
    return list(found)


DRIVER = Driver(NAME, Options, _devices, SoundCardStream)
