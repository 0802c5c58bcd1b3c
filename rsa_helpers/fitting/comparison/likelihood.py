"""The likelihood of the shared parameters, with each category's own ones summed out.

Given the shared parameters the categories are independent. Each is a table of levels by grid
cells, and the tables are made a batch at a time, so time is linear and memory is constant.
The mode is found in double precision: in single, its second decimal varies by processor.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rsa_helpers import comparison
from rsa_helpers.core.logspace import Array
from rsa_helpers.fitting.comparison.counts import ResponseCounts
from rsa_helpers.fitting.comparison.grid import PredictionGrid
from rsa_helpers.fitting.comparison.variants import ClassPriorModel, SharedParameters

BATCH_SIZE = 25_000  # table entries at a time, to stay in the processor's cache
MAX_EXPONENT = 40  # terms beyond it are negligible, and would overflow or become slow subnormals


class CategoryBatch(NamedTuple):
    """The posterior of some categories' own parameters, at one setting of the shared ones."""

    rows: slice
    log_likelihood: Array  # by category
    weights: Array  # by category, level and cell; each category's sum to 1
    odds_plus_one: Array  # of a subordinate answer, by category, polarity, level and cell


class JointLikelihood:
    """Both tasks' responses under one variant, as a function of its coordinates."""

    def __init__(
        self, counts: ResponseCounts, variant: ClassPriorModel, grid: PredictionGrid
    ) -> None:
        self.counts, self.variant, self.grid = counts, variant, grid
        self.dimension_count = variant.dimension_count

    def __call__(self, point: Array) -> float:
        """The log-likelihood in single precision, which suffices for an importance weight."""
        batches = self.iterate_batches(self.variant.decode(point), dtype=np.float32)
        return float(sum(batch.log_likelihood.sum() for batch in batches))

    def compute_gradients(self, point: Array) -> tuple[float, Array]:
        """The log-likelihood, and the gradient of each category's term (rows)."""
        settings, counts, utility = self.variant.decode(point), self.counts, self.grid.endorsement
        by_alpha = self.grid.inference(settings.alpha_inference, nu=1)
        derivatives = np.stack([by_alpha, np.ones_like(by_alpha)], axis=-1)
        endorsed = comparison.logistic(settings.alpha_endorsement * utility)
        value, scores = 0.0, []
        for rows, log_likelihood, weights, odds_plus_one in self.iterate_batches(settings):
            value += log_likelihood.sum()
            # A Bernoulli's slope in its log-odds is the observed count less the expected one.
            yes, total = (side[rows, :, None, None] for side in counts.inferences)
            residuals = total / odds_plus_one
            residuals -= total - yes
            residuals *= weights[:, None]
            inference, biases = np.moveaxis((residuals @ derivatives).sum(axis=1), -1, 0)
            cells = weights.sum(axis=1)
            endorsement = counts.endorsements.yes[rows] * (cells @ utility.T)
            endorsement -= counts.endorsements.total[rows] * (cells @ (endorsed * utility).T)
            slope = biases.sum(axis=1) * np.log(counts.frequency_ratio[rows])
            scores.append(np.column_stack([inference.sum(1), endorsement.sum(1), slope, biases]))
        return float(value), np.concatenate(scores) @ self.variant.compute_jacobian(point)

    def compute_prior_log_odds(self, settings: SharedParameters) -> Array:
        """The class prior of each category (rows) at each level (columns)."""
        ratios = self.counts.frequency_ratio[:, None]
        return np.asarray(comparison.class_log_odds(settings.biases, settings.slope, ratios))

    def iterate_batches(
        self, settings: SharedParameters, cell_prior: Array | None = None, dtype: Any = np.float64
    ) -> Iterator[CategoryBatch]:
        """Yield the categories' posteriors at `settings`, in batches.

        `cell_prior` defaults to uniform.
        """
        limits = -MAX_EXPONENT, MAX_EXPONENT
        from_adjective = self.grid.inference(settings.alpha_inference).clip(*limits)
        from_prior = self.compute_prior_log_odds(settings).clip(*limits)
        endorsement_log_odds = settings.alpha_endorsement * self.grid.endorsement
        yes, total = self.counts.inferences
        level_count, cell_count = len(self.variant.level_prior), len(self.grid.mean)
        # The log-likelihood is a term for the cell, a term for the level, and one for both.
        by_adjective, by_prior, total, terms, tallies, log_prior, by_level = (
            np.ascontiguousarray(values, dtype)
            for values in (
                np.exp(from_adjective)[:, None],
                np.exp(from_prior)[:, None, :, None],
                total,
                np.vstack(
                    [endorsement_log_odds, -np.logaddexp(0, endorsement_log_odds), from_adjective]
                ),
                np.hstack([*self.counts.endorsements, yes]),
                np.log(1 / cell_count if cell_prior is None else cell_prior),
                yes.sum(axis=1)[:, None] * from_prior + np.log(self.variant.level_prior),
            )
        )
        batch_size = max(1, BATCH_SIZE // (level_count * cell_count))
        for start in range(0, len(yes), batch_size):
            rows = slice(start, start + batch_size)
            odds_plus_one = by_adjective * by_prior[rows]
            odds_plus_one += 1
            log_normalisers = np.log(odds_plus_one).reshape(-1, 2, level_count * cell_count)
            table = -total[rows, None] @ log_normalisers
            table = table.reshape(-1, level_count, cell_count)
            table += (tallies[rows] @ terms + log_prior)[:, None]
            table += by_level[rows, :, None]
            peak = table.max(axis=(1, 2), keepdims=True)
            table -= peak
            np.exp(table.clip(-MAX_EXPONENT, 0, out=table), out=table)
            mass = table.sum(axis=(1, 2), keepdims=True)
            table /= mass
            yield CategoryBatch(
                rows, (peak + np.log(mass, dtype=float)).ravel(), table, odds_plus_one
            )
