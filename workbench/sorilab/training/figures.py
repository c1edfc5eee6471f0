"""Figures as a record stores them: labels in its fields, and values in its arrays."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sorilab.training.contract import Curve, Figure, Picture
from sorilab_projects import Project
from sorilab_projects.records.models import Model, Plot, Result


def storable(figures: Sequence[Figure]) -> tuple[tuple[Plot, ...], dict[str, NDArray[np.floating]]]:
    plots, arrays = [], {}
    for number, (title, x_label, y_label, curves, picture) in enumerate(figures):
        for place, curve in enumerate(curves):
            arrays[f"figures/{number}/{place}/x"] = np.asarray(curve.x, float)
            arrays[f"figures/{number}/{place}/y"] = np.asarray(curve.y, float)
        if picture:
            arrays[f"figures/{number}/picture"] = picture.values
        names = tuple(curve.name for curve in curves)
        size = (picture.width, picture.height) if picture else None
        plots.append(Plot(title=title, x_label=x_label, y_label=y_label, curves=names, picture=size))
    return tuple(plots), arrays


def marked(figures: Sequence[Figure], *, simulated: bool) -> list[Figure]:
    """The mark is in the title, so that it stays with an exported picture."""
    return [figure._replace(title=figure.title + " (simulated)" * simulated) for figure in figures]


def stored_figures(project: Project, record: Model | Result) -> list[Figure]:
    wanted = [f"figures/{number}/picture" for number in range(len(record.figures))]
    for number, plot in enumerate(record.figures):
        wanted += [f"figures/{number}/{place}/{axis}" for place in range(len(plot.curves)) for axis in "xy"]
    arrays = project.arrays(record, wanted)
    figures = [
        Figure(
            plot.title,
            plot.x_label,
            plot.y_label,
            [
                Curve(name, arrays[f"figures/{number}/{place}/x"], arrays[f"figures/{number}/{place}/y"])
                for place, name in enumerate(plot.curves)
            ],
            Picture(arrays[f"figures/{number}/picture"], *plot.picture) if plot.picture else None,
        )
        for number, plot in enumerate(record.figures)
    ]
    return marked(figures, simulated=record.simulated)
