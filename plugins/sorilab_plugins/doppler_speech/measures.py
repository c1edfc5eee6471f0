"""The names of the method's measures.

A score says little without knowing whether the model had met that subject and that session, so each of
the three kinds of test take has measures of its own, and no mean ever mixes them.
"""

from sorilab.training.contract import Measure

SAME_SESSION, NEW_SESSION, NEW_SUBJECT = "", "new_session_", "new_subject_"
GROUPS = {SAME_SESSION: "within sessions", NEW_SESSION: "unseen session", NEW_SUBJECT: "unseen subject"}
SECOND = "mlp_"
"""Begins the keys of the MLP of a model that has both networks."""

RMSE, STOI, MCD = "test_rmse", "test_stoi", "mcd_db"
TRAINING_RMSE, VALIDATION_RMSE, EPOCH_S = "training_rmse", "validation_nrmse", "epoch_s"
SILENT_TAKES = "takes_without_speech"

_TESTS = (Measure(RMSE, "Normalised RMSE", False), Measure(STOI, "STOI"), Measure(MCD, "MCD (dB)", False))
_OF_ONE_NETWORK = (
    *(
        one._replace(key=group + one.key, title=f"{one.title}, {words}")
        for group, words in GROUPS.items()
        for one in _TESTS
    ),
    Measure(TRAINING_RMSE, "Normalised RMSE, training", False),
    Measure(VALIDATION_RMSE, "Normalised RMSE, validation", False),
    Measure(EPOCH_S, "Epoch time (s)", False, timing=True),
)
MEASURES = (
    *(
        measure
        for one in _OF_ONE_NETWORK
        for measure in (one, one._replace(key=SECOND + one.key, title=f"{one.title}: its MLP"))
    ),
    Measure(SILENT_TAKES, "Takes left out for having no speech", False),
)
