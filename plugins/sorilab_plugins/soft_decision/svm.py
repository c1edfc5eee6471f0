"""An RBF support vector machine, solved exactly or in time linear in the rows, with Platt's sigmoid."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from sorilab.training.contract import Arrays

Rows = NDArray[np.float32]  # (rows, features)
Values = NDArray[np.floating]  # one for each row

BLOCK_VALUES = 1 << 18
MOST_NEWTON_STEPS = 12
# Newton's method has settled when under this share of the rows cross the margin in a step.
SETTLED_SHARE = 0.005


class Svm(NamedTuple):
    """f(x) = Σ coefficient × exp(−gamma ‖x − centre‖²) + bias, and P(speech) = 1 / (1 + exp(a f + b))."""

    centres: Rows
    coefficients: Values
    bias: float
    gamma: float
    platt_a: float = -1.0
    platt_b: float = 0.0

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        numbers = (float(arrays[name]) for name in cls._fields[2:])
        return cls(arrays["centres"], arrays["coefficients"], *numbers)

    def arrays(self) -> Arrays:
        return {name: np.asarray(value) for name, value in self._asdict().items()}

    def decide(self, rows: Rows) -> Values:
        decisions = np.empty(len(rows))
        for block in _blocks(len(rows), len(self.centres)):
            decisions[block] = _kernel(rows[block], self.centres, self.gamma) @ self.coefficients
        return decisions + self.bias

    def presence(self, rows: Rows) -> NDArray[np.float32]:
        return np.asarray(expit(-(self.platt_a * self.decide(rows) + self.platt_b)), np.float32)

    def calibrated(self, rows: Rows, speech: NDArray[np.bool_]) -> Self:
        """Fits the sigmoid by maximum likelihood, to rows that the machine has not seen.

        Platt's targets lie just inside 0 and 1, so separable rows give a finite slope.
        """
        from scipy.optimize import minimize

        inputs = np.column_stack([self.decide(rows), np.ones(len(rows))])
        targets = np.where(speech, 1 - 1 / (speech.sum() + 2), 1 / ((~speech).sum() + 2))

        def loss(parameters: Values) -> tuple[float, Values]:
            exponent = inputs @ parameters
            mean = np.mean(np.logaddexp(0, exponent) - (1 - targets) * exponent)
            return float(mean), inputs.T @ (targets - expit(-exponent)) / len(rows)

        a, b = minimize(loss, [-1.0, 0.0], jac=True).x
        return self._replace(platt_a=float(a), platt_b=float(b))


def scaled_gamma(rows: Rows, kernel_gamma: float) -> float:
    return kernel_gamma / (float(rows.var(axis=0, dtype=np.float64).sum()) or 1.0)


def fit_exact(rows: Rows, speech: NDArray[np.bool_], cost: float, gamma: float) -> Svm:
    """The paper's machine, whose centres are its support vectors."""
    from sklearn.svm import SVC

    machine = SVC(C=cost, gamma=gamma).fit(rows, speech)
    centres, coefficients = machine.support_vectors_, machine.dual_coef_[0]
    return Svm(centres.astype(np.float32), coefficients.astype(np.float32), machine.intercept_[0], gamma)


def untrained(rows: Rows, centres: int, gamma: float, rng: np.random.Generator) -> Svm:
    """A machine that answers zero, with random rows as its centres."""
    chosen = rows[rng.choice(len(rows), min(centres, len(rows)), replace=False)]
    return Svm(chosen, np.zeros(len(chosen), np.float32), 0.0, gamma)


def fit_fast(
    rows: Rows,
    speech: NDArray[np.bool_],
    cost: float,
    start: Svm,
    report: Callable[[], object] = lambda: None,
) -> Svm:
    """Minimises ½ ‖f − start‖² + cost Σ max(0, 1 − y f)² over the machines that have `start`'s centres.

    Each Newton step is a least-squares fit to the rows inside the margin. Only the rows that crossed
    it update the normal equations, and the kernel is never held whole.
    """
    size = len(start.centres)
    signs = np.where(speech, 1.0, -1.0)
    normal = np.eye(size + 1) * 1e-4  # Rounding must not make equal centres singular.
    normal[:size, :size] += _kernel(start.centres, start.centres, start.gamma) / (2 * cost)
    right = normal @ np.append(start.coefficients, start.bias)
    inside = np.zeros(len(rows), bool)
    machine = start
    for _ in range(MOST_NEWTON_STEPS):
        report()
        crossed = 0
        for block in _blocks(len(rows), size):
            kernel = _kernel(rows[block], start.centres, start.gamma)
            now = signs[block] * (kernel @ machine.coefficients + machine.bias) < 1
            for direction, moved in ((1, now & ~inside[block]), (-1, inside[block] & ~now)):
                design = np.column_stack([kernel[moved], np.ones(moved.sum())])
                normal += direction * (design.T @ design)
                right += direction * (signs[block][moved] @ design)
                crossed += len(design)
            inside[block] = now
        solution = np.linalg.solve(normal, right)
        machine = start._replace(coefficients=solution[:size].astype(np.float32), bias=float(solution[size]))
        if crossed < SETTLED_SHARE * len(rows):
            break
    return machine


def _kernel(rows: Rows, centres: Rows, gamma: float) -> Rows:
    exponents = rows @ (np.float32(2 * gamma) * centres.T)
    exponents -= np.float32(gamma) * np.einsum("ij,ij->i", rows, rows)[:, None]
    exponents -= np.float32(gamma) * np.einsum("ij,ij->i", centres, centres)
    kernel: Rows = np.exp(exponents, out=exponents)
    return kernel


def _blocks(rows: int, columns: int) -> Iterator[slice]:
    size = max(BLOCK_VALUES // columns, 256)
    return (slice(start, start + size) for start in range(0, rows, size))
