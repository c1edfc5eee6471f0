"""Objective measures of a listening test's stimuli, to set beside its votes."""

from typing import NamedTuple

from sorilab_projects.records.base import Record


class Measured(NamedTuple):
    """A row of the table `measures`: one measure of one stimulus against its clean sentence.

    Attributes:
        stimulus: The id of the stimulus in the test's table `stimuli`.
        measure: The measure's key, such as `stoi`, which ends in its unit if it has one.
        value: NaN where it could not be taken.
        missing: Why not; empty where it was.
    """

    stimulus: str
    measure: str
    value: float
    missing: str = ""


class StimulusMeasures(Record):
    """The table `measures` of one version of a listening test, which `made_from` names."""

    KIND = "measures"
    OUTLIVES_SOURCES = True
