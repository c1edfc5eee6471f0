import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sorilab.training.contract import Run
from sorilab.training.data import Data
from sorilab_plugins.long_term_prediction import backpropagation, networks
from sorilab_plugins.long_term_prediction.codebook import gains_db
from sorilab_plugins.long_term_prediction.engine import LongTermPrediction
from sorilab_plugins.long_term_prediction.line_spectra import line_spectra, taps_of
from sorilab_projects import SorilabError
from tests.plugins.long_term_prediction.models import (
    PREDICTORS,
    data,
    engine_of,
    frames_of,
    settings_for,
    side_of,
    trained,
)


def differences(function, values, step=1e-5):
    nudges = step * np.eye(values.size).reshape(-1, *values.shape)
    slopes = [(function(values + nudge) - function(values - nudge)) / (2 * step) for nudge in nudges]
    return np.reshape(slopes, values.shape)


def test_the_quick_tanh_is_close_and_never_steeper_than_one():
    z = np.linspace(-12, 12, 100_001)
    assert np.abs(networks.tanh(z) - np.tanh(z)).max() < 2e-4
    slopes = np.diff(networks.tanh(z)) / np.diff(z)
    assert 0 <= slopes.min() <= slopes.max() <= 1


def test_errors_follow_the_papers_equation_and_gradients_agree_with_finite_differences():
    rng = np.random.default_rng(0)
    rows, units = rng.standard_normal((6, 4, 180)), rng.normal(0, 0.6, (2, 3, 4))
    cells, shares = np.array([0, 1, 1, 0, 1, 1]), np.float32(rng.uniform(size=6))

    def errors(units):
        hidden = np.tanh(np.einsum("kji,fin->fkjn", units[..., :3], rows[:, 1:]))
        return np.square(rows[:, :1] - np.einsum("kj,fkjn->fkn", units[..., 3], hidden)).sum(axis=2)

    signals, weights = networks.padded(rows), (np.float32(units[..., :3]), np.float32(units[..., 3]))
    np.testing.assert_allclose(networks.errors(signals, *weights), errors(units), rtol=1e-4)
    expected = differences(lambda units: shares @ errors(units)[np.arange(6), cells], units)
    found = np.dstack(networks.gradients(signals, cells, shares, *weights)[1:])
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=0.02)
    penalty = differences(lambda u: sum((one[:, :3] ** 2).sum() * (one[:, 3] ** 2).sum() for one in u), units)
    np.testing.assert_allclose(backpropagation.bound_gradients(units), penalty, rtol=1e-6)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.tuples(*[st.floats(-3, 3)] * 3))
def test_line_spectra_are_the_roots_of_the_sum_and_difference_polynomials(taps):
    spectrum = line_spectra(np.array([taps]))
    kept = taps_of(spectrum)[0]
    a = np.array([1, *-kept, 0])
    for sign, frequency in zip((1, -1, 1), spectrum[0], strict=True):
        assert abs(np.polyval(a + sign * a[::-1], np.exp(1j * frequency))) < 1e-9
    if np.abs(np.roots([1, *-np.array(taps)])).max() < 0.99:
        np.testing.assert_allclose(kept, taps, atol=1e-9)


@pytest.mark.parametrize("predictor", PREDICTORS)
def test_the_error_that_training_sees_is_that_of_the_coders_predictions(predictor):
    codebook = engine_of(predictor).codebook
    frames = frames_of(data().validation, codebook.settings)
    choice = codebook.choose(frames)
    errors = np.square(frames.residual - codebook.predictions(frames, choice)).sum(axis=1)
    gains = 10 * np.log10(np.square(frames.residual).sum(axis=1) / errors)
    np.testing.assert_allclose(gains_db(choice.left), gains, atol=0.02)
    scores = trained(predictor).scores
    assert scores["validation_gain_db"] == pytest.approx(gains.mean(), abs=0.01)
    assert scores["ceiling_db"] > gains.mean() > 1


def test_the_linear_ceiling_is_each_frames_least_squares_fit():
    codebook = engine_of("linear").codebook
    frames = frames_of(data().validation, codebook.settings).take(slice(20))
    left = [np.linalg.lstsq(rows[1:].T, rows[0])[1][0] / (rows[0] @ rows[0]) for rows in frames.rows(3)]
    found = codebook.ceiling(codebook.all_summarised(frames), np.zeros(20, int))
    np.testing.assert_allclose(found, left, rtol=1e-3)


def test_rounds_never_lower_the_gain_of_an_exactly_fitted_codebook():
    for predictor in ("linear", "gliding"):
        gains = trained(predictor).figures[0].curves[0].y
        assert np.diff(gains).min() > -1e-4
        assert gains[-1] > gains[0]


@pytest.mark.parametrize(
    "changes",
    [{"bound": 0.2}, {"bound": 1.0, "multiplier": "only-grows"}, {"bound": 3.0, "learning_rate": 1.0}],
)
def test_every_constrained_network_meets_its_bound(changes):
    units = trained("network", **changes).weights["units"].astype(float)
    products = [np.linalg.norm(one[:, :3]) ** 2 * np.linalg.norm(one[:, 3]) ** 2 for one in units]
    assert max(products) <= changes["bound"]
    assert trained("network", **changes).scores["measured_sensitivity"] <= changes["bound"]
    assert trained("network").scores["highest_sensitivity"] > 3


def test_only_the_papers_multiplier_keeps_pressing_once_the_bound_holds():
    def multipliers_after_slack(rule):
        codebook = engine_of("network", bound=3.0).codebook
        loose = settings_for("network", bound=1000.0, multiplier=rule)
        pressed = type(codebook)(loose, {**codebook.arrays, "multipliers": np.ones((8, 1, 1), np.float32)})
        summaries = pressed.all_summarised(frames_of(data().validation, loose))
        return pressed.refitted(summaries, *pressed.sorted_into_cells(summaries), 1).arrays["multipliers"]

    assert (multipliers_after_slack("only-grows") == 1).all()
    assert (multipliers_after_slack("falls") == 0).all()


@pytest.mark.parametrize("predictor", PREDICTORS)
def test_measured_sensitivity_never_exceeds_the_bound(predictor):
    codebook = engine_of(predictor).codebook
    frames = frames_of(data().train, codebook.settings)
    measured = codebook.measured_sensitivities(frames, codebook.choose(frames), np.random.default_rng(0))
    assert (measured <= codebook.bounds() * (1 + 1e-9)).all()
    if predictor == "linear":
        # Noise along the taps reaches the bound, and among so many draws some comes close.
        np.testing.assert_allclose(measured, codebook.bounds(), rtol=0.02)


@pytest.mark.parametrize(
    ("side", "message"),
    [
        (lambda: side_of(np.zeros(32000)), "training side has no voiced frames"),
        (lambda: side_of(np.random.default_rng(0).normal(0, 0.1, 32000)), "no voiced frames"),
        (lambda: side_of(data().train.speech[0].voice(16000), labels=np.zeros(900, np.int8)), "non-speech"),
        (lambda: side_of(data().train.speech[0].voice(16000)), "64 predictors need at least 512"),
    ],
)
def test_unusable_training_data_is_named(side, message):
    with pytest.raises(SorilabError, match=message):
        LongTermPrediction.train(settings_for("network", codebook_bits=6), Data(side(), data()[1]), Run())


@pytest.mark.parametrize("predictor", PREDICTORS)
def test_a_pure_tone_trains_to_finite_numbers(predictor):
    tone = side_of(np.tile(np.sin(np.arange(40) * np.pi / 20) / 2, 1000))
    result = LongTermPrediction.train(settings_for(predictor), Data(tone, tone), Run())
    assert all(np.isfinite(values).all() for values in (*result.weights.values(), *result.scores.values()))


def test_fine_tuning_starts_from_the_model_and_refuses_another_shape():
    parent = trained("linear")
    tuned = LongTermPrediction.train(settings_for("linear"), data(), Run(start_from=parent.weights))
    assert tuned.figures[0].curves[0].y[0] == pytest.approx(parent.scores["training_gain_db"], abs=1e-4)
    with pytest.raises(SorilabError, match="fine-tuned"):
        LongTermPrediction.train(settings_for("network"), data(), Run(start_from=parent.weights))


def test_a_network_that_is_fine_tuned_under_a_bound_meets_it():
    run = Run(start_from=trained("network").weights, budget_s=1e-6)
    assert (
        LongTermPrediction.train(settings_for("network", bound=2.0), data(), run).scores[
            "highest_sensitivity"
        ]
        <= 2
    )


def test_a_time_budget_cuts_the_gathering_short_but_not_that_of_a_resumed_run():
    states, own = [], settings_for("linear")
    whole = LongTermPrediction.train(own, data(), Run(checkpoint=states.append)).scores["voiced_frames"]
    hurried, resumed = (
        LongTermPrediction.train(own, data(), Run(budget_s=1e-6, resumed=state)).scores["voiced_frames"]
        for state in (None, states[0])
    )
    assert 64 <= hurried < resumed == whole
