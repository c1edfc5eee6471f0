"""Numbers as people read them."""

from datetime import datetime


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 take`, `1,200 takes`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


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
