"""Optimal transport between weighted sets of points, given their costs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._checks import check_integer, check_positive, real_array
from ._extension import call
from ._jobs import Runner, require_memory

__all__ = ["EMDResult", "SinkhornResult", "emd", "emd_many", "sinkhorn", "sinkhorn_many"]

# A problem of this many cells takes a few milliseconds at most, so Ctrl-C can wait for it.
_SMALL_CELLS = 128 * 128
_FLOAT64 = np.dtype(np.float64)


class EMDResult:
    """An optimal plan, with the dual potentials that prove it optimal.

    Attributes
    ----------
    cost : float
        ``(plan * M).sum()``.
    plan : array of shape (n, m)
        The mass moved from each row to each column.
    u, v : arrays of shapes (n,) and (m,)
        Potentials with ``u[i] + v[j] <= M[i, j]`` and ``a @ u + b @ v == cost``, up to rounding.
    """

    __slots__ = ("_shape", "_values")

    def __init__(self, shape: tuple[int, ...], values: NDArray[np.float64]) -> None:
        self._shape, self._values = shape, values

    @property
    def cost(self) -> float:
        return float(self._values[-1])

    @property
    def plan(self) -> NDArray[np.float64]:
        return self._values[: -1 - sum(self._shape)].reshape(self._shape)

    @property
    def u(self) -> NDArray[np.float64]:
        return self._values[-1 - sum(self._shape) : -1 - self._shape[1]]

    @property
    def v(self) -> NDArray[np.float64]:
        return self._values[-1 - self._shape[1] : -1]

    def __repr__(self) -> str:
        return f"<EMDResult: cost {self.cost:.6g}, {self._shape[0]} by {self._shape[1]} plan>"


@dataclass(frozen=True, eq=False)
class SinkhornResult:
    """An entropic plan.

    Attributes
    ----------
    cost : float
        ``(plan * M).sum()``, without the entropy.
    plan : array of shape (n, m)
    n_iter : int
        The passes made over the kernel, each as costly as one Sinkhorn iteration.
    marginal_error : float
        The L1 error of the plan's column sums, as a share of the mass. Its row sums are exact.
    """

    cost: float
    plan: NDArray[np.float64] = field(repr=False)
    n_iter: int
    marginal_error: float


def emd(
    a: ArrayLike | None, b: ArrayLike | None, M: ArrayLike, *, progress: bool = True
) -> EMDResult:
    """Solve a transport problem exactly.

    Parameters
    ----------
    a, b : arrays of shapes (n,) and (m,), or None
        The weights of the rows and of the columns: not negative, with sums that agree to a
        relative 1e-6. None is uniform, with a sum of 1.
    M : array of shape (n, m)
        Finite costs, of any sign and scale.
    progress : bool, default=True
        Whether a solve that lasts over a second shows its running time.

    Examples
    --------
    >>> result = emd([0.75, 0.25], None, [[0, 1], [1, 0]])
    >>> result.cost
    0.25
    >>> result.plan
    array([[0.5 , 0.25],
           [0.  , 0.25]])
    """
    a = None if a is None else _array("a", a, 1)
    b = None if b is None else _array("b", b, 1)
    M = _array("M", M, 2)
    rows, cols = shape = M.shape
    size = rows * cols + rows + cols + 1
    if size <= _SMALL_CELLS:
        values = np.zeros(size)
        call("SmallEMD", 0 if a is None else id(a), 0 if b is None else id(b), id(M), id(values))
    else:
        values = _new_plan(M, size)
        Runner.of(1, progress).run("EMD", a, b, M, values, title="EMD")
    return EMDResult(shape, values)


def emd_many(
    costs: Iterable[ArrayLike],
    n_jobs: int | None = None,
    *,
    a: Iterable[ArrayLike | None] | None = None,
    b: Iterable[ArrayLike | None] | None = None,
    progress: bool = True,
) -> NDArray[np.float64]:
    """Return the optimal costs of many transport problems, solved in parallel.

    Parameters
    ----------
    costs : iterable of matrices
        They may differ in shape.
    n_jobs : int, optional
        The number of threads; by default every core, capped by ``OMP_NUM_THREADS``.
    a, b : iterables, optional
        The weights of each problem, as for `emd`; by default uniform.
    progress : bool, default=True
        Whether work that lasts over a second shows a progress bar.

    Examples
    --------
    >>> emd_many([[[0, 1], [1, 0]], np.ones((3, 2))])
    array([0., 1.])
    """
    table, arrays = _problem_table(a, b, costs)
    out = np.empty(len(table))
    Runner.of(n_jobs, progress).run("EMDMany", table, out, title="EMD", unit="problem", keep=arrays)
    return out


def sinkhorn(
    a: ArrayLike | None,
    b: ArrayLike | None,
    M: ArrayLike,
    reg: float,
    *,
    tol: float = 1e-9,
    max_iter: int = 100_000,
    n_iter: int | None = None,
    progress: bool = True,
) -> SinkhornResult:
    """Solve a transport problem smoothed by ``reg`` times the plan's entropy.

    Parameters
    ----------
    a, b, M, progress
        As for `emd`.
    reg : float
        Positive, of any size relative to the costs.
    tol : float, default=1e-9
        The marginal error to reach.
    max_iter : int, default=100_000
        Not reaching ``tol`` in this many iterations is a ValueError.
    n_iter : int, optional
        Make exactly this many plain Sinkhorn iterations instead, converged or not.

    Examples
    --------
    >>> round(sinkhorn(None, None, [[0, 1], [1, 0]], reg=1).cost, 6)  # 1 / (1 + e)
    0.268941
    """
    smoothing = _smoothing(reg, tol, max_iter, n_iter)
    a = None if a is None else _array("a", a, 1)
    b = None if b is None else _array("b", b, 1)
    M = _array("M", M, 2)
    values = _new_plan(M, M.size + 3)
    Runner.of(1, progress).run(
        "Sinkhorn", a, b, M, values, *smoothing, title="Sinkhorn", small=M.size <= _SMALL_CELLS // 4
    )
    iterations, marginal_error, cost = values[-3:].tolist()
    return SinkhornResult(cost, values[:-3].reshape(M.shape), int(iterations), marginal_error)


def sinkhorn_many(
    costs: Iterable[ArrayLike],
    reg: float,
    n_jobs: int | None = None,
    *,
    a: Iterable[ArrayLike | None] | None = None,
    b: Iterable[ArrayLike | None] | None = None,
    tol: float = 1e-9,
    max_iter: int = 100_000,
    n_iter: int | None = None,
    progress: bool = True,
) -> NDArray[np.float64]:
    """Return the costs of many smoothed problems, solved in parallel.

    The parameters are those of `emd_many` and `sinkhorn`.
    """
    smoothing = _smoothing(reg, tol, max_iter, n_iter)
    table, arrays = _problem_table(a, b, costs)
    out = np.empty(len(table))
    Runner.of(n_jobs, progress).run(
        "SinkhornMany", table, out, *smoothing, title="Sinkhorn", unit="problem", keep=arrays
    )
    return out


def _smoothing(
    reg: float, tol: float, max_iter: int, n_iter: int | None
) -> tuple[float, int, float]:
    reg = check_positive("reg", reg)
    if n_iter is not None:
        return reg, check_integer("n_iter", n_iter, 1, 10**12), 0.0
    return reg, check_integer("max_iter", max_iter, 1, 10**12), check_positive("tol", tol)


def _new_plan(M: NDArray[np.float64], size: int) -> NDArray[np.float64]:
    require_memory(8.0 * size, f"a {M.shape[0]:,} by {M.shape[1]:,} plan")
    return np.zeros(size)


def _array(name: str, values: ArrayLike, ndim: int) -> NDArray[np.float64]:
    # The first test is for speed: a small problem takes less time than a conversion.
    if not (type(values) is np.ndarray and values.dtype is _FLOAT64 and values.flags.c_contiguous):
        values = real_array(name, values)
    if values.ndim != ndim or values.size == 0:
        kind = "a vector" if ndim == 1 else "a matrix"
        raise ValueError(f"{name} must be {kind} with at least one entry, not shape {values.shape}")
    return values


def _problem_table(
    a: Iterable[Any] | None, b: Iterable[Any] | None, costs: Iterable[ArrayLike]
) -> tuple[NDArray[np.int64], object]:
    """Return the ids of each problem's a, b and costs, and the arrays to keep alive."""
    matrices = [_array(f"costs[{k}]", M, 2) for k, M in enumerate(costs)]
    table = np.zeros((len(matrices), 3), np.int64)
    table[:, 2] = np.fromiter(map(id, matrices), np.int64)
    arrays: list[object] = [matrices]
    for column, (name, weights) in enumerate([("a", a), ("b", b)]):
        if weights is None:
            continue
        vectors = [w if w is None else _array(f"{name}[{k}]", w, 1) for k, w in enumerate(weights)]
        if len(vectors) != len(matrices):
            raise ValueError(f"{name} has {len(vectors)} entries for {len(matrices)} problems")
        table[:, column] = [0 if vector is None else id(vector) for vector in vectors]
        arrays.append(vectors)
    return table, arrays
