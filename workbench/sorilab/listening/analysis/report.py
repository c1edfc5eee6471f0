"""The report: one HTML file that needs no other, and loads and runs nothing."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from importlib.resources import files
from itertools import count
from string import Template
from typing import NamedTuple

from sorilab.listening.analysis.listings import Listing
from sorilab.listening.analysis.notes import SIMULATED
from sorilab.listening.analysis.overview import Overview
from sorilab.listening.methods import METHODS
from sorilab.wording import counted

GENERATOR = '<meta name="generator" content="Sorilab">'
MOST_OPEN_ROWS = 40


class Section(NamedTuple):
    """One question, and the SVG of each of its figures by the figure's name."""

    overview: Overview
    pictures: Mapping[str, bytes]


def html_report(sections: Sequence[Section]) -> str:
    every = [section.overview.results for section in sections]
    first, methods = every[0], sections[0].overview.methods
    excluded = sum(bool(one.excluded) for one in first.listeners) * first.screened
    facts = [
        METHODS[first.method].title,
        counted(len(first.systems), "system"),
        counted(len(first.listeners) - excluded, "listener")
        + f" ({excluded} more excluded)" * bool(excluded),
        counted(sum(results.votes for results in every), "vote"),
    ]
    notes = dict.fromkeys(note for results in every for note in results.notes if note != SIMULATED)
    points = "".join(f"<li>{escape(note)}</li>" for note in notes)
    figures, tables = count(1), count(1)
    body = [
        f'<p class="simulated">{escape(SIMULATED)}</p>' * first.simulated,
        f"<h2>Methods</h2><p>{escape(methods)}</p>",
        f"<h2>Notes</h2><ul>{points}</ul>" * bool(points),
        *(part for section in sections for part in _section(section, figures, tables)),
    ]
    page = files("sorilab_resources").joinpath("report", "report.html").read_text(encoding="utf-8")
    title = escape(first.name + " (simulated)" * first.simulated)
    return Template(page).substitute(
        generator=GENERATOR, title=title, facts=" · ".join(facts), body="\n".join(body)
    )


def _section(section: Section, figures: Iterator[int], tables: Iterator[int]) -> Iterator[str]:
    results, listings, charts, _ = section.overview
    question = f"{results.question}: " * (len(results.questions) > 1)
    for listing in listings:
        yield f"<h2>{escape(question[:1].upper() + question[1:] + listing.title)}</h2>"
        yield '<div class="figures">'
        for chart in charts:
            if chart.listing == listing.name:
                picture = b64encode(section.pictures[chart.name]).decode()
                caption = f"<b>Figure {next(figures)}.</b> {escape(chart.caption)}"
                yield (
                    f'<figure><img alt="{escape(chart.title)}" src="data:image/svg+xml;base64,{picture}">'
                    f"<figcaption>{caption}</figcaption></figure>"
                )
        yield "</div>"
        yield _table(listing, next(tables))


def _table(listing: Listing, number: int) -> str:
    fields, rows = listing.in_print()
    styles = [' class="n"' if field.show else "" for field in fields]

    def line(cells: Sequence[str], tag: str) -> str:
        parts = (f"<{tag}{style}>{escape(cell)}</{tag}>" for cell, style in zip(cells, styles, strict=True))
        return f"<tr>{''.join(parts)}</tr>\n"

    caption = f"<b>Table {number}.</b> {escape(listing.caption)}"
    head, body = line([field.title for field in fields], "th"), "".join(line(row, "td") for row in rows)
    table = f'<div class="table"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'
    if len(rows) > MOST_OPEN_ROWS:
        return f'<details><summary class="caption">{caption} ({len(rows):,} rows)</summary>{table}</details>'
    return f'<p class="caption">{caption}</p>{table}'
