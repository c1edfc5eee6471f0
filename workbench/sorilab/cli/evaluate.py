"""`sorilab apply|evaluate|score|study`."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

import sorilab
from sorilab.cli.app import AsJson, ProjectPath, Switch, app
from sorilab.cli.output import notice, opened, print_json, print_table, report, terminal_progress
from sorilab.cli.train import Data
from sorilab.wording import counted

if TYPE_CHECKING:
    from sorilab.training.evaluation import Evaluation

Words = Annotated[tuple[str, ...], Parameter(consume_multiple=True, show_default=False)]
Scheduler = Annotated[str | None, Parameter(help="The address of a Dask scheduler to run on.")]


@app.command
def apply(
    model: str,
    source: Annotated[Path, Parameter(name="input")],
    output: Path,
    /,
    *,
    project: Path | None = None,
    as_json: AsJson = False,
) -> int:
    """Process a sound file, or a folder of them, with a model.

    Args:
        model: A model of the project, a built-in model, or an exported .h5 file.
        source: A sound file, a folder, or a coder's .bits file to decode.
        output: The file to write (.bits for a coder's bit stream), or the folder for STEM.wav.
        project: The project that holds the model.
    """
    with opened(project) if project else nullcontext() as store, terminal_progress("Applying") as progress:
        applied = sorilab.apply(model, source, output, project=store, progress=progress)
    summary = f"Wrote {applied.files[0] if len(applied.files) == 1 else counted(len(applied.files), 'file')}."
    return report(applied, summary, applied.problems, as_json)


@app.command
def evaluate(
    project: ProjectPath,
    /,
    *models: str,
    noises: Words = (),
    snrs_db: Annotated[tuple[float, ...], Parameter(consume_multiple=True)] = (0, 5, 10, 15),
    sentences: int | None = None,
    measures: Words = (),
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Measure models on speech and noise that none of them has seen.

    Args:
        models: Models of the project, built-in models, or exported .h5 files.
        noises: Noise categories or recordings, or white, pink and babble. By default all.
        snrs_db: The signal-to-noise ratios to mix at.
        sentences: Clips for each noise and SNR. By default about 120 cases in all.
        measures: Keys such as si_sdr_db, stoi and pesq_wb. By default all.
    """
    with opened(project) as store, terminal_progress("Evaluating") as progress:
        result = sorilab.evaluate(
            store,
            *models,
            noises=noises,
            snrs_db=snrs_db,
            sentences=sentences,
            measures=measures,
            scheduler=scheduler,
            progress=progress,
        )
    print_result(result, as_json)


@app.command
def score(reference: Path, degraded: Path, /, *, measures: Words = (), as_json: AsJson = False) -> int:
    """Measure a sound file against its clean reference, or each file of a folder against its namesake.

    Args:
        reference: The clean file or folder.
        degraded: The file or folder to score.
        measures: Keys such as si_sdr_db, stoi and pesq_wb. By default all.
    """
    from sorilab.training.measures import MEASURES
    from sorilab.training.reports import number

    with terminal_progress("Scoring") as progress:
        scored = sorilab.score(reference, degraded, measures=measures, progress=progress)
    if as_json:
        files = [
            {"name": one.name, **one.values, "missing": one.missing, "delay_ms": one.delay_ms}
            for one in scored.files
        ]
        simulated = any(one.simulated for one in scored.files)
        print_json({**scored.means, "counts": scored.counts, "simulated": simulated, "files": files})
    else:
        print_table(
            [
                {"Measure": MEASURES[key].title, "Mean": number(mean, key), "Files": scored.counts[key]}
                for key, mean in scored.means.items()
            ]
        )
    notice(*scored.notes)
    return 0 if all(one.values for one in scored.files) else 1


@app.command
def study(
    project: ProjectPath,
    method: str,
    /,
    *,
    size: Literal["quick", "full"] = "quick",
    seed: int = 0,
    mos_test: Switch = False,
    dry_run: Switch = False,
    scheduler: Scheduler = None,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Run a paper's whole experiment, and say of each claim whether it held. Finished cells are reused.

    Args:
        method: The method's name.
        size: quick takes minutes; full is the paper's grid.
        seed: The source of all randomness in training.
        mos_test: Also build the paper's listening test of the study's models.
        dry_run: Only say how long its training would take on this computer.
    """
    from sorilab.training.reports import study_time
    from sorilab.training.studies import study_time_s

    with opened(project) as store, terminal_progress("Studying") as progress:
        if dry_run or (size == "full" and not scheduler):
            time_s = study_time_s(store, method, size=size, seed=seed, **dict(data or {}))
            if dry_run:
                print_json({"training_s": time_s}) if as_json else print(study_time(time_s))
                return
            if time_s:
                notice(study_time(time_s))
        result = sorilab.study(
            store, method, size=size, seed=seed, scheduler=scheduler, progress=progress, **dict(data or {})
        )
        print_result(result, as_json)
        if mos_test:
            test = sorilab.study_mos_test(store, result.record, progress=progress)
            notice(f"Built the listening test “{test.name}”.")


def _as_data(result: "Evaluation") -> dict[str, object]:
    from sorilab.training.discovery import find_method

    record = result.record
    heading = {"name": record.name, "id": record.key, "simulated": record.simulated, "notes": result.notes}
    if record.kind == "study":
        timed = {measure.key for measure in find_method(record.method).measures if measure.timing}
        rows = [cell for cell in record.cells if cell["measure"] not in timed]
        timings = [cell for cell in record.cells if cell["measure"] in timed]
        return heading | {"rows": rows, "timings": timings, "claims": record.claims}
    groups = {
        "overall": result.summary(),
        "by_snr": result.summary("snr_db"),
        "by_noise": result.summary("noise"),
        "rows": result.summary("noise", "snr_db"),
    }
    return heading | {key: [row._asdict() for row in summary] for key, summary in groups.items()}


def print_result(result: "Evaluation", as_json: bool) -> None:
    from sorilab.training.reports import result_legend, result_tables

    if as_json:
        print_json(_as_data(result))
        return
    # A terminal shows the end, so the summary comes last.
    for title, rows in reversed(result_tables(result)):
        print(title)
        print_table(rows)
        print()
    print(result_legend(result.record))
    notice(*result.notes)
