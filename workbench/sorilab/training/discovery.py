"""Finding method plugins: the bundled ones in their package, outside ones through entry points."""

import importlib
import pkgutil
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import NamedTuple

from sorilab.training.contract import AnyEngine, AnyMethod, Method
from sorilab_projects.errors import SorilabError

BUNDLED_PACKAGE = "sorilab_plugins"
ENTRY_POINT_GROUP = "sorilab.methods"


class Plugins(NamedTuple):
    """The methods by name, and for each plugin that did not load, a sentence that says why."""

    methods: dict[str, AnyMethod]
    problems: list[str]


@cache
def list_methods() -> Plugins:
    """Reads every plugin's description, without its engine. A broken one does not stop the others."""
    bundled = [
        EntryPoint(module.name, f"{BUNDLED_PACKAGE}.{module.name}.plugin:METHOD", ENTRY_POINT_GROUP)
        for module in pkgutil.iter_modules(importlib.import_module(BUNDLED_PACKAGE).__path__)
    ]
    found = Plugins({}, [])
    for point in (*bundled, *entry_points(group=ENTRY_POINT_GROUP)):
        try:
            method = point.load()
            if not isinstance(method, Method):
                raise TypeError(f"{point.value} is not a Method")
            if method.name in found.methods:
                raise ValueError(f"another plugin is already called '{method.name}'")
        except Exception as error:
            found.problems.append(f"The plugin '{point.name}' did not load: {error}")
        else:
            found.methods[method.name] = method
    return found


def find_method(name: str) -> AnyMethod:
    methods, problems = list_methods()
    if name not in methods:
        choices = f"No method is called '{name}'. Installed methods: {', '.join(methods)}."
        raise SorilabError(" ".join([choices, *problems]))
    return methods[name]


def built_in_models() -> dict[str, AnyMethod]:
    """The names of the models that ship with plugins, each with its method."""
    return {name: method for method in list_methods().methods.values() for name in method.built_in}


def built_in_engine(name: str) -> AnyEngine:
    return built_in_models()[name].built_in[name]()
