"""One question's results with all that is shown of them, for the window and for the exports."""

from typing import NamedTuple

from sorilab.listening.analysis.charts import Chart
from sorilab.listening.analysis.figures import figures
from sorilab.listening.analysis.listings import Listing, listings
from sorilab.listening.analysis.methods_paragraph import methods_paragraph
from sorilab.listening.analysis.results import Results, analyse
from sorilab.listening.analysis.stored import Ballot


class Overview(NamedTuple):
    results: Results
    listings: list[Listing]
    charts: list[Chart]
    methods: str


def overview(ballot: Ballot, question: str = "", *, screened: bool = True) -> Overview:
    results = analyse(ballot, question, screened=screened)
    return Overview(results, listings(results), figures(results), methods_paragraph(ballot, results))
