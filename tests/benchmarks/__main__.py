"""Runs every benchmark, or those that are named: `python -m tests.benchmarks [NAME...]`."""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def main(names):
    scripts = (
        path for path in sorted(HERE.glob("[!_]*.py")) if '"__main__"' in path.read_text(encoding="utf-8")
    )
    failed = []
    for name in names or [path.stem for path in scripts]:
        print(f"\n## {name}\n", flush=True)
        if subprocess.run([sys.executable, "-m", f"{__package__}.{name}"], check=False).returncode:
            failed.append(name)
    return f"Failed: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
