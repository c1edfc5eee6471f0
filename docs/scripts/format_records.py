"""Writes docs/format-records.md from the records' docstrings: `python docs/scripts/format_records.py`."""

import importlib
import inspect
import pkgutil
from pathlib import Path

from docstring_parser import DocstringStyle, parse

from sorilab_projects import records

PAGE = Path(__file__).resolve().parent.parent / "format-records.md"
HEAD = """# The records of a project

The fields of each kind of record in [the format](format.md), with the objects nested in them and the rows
of their tables. `docs/scripts/format_records.py` makes this page from `sorilab_projects/records`.
"""


def stored_classes():
    names = sorted(
        (module.name for module in pkgutil.iter_modules(records.__path__)), key=lambda name: name != "base"
    )
    for name in names:
        module = importlib.import_module(f"{records.__name__}.{name}")
        for value in vars(module).values():
            if inspect.isclass(value) and value.__module__ == module.__name__ and own_fields(value):
                yield value


def own_fields(kind):
    fields = getattr(kind, "_fields", None) or getattr(kind, "model_fields", ())
    return [name for name in inspect.get_annotations(kind) if name in fields]


def section(kind):
    text = parse(inspect.getdoc(kind), DocstringStyle.GOOGLE)
    title = f"## Kind `{kind.KIND}`" if "KIND" in vars(kind) else f"### {kind.__name__}"
    lines = [title, "", "\n\n".join(filter(None, [text.short_description, text.long_description]))]
    if bases := [
        base.__name__ for base in kind.__mro__[1:] if own_fields(base) and base.__name__ != "Record"
    ]:
        lines[-1] += f" It also has the fields of {' and '.join(bases)}."
    meanings = {entry.arg_name: " ".join(entry.description.split()) for entry in text.params}
    if meanings:
        lines += ["", "| Name | Meaning |", "| --- | --- |"]
        lines += [f"| `{name}` | {meaning.replace('|', '/')} |" for name, meaning in meanings.items()]
    if others := [name for name in own_fields(kind) if name not in meanings]:
        lines += [
            "",
            f"{'Other fields' if meanings else 'Fields'}: {', '.join(f'`{name}`' for name in others)}.",
        ]
    return "\n".join(lines) + "\n"


def page():
    return "\n".join([HEAD, *map(section, stored_classes())])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
