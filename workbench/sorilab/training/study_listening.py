"""The listening test that goes with a study."""

from sorilab.corpus.lookup import named
from sorilab.listening.building import new_test
from sorilab.progress import SILENT, Progress
from sorilab.training.discovery import find_method
from sorilab.training.studies import study_design
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.listening import ListeningTest
from sorilab_projects.records.models import Result


def study_mos_test(
    project: Project, result: str | Result, name: str | None = None, *, progress: Progress = SILENT
) -> ListeningTest:
    """Builds the paper's MOS test of a finished study's models, in the study's noises and SNRs."""
    record = result if isinstance(result, Result) else named(project, Result, result)
    if record.kind != "study":
        raise SorilabError(f"“{record.name}” is not a study.")
    design = study_design(find_method(record.method), record.size)
    if not design.mos_sentences:
        raise SorilabError(f"The paper behind {record.method} ran no listening test.")
    return new_test(
        project,
        name or f"{record.name}, MOS",
        method="mos",
        systems=[f"model:{model}" for model in record.models.values()],
        noises=list(record.noises.values()),
        snrs_db=design.snrs_db,
        sentence_count=design.mos_sentences,
        rate_hz=design.rate_hz,
        progress=progress,
    )
