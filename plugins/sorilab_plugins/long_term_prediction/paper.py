"""The experiment of Lee, Journal of the Acoustical Society of Korea 21(6), 522-530, 2002."""

from sorilab.training.contract import Arm, Claim, Published, Size, Study
from sorilab_plugins.long_term_prediction.settings import BEST, LINEAR, RATE_HZ, PredictionSettings

FAIR, BASELINE, NETWORK, BOUNDED = "linear 64", "line-spectral 64", "network 64", "network 64, α = 3"
ONE_BIT = ", 1 bit"
# The paper seems to have measured on its training frames.
PUBLISHED_DB = {"line-spectral 32": 4.03, BASELINE: 4.62, "network 32": 5.98, NETWORK: 6.34, BOUNDED: 6.2}
GAIN, SNR, TRAINING_SNR = "gain_db", "coded_snr_db", "training_snr_db"

CLAIMS = (
    Claim("32 networks beat the paper's linear codebook", "network 32", "line-spectral 32", GAIN),
    Claim("64 networks beat the paper's linear codebook", NETWORK, BASELINE, GAIN),
    Claim("They beat it by the paper's 37 % of its gain", NETWORK, BASELINE, GAIN, share=6.34 / 4.62 - 1),
    Claim("64 networks beat a linear codebook that is chosen by error", NETWORK, FAIR, GAIN),
    Claim("The preset best beats that linear codebook", "best 64", FAIR, GAIN),
    Claim("α = 3 costs no more than the paper's 2.2 % of the gain", BOUNDED, NETWORK, GAIN, share=-0.022),
    Claim("α = 3 pays in the closed loop, on held-out speakers", BOUNDED, NETWORK, SNR),
    Claim("α = 3 pays in the closed loop, on training speakers", BOUNDED, NETWORK, TRAINING_SNR),
    Claim("α = 3 pays at 1 bit, on held-out speakers", BOUNDED + ONE_BIT, NETWORK + ONE_BIT, SNR),
    Claim("α = 3 pays at 1 bit, on training speakers", BOUNDED + ONE_BIT, NETWORK + ONE_BIT, TRAINING_SNR),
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
    )
