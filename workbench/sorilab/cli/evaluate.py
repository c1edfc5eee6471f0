"""`sorilab apply|evaluate|score|study`."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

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
        source: A sound file or a folder.
        output: The file to write, or the folder for STEM.wav.
        project: The project that holds the model.
    """
    from sorilab.training import applying

    with opened(project) if project else nullcontext() as store, terminal_progress("Applying") as progress:
        applied = applying.apply(model, source, output, project=store, progress=progress)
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
    from sorilab.training import evaluation

    with opened(project) as store, terminal_progress("Evaluating") as progress:
        result = evaluation.evaluate(
            store,
            *models,
            noises=noises,
            snrs_db=snrs_db,
            sentences=sentences,
            measures=measures,
            scheduler=scheduler,
            progress=progress,
        )
    if as_json:
        groups = {
            "overall": result.summary(),
            "by_snr": result.summary("snr_db"),
            "by_noise": result.summary("noise"),
            "rows": result.summary("noise", "snr_db"),
        }
        print_json(_heading(result) | {key: [row._asdict() for row in rows] for key, rows in groups.items()})
    else:
        _print_result(result)


@app.command
def score(reference: Path, degraded: Path, /, *, measures: Words = (), as_json: AsJson = False) -> int:
    """Measure a sound file against its clean reference, or each file of a folder against its namesake.

    Args:
        reference: The clean file or folder.
        degraded: The file or folder to score.
        measures: Keys such as si_sdr_db, stoi and pesq_wb. By default all.
    """
    from sorilab.training import scoring
    from sorilab.training.measures import MEASURES
    from sorilab.training.reports import number

    with terminal_progress("Scoring") as progress:
        scored = scoring.score(reference, degraded, measures=measures, progress=progress)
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
    for note in scored.notes:
        notice(note)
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
    from sorilab.training import studies
    from sorilab.training.discovery import find_method
    from sorilab.training.reports import study_time

    with opened(project) as store, terminal_progress("Studying") as progress:
        if dry_run or (size == "full" and not scheduler):
            time_s = studies.study_time_s(store, method, size=size, seed=seed, **dict(data or {}))
            if dry_run:
                print_json({"training_s": time_s}) if as_json else print(study_time(time_s))
                return
            if time_s:
                notice(study_time(time_s))
        result = studies.study(
            store, method, size=size, seed=seed, scheduler=scheduler, progress=progress, **dict(data or {})
        )
        if as_json:
            timed = {measure.key for measure in find_method(method).measures if measure.timing}
            rows = [cell for cell in result.record.cells if cell["measure"] not in timed]
            timings = [cell for cell in result.record.cells if cell["measure"] in timed]
            print_json(_heading(result) | {"rows": rows, "timings": timings, "claims": result.record.claims})
        else:
            _print_result(result)
        if mos_test:
            from sorilab.training.study_listening import study_mos_test

            notice(
                f"Built the listening test “{study_mos_test(store, result.record, progress=progress).name}”."
            )


def _heading(result: "Evaluation") -> dict[str, object]:
    record = result.record
    return {"name": record.name, "id": record.key, "simulated": record.simulated, "notes": result.notes}


def _print_result(result: "Evaluation") -> None:
    from sorilab.training.reports import result_legend, result_tables

    # A terminal shows the end, so the summary comes last.
    for title, rows in reversed(result_tables(result)):
        print(title)
        print_table(rows)
        print()
    print(result_legend(result.record))
    for note in result.notes:
        notice(note)
