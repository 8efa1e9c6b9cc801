import numpy as np
import ot
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linear_sum_assignment

import graphmover as gm

X = np.array([[0.0, 1.0], [1.0, 0.0]])


def certify(a, b, M):
    """Prove a solution optimal: both sides are feasible and there is no duality gap."""
    result, tolerance = gm.ot.emd(a, b, M), 1e-12 * np.abs(M).max()
    assert (result.plan >= 0).all()
    assert_allclose(result.plan.sum(1), a, atol=1e-13 * a.sum())
    assert_allclose(result.plan.sum(0), b, atol=1e-13 * a.sum())
    assert (result.u[:, None] + result.v <= M + tolerance).all()
    for value in (result.plan * M).sum(), a @ result.u + b @ result.v:
        assert abs(value - result.cost) <= tolerance * a.sum()
    return result


def weights(rng, n, kind):
    w = np.ones(n) if kind == "uniform" else rng.random(n) ** (40 if kind == "skewed" else 1)
    if kind == "sparse":
        w[1:][rng.random(n - 1) < 0.5] = 0
    return w / w.sum()


@pytest.mark.parametrize("kind", ["uniform", "random", "sparse", "skewed"])
@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 9), (9, 1), (7, 8), (8, 9), (33, 32), (16, 33), (126, 127), (130, 200)]
)
def test_optimal_and_equal_to_pot(shape, kind):
    rng = np.random.default_rng(shape)
    a, b = weights(rng, shape[0], kind), weights(rng, shape[1], kind)
    points = ot.dist(rng.random((shape[0], 2)), rng.random((shape[1], 2)))
    for M in rng.normal(size=shape), rng.integers(3, size=shape), np.zeros(shape), points:
        shifted = M - M.min() + 0.0
        assert certify(a, b, M).cost - M.min() == pytest.approx(ot.emd2(a, b, shifted), abs=1e-12)


@pytest.mark.parametrize("scale", [1e-300, 1e-14, 1e14, 1e300])
def test_costs_and_masses_scale(scale):
    rng = np.random.default_rng(0)
    a, b, M = weights(rng, 9, "random"), weights(rng, 12, "random"), rng.normal(size=(9, 12))
    expected = pytest.approx(gm.ot.emd(a, b, M).cost * scale, rel=1e-13, abs=0)
    assert certify(a, b, M * scale).cost == expected
    assert certify(a * scale, b * scale, M).cost == expected


@pytest.mark.parametrize("huge", [1e9, 1e30, np.finfo(float).max])
def test_huge_costs_forbid_cells_without_blurring_the_others(huge):
    result = gm.ot.emd(None, None, [[1, 2, huge], [2, 5, huge], [huge, huge, 0]])
    assert result.cost == pytest.approx(4 / 3, rel=1e-15)
    assert result.u.mean() + result.v.mean() == pytest.approx(4 / 3, rel=1e-13)

    rng = np.random.default_rng(1)
    M = np.where(rng.random((40, 40)) < 0.6, np.inf, rng.random((40, 40)))
    expected = M[linear_sum_assignment(M)].mean()
    M[np.isinf(M)] = rng.choice([huge, 1e5], size=np.isinf(M).sum())
    assert gm.ot.emd(None, None, M).cost == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize("allowed", [0, 1])
def test_rounding_in_the_weights_never_pays_a_forbidden_cost(allowed):
    M = [[allowed, 1e30], [allowed, 1e30], [1e30, 0]]
    for first in np.linspace(0.01, 0.29, 20):
        cost = gm.ot.emd([first, 0.3 - first, 0.7], [0.3, 0.7], M).cost
        assert cost == pytest.approx(0.3 * allowed, abs=1e-14)


def test_duals_survive_forbidden_cells_beside_vanishing_weights():
    x = np.arange(100.0)
    M = np.where(np.abs(x[:, None] - x) > 10, 1e30, (x[:, None] - x) ** 2)
    a, b = (w / w.sum() for w in (np.exp(-((x - mean) ** 2) / 32) for mean in (45, 47)))
    for problem in (a, b, M), ([1, 0], [1, 0], [[1, 1e30], [1e30, -2]]):
        result = gm.ot.emd(*problem)
        assert problem[0] @ result.u + problem[1] @ result.v == pytest.approx(result.cost, 1e-9)
        assert (result.u[:, None] + result.v <= np.add(problem[2], 1e-9)).all()


def test_a_huge_cost_that_every_plan_pays_does_not_blur_the_others():
    plan = gm.ot.emd(None, None, [[-1e30, 0, 0], [0, 5, 1], [0, 1, 5]]).plan
    assert plan.argmax(1).tolist() == [0, 2, 1]
    for line in np.s_[0], np.s_[:, 0]:
        M = np.random.default_rng(4).random((30, 30))
        M[line] = 0
        expected = linear_sum_assignment(M)[1]
        M[line] = 1e30
        assert_array_equal(gm.ot.emd(None, None, M).plan.argmax(1), expected)


def test_float32_weights_balance():
    a, b = np.full(7, 1 / 7, np.float32), np.full(3, 1 / 3)
    assert gm.ot.emd(a, b, np.ones((7, 3))).cost == pytest.approx(1, abs=1e-6)


def test_any_real_array_will_do_and_is_left_alone():
    M = np.random.default_rng(2).integers(50, size=(12, 7))
    expected = gm.ot.emd(None, None, M.astype(float)).plan
    frozen = M.astype(float)
    frozen.setflags(write=False)
    strided = np.repeat(frozen, 2, axis=1)[:, ::2]
    for form in M, M.tolist(), M.astype(">f4"), np.asfortranarray(frozen), frozen, strided:
        assert_array_equal(gm.ot.emd(None, None, form).plan, expected)
        assert_array_equal(form, M)


@pytest.mark.parametrize(
    ("a", "b", "M", "error", "message"),
    [
        (None, None, [[0, np.nan]], ValueError, "row 0, column 1 is NaN"),
        ([1, 0], None, [[0], [np.inf]], ValueError, r"row 1, column 0 is \+Inf"),
        ([1.5, -0.5], None, X, ValueError, r"a\[1\] is -0.5"),
        (None, [np.nan, 1], X, ValueError, r"b\[0\] is NaN"),
        ([1, 1], [0.5, 0.5], X, ValueError, "sum to 2 and 1"),
        ([0, 0], [0, 0], X, ValueError, "mass must be positive"),
        ([1], None, X, ValueError, "a has 1 weights, but the cost matrix has 2 rows"),
        ([1e300], [1e300], [[1e300]], ValueError, "overflows"),
        (None, None, [1, 2], ValueError, "M must be a matrix"),
        (None, None, np.empty((0, 3)), ValueError, "at least one entry"),
        (None, None, X * 1j, TypeError, "real numbers"),
        (None, None, [[1], [2, 3]], TypeError, "real numbers"),
        (None, None, np.ma.masked_equal(X, 1), ValueError, "masked"),
    ],
)
def test_bad_problems(a, b, M, error, message):
    with pytest.raises(error, match=message):
        gm.ot.emd(a, b, M)


def test_many():
    assert_array_equal(gm.ot.emd_many([X, X + 1, np.ones((3, 2))]), [0, 1, 1])
    assert gm.ot.emd_many([]).shape == (0,)
    assert_array_equal(gm.ot.emd_many(np.stack([X, X]), a=[[1, 0], None]), [0.5, 0])
    rng = np.random.default_rng(3)
    costs = [rng.random(rng.integers(1, 50, size=2)) for _ in range(200)]
    expected = [gm.ot.emd(None, None, M).cost for M in costs]
    assert_array_equal(gm.ot.emd_many(costs, n_jobs=1), expected)
    assert_array_equal(gm.ot.emd_many(M.tolist() for M in costs), expected)


def test_many_names_the_bad_problem():
    with pytest.raises(ValueError, match="problem 1: the cost at row 0, column 0 is NaN"):
        gm.ot.emd_many([X, X * np.nan])
    with pytest.raises(ValueError, match=r"costs\[0\] must be a matrix"):
        gm.ot.emd_many(X)
    with pytest.raises(ValueError, match="b has 1 entries for 2 problems"):
        gm.ot.emd_many([X, X], b=[None])
