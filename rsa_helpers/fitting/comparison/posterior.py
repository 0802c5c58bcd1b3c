"""The posterior and the evidence of a few parameters whose prior is standard Normal.

The Laplace approximation is used where a trial sample confirms it, and adaptive importance
sampling elsewhere. All draws are seeded, so the same likelihood gives the same answer.
"""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, stats
from scipy.special import logsumexp, softmax

from rsa_helpers.core.logspace import Array
from rsa_helpers.fitting.comparison.likelihood import JointLikelihood

METHODS = ("auto", "laplace", "importance")
PILOT_DRAW_COUNT = 16
# The largest SD of the log weights at which the Laplace approximation is accepted.
PILOT_TOLERANCE = 0.2
MODE_MARGIN_NATS = 7  # a mode is kept if its log evidence is this close to the best
ROUND_DRAW_COUNT, PRIOR_DRAW_COUNT, MAX_ROUND_COUNT = 256, 64, 24
DEGREES_OF_FREEDOM = 6  # of the Student-t proposals
MIN_EFFECTIVE_DRAWS = 100
GRADIENT_TOLERANCE = 1e-3  # in posterior SDs


class WeightedSample(NamedTuple):
    """Weighted draws (rows), the log evidence, and the method that produced them."""

    draws: Array
    weights: Array
    log_evidence: float
    method: str

    @property
    def effective_draws(self) -> float:
        """The effective sample size."""
        return float(1 / (self.weights**2).sum())

    def resample(self, count: int) -> Array:
        """Equally weighted draws."""
        if self.method == "laplace":  # any leading run of Sobol points is evenly spread
            return self.draws[:count]
        return self.draws[np.searchsorted(self.weights.cumsum(), (np.arange(count) + 0.5) / count)]


class PosteriorMode(NamedTuple):
    """A mode of the posterior, with the Normal that fits it and that Normal's log mass."""

    point: Array
    covariance: Array
    log_evidence: float


def _is_near_known_mode(point: Array, modes: list[PosteriorMode]) -> bool:
    """Whether the point is within one SD of a mode that has been found."""
    return any(
        (point - mode_point) @ np.linalg.solve(covariance, point - mode_point) < 1
        for mode_point, covariance, _ in modes
    )


class PosteriorApproximator:
    """Approximates one posterior, and calls `on_evaluation` at each likelihood call."""

    def __init__(
        self, target: JointLikelihood, on_evaluation: Callable[[], object] = lambda: None
    ) -> None:
        self.target, self.on_evaluation = target, on_evaluation
        self.identity = np.eye(target.dimension_count)
        self.prior = stats.multivariate_normal(cov=self.identity)
        self.rng = np.random.default_rng(0)

    def run(self, starts: Array, method: str, effective_draws: float) -> WeightedSample:
        """Find a mode from each start (rows), then approximate by one of METHODS."""
        modes = self.find_modes(starts)
        best = modes[0]
        draws = self._draw_quasi_random(best.point, best.covariance, 2**14)
        if method == "laplace" or (
            method == "auto" and len(modes) == 1 and self._is_normal(best, draws[:PILOT_DRAW_COUNT])
        ):
            return WeightedSample(
                draws, np.ones(len(draws)) / len(draws), best.log_evidence, "laplace"
            )
        return self._sample_by_importance(modes, effective_draws)

    def _compute_log_joint(self, draws: Array) -> Array:
        values = self.prior.logpdf(draws)
        for row, point in enumerate(draws):
            self.on_evaluation()
            values[row] += self.target(point)
        return np.asarray(values)

    def _compute_loss_and_gradient(self, point: Array) -> tuple[float, Array]:
        self.on_evaluation()
        value, scores = self.target.compute_gradients(point)
        return -value - self.prior.logpdf(point), point - scores.sum(axis=0)

    def _estimate_scale(self, point: Array) -> Array:
        """A square root of the posterior's covariance, estimated from the categories' gradients."""
        _, scores = self.target.compute_gradients(point)
        return np.asarray(np.linalg.cholesky(np.linalg.inv(self.identity + scores.T @ scores)))

    def _find_mode(self, start: Array, tolerance: float, known: list[PosteriorMode]) -> Array:
        scale = self._estimate_scale(start)

        def compute_scaled_loss(step: Array) -> tuple[float, Array]:
            value, gradient = self._compute_loss_and_gradient(start + scale @ step)
            return value, scale.T @ gradient

        def stop_if_known(step: Array) -> None:
            if _is_near_known_mode(start + scale @ step, known):
                raise StopIteration

        options = {"gtol": tolerance, "ftol": 0, "maxls": 10}
        result = optimize.minimize(
            compute_scaled_loss,
            0 * start,
            jac=True,
            method="L-BFGS-B",
            options=options,
            callback=stop_if_known,
        )
        return np.asarray(start + scale @ result.x)

    def _fit_normal(self, point: Array) -> PosteriorMode:
        steps = 0.2 * self._estimate_scale(point).T
        changes = [
            self._compute_loss_and_gradient(point + s)[1]
            - self._compute_loss_and_gradient(point - s)[1]
            for s in steps
        ]
        hessian = np.linalg.solve(2 * steps, changes)
        curvature, axes = np.linalg.eigh((hessian + hessian.T) / 2)
        curvature = curvature.clip(min=0.25)  # a flat mode is at most twice as wide as the prior
        log_volume = np.log(2 * np.pi / curvature).sum() / 2
        return PosteriorMode(
            point, axes / curvature @ axes.T, log_volume - self._compute_loss_and_gradient(point)[0]
        )

    def find_modes(self, starts: Array) -> list[PosteriorMode]:
        """The distinct modes reached from `starts` (rows), in order of decreasing mass."""
        modes: list[PosteriorMode] = []
        for start in starts:
            point = self._find_mode(start, 0.1, modes)
            if not _is_near_known_mode(point, modes):  # refine, with a better scale
                point = self._find_mode(point, GRADIENT_TOLERANCE, modes)
            if not _is_near_known_mode(point, modes):
                modes.append(self._fit_normal(point))
        modes.sort(key=lambda mode: -mode.log_evidence)
        return [
            mode for mode in modes if mode.log_evidence > modes[0].log_evidence - MODE_MARGIN_NATS
        ]

    def _is_normal(self, mode: PosteriorMode, draws: Array) -> bool:
        normal = stats.multivariate_normal(mode.point, mode.covariance)
        return bool((self._compute_log_joint(draws) - normal.logpdf(draws)).std() < PILOT_TOLERANCE)

    def _draw_quasi_random(
        self, centre: Array, scale_matrix: Array, count: int, degrees_of_freedom: int | None = None
    ) -> Array:
        """Evenly spread draws from a Normal, or from a Student t with these degrees of freedom."""
        uniform = stats.qmc.Sobol(len(centre) + 1, seed=self.rng).random(count) + 2.0**-31
        offsets = stats.norm.ppf(uniform[:, :-1]) @ np.linalg.cholesky(scale_matrix).T
        if degrees_of_freedom:
            offsets /= np.sqrt(
                stats.chi2.ppf(uniform[:, -1:], degrees_of_freedom) / degrees_of_freedom
            )
        return np.asarray(centre + offsets)

    def _sample_by_importance(
        self, modes: list[PosteriorMode], effective_draws: float
    ) -> WeightedSample:
        """Importance sampling from a growing mixture: the prior, the modes, then refits."""
        draws = self._draw_quasi_random(
            np.zeros(self.target.dimension_count), self.identity, PRIOR_DRAW_COUNT
        )
        log_joint = self._compute_log_joint(draws)
        mixture: list[tuple[int, Any]] = [(PRIOR_DRAW_COUNT, self.prior)]
        proposals = [(mode.point, mode.covariance) for mode in modes]
        for _ in range(MAX_ROUND_COUNT):
            for centre, scale_matrix in proposals:
                new_draws = self._draw_quasi_random(
                    centre, scale_matrix, ROUND_DRAW_COUNT, DEGREES_OF_FREEDOM
                )
                draws, log_joint = (
                    np.r_[draws, new_draws],
                    np.r_[log_joint, self._compute_log_joint(new_draws)],
                )
                mixture.append(
                    (
                        ROUND_DRAW_COUNT,
                        stats.multivariate_t(centre, scale_matrix, DEGREES_OF_FREEDOM),
                    )
                )
            densities = [np.log(count) + part.logpdf(draws) for count, part in mixture]
            log_weights = log_joint - logsumexp(densities, axis=0)
            weights = softmax(log_weights)
            posterior = WeightedSample(draws, weights, float(logsumexp(log_weights)), "importance")
            if posterior.effective_draws >= effective_draws:
                break
            # Add the mode's covariance, so that the proposal is non-singular when the effective
            # sample size is small.
            scale_matrix = np.cov(draws.T, aweights=weights, ddof=0)
            proposals = [
                (weights @ draws, scale_matrix + modes[0].covariance / posterior.effective_draws)
            ]
        if posterior.effective_draws < MIN_EFFECTIVE_DRAWS:
            warnings.warn(
                f"The effective sample size is {posterior.effective_draws:.0f}, so the "
                "intervals and the evidence are imprecise. Try refine=2, or a simpler variant.",
                stacklevel=4,
            )
        return posterior
