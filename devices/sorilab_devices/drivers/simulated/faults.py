"""The faults that the simulated rig can have."""

import re
from typing import NamedTuple

from sorilab_projects.errors import SorilabError


class Fault(NamedTuple):
    """What a fault does, and the number after its colon: the usual one and the range."""

    effect: str
    usual: float = 0
    lowest: float = 0
    highest: float = 0


FAULTS = {
    "clipping": Fault("the subject is this many dB louder", 24, 0, 60),
    "quiet": Fault("the subject is this many dB quieter", 26, 0, 120),
    "cut-off": Fault("the subject is still making sound when the take ends"),
    "noise": Fault("the room is this many dB louder", 36, 0, 70),
    "no-carrier": Fault("the generator is off"),
    "weak-carrier": Fault("the carrier is this many dB weaker", 35, 0, 120),
    "off-frequency": Fault("the generator is this many hertz off", 300, -4000, 4000),
    "dead": Fault("this input has only the converter's noise", 3, 1, 5),
    "duplicate": Fault("this input is a copy of the one before", 3, 2, 5),
    "swapped": Fault("the cable of this input is swapped with the one before", 3, 2, 5),
    "gap": Fault("this many samples are lost, and the device says nothing", 1000, 1, 10**7),
    "overflow": Fault("this many samples are lost, and the device says so", 960, 1, 10**7),
    "dropout": Fault("this many samples are replaced by zeros", 960, 1, 10**7),
    "unplug": Fault("the device disappears this many seconds after the cue", 1, 0, 10**6),
    "hang": Fault("the device falls silent this many seconds after the cue", 1, 0, 10**6),
}


def parse_faults(text: str) -> dict[str, float]:
    """Each fault's number by its name, from text such as `gap:64, clipping`."""
    faults = {}
    for entry in filter(str.strip, re.split("[,;]", text)):
        name, _, number = (part.strip() for part in entry.lower().partition(":"))
        name = re.sub("[ _]", "-", name)
        if name not in FAULTS:
            raise SorilabError(f"There is no fault called '{name}'. Choose from: {', '.join(FAULTS)}.")
        fault = FAULTS[name]
        if number and not (
            re.fullmatch(r"[-+]?\d+(\.\d+)?", number) and fault.lowest <= float(number) <= fault.highest
        ):
            takes = f"a number from {fault.lowest:,} to {fault.highest:,}" if fault.highest else "no number"
            raise SorilabError(f"The fault '{name}' takes {takes}: {fault.effect}.")
        faults[name] = float(number) if number else fault.usual
    return faults
