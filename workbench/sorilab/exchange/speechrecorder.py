"""The recording scripts of BAS SpeechRecorder."""

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from sorilab.exchange.text import read_text
from sorilab_projects.errors import SorilabError
from sorilab_projects.records.prompts import Prompt


def read_script(path: Path) -> list[Prompt]:
    """The script's recordings, with their item codes, instructions, sections and groups."""
    try:
        script = ElementTree.fromstring(read_text(path).lstrip())
    except ElementTree.ParseError as error:
        raise SorilabError(f"{path.name} is not well-formed XML: {error}.") from error
    sections = script.findall("recordingscript/section")
    if not sections:
        raise SorilabError(f"{path.name} is not a SpeechRecorder script: it has no section of recordings.")
    prompts: list[Prompt] = []
    for number, section in enumerate(sections):
        for group, item in enumerate(section):
            prompts += [
                Prompt(
                    code=recording.get("itemcode", "").strip(),
                    text=_prompt_text(path, recording),
                    instruction=_text(recording.find("recinstructions")),
                    section=number,
                    group=group if section.get("order") == "random" else 0,
                )
                for recording in item.iter("recording")
            ]
    return prompts


def _prompt_text(path: Path, recording: Element) -> str:
    items = recording.findall("recprompt/mediaitem")
    if text := "\n".join(filter(None, map(_text, items))):
        return text
    # A picture or a sound cannot be shown here, but its description may do.
    if text := "\n".join(filter(None, (item.get("alt", "").strip() for item in items))):
        return text
    raise SorilabError(
        f"{path.name}: the item '{recording.get('itemcode', '')}' has no text. "
        "Pictures and sounds are not shown: give the item a text, or remove it."
    )


def _text(element: Element | None) -> str:
    """Line ends in the file are only its layout. Those of a formatted prompt are `br` and `p`."""
    if element is None:
        return ""
    if element.find("promptdoc") is None:
        return " ".join("".join(element.itertext()).split())
    marks = {"p": "\n", "br": "\n"}
    pieces = [
        (e.text or "").replace("\n", " ") if e.tag == "text" else marks.get(e.tag, "") for e in element.iter()
    ]
    return "\n".join(" ".join(line.split()) for line in "".join(pieces).splitlines() if line.strip())
