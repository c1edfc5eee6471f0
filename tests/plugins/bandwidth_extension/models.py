import numpy as np
from hmmlearn.hmm import GMMHMM

from sorilab_plugins.bandwidth_extension.hmm import Hmm, Mixtures


def random_model(states, mixtures, values):
    rng, shape = np.random.default_rng(0), (mixtures, states, values)
    weights = rng.dirichlet(np.full(mixtures, 3), states).T
    chances = rng.dirichlet(np.ones(states), states + 1)
    return Hmm(
        chances[0], chances[1:], Mixtures(weights, rng.normal(0, 0.7, shape), rng.uniform(0.5, 2, shape))
    )


def peer_of(model, **options):
    """The same model in hmmlearn, whose `fit` is one iteration from it."""
    weights, means, variances = model.mixtures
    peer = GMMHMM(*weights.shape[::-1], n_iter=1, init_params="", random_state=0, **options)
    peer.startprob_, peer.transmat_, peer.weights_ = model.initial, model.transitions, weights.T.copy()
    peer.means_, peer.covars_ = means.swapaxes(0, 1).copy(), variances.swapaxes(0, 1).copy()
    return peer
