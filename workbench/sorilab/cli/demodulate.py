"""`sorilab demodulate`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import sorilab
from sorilab.cli.app import AsJson, app
from sorilab.cli.output import print_json, print_table, terminal_progress


@app.command
def demodulate(
    source: Annotated[Path, Parameter(name="input")],
    target: Annotated[Path, Parameter(name="output")],
    /,
    *,
    carrier_hz: float | None = None,
    channels: Annotated[list[int] | None, Parameter(consume_multiple=True)] = None,
    as_json: AsJson = False,
) -> None:
    """Move an ultrasonic carrier to 1 kHz, and write each channel at 4 kHz.

    Args:
        source: A sound file with a continuous tone in it.
        target: The file to write.
        carrier_hz: Look for the carrier within 10 % of this, and not anywhere above 17 kHz.
        channels: Only these channels, counted from 1.
    """
    with terminal_progress("Demodulating") as progress:
        done = sorilab.demodulate(source, target, carrier_hz=carrier_hz, channels=channels, progress=progress)
    if as_json:
        print_json(done)
        return
    print(
        f"Wrote {done.path}. The carrier was at {done.carrier_hz:,.1f} Hz and drifted {done.drift_hz:.1f} Hz."
    )
    if done.simulated:
        print("The sound is simulated.")
    levels = zip(done.channels, done.levels_dbfs, strict=True)
    print_table([{"channel": channel, "carrier (dBFS)": level} for channel, level in levels])
