"""ELAN's annotation files, whose times are whole milliseconds from zero."""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count, pairwise
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from sorilab.exchange.labels.tracks import LabelFile, Labelled, Mark, Span, Track, checked, without_overlaps
from sorilab.exchange.text import read_text
from sorilab.wording import counted
from sorilab_projects.errors import SorilabError

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_elan(path: Path) -> LabelFile:
    """Annotations with no times of their own share their parent's time evenly, as ELAN draws them."""
    try:
        root = ElementTree.fromstring(read_text(path).lstrip())
    except ElementTree.ParseError as error:
        raise SorilabError(f"{path.name} is damaged or is no ELAN file: {error}.") from error
    header = root.find("HEADER")
    if root.tag != "ANNOTATION_DOCUMENT" or header is None:
        raise SorilabError(f"{path.name} is XML, but no ELAN annotation file.")
    if (unit := header.get("TIME_UNITS", "milliseconds")) != "milliseconds":
        raise SorilabError(f"{path.name} counts time in {unit}. Save it again with a current ELAN.")
    notes: list[str] = []
    try:
        origin_ms = _origin_ms(header, notes)
        spans = _aligned_spans(root, notes)
        _add_referring_spans(root, spans, notes)
        tracks = []
        for tier in root.iter("TIER"):
            marks = []
            for annotation in tier.iterfind("ANNOTATION/*"):
                name = annotation.attrib["ANNOTATION_ID"]
                start, end = ((time + origin_ms) / 1000 for time in spans[name])
                mark = Mark(start, end, annotation.findtext("ANNOTATION_VALUE", ""))
                marks.append(checked(mark, path, f"annotation {name}"))
            tracks.append(Track(tier.attrib["TIER_ID"], marks))
    except KeyError as error:
        raise SorilabError(f"{path.name} is damaged: {error} is missing or has no time.") from error
    except ValueError as error:
        raise SorilabError(f"{path.name} is damaged: one of its times is no number.") from error
    return LabelFile(tracks, notes=notes)


def _origin_ms(header: Element, notes: list[str]) -> float:
    """Where the annotations' zero lies in the sound, which differs once media are synchronised."""
    media = sorted(header.iter("MEDIA_DESCRIPTOR"), key=lambda one: "audio" not in one.get("MIME_TYPE", ""))
    origin_ms = float(media[0].get("TIME_ORIGIN", 0)) if media else 0.0
    if origin_ms:
        notes.append(
            f"The file's sound has a time origin of {origin_ms:g} ms, which is added to every label."
        )
    return origin_ms


def _aligned_spans(root: Element, notes: list[str]) -> dict[str, Span]:
    """By annotation id, in ms. A chain of slots without times is spread between its two ends."""
    slots = [slot.attrib for slot in root.iter("TIME_SLOT")]
    times = {slot["TIME_SLOT_ID"]: float(slot["TIME_VALUE"]) for slot in slots if "TIME_VALUE" in slot}
    if untimed := len(slots) - len(times):
        notes.append(
            f"{counted(untimed, 'time slot')} had no time, and are spread evenly between the others."
        )
    spans: dict[str, Span] = {}
    for tier in _parents_first(root):
        ends = {
            one.attrib["ANNOTATION_ID"]: (one.attrib["TIME_SLOT_REF1"], one.attrib["TIME_SLOT_REF2"])
            for one in tier.iter("ALIGNABLE_ANNOTATION")
        }
        following = dict(ends.values())
        for first in [slot for slot in following if slot in times]:
            chain = [first, following.pop(first)]
            while chain[-1] not in times:
                chain.append(following.pop(chain[-1]))
            times.update(zip(chain, _even((times[first], times[chain[-1]]), len(chain) - 1), strict=True))
        spans |= {name: (times[first], times[last]) for name, (first, last) in ends.items()}
    return spans


def _add_referring_spans(root: Element, spans: dict[str, Span], notes: list[str]) -> None:
    for tier in _parents_first(root):
        children: dict[str, dict[str | None, str]] = defaultdict(dict)
        for one in tier.iter("REF_ANNOTATION"):
            children[one.attrib["ANNOTATION_REF"]][one.get("PREVIOUS_ANNOTATION")] = one.attrib[
                "ANNOTATION_ID"
            ]
        if any(len(following) > 1 for following in children.values()):
            notes.append(
                f"The labels of “{tier.get('TIER_ID')}” have no times, and share their parent's evenly."
            )
        for parent, following in children.items():
            ordered = [following.pop(None)]
            while following:
                ordered.append(following.pop(ordered[-1]))
            spans.update(zip(ordered, pairwise(_even(spans[parent], len(ordered))), strict=True))


def _parents_first(root: Element) -> list[Element]:
    parents = {tier.get("TIER_ID"): tier.get("PARENT_REF") for tier in root.iter("TIER")}

    def depth(tier: Element) -> int:
        line = [tier.get("TIER_ID")]
        while (parent := parents.get(line[-1])) and parent not in line:
            line.append(parent)
        return len(line)

    return sorted(root.iter("TIER"), key=depth)


def _even(span: Span, parts: int) -> list[float]:
    return [span[0] + (span[1] - span[0]) * part / parts for part in range(parts)] + [span[1]]


def write_elan(path: Path, labelled: Labelled) -> list[str]:
    """EAF 3.0, linked to the sound file of the same name beside it."""
    notes: list[str] = []
    tracks = without_overlaps([_in_milliseconds(track, notes) for track in labelled.tracks], notes)
    root = Element(
        "ANNOTATION_DOCUMENT",
        {
            "AUTHOR": "",
            # A fixed date lets an unchanged export be recognised as such.
            "DATE": datetime.fromtimestamp(0, UTC).isoformat(),
            "FORMAT": "3.0",
            "VERSION": "3.0",
            "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
            "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
        },
    )
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    sound = f"./{quote(path.stem)}.wav"
    SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=sound, RELATIVE_MEDIA_URL=sound, MIME_TYPE="audio/x-wav")
    order = SubElement(root, "TIME_ORDER")
    slots: list[tuple[float, str]] = []
    numbers = count(1)
    for track in tracks:
        tier = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="default-lt", TIER_ID=track.name)
        for start, end, text in track.marks:
            number = next(numbers)
            first, last = f"ts{2 * number - 1}", f"ts{2 * number}"
            slots += [(start, first), (end, last)]
            names = {"ANNOTATION_ID": f"a{number}", "TIME_SLOT_REF1": first, "TIME_SLOT_REF2": last}
            annotation = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION", names)
            SubElement(annotation, "ANNOTATION_VALUE").text = text
    for time, name in sorted(slots, key=lambda slot: slot[0]):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(time))
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(slots) // 2)
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="default-lt", TIME_ALIGNABLE="true")
    ElementTree.indent(root)
    content, removed = _NOT_IN_XML.subn("", ElementTree.tostring(root, "unicode"))
    if removed:
        notes.append(f"{counted(removed, 'control character')} cannot stand in XML and are left out.")
    path.write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n{content}\n', encoding="utf-8")
    return notes


def _in_milliseconds(track: Track, notes: list[str]) -> Track:
    """ELAN has no points, no negative times and nothing finer than a millisecond."""
    marks = []
    for start, end, text in track.marks:
        first = max(round(start * 1000), 0)
        marks.append(Mark(first, max(round(end * 1000), first + 1), text))
    if early := sum(mark.start < 0 for mark in track.marks):
        notes.append(
            f"ELAN has no negative times: {counted(early, 'label')} of “{track.name}” now start at 0."
        )
    if instants := sum(mark.start == mark.end for mark in track.marks):
        notes.append(f"ELAN has no points: {counted(instants, 'point')} of “{track.name}” now last 1 ms.")
    if any(abs(time * 1000 - round(time * 1000)) > 1e-6 for mark in track.marks for time in mark[:2]):
        notes.append(f"The times of “{track.name}” are rounded to ELAN's whole milliseconds.")
    return replace(track, marks=marks, points=False)
