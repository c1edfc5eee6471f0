"""`sorilab devices` and `sorilab record`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from sorilab.cli.app import AsJson, ProjectPath, app
from sorilab.cli.output import notice, opened, print_json, print_table, terminal_progress
from sorilab.wording import duration
from sorilab_projects import SorilabError


@app.command
def devices(*, as_json: AsJson = False) -> None:
    """List the devices that can be recorded from."""
    from sorilab.recording import takes

    listing = takes.devices()
    for problem in listing.problems:
        notice(problem)
    if as_json:
        print_json(listing.devices)
        return
    print_table(
        [
            {
                "name": device.name,
                "kind": device.driver,
                "host API": device.host_api,
                "inputs": device.inputs,
                "outputs": device.outputs,
                "note": device.unusable or ("the system's default" if device.preferred else ""),
            }
            for device in listing.devices
        ]
    )


@app.command
def record(
    project: ProjectPath,
    *,
    subject: str,
    device: str = "",
    seconds: float | None = None,
    rig: str = "doppler",
    host_api: str = "",
    text: str = "",
    option: Annotated[list[str] | None, Parameter(consume_multiple=False)] = None,
    mirror: Path | None = None,
    as_json: AsJson = False,
) -> None:
    """Record one take, with no window or question. An interrupted take is kept, and exits non-zero.

    Parameters
    ----------
    subject
        The subject's pseudonym. A new one is added.
    device
        A name from `sorilab devices`. By default, the rig's own.
    seconds
        Record at least this long. By default, until Ctrl+C.
    rig
        doppler, paper, microphone, a rig saved in the window, or a TOML file.
    host_api
        Needed where several devices have one name, such as ASIO or WASAPI.
    text
        What the subject says. It is stored with the take.
    option
        A setting of the device, as NAME=VALUE. It may be repeated.
    mirror
        A folder on a second disk that gets a copy.
    """
    from sorilab.recording import takes

    if wrong := [setting for setting in option or () if "=" not in setting]:
        raise SorilabError(f"Write --option as NAME=VALUE, not '{wrong[0]}'.")
    options = dict(setting.split("=", 1) for setting in option or ())
    with opened(project) as store, terminal_progress("Recording") as progress:
        take = takes.record(
            store,
            subject,
            device,
            seconds,
            rig=rig,
            host_api=host_api,
            text=text,
            options=options,
            mirror=mirror,
            progress=progress,
        )
    check = take.take.check if take.take else None
    for finding in check.findings if check else ():
        notice(f"{finding.flag}: {finding.message}")
    if as_json:
        fields = take.model_dump(include={"name", "rate_hz", "samples", "flags", "simulated"})
        print_json(fields | {"id": take.key, "channels": len(take.channels), "check": check})
    else:
        notes = [
            duration(take.duration_s),
            *(["simulated"] if take.simulated else []),
            *(take.flags or ["good"]),
        ]
        print(f"{take.name}: {', '.join(notes)}")
