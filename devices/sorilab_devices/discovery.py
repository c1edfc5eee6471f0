"""Finding the device plugins, and one device among all that they offer."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import entry_points
from typing import Any

from pydantic import ValidationError

from sorilab_devices import drivers as bundled
from sorilab_devices.contract import Device, Driver, Options, Request, Stream
from sorilab_devices.drivers import sound_card
from sorilab_projects.errors import SorilabError

ENTRY_POINT_GROUP = "sorilab.devices"

AnyDriver = Driver[Any]  # each driver has an options class of its own


@dataclass(frozen=True)
class Listing:
    """The devices that can be recorded from, and why some kinds of device offer none."""

    devices: tuple[Device, ...]
    problems: tuple[str, ...]
    complete: bool = True


def load_drivers() -> tuple[dict[str, AnyDriver], list[str]]:
    """The drivers by name, and a message for each plugin that is broken."""
    drivers: dict[str, AnyDriver] = {}
    problems = []
    for name, load in _plugins():
        try:
            driver = load()
            if not isinstance(driver, Driver):
                raise TypeError("it is not a Driver")
            if drivers.setdefault(driver.name, driver) is not driver:
                raise ValueError(f"another plugin is called {driver.name}")
        except Exception as error:
            problems.append(f"The device plugin {name} could not be loaded: {error}")
    return drivers, problems


def listings() -> Iterator[Listing]:
    """All that is known after each driver has been asked.

    Starting PortAudio can crash or hang, so sound cards come last, and only the capture process asks.
    """
    drivers, problems = load_drivers()
    devices: list[Device] = []
    for driver in sorted(drivers.values(), key=lambda driver: driver is sound_card.DRIVER):
        try:
            devices[:0] = driver.devices()
        except SorilabError as error:
            problems.append(str(error))
        except Exception as error:
            problems.append(f"The device plugin {driver.name} could not list its devices: {error}")
        yield Listing(tuple(devices), tuple(problems), complete=driver is sound_card.DRIVER)


def listing_with(name: str) -> Listing:
    """Asks no further than the first driver that has a device of this name."""
    return next(
        listing
        for listing in listings()
        if listing.complete or any(device.name.casefold() == name.casefold() for device in listing.devices)
    )


def find_device(listing: Listing, name: str, host_api: str = "") -> Device:
    """The one device of that name. A similar name is another device, and is never taken instead."""
    named = [
        device
        for device in listing.devices
        if device.name.casefold() == name.casefold() and host_api.casefold() in device.host_api.casefold()
    ]
    if not named:
        asked = f"'{name}' on {host_api}" if host_api else f"'{name}'"
        missing = f"There is no device called {asked}." if name else "No device is chosen."
        choices = f"Choose one of: {_names(listing.devices)}."
        raise SorilabError(" ".join([missing, *listing.problems, choices]))
    usable = [device for device in named if not device.unusable]
    if not usable:
        raise SorilabError(named[0].unusable)
    if len(usable) > 1:
        raise SorilabError(f"Several devices are called '{name}'. Name the host API too: {_names(usable)}.")
    return usable[0]


def open_device(device: Device, request: Request, options: Mapping[str, object]) -> Stream:
    """Opens exactly what is requested, or refuses."""
    if request.inputs > device.inputs:
        raise SorilabError(
            f"The rig needs {request.inputs} inputs, but '{device.name}' has {device.inputs}. Choose "
            "another device, or the microphone-only rig. On Windows, often only ASIO offers every input."
        )
    if request.carrier_output and request.carrier_output.output >= device.outputs:
        raise SorilabError(
            f"The rig sends the carrier from output {request.carrier_output.output + 1}, but "
            f"'{device.name}' has {device.outputs} outputs. Change the output, or use an outside generator."
        )
    driver = load_drivers()[0][device.driver]
    return driver.open(device, request, _checked_options(driver, options))


def _checked_options(driver: AnyDriver, options: Mapping[str, object]) -> Options:
    kind: type[Options] = driver.options
    try:
        return kind.model_validate(options)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise SorilabError(
            f"The device option '{where}' is wrong: {first['msg']}. "
            f"The options of {driver.name} are: {', '.join(kind.model_fields) or 'none'}."
        ) from error


def _plugins() -> Iterator[tuple[str, Callable[[], object]]]:
    for module in pkgutil.iter_modules(bundled.__path__):
        yield module.name, partial(_bundled_driver, module)
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        yield entry.name, entry.load


def _bundled_driver(module: pkgutil.ModuleInfo) -> object:
    name = f"{bundled.__name__}.{module.name}"
    return importlib.import_module(f"{name}.driver" if module.ispkg else name).DRIVER


def _names(devices: Sequence[Device]) -> str:
    return ", ".join(f"'{d.name}' ({d.host_api})" if d.host_api else f"'{d.name}'" for d in devices)
