"""The experiment of Lee, Journal of the Acoustical Society of Korea 21(6), 522-530, 2002."""

from sorilab.training.contract import Arm, Claim, Published, Size, Study
from sorilab_plugins.long_term_prediction.settings import BEST, LINEAR, RATE_HZ, PredictionSettings

FAIR, BASELINE, NETWORK, BOUNDED = "linear 64", "line-spectral 64", "network 64", "network 64, α = 3"
ONE_BIT = ", 1 bit"
# The paper seems to have measured on its training frames.
PUBLISHED_DB = {"line-spectral 32": 4.03, BASELINE: 4.62, "network 32": 5.98, NETWORK: 6.34, BOUNDED: 6.2}
GAIN, SNR, TRAINING_SNR = "gain_db", "coded_snr_db", "training_snr_db"

# Codebooks that predict alike differ by up to about this much in the closed loop, by the luck of rounding.
WORTHWHILE_DB = 0.1
CLAIMS = (
    Claim("32 networks beat the paper's linear codebook", "network 32", "line-spectral 32", GAIN),
    Claim("64 networks beat the paper's linear codebook", NETWORK, BASELINE, GAIN),
    Claim("They beat it by the paper's 1.72 dB", NETWORK, BASELINE, GAIN, margin=1.72),
    Claim("They beat a linear codebook that is chosen by error", NETWORK, FAIR, GAIN),
    Claim("The preset best beats that codebook by 1 dB", "best 64", FAIR, GAIN, margin=1),
    Claim("α = 3 costs at most the paper's 0.14 dB", BOUNDED, NETWORK, GAIN, margin=-0.14),
    *(
        Claim(
            f"α = 3 adds {WORTHWHILE_DB} dB in the closed loop at {rate}, on {side} speakers",
            BOUNDED + suffix,
            NETWORK + suffix,
            measure,
            margin=WORTHWHILE_DB,
        )
        for rate, suffix in (("2 bits", ""), ("1 bit", ONE_BIT))
        for side, measure in (("held-out", SNR), ("training", TRAINING_SNR))
    ),
)


def study(size: Size) -> Study:
    # Sensitivity amplifies quantisation noise, so the study codes at low rates, where there is much of it.
    shared = {"residual_bits": 2} | ({} if size == "full" else {"frames": 2500, "rounds": 8})

    def settings(base: PredictionSettings = LINEAR, **changes: object) -> PredictionSettings:
        return PredictionSettings.model_validate(dict(base) | shared | changes)

    network = settings(predictor="network")
    table = [
        Arm(f"{predictor} {2**bits}", settings(predictor=predictor, codebook_bits=bits))
        for bits in (6, 5)
        for predictor in ("linear", "line-spectral", "network")
    ]
    sweep = [
        Arm(f"{NETWORK}, α = {alpha}", settings(network, bound=alpha), series="λ may fall", x=alpha)
        for alpha in range(1, 6)
    ]
    papers_rule = [
        Arm(
            f"{NETWORK}, α = {alpha}, λ only grows",
            settings(network, bound=alpha, multiplier="only-grows"),
            series="λ only grows",
            x=alpha,
        )
        for alpha in ((1, 3, 5) if size == "full" else ())
    ]
    others = [
        Arm(NETWORK + ONE_BIT, settings(network, residual_bits=1)),
        Arm(BOUNDED + ONE_BIT, settings(network, residual_bits=1, bound=3)),
        Arm(f"{NETWORK}{ONE_BIT}, sensitive half 2", settings(network, residual_bits=1, sensitive_share=0.5)),
        Arm(f"{FAIR}, lag searched", settings(lags_tried=BEST.lags_tried)),
        Arm("best 64", settings(BEST)),
    ]
    return Study(
        arms=(*table, *sweep, *papers_rule, *others),
        measures=(GAIN, "training_gain_db", SNR, TRAINING_SNR, "kbit_s", "mean_sensitivity"),
        claims=CLAIMS,
        published=tuple(Published(arm, "training_gain_db", gain) for arm, gain in PUBLISHED_DB.items()),
        sentences=200 if size == "full" else 8,
        rate_hz=RATE_HZ,
        x_label="Sensitivity bound α",
        notes=(
            "Gain and segmental SNR are of held-out speakers unless called Training. ρ is the sensitivity. "
            "The coder spends 2 bits on each sample, unless the name says otherwise.",
        ),
    )
