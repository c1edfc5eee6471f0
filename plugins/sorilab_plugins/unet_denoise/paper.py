"""The paper's experiment: the sweep of the cut-off, and its two changes each with and without the other."""

from sorilab.training.contract import Arm, Claim, Published, Size, Study
from sorilab_plugins.unet_denoise.settings import FOUR_STEP, NO_CUTOFF_HZ, PAPER_CUTOFF_HZ

ACTIVATIONS = {"prelu": "PReLU", "leaky-relu": "LeakyReLU"}
CUTOFFS_HZ = {
    "quick": (2000, 4000, PAPER_CUTOFF_HZ, 7000, NO_CUTOFF_HZ),
    "full": tuple(range(2000, NO_CUTOFF_HZ + 1, 500)),
}
LENGTHS = {"quick": {"epochs": 2, "epoch_steps": 150}, "full": {}}
QUICK_NOTE = "These networks train for a thirtieth of the full study's updates, and have not converged."


def _name(activation: str, cutoff_hz: int) -> str:
    return f"{ACTIVATIONS[activation]} {'unfiltered' if cutoff_hz == NO_CUTOFF_HZ else f'{cutoff_hz} Hz'}"


def study(size: Size) -> Study:
    """Every arm starts from the same weights and sees the same mixtures for the same number of steps."""
    # The baseline comes first, since the table gives changes from the first arm.
    grid = [("leaky-relu", NO_CUTOFF_HZ), ("leaky-relu", PAPER_CUTOFF_HZ)]
    grid += [("prelu", cutoff_hz) for cutoff_hz in CUTOFFS_HZ[size]]
    four_step, three_step = _name("prelu", PAPER_CUTOFF_HZ), _name("leaky-relu", NO_CUTOFF_HZ)
    prelu_alone, filter_alone = _name("prelu", NO_CUTOFF_HZ), _name("leaky-relu", PAPER_CUTOFF_HZ)
    return Study(
        arms=tuple(
            Arm(
                _name(activation, cutoff_hz),
                FOUR_STEP.model_copy(
                    update={"activation": activation, "cutoff_hz": cutoff_hz, **LENGTHS[size]}
                ),
                series=ACTIVATIONS[activation],
                x=cutoff_hz,
            )
            for activation, cutoff_hz in grid
        ),
        measures=("snr_db", "si_sdr_db", "rmse", "pesq_wb", "stoi", "paper_snr_db", "validation_loss"),
        claims=(
            Claim("Four steps raise the SNR of three by half", four_step, three_step, "snr_db", share=0.5),
            Claim("So they do by the paper's own SNR", four_step, three_step, "paper_snr_db", share=0.5),
            Claim("Four steps lower the RMSE of three by 30 %", four_step, three_step, "rmse", share=0.3),
            # Losses can only be compared at one cut-off, since the filter changes what is to be learnt.
            Claim(
                "PReLU lowers the validation loss by 30 %",
                four_step,
                filter_alone,
                "validation_loss",
                share=0.3,
            ),
            Claim("PReLU alone raises the SNR", prelu_alone, three_step, "snr_db"),
            Claim("The filter alone raises the SNR", filter_alone, three_step, "snr_db"),
            Claim("5,500 Hz beats a cut-off of 4,000 Hz", four_step, _name("prelu", 4000), "snr_db"),
            Claim("5,500 Hz beats a cut-off of 7,000 Hz", four_step, _name("prelu", 7000), "snr_db"),
        ),
        published=(Published(four_step, "paper_snr_db", 6.16),),
        sentences=10 if size == "full" else 2,
        notes=(QUICK_NOTE,) if size == "quick" else (),
        x_label="Cut-off (Hz)",
    )
