"""Numbers as people type them: either decimal mark, grouped thousands, full-width digits."""

import math
import re
import unicodedata
from collections.abc import Collection

PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
# By decimal mark: numbers whose thousands are grouped with the other mark.
GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([, ']\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([. ']\d{3})+(,\d*)?"),
}


def readings(text: str) -> dict[str, float]:
    """What the text is worth under each decimal mark that can read it. Empty if it is no number."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").strip()
    found = {}
    for mark, other in (".,", ",."):
        digits = re.sub(f"[{other} ']", "", text) if GROUPED[mark].fullmatch(text) else text
        if other not in digits and PLAIN.fullmatch(digits := digits.replace(mark, ".")):
            found[mark] = float(digits)
    return {mark: value for mark, value in found.items() if math.isfinite(value)}


def typed_number(text: str) -> float | None:
    """A number as typed into a field. A lone point is a decimal point, and `1,234` is too unclear to read."""
    [values] = column_values([text], ",").values()
    return values[0] if len(values) == 1 else None


def column_values(texts: Collection[str], separator: str) -> dict[str, list[float]]:
    """What each text of one column may mean: one value, none (no number), or two (`1,234`).

    A text that reads both ways follows the rest of its column. Where the column gives no hint, a
    point is a decimal point, and a comma is one only in a file separated by semicolons.
    """
    read = {text: readings(text) for text in texts}
    marks = {next(iter(found)) for found in read.values() if len(found) == 1}
    values = {}
    for text, found in read.items():
        hints = marks or ({"."} if "." in text else {","} if separator == ";" else set())
        followed = {value for mark, value in found.items() if mark in hints}
        values[text] = sorted(followed or set(found.values()))
    return values
