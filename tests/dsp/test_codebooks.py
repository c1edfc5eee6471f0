import numpy as np
from scipy.cluster.vq import vq

from sorilab.dsp.codebooks import lbg, nearest

RNG = np.random.default_rng(0)


def test_nearest_agrees_with_scipy_across_blocks():
    vectors, codebook = RNG.standard_normal((20_000, 3)), RNG.standard_normal((7, 3))
    assert np.array_equal(nearest(vectors, codebook), vq(vectors, codebook)[0])


def test_a_gaussian_gets_the_lloyd_max_levels():
    levels = np.sort(lbg(RNG.standard_normal((50_000, 1)), 4)[:, 0])
    np.testing.assert_allclose(levels, [-1.510, -0.453, 0.453, 1.510], atol=0.05)


def test_three_clusters_are_found():
    centres = np.array([[0, 0], [10, 1], [25, -8]])
    codebook = lbg(np.repeat(centres, 200, axis=0) + RNG.normal(0, 0.3, (600, 2)), 3)
    np.testing.assert_allclose(codebook[codebook[:, 0].argsort()], centres, atol=0.1)


def test_identical_vectors_fill_the_codebook():
    assert np.array_equal(lbg(np.ones((3, 2)), 8), np.ones((8, 2)))
