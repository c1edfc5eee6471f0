"""The tables of a test's results, described once for the terminal, the window, CSV, LaTeX and HTML."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from sorilab.listening.analysis.comparison import Mean, Pair
from sorilab.listening.analysis.listeners import MIN_VOTES
from sorilab.listening.analysis.results import Results

Cell = str | int | float | None
Rows = list[list[Cell]]


def decimal(value: float, digits: int = 2) -> str:
    """With a true minus sign, and none on a zero."""
    return f"{value:z.{digits}f}".replace("-", "−")


def number(value: float) -> str:
    """A setting, with no more digits than it has."""
    return f"{value:zg}".replace("-", "−")


def p_value(p: float) -> str:
    """Never rounded up to the level, where it would seem to contradict its verdict."""
    return "< 0.001" if p < 0.001 else "< 0.05" if 0.0495 <= p < 0.05 else f"{p:.3f}"


class Field(NamedTuple):
    """A column: of text, unless it has a way to `show` a number. `closes` marks an interval's upper end."""

    title: str
    show: Callable[[float], str] | None = None
    closes: bool = False

    def text(self, cell: Cell) -> str:
        if cell is None:
            return ""
        return str(cell) if self.show is None or isinstance(cell, str) else self.show(cell)


@dataclass(frozen=True)
class Listing:
    """A table. `name` serves for its file."""

    name: str
    title: str
    caption: str
    fields: Sequence[Field]
    rows: Sequence[Sequence[Cell]]

    def in_print(self) -> tuple[list[Field], list[list[str]]]:
        """The columns and the cells' text, with the two ends of each interval in one."""
        fields: list[Field] = []
        columns: list[list[str]] = []
        for at, field in enumerate(self.fields):
            texts = [field.text(row[at]) for row in self.rows]
            if field.closes:
                fields[-1] = field._replace(title=field.title.replace("high", "interval"))
                columns[-1] = [
                    low and f"[{low}, {high}]" for low, high in zip(columns[-1], texts, strict=True)
                ]
            else:
                fields.append(field)
                columns.append(texts)
        return fields, [[text or "–" for text in row] for row in zip(*columns, strict=True)]

    def marked(self, simulated: bool) -> "Listing":
        """With a column that says so on every row, for a table that travels without its caption."""
        rows = [[*row, "simulated"] for row in self.rows]
        return replace(self, fields=[*self.fields, Field("Data")], rows=rows) if simulated else self


def count(title: str) -> Field:
    return Field(title, "{:,}".format)


CONDITION = (Field("Noise"), Field("SNR (dB)", number))


def score_name(results: Results) -> str:
    """What a mean is called."""
    if results.method == "p835":
        return {"signal": "SIG", "background": "BAK", "overall": "OVRL"}.get(results.question, "MOS")
    usual = {"mos": "MOS", "dmos": "DMOS", "cmos": "CMOS", "mushra": "MUSHRA score"}
    return (usual | {"ab": "Net preference", "abx": "Share right"})[results.method]


def captioned(results: Results, caption: str) -> str:
    """Any table or figure may be lifted out alone, so each says what its data are."""
    question = f"Question: {results.question}. " * (len(results.questions) > 1)
    unscreened = " Nobody is excluded." * (not results.screened)
    return f"{'Simulated data. ' * results.simulated}{question}{caption}{unscreened}"


def listings(results: Results) -> list[Listing]:
    """Those that have any rows."""
    made = _Listings(results).all()
    return [replace(one, caption=captioned(results, one.caption)) for one in made if one.rows]


class _Listings:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.points = partial(decimal, digits=1 if results.scale[1] - results.scale[0] > 20 else 2)
        self.interval = [Field("95 % low", self.points), Field("95 % high", self.points, closes=True)]

    def all(self) -> list[Listing]:
        whole = [self.means(), self.pairs(), self.conditions(), self.condition_pairs()]
        return [*whole, self.shares(), self.bradley_terry(), self.listeners(), self.objective()]

    def conditions(self) -> Listing:
        results = self.results
        parts = [(part.noise or "none", part) for part in results.conditions]
        parts += [(f"{part.noise}, all SNRs", part) for part in results.by_noise]
        parts += [("all noises", part) for part in results.by_snr]
        rows = [
            [noise, part.snr_db, *self.mean_cells(mean), mean.votes]
            for noise, part in parts
            for mean in part.systems
        ]
        fields = [*CONDITION, *self.mean_fields(), count("Votes")]
        return Listing("conditions", "By noise and SNR", "Means for each noise and SNR.", fields, rows)

    def condition_pairs(self) -> Listing:
        rows = [
            [part.noise or "none", part.snr_db, *self.pair_cells(pair)]
            for part in self.results.conditions
            for pair in part.pairs
        ]
        caption = "Comparisons for each noise and SNR, with one Holm correction over the whole table."
        fields = [*CONDITION, *self.pair_fields()]
        return Listing("condition-pairs", "Pairs by noise and SNR", caption, fields, rows)

    def bradley_terry(self) -> Listing:
        caption = (
            "Bradley-Terry scores: a lead of d means being preferred with the chance 1 / (1 + exp(−d)). "
            "Scores compare only within a group."
        )
        fields = [count("Group"), Field("System"), Field("Score", decimal)]
        rows: Rows = [[one.group, one.system, one.score] for one in self.results.bradley_terry]
        return Listing("bradley-terry", "Bradley-Terry", caption, fields, rows)

    def objective(self) -> Listing:
        caption = (
            "Correlation of the scores with each measure: over the means of each system, noise and SNR "
            "(the points), and over single clips. A clean sentence is not measured against itself."
        )
        fields = [Field("Measure"), Field("Pearson", decimal), Field("Spearman", decimal), count("Points")]
        fields += [Field("Pearson, clips", decimal), count("Clips"), count("Clips without it")]
        rows: Rows = [
            [r.measure, r.pearson, r.spearman, len(r.points), r.clip_pearson, r.clips, r.missing]
            for r in self.results.objective
        ]
        return Listing("objective", "Objective measures", caption, fields, rows)

    def mean_fields(self) -> list[Field]:
        return [Field("System"), Field(score_name(self.results), self.points), *self.interval]

    def mean_cells(self, mean: Mean) -> list[Cell]:
        return [mean.system, mean.mean, mean.low, mean.high]

    def means(self) -> Listing:
        fields = [*self.mean_fields(), Field("Naive ±", self.points), count("Votes"), count("Listeners")]
        rows = {
            mean.system: [
                *self.mean_cells(mean),
                mean.naive_se and 1.96 * mean.naive_se,
                mean.votes,
                mean.listeners,
            ]
            for mean in self.results.systems
        }
        if unscreened := self.results.unscreened:
            for mean in unscreened.systems:
                rows.setdefault(mean.system, [mean.system, None, None, None, None, 0, 0])
                rows[mean.system] += self.mean_cells(mean)[1:]
            fields += [Field("Unscreened", self.points)]
            fields += [end._replace(title=end.title.replace("95 %", "Unscreened")) for end in self.interval]
        caption = (
            "Each system's mean, with a 95 % interval that treats listeners and sentences as random. "
            "Naive ± is 1.96 SD / √votes, as if votes were independent, as much of the literature has it."
        )
        caption += " Unscreened is with nobody excluded." * bool(unscreened)
        return Listing("means", "Means", caption, fields, list(rows.values()))

    def pair_fields(self) -> list[Field]:
        difference = Field("Above chance" if self.results.method == "abx" else "Difference", self.points)
        names = [Field("System"), Field("Against"), Field("Verdict")]
        return [*names, difference, *self.interval, Field("p (Holm)", p_value)]

    def pair_cells(self, pair: Pair) -> list[Cell]:
        return [pair.system, pair.versus, pair.verdict, pair.difference, pair.low, pair.high, pair.p_holm]

    def pairs(self) -> Listing:
        fields, rows = self.pair_fields(), [self.pair_cells(pair) for pair in self.results.pairs]
        if unscreened := self.results.unscreened:
            verdicts = {(pair.system, pair.versus): pair.verdict for pair in unscreened.pairs}
            fields.append(Field("Unscreened"))
            for row, pair in zip(rows, self.results.pairs, strict=True):
                row.append(verdicts[pair.system, pair.versus])
        caption = (
            "Each pair's difference and verdict, at 5 % after Holm's correction. The intervals are not "
            "corrected, so one can miss zero where the verdict shows no difference."
        )
        return Listing("pairs", "Pairs", caption, fields, rows)

    def shares(self) -> Listing:
        bars = [Field(f"{name} (%)", partial(decimal, digits=1)) for name in self.results.bins]
        rows: Rows = [
            [pair.system, pair.versus, *(100 * share for share in pair.histogram), pair.votes]
            for pair in self.results.pairs
            if pair.histogram
        ]
        if rows:
            fields = [Field("System"), Field("Against"), *bars, count("Votes")]
            return Listing("votes-by-score", "Shares", "How each pair's votes are shared.", fields, rows)
        rows = [
            [mean.system, *(100 * share for share in mean.histogram), mean.votes]
            for mean in self.results.systems
        ]
        fields = [Field("System"), *bars, count("Votes")]
        return Listing("votes-by-score", "Histograms", "How each system's votes are shared.", fields, rows)

    def listeners(self) -> Listing:
        habits = [
            Field("Bias", self.points),
            Field("Inconsistency", self.points),
            Field("Correlation", decimal),
        ]
        return Listing(
            "listeners",
            "Listeners",
            "Each listener's bias and inconsistency, in points of the scale, and their correlation with the "
            f"others. These need {MIN_VOTES} votes on clips that others judged too.",
            [Field("Listener"), count("Votes"), *habits, Field("Excluded because")],
            [
                [one.listener, one.votes, one.bias, one.inconsistency, one.correlation, one.excluded]
                for one in sorted(self.results.listeners, key=lambda one: not one.excluded)
            ],
        )
