"""Maximise the likelihood of people's quantifiers.

SciPy's trust-region least squares, on deviance residuals, moves all the parameters at once. It is
local, so it alternates with a pattern search that moves each bound in long and then short steps.
"""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize
from scipy.special import expit, logit, softmax

from rsa_helpers.core.logspace import Array
from rsa_helpers.fitting.quantifiers.likelihood import (
    BinnedSpeaker,
    SpeakerParameters,
    SpeakerVariant,
    compute_truth,
)
from rsa_helpers.quantifiers import BOUNDS, TOTAL

TOLERANCE_NATS = 0.05
# The fall in log-likelihood that ends a profile interval. Asymptotically 1.92 gives 95%, but that
# undercovers in simulated classes.
PROFILE_DROP_NATS = 3
MAX_FITTED_ALPHA = 10
# Extra Jacobian rows keep it at full rank. Otherwise steps in the unidentified directions depend
# on rounding error, and so on the processor.
DAMPING = 0.1


class SpeakerSearch:
    """One variant's parameters as a point: alpha, log w, logit lapse, then three for each word.

    Those are its log salience, and its bounds (as bin indices) or its prototype's centre and log
    width. `tallies` always has a row for each count and a column for each word.
    """

    def __init__(
        self,
        variant: SpeakerVariant,
        words: list[str],
        tallies: Array,
        salience: Array | None,
        decreasing: Collection[str],
    ) -> None:
        self.variant, self.words, self.model = variant, words, BinnedSpeaker(variant)
        self.has_bounds = variant.meaning != "prototype"
        self.bin_count, total = len(self.model.sizes), variant.total
        is_free = np.ones((len(words), 3), dtype=bool)
        is_free[:, 0] = salience is None
        if variant.meaning == "threshold":
            is_free[:, 2] = np.isin(words, list(decreasing))
            is_free[:, 1] = ~is_free[:, 2]
        if self.has_bounds:
            lexicons = [self._initialise_bounds(tallies, q, is_free[:, 1:]) for q in (0.2, 0.5)]
            limits: Any = [(0, self.bin_count - 1)] * 2
            scales = [self.bin_count / 10] * 2
        else:
            # Only ratios of degrees of truth are identifiable, so two centres are fixed.
            centres = np.r_[0, _find_ranges(tallies, words, 0.5)[1:-1, 0], total]
            is_free[[0, -1], 1] = False
            lexicons = [np.column_stack([centres, np.full(len(words), np.log(total / 5))])]
            limits, scales = [(0, total), np.log([total / 1000, total * 10])], [total / 10, 1]
        uses = tallies.sum(axis=0) + 1
        initial_salience = uses / uses.sum() if salience is None else salience
        log_salience = np.log(initial_salience)
        self.starts = [
            np.r_[1, np.log(0.4), logit(0.05), np.column_stack([log_salience, lexicon]).ravel()]
            for lexicon in lexicons
        ]
        shared_limits = [(0, MAX_FITTED_ALPHA), np.log([0.01, 3]), logit([0.001, 0.999])]
        self.low, self.high = np.array([*shared_limits, *[(-30, 5), *limits] * len(words)]).T
        self.scale = np.array([1, 1, 1, *[1, *scales] * len(words)])
        has_noise = variant.noise != "none"
        self.is_free = np.r_[variant.speaker == "pragmatic", has_noise, True, is_free.ravel()]
        is_meaning = np.array([False] * 3 + [False, True, True] * len(words))
        self.is_bound = is_meaning & self.has_bounds
        self.is_reported = self.is_free & (is_meaning | (np.arange(len(is_meaning)) < 3))
        if variant.noise == "two-stage":
            # The two-stage likelihood has more local maxima; initialise from the joint fit.
            joint = SpeakerSearch(
                variant._replace(noise="joint"), words, tallies, salience, decreasing
            )
            self.starts = [joint.find_best_point(tallies)]

    def decode(self, point: Array, in_counts: bool = False) -> SpeakerParameters:
        """The parameters at `point`. With `in_counts`, bounds are converted from bin indices."""
        point = point.clip(self.low, self.high)
        log_salience, first, second = point[3:].reshape(-1, 3).T
        lexicon = np.column_stack([first, second if self.has_bounds else np.exp(second)])
        if in_counts and self.has_bounds:
            lexicon = self.model.edges[lexicon.round().astype(int) + [0, 1]] - [0, 1]
        weber = 0.0 if self.variant.noise == "none" else float(np.exp(point[1]))
        lapse = float(expit(point[2]))
        return SpeakerParameters(float(point[0]), weber, lapse, softmax(log_salience), lexicon)

    def label_parameters(self, point: Array) -> dict[str, float]:
        """The free parameters other than the saliences, by name."""
        alpha, weber, lapse, _, lexicon = self.decode(point, in_counts=True)
        ends = ("lower", "upper") if self.has_bounds else ("centre", "width")
        names = [
            "alpha",
            "weber",
            "lapse",
            *(f"{word}: {end}" for word in self.words for end in ends),
        ]
        rows = zip(
            names,
            np.r_[alpha, weber, lapse, lexicon.ravel()],
            np.delete(self.is_free, np.s_[3::3]),
            strict=True,
        )
        return {name: value for name, value, is_free in rows if is_free}

    def find_best_point(
        self, tallies: Array, on_step: Callable[[], object] = lambda: None
    ) -> Array:
        """The best point found from any start. `on_step` is called after each local search."""
        observed, optima = self._pool_tallies(tallies), []
        for start in self.starts:
            optima.append(self._optimise(observed, start))
            on_step()
        point = max(optima, key=lambda optimum: self._compute_objective(observed, optimum))
        while True:
            moved = self._search_bounds(observed, point)
            on_step()
            gain = self._compute_objective(observed, moved) - self._compute_objective(
                observed, point
            )
            if gain < 0.5:
                return moved
            point = self._optimise(observed, moved)

    def refit(self, tallies: Array, point: Array) -> Array:
        """The local optimum nearest to `point`, for resampled tallies."""
        observed = self._pool_tallies(tallies)
        optimum = self._optimise(observed, point)
        return self._search_bounds(observed, optimum) if self.variant.noise == "none" else optimum

    def find_profile_limit(self, tallies: Array, point: Array, index: int, step: float) -> float:
        """Move parameter `index` by growing multiples of `step` until the profile has dropped."""
        observed, moved = self._pool_tallies(tallies), point
        target = self._compute_objective(observed, point) - PROFILE_DROP_NATS
        # The pseudocounts alone must not exclude a value, as they would for an unused word.
        data = np.vstack([observed[:-1], np.zeros(len(self.words))])
        data_target = self._compute_objective(data, point) - PROFILE_DROP_NATS
        min_step = 1 if self.is_bound[index] else self.scale[index] / 10
        step = np.copysign(max(abs(step), min_step), step)
        while (
            self._compute_objective(observed, moved) >= target
            or self._compute_objective(data, moved) >= data_target
        ):
            moved = self._shift_point(moved, index, point[index] + step - moved[index])
            if not (self.low[index] < moved[index] < self.high[index] and self._is_valid(moved)):
                break
            moved, step = self._optimise(observed, moved, index, target), 1.5 * step
        return float(moved[index])

    def _pool_tallies(self, tallies: Array) -> Array:
        """Tallies by bin, and a last row with one pseudocount for each word's salience."""
        by_bin = np.add.reduceat(tallies, self.model.edges[:-1])
        return np.vstack([by_bin, np.ones(len(self.words))])

    def _predict(self, point: Array) -> Array:
        """The probabilities that correspond to `_pool_tallies`'s rows."""
        parameters = self.decode(point)
        return np.vstack([self.model.predict(parameters), parameters.salience])

    def _is_valid(self, point: Array) -> bool:
        """Whether each word is true of some count, and each count has a true word."""
        return not self.has_bounds or _is_covering(point[3:].reshape(-1, 3)[:, 1:], self.bin_count)

    def _compute_objective(self, observed: Array, point: Array) -> float:
        if not self._is_valid(point):
            return -np.inf
        return float(np.vdot(observed, np.log(self._predict(point))))

    def _shift_point(self, point: Array, indices: Any, offset: float | Array) -> Array:
        moved = point.copy()
        moved[indices] += offset
        return np.asarray(np.where(self.is_bound, moved.round(), moved).clip(self.low, self.high))

    def _optimise(
        self, observed: Array, start: Array, fixed_index: int = -1, target: float = np.inf
    ) -> Array:
        """A local optimum, or the first point that reaches `target`. Bounds end as integers."""
        if self._compute_objective(observed, start) >= target:
            return start
        is_free = self.is_free & (np.arange(len(start)) != fixed_index)
        point = start
        # Without the ANS the likelihood is a step function of each bound.
        if (is_free & self.is_bound).any() and self.variant.noise != "none":
            point = self._shift_point(
                self._minimise_deviance(observed, point, is_free, target), [], 0
            )
        point = self._minimise_deviance(observed, point, is_free & ~self.is_bound, target)
        return max(start, point, key=lambda candidate: self._compute_objective(observed, candidate))

    def _minimise_deviance(
        self, observed: Array, start: Array, is_free: NDArray[np.bool], target: float
    ) -> Array:
        row_totals, indices = observed.sum(axis=1, keepdims=True), np.flatnonzero(is_free)
        is_observed = observed > 0
        counts = observed[is_observed]
        proportions = counts / np.broadcast_to(row_totals, observed.shape)[is_observed]
        saturated = counts @ np.log(proportions)

        def apply_offsets(offsets: Array) -> Array:
            # Clipping replaces SciPy's bounds, whose steps near a limit depend on rounding error.
            point = start.copy()
            point[indices] += offsets
            return point.clip(self.low, self.high)

        def compute_residuals(offsets: Array) -> Array:
            """Half their sum of squares is `saturated` less the objective."""
            if not self._is_valid(point := apply_offsets(offsets)):
                return np.full(len(counts) + len(self.words) + len(offsets), np.inf)
            expected = row_totals * self._predict(point)
            excess = expected[is_observed] / counts - 1
            deviance = 2 * counts * (excess - np.log(expected[is_observed] / counts)).clip(0)
            unobserved = 2 * np.where(is_observed, 0, expected).sum(axis=0)  # pooled by word
            signed = np.copysign(np.sqrt(deviance), excess)
            return np.r_[signed, np.sqrt(unobserved), np.zeros(len(offsets))]  # zeros for DAMPING

        def compute_jacobian(values: Array) -> Array:
            """Finite differences, taken in whichever direction keeps the lexicon valid."""
            point = apply_offsets(values)
            offsets = (point - start)[indices]
            residuals = compute_residuals(offsets)
            jacobian = np.zeros((len(residuals), len(offsets)))
            for column, index in enumerate(indices):
                for step in np.array([1, -1]) * (1 if self.is_bound[index] else 1e-4):
                    if not self.low[index] - 1e-6 < point[index] + step < self.high[index] + 1e-6:
                        continue
                    change = compute_residuals(offsets + step * (indices == index)) - residuals
                    if np.isfinite(change[0]):
                        jacobian[:, column] = change / step
                        break
            limits = np.where(residuals @ jacobian > 0, self.low[indices], self.high[indices])
            jacobian[:, abs(point[indices] - limits) < 1e-6] = 0  # these stay at their limits
            damping = DAMPING / self.scale[indices]
            jacobian[-len(indices) :] = np.diag(damping)
            return jacobian

        objectives = [self._compute_objective(observed, start)]

        def stop_if_finished(intermediate_result: Any) -> None:
            objectives.append(saturated - intermediate_result.cost)
            if objectives[-1] >= target or objectives[-1] - objectives[-2] < TOLERANCE_NATS:
                raise StopIteration

        result = optimize.least_squares(
            compute_residuals,
            np.zeros(len(indices)),  # offsets from `start`, so that the first trust region is small
            compute_jacobian,
            x_scale=self.scale[indices],
            callback=stop_if_finished,
        )
        return apply_offsets(result.x)

    def _search_bounds(self, observed: Array, point: Array) -> Array:
        """Move each bound, or both of a word's, while that raises the objective."""
        objective = self._compute_objective(observed, point)
        bounds = np.flatnonzero(self.is_free & self.is_bound).tolist()
        moves = [[i] for i in bounds] + [[i, i + 1] for i in bounds if i + 1 in bounds]
        max_step = max((self.bin_count - 1) // 4, 1)
        for step in (max_step >> halvings for halvings in range(max_step.bit_length())):
            for indices in moves:
                for offset in (-step, step):
                    while True:
                        moved = self._shift_point(point, indices, offset)
                        if (gain := self._compute_objective(observed, moved) - objective) <= 1e-6:
                            break
                        point, objective = moved, objective + gain
        return point

    def _initialise_bounds(self, tallies: Array, tail: float, is_free: NDArray[np.bool]) -> Array:
        """Bounds at the words' ranges of use, widened until some word is true of each count."""
        ranges = _find_ranges(tallies, self.words, tail)
        bins, last = np.searchsorted(self.model.edges, ranges, "right") - 1.0, self.bin_count - 1
        bounds = np.where(is_free, bins, [0, last])
        while not _is_covering(bounds, self.bin_count):
            bounds = (bounds + [-1, 1]).clip(0, last)
        return bounds


def _is_covering(bounds: Array, bin_count: int) -> bool:
    """Whether the rounded bounds are all in order, and leave no bin out."""
    lower, upper = bounds[bounds[:, 0].argsort()].round().T
    covered = np.maximum.accumulate(upper)
    has_gap = lower[0] > 0 or covered[-1] < bin_count - 1 or (lower[1:] > covered[:-1] + 1).any()
    return bool((lower <= upper).all() and not has_gap)


def _find_ranges(tallies: Array, words: list[str], tail: float) -> Array:
    """Each word's `tail` and 1 - `tail` quantiles of use. Its default bounds count as one use."""
    total = len(tallies) - 1
    defaults = np.rint(np.array([BOUNDS.get(word, (0, TOTAL)) for word in words]) * total / TOTAL)
    truth = compute_truth(defaults, total + 1)
    cumulative = (tallies + truth / truth.sum(axis=0)).cumsum(axis=0)
    quantiles = np.array([tail, 1 - tail]) - 1e-9  # or rounding error would decide ties
    return np.array([np.searchsorted(uses, uses[-1] * quantiles) for uses in cumulative.T], float)
