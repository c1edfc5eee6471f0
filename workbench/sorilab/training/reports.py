"""Results as tables of text, the same on the command line and in the window."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat
from typing import NamedTuple

from sorilab.training.discovery import list_methods
from sorilab.training.evaluation import Evaluation, measure_titles
from sorilab.training.summaries import Summary
from sorilab.wording import duration, field_title
from sorilab_projects.records.models import Model, Result

Cells = dict[str, str | None]


class TextTable(NamedTuple):
    title: str
    rows: list[Cells]


def number(value: float, key: str, sign: str = "") -> str:
    """A value of the measure with this key, to digits that suit it: 12.35 dB, 0.912, 0.0041."""
    if value == round(value) and abs(value) >= 100:
        return f"{value:{sign},.0f}"
    small = key == "rmse" or 0 < abs(value) < 0.001
    return f"{value:{sign}.{2 if key.endswith('_db') or abs(value) >= 5 else 4 if small else 3}f}"


def with_interval(value: float | None, high: float | None, key: str, sign: str = "") -> str | None:
    """`2.451 ± 0.080`, to the same digits."""
    if value is None:
        return None
    text = number(value, key, sign)
    return text if high is None else f"{text} ± {high - value:.{len(text.partition('.')[2])}f}"


def result_tables(result: Evaluation) -> list[TextTable]:
    """A study's claims and table; or an evaluation over all cases, by SNR and by noise."""
    record = result.record
    if record.kind == "study":
        published = [cell["published"] for cell in record.cells]
        rows = [Summary._make(cell[name] for name in Summary._fields) for cell in record.cells]
        tables = [
            TextTable("The paper's claims", [_claim(claim, record.measures) for claim in record.claims])
        ]
        tables.append(TextTable("The study's table", _lines(rows, record.measures, published)))
    else:
        tables = [TextTable("All cases", _lines(result.summary(), record.measures))]
        if len(record.models) > 1 and (first := next(iter(record.models))) != record.systems[0]:
            against = [row for row in result.summary(versus=first) if row.system in record.models]
            tables.append(TextTable(f"Changes from {first}", _lines(against, record.measures)))
        if any(score.noise for score in result.scores):
            tables += [
                TextTable("By SNR", _lines(result.summary("snr_db"), record.measures)),
                TextTable("By noise", _lines(result.summary("noise"), record.measures)),
            ]
    mark: Cells = {"Data": "simulated"} if record.simulated else {}
    return [TextTable(title, [row | mark for row in rows]) for title, rows in tables if rows]


def result_legend(result: Result) -> str:
    base = next(iter(result.models)) if result.kind == "study" else result.systems[0]
    change = (
        f" A change is from {base} or, in a measure that it lacks, from the first row, on the same cases."
    )
    interval = "± is a 95 % interval over speakers; for one speaker or Doppler, over sentences."
    return interval + change * (len(result.systems) > 1)


def study_time(training_s: float | None) -> str:
    if training_s is None:
        return "This method cannot tell how long its study takes."
    if not training_s:
        return "All the study's models are trained already."
    return (
        f"Training the study's models takes about {duration(training_s)} on this computer. "
        "Finished models are kept, so a stopped study goes on where it was."
    )


def compare_models(models: Sequence[Model]) -> list[Cells]:
    """A column a model: validation scores, its run and its settings; of several, those that differ."""
    methods = list_methods().methods
    titles = measure_titles(list(methods.values()))
    forms = (methods[model.method].settings for model in models if model.method in methods)
    captions = {key: field_title(key, field) for form in forms for key, field in form.model_fields.items()}
    facts = [
        {titles.get(key, key): number(value, key) for key, value in model.scores.items()}
        | {
            "Method": model.method,
            "Preset": model.preset,
            "Seed": str(model.seed),
            "Training time (s)": f"{model.trained_s:.1f}",
            "Recordings seen": str(len(model.trained_on)),
            "Speakers seen": str(len(model.speakers)),
            "Split by": model.sides.split_by,
            "Simulated data": "yes" if model.simulated else "no",
            "Sorilab version": model.software,
        }
        for model in models
    ]
    taken = set().union(*facts)
    for key in dict.fromkeys(key for model in models for key in model.settings):
        caption = captions.get(key, key)
        caption += ", as set" * (caption in taken)  # The most frames to learn from are not those found.
        values = [str(model.settings.get(key, "")) for model in models]
        if len(models) == 1 or len(set(values)) > 1:
            for own, value in zip(facts, values, strict=True):
                own[caption] = value or own.get(caption, "")  # Two methods may give two keys one caption.
    return [
        {"": key} | {model.name: own.get(key) for model, own in zip(models, facts, strict=True)}
        for key in dict.fromkeys(key for own in facts for key in own)
    ]


def _lines(
    rows: Sequence[Summary], titles: Mapping[str, str], published: Iterable[object] = ()
) -> list[Cells]:
    """A line for each row, a measure's together. A column that no line fills is left out."""
    order = list(titles)
    lines: list[Cells] = [
        {
            "Measure": titles[row.measure],
            "Noise": row.noise,
            "SNR (dB)": None if row.snr_db is None else f"{row.snr_db:g}",
            "System": row.system,
            "Mean": with_interval(row.mean, row.high, row.measure),
            "Change": with_interval(row.difference, row.difference_high, row.measure, "+"),
            "Paper": f"{paper:g}" if isinstance(paper, float) else None,
            "Cases": str(row.cases) if row.cases else None,
        }
        for row, paper in sorted(
            zip(rows, chain(published, repeat(None)), strict=False),
            key=lambda pair: order.index(pair[0].measure),
        )
    ]
    filled = {column for line in lines for column, text in line.items() if text}
    spans_all = {"Noise": "all", "SNR (dB)": "all"}
    return [
        {key: text or spans_all.get(key) for key, text in line.items() if key in filled} for line in lines
    ]


def _claim(claim: Mapping[str, object], titles: Mapping[str, str]) -> Cells:
    difference, high = (
        value if isinstance(value := claim[key], float) else None for key in ("difference", "high")
    )
    return {
        "Claim": str(claim["claim"]),
        "Verdict": str(claim["verdict"]),
        "Difference": with_interval(difference, high, str(claim["measure"]), "+"),
        "Measure": titles.get(str(claim["measure"])),
    }
