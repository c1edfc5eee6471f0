"""Sets Sorilab up in `.venv`, then opens the demo project. `python start.py test` runs all checks instead.

Any other arguments go to the `sorilab` command. This file needs only Python's standard library.
"""

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
OLDEST_PYTHON = (3, 11)

# What the wheels for Linux leave to the system, by Debian's package names. Those for Windows and macOS
# bring everything with them.
LIBRARIES = {
    "libportaudio2": "libportaudio.so.2",
    "libegl1": "libEGL.so.1",
    "libgl1": "libGL.so.1",
    "libglib2.0-0": "libglib-2.0.so.0",
    "libdbus-1-3": "libdbus-1.so.3",
    "libfontconfig1": "libfontconfig.so.1",
    "libxkbcommon-x11-0": "libxkbcommon-x11.so.0",
    "libx11-xcb1": "libX11-xcb.so.1",
    "libxcb-cursor0": "libxcb-cursor.so.0",
    "libxcb-icccm4": "libxcb-icccm.so.4",
    "libxcb-keysyms1": "libxcb-keysyms.so.1",
    "libxcb-randr0": "libxcb-randr.so.0",
    "libxcb-shape0": "libxcb-shape.so.0",
    "libxcb-xfixes0": "libxcb-xfixes.so.0",
}
PROGRAMS_FOR_TESTS = {
    "pulseaudio": "pulseaudio",
    "pulseaudio-utils": "pacat",
    "hdf5-tools": "h5dump",
    "git": "git",
}

CHECKS = (
    ("ruff", "check"),
    ("ruff", "format", "--check"),
    ("lint-imports",),
    ("mypy",),
    ("mypy", "--platform", "win32"),
    ("mypy", "--platform", "darwin"),
    ("pytest", "--numprocesses", "auto", "--maxprocesses", "4"),
)


def run(*command: object) -> int:
    return subprocess.run([str(part) for part in command], cwd=ROOT, check=False).returncode


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def has_korean_font() -> bool:
    lister = shutil.which("fc-list")
    return bool(lister and subprocess.run([lister, ":lang=ko"], capture_output=True, check=False).stdout)


def missing_packages(testing: bool) -> list[str]:
    missing = [package for package, library in LIBRARIES.items() if not loads(library)]
    if not has_korean_font():
        missing += ["fontconfig", "fonts-nanum"]
    if (
        not PYTHON.exists()
        and subprocess.run([sys.executable, "-c", "import ensurepip"], capture_output=True).returncode
    ):
        missing.append("python3-venv")
    if testing:
        missing += [package for package, program in PROGRAMS_FOR_TESTS.items() if not shutil.which(program)]
        if not any(Path("/usr").glob("lib*/**/alsa-lib/libasound_module_pcm_pulse.so")):
            missing.append("libasound2-plugins")
    return missing


def install_system_packages(testing: bool) -> None:
    """What cannot be installed is named, and the rest goes on: the command line needs none of it."""
    if sys.platform == "linux" and (missing := missing_packages(testing)):
        prefix = ["env"] if os.geteuid() == 0 else ["sudo"]
        if shutil.which("apt-get") and shutil.which(prefix[0]):
            print(f"Installing system packages: {' '.join(missing)}", flush=True)
            apt = (*prefix, "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq")
            run(*apt, "update")
            if run(*apt, "install", "--yes", "--no-install-recommends", *missing) == 0:
                return
        print(f"Please install these, or your system's equivalents of them: {' '.join(missing)}", flush=True)


def install_python_packages(testing: bool) -> None:
    extras = {"test", *(["pesq"] if shutil.which("cc") else [])} if testing else set()
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    wanted = {hashlib.sha256(recipe + bytes(ROOT)).hexdigest(), *extras}
    stamp = VENV / "installed.txt"
    if PYTHON.exists() and stamp.exists() and wanted <= set(stamp.read_text().split()):
        return
    print("Installing the pinned Python packages into .venv. The first time takes some minutes.", flush=True)
    target = f".[{','.join(sorted(extras))}]" if extras else "."
    if run(sys.executable, "-m", "venv", VENV) or run(
        PYTHON, "-m", "pip", "install", "--quiet", "--constraint", "constraints.txt", "--editable", target
    ):
        sys.exit("The installation failed; the lines above say why. Mend that, then run this again.")
    stamp.write_text("\n".join(wanted))


def run_checks() -> int:
    failed = []
    for program, *options in CHECKS:
        name = " ".join([program, *options])
        print(f"\n== {name}", flush=True)
        if run(PYTHON.with_name(program), *options):
            failed.append(name)
    if failed:
        print(f"\nFailed: {'; '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("Sorilab needs Python {}.{} or newer.".format(*OLDEST_PYTHON))
    testing = arguments == ["test"]
    install_system_packages(testing)
    install_python_packages(testing)
    if testing:
        return run_checks()
    return subprocess.run([PYTHON, "-m", "sorilab", *(arguments or ["demo"])], check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
