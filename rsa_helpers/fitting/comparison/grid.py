"""The chapters' comparison-class model, tabulated over a category's possible means and SDs."""

from functools import lru_cache

import numpy as np
from scipy.interpolate import make_interp_spline

from rsa_helpers import Table, comparison, variable
from rsa_helpers.core.logspace import Array

POLARITIES = ("positive", "negative")
PAPER_DEGREES = np.round(-3 + np.arange(18) / 3, 1)  # the scale of the paper's analysis
MEAN_RANGE, SD_RANGE, ALPHA_RANGE = (-3, 3), (0, 3), (0, 20)
# The knots are densest near alpha = 0, where the curvature is largest.
ALPHA_KNOTS = ALPHA_RANGE[1] * np.linspace(0, 1, 25) ** 2


class PredictionGrid:
    """The model's log-odds in each cell: arrays with a row for each polarity.

    `inference(alpha)` is the log-odds of the subordinate class under a uniform class prior, and
    `inference(alpha, nu=1)` its derivative. `endorsement` is the log-odds of a yes at alpha = 1.
    """

    def __init__(self, mean_count: int, sd_count: int) -> None:
        mean, sd = (
            _build_midpoints("mean", MEAN_RANGE, mean_count),
            _build_midpoints("sd", SD_RANGE, sd_count),
        )
        self.variables = mean, sd
        self.mean, self.sd = _flatten_by_cell(mean + 0 * sd), _flatten_by_cell(sd + 0 * mean)
        self.cell_size = np.ptp(MEAN_RANGE) / mean_count, np.ptp(SD_RANGE) / sd_count
        table = [compute_inference_log_odds(mean, sd, alpha) for alpha in ALPHA_KNOTS]
        self.inference = make_interp_spline(ALPHA_KNOTS, table, k=5)
        utility = comparison.advantage_over_silence(mean, sd, PAPER_DEGREES)
        self.endorsement = np.array([_flatten_by_cell(utility[word]) for word in POLARITIES])


@lru_cache(maxsize=4)
def get_grid(mean_count: int, sd_count: int) -> PredictionGrid:
    """The grid of this size, made once for all fits."""
    return PredictionGrid(mean_count, sd_count)


def compute_inference_log_odds(mean: Table, sd: Table, alpha: float) -> Array:
    """The pragmatic listener's log-odds of the subordinate class, a row for each polarity."""
    class_posterior = comparison.model(
        mean=mean, sd=sd, alpha=alpha, degrees=PAPER_DEGREES
    ).comparison_class
    odds = class_posterior.at(**{"class": "subordinate"}) / class_posterior.at(
        **{"class": "superordinate"}
    )
    return np.array([_flatten_by_cell(np.log(odds.at(word=word))) for word in POLARITIES])


def _build_midpoints(name: str, ends: tuple[int, int], count: int) -> Table:
    return variable(ends[0] + np.ptp(ends) * (np.arange(count) + 0.5) / count, name=name)


def _flatten_by_cell(table: Table) -> Array:
    """Return `table` as a 1-D array, in which `sd` varies fastest."""
    return table.values.ravel("C" if next(iter(table.variables)) == "mean" else "F")
