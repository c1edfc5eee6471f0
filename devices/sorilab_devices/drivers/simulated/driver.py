"""The simulated rig as a device plugin."""

from sorilab_devices.contract import Device, Driver, Request, Stream
from sorilab_devices.drivers.simulated.options import SimulatedOptions

NAME = "simulated"


def _devices() -> list[Device]:
    return [Device(NAME, NAME, inputs=5, outputs=2, simulated=True)]


def _open(device: Device, request: Request, options: SimulatedOptions) -> Stream:
    from sorilab_devices.drivers.simulated.stream import SimulatedStream

    return SimulatedStream(request, options)


DRIVER = Driver(NAME, SimulatedOptions, _devices, _open)
