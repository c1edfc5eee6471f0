"""Numbers, lists and names as people read them."""

from collections.abc import Container, Iterable
from datetime import datetime
from itertools import chain, count

from pydantic.fields import FieldInfo

SIMULATED_FIGURES = "These figures were made on simulated data."
UNITS = {"hz": "Hz", "db": "dB", "dbov": "dBov", "ms": "ms", "s": "s", "mm": "mm"}


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 take`, `1,200 takes`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], most: int = 5, *, quoted: bool = False) -> str:
    """`a, b`, or the first few `and 3 more`. One more is no shorter than its name, so it is named."""
    texts = [f"“{item}”" if quoted else str(item) for item in items]
    more = len(texts) - most
    return f"{', '.join(texts[:most])} and {more:,} more" if more > 1 else ", ".join(texts)


def unused_name(name: str, taken: Container[str], pattern: str = "{} ({})") -> str:
    """The name, or else the first of `name (2)`, `name (3)` and so on that is not taken."""
    names = chain([name], (pattern.format(name, number) for number in count(2)))
    return next(one for one in names if one not in taken)


def distinct(names: Iterable[str]) -> list[str]:
    """The names in their order, where the second of a name becomes `name (2)`."""
    given: dict[str, None] = {}
    for name in names:
        given[unused_name(name, given)] = None
    return list(given)


def percent(share: float, places: int = 0) -> str:
    """`5.8 %`."""
    return f"{100 * share:.{places}f} %"


def share_done(share: float | None) -> str:
    """Rounded down, so that 100 % means all."""
    return "" if share is None else f"{int(100 * share + 1e-9)} %"


def duration(seconds: float) -> str:
    """`4.2 s`, `3 min 05 s`, `2 h 10 min`."""
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    if seconds < 3599.5:
        return "{} min {:02} s".format(*divmod(round(seconds), 60))
    return "{} h {:02} min".format(*divmod(round(seconds / 60), 60))


def size(count_bytes: float) -> str:
    """`840 kB`, `3.2 GB`."""
    for unit in ("kB", "MB", "GB"):
        count_bytes /= 1000
        if count_bytes < 999.5:
            return f"{count_bytes:.{1 if count_bytes < 9.95 else 0}f} {unit}"
    return f"{count_bytes / 1000:.1f} TB"


def moment(when: datetime) -> str:
    """The local date and time, to the minute."""
    return f"{when.astimezone():%Y-%m-%d %H:%M}"


def field_title(name: str, field: FieldInfo) -> str:
    """`gain_floor_db` reads `Gain floor (dB)`."""
    *words, last = name.split("_")
    plain = f"{' '.join(words)} ({UNITS[last]})" if words and last in UNITS else name.replace("_", " ")
    return field.title or plain[0].upper() + plain[1:]
