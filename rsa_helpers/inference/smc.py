"""Adaptive tempered sequential Monte Carlo. docs/inference.md explains each step."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from rsa_helpers.core.errors import ImpossibleDataError
from rsa_helpers.core.logspace import Array
from rsa_helpers.inference.mixture import Component, Mixture, compute_effective_size, fit_components
from rsa_helpers.inference.modes import ModeSearch
from rsa_helpers.inference.population import Population
from rsa_helpers.inference.target import Target

MAX_PRIOR_BATCHES = 100
MAX_STAGES = 300
MIN_DEPTH, MAX_DEPTH = 2, 6
REFIT_SWEEPS = (4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192)
# The correlation with their starting points at which particles stop, and the limit on sweeps.
STAGE_CORRELATION, STAGE_SWEEPS = 0.5, 32
FINAL_CORRELATION, FINAL_SWEEPS = 0.15, 300
MAX_FINAL_PASSES = 6
MAX_EVIDENCE_ERROR = 0.3
MAX_EVIDENCE_LOSS = 2.0


class ConvergenceError(ValueError):
    """The sampler's draws failed a convergence check, so it returned none."""


class Sampler:
    """Particles in two halves. Each half moves by a proposal that is fitted to the other.

    A proposal fitted to the particles that it moves would bias them, and the evidence.
    """

    def __init__(
        self, target: Target, draw_count: int, rng: Generator, report: Callable[[str], None]
    ) -> None:
        self._target, self._count, self._rng, self._report = target, draw_count, rng, report
        self._exponent, self._stage = 0.0, 0  # the likelihood is raised to the exponent
        self._depth = MIN_DEPTH
        self._missed_modes: list[Component] = []

    def run(self) -> tuple[Array, float, float]:
        """Return the posterior's points, the log evidence and its Monte Carlo standard error."""
        tempering_log_evidence = self._initialise()
        while self._exponent < 1:
            if self._stage == MAX_STAGES:
                raise self._build_error(
                    f"the likelihood exponent reached only {self._exponent:.2g} of 1 "
                    f"in {MAX_STAGES} stages"
                )
            tempering_log_evidence += self._advance_stage()
            self._move_particles(STAGE_CORRELATION, STAGE_SWEEPS, accepts_importance_sample=True)
        self._add_missed_modes(tempering_log_evidence)
        self._run_until_converged()
        log_evidence, error = self._estimate_log_evidence()
        if not error < MAX_EVIDENCE_ERROR:
            raise self._build_error(f"the log evidence has a Monte Carlo error of {error:.1f}")
        if (loss := tempering_log_evidence - log_evidence) > MAX_EVIDENCE_LOSS:
            raise self._build_error(f"two estimates of the log evidence differ by {loss:.1f}")
        return self._get_particles()[:, :-1], log_evidence, error

    def _get_particles(self) -> Array:
        return np.vstack([half.particles for half in self._halves])

    def _initialise(self) -> float:
        """Sample the prior where the data are possible; return the log of that region's mass."""
        batches: list[Array] = []
        while len(batches) < MAX_PRIOR_BATCHES and sum(map(len, batches)) < self._count:
            self._report(f"prior sample {len(batches) + 1}")
            points = self._target.sample_prior(self._rng, self._count)
            rows = np.column_stack([points, self._target.compute_log_likelihood(points)])
            is_possible = rows[:, -1] > -np.inf
            batches.append(rows[is_possible])
        rows = np.vstack(batches)
        tried_count = len(batches) * self._count
        if not len(rows):
            raise self._target.impossible_data_error or ImpossibleDataError(
                f"The data are impossible under the model: the likelihood is 0 at all "
                f"{tried_count:,} draws from the priors. Add a lapse rate, or change the priors."
            )
        if len(rows) < 20 + 4 * rows.shape[1]:
            raise ConvergenceError(
                f"The data are possible at only {len(rows)} of {tried_count:,} draws from the "
                "priors. Narrow the priors, add a lapse rate, or raise draw_count."
            )
        self._target.require_independent_draws(rows[:, :-1], rows[:, -1])
        self._prior_rows = np.resize(rows, (self._count, rows.shape[1]))
        self._halves = [
            Population(self._target, x, self._rng) for x in np.split(self._prior_rows, 2)
        ]
        return math.log(len(rows) / tried_count)

    def _advance_stage(self) -> float:
        """Raise the exponent and resample; return the increase in the log evidence."""
        pools = [half.build_pooled_sample() for half in self._halves]
        rows, weights = map(np.concatenate, zip(*pools, strict=True))
        highest, remaining = rows[:, -1].max(), 1 - self._exponent
        increment = _find_increment(rows[:, -1] - highest, weights / 2, remaining)
        self._exponent = 1.0 if increment == remaining else self._exponent + increment
        self._stage += 1
        pools = [(r, w * np.exp(increment * (r[:, -1] - highest))) for r, w in pools]
        self._resample(pools)
        return float(increment * highest + np.log(np.mean([w.sum() for _, w in pools])))

    def _resample(self, pools: list[tuple[Array, Array]]) -> None:
        self._fit_proposals(pools)
        for half, pool in zip(self._halves, pools, strict=True):
            half.resample(*pool)

    def _fit_proposals(self, pools: list[tuple[Array, Array]]) -> None:
        for half, (rows, weights) in zip(self._halves, reversed(pools), strict=True):
            components = fit_components(rows[:, :-1], weights, self._depth)
            half.proposal = Mixture(components + self._missed_modes)

    def _move_particles(
        self, max_correlation: float, max_sweeps: int, accepts_importance_sample: bool = False
    ) -> Array:
        """Sweep until the particles decorrelate; return each column's remaining correlation."""
        start = _standardise(self._get_particles())
        for sweep in range(max_sweeps):
            if sweep in REFIT_SWEEPS:
                self._depth = min(self._depth + 1, MAX_DEPTH)
                self._fit_proposals([half.build_pooled_sample() for half in self._halves])
            exponent = f"likelihood exponent {self._exponent:.2g} of 1"
            self._report(f"stage {self._stage}, sweep {sweep + 1}, {exponent}")
            for half in self._halves:
                half.sweep(self._exponent)
            correlations = (start * _standardise(self._get_particles())).mean(axis=0)
            size = sum(compute_effective_size(h.get_importance_sample()[1]) for h in self._halves)
            if correlations.max() < max_correlation or (
                accepts_importance_sample and size > self._count / 4
            ):
                break
        return np.asarray(correlations)

    def _add_missed_modes(self, log_evidence: float) -> None:
        """Search for modes that the proposals do not cover, and give each a component."""
        self._report("searching for other modes")
        search = ModeSearch(self._target, self._halves[0].proposal, log_evidence)
        self._missed_modes = search.run(self._prior_rows, self._get_particles())
        if self._missed_modes:
            self._resample([half.build_pooled_sample() for half in self._halves])
            for half in self._halves:
                half.sweep(1)

    def _run_until_converged(self) -> None:
        """Move until the particles decorrelate, their means are stable, and the halves agree."""
        names = [*self._target.column_names, "the log-likelihood"]
        for _ in range(MAX_FINAL_PASSES):
            self._resample([half.build_pooled_sample() for half in self._halves])
            start = self._get_particles()
            correlations = self._move_particles(FINAL_CORRELATION, FINAL_SWEEPS)
            if correlations.max() >= FINAL_CORRELATION:
                name = names[correlations.argmax()]
                raise self._build_error(f"{name} did not mix in {FINAL_SWEEPS} sweeps")
            end = self._get_particles()
            pooled = (
                sum(w @ r for r, w in (half.build_pooled_sample() for half in self._halves)) / 2
            )
            first, second = (half.mean(axis=0) for half in np.split(end, 2))
            mean = (first + second) / 2
            # Each gap is scaled to a standard error of about 1 / sqrt(draw_count).
            gaps = [(first - second) / 2, (mean - start.mean(axis=0)) / 2, (mean - pooled) / 1.2]
            scores = abs(np.array(gaps)).max(axis=0) / _compute_scales(end)
            if scores.max() < 3.5 / math.sqrt(self._count):
                return
        raise self._build_error(f"the mean of {names[scores.argmax()]} is not stable")

    def _estimate_log_evidence(self) -> tuple[float, float]:
        """Bridge sampling between the particles and new draws from the proposals."""
        ones = np.ones(self._count // 2)
        at_particles = np.hstack([h.compute_log_ratios(h.particles, 1) for h in self._halves])
        at_proposals = np.hstack([h.compute_log_ratios(h.propose(ones), 1) for h in self._halves])
        log_evidence = float(np.median(at_particles))
        for _ in range(50):
            # Logistic functions; the offset keeps the ratio finite if the samples do not overlap.
            above = (1 + np.tanh((at_proposals - log_evidence) / 2)) / 2 + 1e-100
            below = (1 + np.tanh((log_evidence - at_particles) / 2)) / 2 + 1e-100
            log_evidence += (change := math.log(above.mean() / below.mean()))
            if abs(change) < 1e-6:
                break
        variance = sum((terms / terms.mean()).var() for terms in (above, below)) / self._count
        return log_evidence, math.sqrt(variance + change**2)

    def _build_error(self, reason: str) -> ConvergenceError:
        return ConvergenceError(
            f"The sampler did not converge: {reason}. Raise draw_count above {self._count:,}, or "
            "narrow the priors. If the data constrain only a combination of parameters, fit that "
            "combination, or fix one of them. If a parameter varies by participant, sum it out."
        )


def _find_increment(log_likelihoods: Array, weights: Array, remaining: float) -> float:
    """The largest step of the exponent that keeps half of the effective sample size."""

    def is_acceptable(increment: float) -> bool:
        factors = np.exp(increment * log_likelihoods)
        return bool((weights @ factors) ** 2 > weights @ factors**2 / 2)

    if is_acceptable(remaining):
        return remaining
    low, high = -1024.0, 0.0
    for _ in range(14):  # a coarse result, which a last-bit difference does not change
        middle = (low + high) / 2
        low, high = (middle, high) if is_acceptable(remaining * 2**middle) else (low, middle)
    return float(remaining * 2**low)


def _compute_scales(columns: Array) -> Array:
    """Each column's SD, with a floor so that rounding error does not count as variation."""
    return np.asarray(columns.std(axis=0) + 1e-11 * (1 + abs(columns.mean(axis=0))))


def _standardise(columns: Array) -> Array:
    return np.asarray((columns - columns.mean(axis=0)) / _compute_scales(columns))
