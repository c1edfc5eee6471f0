"""The commands about recording."""

from pathlib import Path

from cyclopts import App

import sorilab
from sorilab.cli.app import AsJson, ProjectPath, Repeatable, app
from sorilab.cli.output import notice, opened, print_json, print_table, terminal_progress
from sorilab.wording import counted, duration
from sorilab_projects import SorilabError

prompts = App(name="prompts", help="Import what subjects read.")
app.command(prompts)


@prompts.command(name="import")
def import_prompts(project: ProjectPath, file: Path, /) -> None:
    """Add a list of prompts, for sessions on the Record screen.

    Args:
        file: A text, CSV, xlsx or SpeechRecorder file.
    """
    with opened(project) as store:
        stored = sorilab.import_prompts(store, file)
    print(f"The list “{stored.name}” has {counted(stored.count, 'prompt')}.")


@app.command
def devices(*, as_json: AsJson = False) -> None:
    """List the devices that can be recorded from."""

    listing = sorilab.devices()
    notice(*listing.problems)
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
    option: Repeatable = None,
    mirror: Path | None = None,
    as_json: AsJson = False,
) -> None:
    """Record one take, with no window or question. An interrupted take is kept, and exits non-zero.

    Args:
        subject: The subject's pseudonym. A new one is added.
        device: A name from `sorilab devices`. By default, the rig's own.
        seconds: Record at least this long. By default, until Ctrl+C.
        rig: doppler, paper, microphone, a rig saved in the window, or a TOML file.
        host_api: Needed where several devices have one name, such as ASIO or WASAPI.
        text: What the subject says. It is stored with the take.
        option: A setting of the device, as NAME=VALUE. It may be repeated.
        mirror: A folder on a second disk that gets a copy.
    """

    if wrong := [setting for setting in option or () if "=" not in setting]:
        raise SorilabError(f"Write --option as NAME=VALUE, not '{wrong[0]}'.")
    options = dict(setting.split("=", 1) for setting in option or ())
    with opened(project) as store, terminal_progress("Recording") as progress:
        take = sorilab.record(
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
