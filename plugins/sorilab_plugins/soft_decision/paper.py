"""The experiment of Jo and Chang, Journal of the Acoustical Society of Korea 27(2), 75-79, 2008."""

from sorilab.training.contract import Arm, Claim, Published, Size, Study
from sorilab_plugins.soft_decision.settings import PAPER

BASELINE, PROPOSAL = "SEGSD", "SVM"
SNRS_DB = (5, 10, 15)
NOISES = {"white": ("white",), "vehicle": ("volvo", "vehicle", "car"), "F-16": ("f16", "f-16", "aircraft")}
# The paper does not name its PESQ scale. Its range and its date suggest the raw score.
PUBLISHED_PESQ = {
    (BASELINE, "white"): (1.918, 2.276, 2.605),
    (PROPOSAL, "white"): (1.945, 2.293, 2.621),
    (BASELINE, "vehicle"): (3.323, 3.594, 3.845),
    (PROPOSAL, "vehicle"): (3.376, 3.640, 3.884),
    (BASELINE, "F-16"): (2.289, 2.640, 2.951),
    (PROPOSAL, "F-16"): (2.352, 2.679, 2.970),
}


def study(size: Size) -> Study:
    return Study(
        arms=(Arm(BASELINE, PAPER.model_copy(update={"decision": "gaussian"})), Arm(PROPOSAL, PAPER)),
        measures=("pesq_raw", "stoi", "si_sdr_db"),
        claims=tuple(
            Claim(
                f"The SVM has a higher PESQ than SEGSD in {noise} noise",
                PROPOSAL,
                BASELINE,
                "pesq_raw",
                noise,
            )
            for noise in NOISES
        ),
        published=tuple(
            Published(arm, "pesq_raw", value, noise, snr_db)
            for (arm, noise), values in PUBLISHED_PESQ.items()
            for snr_db, value in zip(SNRS_DB, values, strict=True)
        ),
        noises=NOISES,
        snrs_db=SNRS_DB,
        sentences=60 if size == "full" else 8,
        rate_hz=8000,
        mos_sentences=18,
    )
