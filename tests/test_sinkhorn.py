import numpy as np
import oracles
import ot
import pytest
from helpers import chain, clique, random_graphs
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp

import graphmover as gm

X = np.array([[0.0, 1.0], [1.0, 0.0]])


def problem(seed, n, m, skew=1):
    rng = np.random.default_rng(seed)
    a, b = rng.random(n) ** skew, rng.random(m) ** skew
    return a / a.sum(), b / b.sum(), ot.dist(rng.random((n, 2)), rng.random((m, 2)))


def test_worked_examples():
    assert gm.ot.sinkhorn(None, None, X + 10, 0.01).cost == pytest.approx(10)
    assert gm.ot.sinkhorn(None, None, X, 1).cost == pytest.approx(1 / (1 + np.e))
    assert gm.ot.sinkhorn([1, 0], [0.5, 0.5], X, 0.1).cost == pytest.approx(0.5)
    assert_allclose(gm.ot.sinkhorn([0, 2], [2, 0], X, 0.1).plan, [[0, 0], [2, 0]])


@pytest.mark.parametrize("reg", [1, 0.05, 0.003])
@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (5, 1), (7, 8), (8, 9), (33, 17), (70, 130)])
def test_equals_pot(shape, reg):
    a, b, M = problem(0, *shape)
    expected = ot.sinkhorn(a, b, M, reg, method="sinkhorn_log", stopThr=1e-11, numItermax=10**6)
    result = gm.ot.sinkhorn(a, b, M, reg)
    assert_allclose(result.plan, expected, atol=1e-8)
    assert result.cost == pytest.approx((expected * M).sum(), rel=1e-6)
    assert result.marginal_error == pytest.approx(np.abs(result.plan.sum(0) - b).sum(), abs=1e-14)
    assert result.marginal_error <= 1e-9


@pytest.mark.parametrize(("reg", "n_iter"), [(0.1, 1), (0.1, 7), (1e-4, 3), (1e-4, 400)])
def test_fixed_iterations_equal_those_in_logarithms(reg, n_iter):
    a, b, M = problem(1, 12, 9, skew=4)
    f = np.zeros(len(a))
    for _ in range(n_iter):
        g = np.log(b) - logsumexp(f[:, None] - M / reg, axis=0)
        f = np.log(a) - logsumexp(g - M / reg, axis=1)
    result = gm.ot.sinkhorn(a, b, M, reg, n_iter=n_iter)
    assert result.n_iter == n_iter
    assert_allclose(result.plan, np.exp(f[:, None] + g - M / reg), atol=1e-10)


@pytest.mark.parametrize("reg", [1e-4, 1e-9, 1e-15, 1e-310])
def test_converges_to_the_exact_cost_as_reg_vanishes(reg):
    for seed in range(30):
        a, b, M = problem(seed, 5 + seed, 20, skew=[0, 1, 30][seed % 3])
        M = np.round(4 * M) if seed % 2 else M
        gap = gm.ot.sinkhorn(a, b, M, reg).cost - gm.ot.emd(a, b, M).cost
        assert -1e-8 < gap < 1e-8 + reg * np.log(M.size)


@pytest.mark.parametrize("scale", [1e-300, 1e-14, 1e14, 1e300])
@pytest.mark.parametrize("reg", [0.1, 1e-3])
def test_costs_and_masses_scale(scale, reg):
    a, b, M = problem(2, 6, 11)
    expected = pytest.approx(gm.ot.sinkhorn(a, b, M, reg).cost * scale, rel=1e-7, abs=0)
    assert gm.ot.sinkhorn(a, b, M * scale, reg * scale).cost == expected
    assert gm.ot.sinkhorn(a * scale, b * scale, M, reg).cost == expected


def test_forbidden_cells():
    M = [[1, 2, 1e30], [2, 5, 1e30], [1e30, 1e30, 0]]
    expected = gm.ot.sinkhorn(None, None, [[1, 2], [2, 5]], 0.5).cost * 2 / 3
    assert gm.ot.sinkhorn(None, None, M, 0.5).cost == pytest.approx(expected, rel=1e-8)


def test_not_converging_is_an_error():
    a, b, M = problem(3, 20, 20)
    with pytest.raises(ValueError, match="no convergence: after 3 Sinkhorn iterations"):
        gm.ot.sinkhorn(a, b, M, 0.02, max_iter=3)
    with pytest.raises(ValueError, match="problem 1: no convergence"):
        gm.ot.sinkhorn_many([X, M], 0.02, max_iter=3)
    assert gm.ot.sinkhorn(a, b, M, 0.02, n_iter=3).marginal_error > 1e-3


@pytest.mark.parametrize(
    ("a", "M", "reg", "message"),
    [
        (None, X, 0, "reg must be positive"),
        (None, X, np.inf, "reg must be positive"),
        (None, X * np.nan, 1, "costs must be finite"),
        ([1, 1], X, 1, "same mass"),
    ],
)
def test_bad_problems(a, M, reg, message):
    with pytest.raises(ValueError, match=message):
        gm.ot.sinkhorn(a, None, M, reg)


def test_many():
    a, b, costs = zip(*(problem(k, 1 + k, 40 - k) for k in range(40)), strict=True)
    expected = [gm.ot.sinkhorn(*parts, 0.01).cost for parts in zip(a, b, costs, strict=True)]
    assert_array_equal(gm.ot.sinkhorn_many(costs, 0.01, a=a, b=b), expected)


def test_wwls_with_sinkhorn():
    graphs, measure = random_graphs(0, 8), gm.WWLS(solver="sinkhorn", reg=4)
    clouds = [oracles.unfolded_counts(graph, 2) for graph in graphs]
    D = measure.distances(graphs)
    for (i, j), ours in np.ndenumerate(D):
        M = oracles.l1_costs(clouds[i], clouds[j])
        uniform = [np.full(n, 1 / n) for n in M.shape]
        plan = ot.sinkhorn(*uniform, M, 4, stopThr=1e-9, numItermax=3000, warn=False)
        assert ours == pytest.approx(
            (plan * M).sum(), rel=1e-3 if i == j else 1e-6, abs=1e-2 * (i == j)
        )
    assert_array_equal(measure.distances(graphs[::-1], graphs), D[::-1])
    assert_array_equal(measure.fit(graphs).transform(graphs), measure.kernel(graphs))


@pytest.mark.parametrize("h", [1, 5, 12])
def test_wwls_with_little_smoothing_is_nearly_exact(h):
    graphs = [clique(40), clique(40, tail=2), chain("CCO"), gm.Graph([])]
    smoothed = gm.WWLS(h=h, solver="sinkhorn", reg=1e-3).distances(graphs)
    assert_allclose(smoothed, gm.WWLS(h=h).distances(graphs), rtol=1e-6, atol=1e-6)
