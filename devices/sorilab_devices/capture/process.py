"""The capture process. It outlives its parent only for as long as it takes to end the take safely."""

import os
import queue
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import IO

from sorilab_devices.capture.cutter import Cutter
from sorilab_devices.capture.messages import (
    Cover,
    Failed,
    Open,
    Opened,
    Quit,
    Start,
    Stop,
    receive,
    send,
)
from sorilab_devices.capture.ring import Ring
from sorilab_devices.capture.writer import Writer
from sorilab_devices.contract import Block, CarrierOutput, Device, Request, Stream
from sorilab_devices.discovery import find_device, listing_with, listings, open_device
from sorilab_projects.errors import SorilabError
from sorilab_projects.records.rigs import Rig

READ_TIMEOUT_S = 0.1
FIRST_BLOCK_WITHIN_S = 10.0
DEAD_AFTER_S = 1.5
CLOSE_WITHIN_S = 1.0

Tell = Callable[[object], None]


def main() -> None:
    # Ctrl+C reaches every process of a terminal. The parent decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tell = _teller()
    messages = receive(sys.stdin.buffer)
    first = next(messages, None)
    try:
        if isinstance(first, Open):
            _capture(first, _commands(messages), tell)
        else:
            for listing in listings():
                tell(listing)
    except Exception as error:
        tell(Failed(_explain(error)))
    os._exit(0)  # An orderly exit would close PortAudio again, which can hang.


def _teller() -> Tell:
    """Keeps standard output for messages: whatever a driver prints goes to standard error."""
    pipe: IO[bytes] = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    lock = threading.Lock()

    def tell(message: object) -> None:
        with lock:
            send(pipe, message)

    return tell


def _commands(messages: Iterator[object]) -> "queue.SimpleQueue[object]":
    commands: queue.SimpleQueue[object] = queue.SimpleQueue()

    def listen() -> None:
        for message in messages:
            commands.put(message)
        commands.put(Quit("Sorilab was ended during the take."))

    threading.Thread(target=listen, name="commands", daemon=True).start()
    return commands


def _capture(opening: Open, commands: "queue.SimpleQueue[object]", tell: Tell) -> None:
    rig = opening.rig
    ring = Ring(rig.rate_hz, len(rig.inputs))
    device = find_device(listing_with(rig.device), rig.device, rig.host_api)
    stream = open_device(device, _request(rig), rig.options)
    device = replace(device, simulated=device.simulated or stream.simulated)
    writer = Writer(opening.root, tell)
    cutter = Cutter(rig, stream, writer, tell)
    try:
        for count, block in enumerate(_blocks(device, stream, rig)):
            ring.write(block.samples)
            cutter.feed(block)
            if count == 0:
                tell(Opened(device, stream.reports_overflow, ring.name))
            if writer.failure:
                raise SorilabError(writer.failure)
            if not _obey(commands, cutter, stream):
                break
    except Exception as error:
        tell(Failed(_explain(error)))
        cutter.end(_explain(error))
    finally:
        writer.close()
        threading.Timer(CLOSE_WITHIN_S, os._exit, [0]).start()
        with suppress(Exception):
            stream.close()


def _request(rig: Rig) -> Request:
    output = (
        None if rig.carrier_output is None else CarrierOutput(rig.carrier_output - 1, rig.carrier_level_dbfs)
    )
    return Request(rig.rate_hz, max(rig.inputs), rig.carrier_hz if rig.receiver_inputs else None, output)


def _blocks(device: Device, stream: Stream, rig: Rig) -> Iterator[Block]:
    """The rig's channels. A dead device may say nothing at all, so its silence is an error.

    The silence is counted in reads, not by the clock: a computer that slept has a gap, not a dead device.
    """
    columns = [socket - 1 for socket in rig.inputs]
    patience_s = FIRST_BLOCK_WITHIN_S
    while patience_s > READ_TIMEOUT_S / 2:
        if (block := stream.read(READ_TIMEOUT_S)) is None:
            patience_s -= READ_TIMEOUT_S
        else:
            yield replace(block, samples=block.samples.take(columns, axis=1))
            patience_s = DEAD_AFTER_S
    raise SorilabError(f"'{device.name}' sends no samples. Check its cable, its power and its clock source.")


def _obey(commands: "queue.SimpleQueue[object]", cutter: Cutter, stream: Stream) -> bool:
    """Carries out the waiting commands, and says whether to go on."""
    while not cutter.rolling_out and not commands.empty():
        match commands.get():
            case Start() as start:
                cutter.start(start)
            case Stop():
                cutter.stop()
            case Cover(receiver):
                stream.cover(receiver)
            case Quit(reason):
                cutter.end(reason)
                return False
    return True


def _explain(error: Exception) -> str:
    return str(error) if isinstance(error, SorilabError) else f"The device failed: {error!r}"


if __name__ == "__main__":
    main()
