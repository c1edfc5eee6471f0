"""A project's prompt lists, and the order in which a subject reads one."""

import hashlib
import json
from collections.abc import Sequence
from importlib.resources import as_file, files
from pathlib import Path

from sorilab.exchange.prompts import read_prompts
from sorilab.wording import unused_name
from sorilab_projects.project import Project
from sorilab_projects.records.prompts import Prompt, PromptList

SHIPPED_LISTS = ("english", "korean")


def import_prompts(project: Project, path: str | Path) -> PromptList:
    """Stores the prompts of a text, CSV, xlsx or SpeechRecorder file. The same list is stored once."""
    path = Path(path)
    prompts = read_prompts(path)
    digest = hashlib.sha256(json.dumps(prompts).encode()).hexdigest()
    stored = project.current(PromptList)
    if known := next((one for one in stored if one.digest == digest), None):
        return known
    name = unused_name(path.stem, {one.name for one in stored})
    return project.add(PromptList(name=name, count=len(prompts), digest=digest), tables={"prompts": prompts})


def shipped_prompts(project: Project, name: str) -> PromptList:
    """One of `SHIPPED_LISTS`, stored in the project so that a later Sorilab cannot change it."""
    with as_file(files("sorilab_resources") / "prompts" / f"{name}.txt") as path:
        return import_prompts(project, path)


def subject_seed(name: str) -> int:
    """Each subject has an order of their own, which is the same on every computer."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:4]) >> 1


def in_order(prompts: Sequence[Prompt], seed: int | None) -> list[Prompt]:
    """Shuffles by a hash, since no library promises the same random numbers in ten years."""
    if seed is None:
        return list(prompts)
    return sorted(prompts, key=lambda p: (p.section, hashlib.sha256(f"{seed}/{p.group}".encode()).digest()))
