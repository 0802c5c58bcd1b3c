"""The joint Bayesian analysis of Tessler and Goodman's "Warm (for Winter)"."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from tqdm import tqdm

from rsa_helpers.core.arguments import require_choice, require_integer
from rsa_helpers.core.logspace import Array
from rsa_helpers.core.printing import align_columns
from rsa_helpers.fitting.comparison import summaries
from rsa_helpers.fitting.comparison.counts import ResponseCounts, count_responses
from rsa_helpers.fitting.comparison.grid import get_grid
from rsa_helpers.fitting.comparison.intervals import (
    widen_for_participants,
    widen_for_population_prior,
)
from rsa_helpers.fitting.comparison.likelihood import JointLikelihood
from rsa_helpers.fitting.comparison.posterior import METHODS, PosteriorApproximator
from rsa_helpers.fitting.comparison.variants import VARIANTS, ClassPriorModel
from rsa_helpers.fitting.parsing.responses import ITEM_COLUMNS

MEAN_COUNT, SD_COUNT = 60, 30
COARSE_GRID_SHAPE = (24, 8)
MAX_CATEGORIES_TO_SAMPLE = 60  # smaller problems often have skewed or multimodal posteriors
PROGRESS_DELAY_S = 60


@dataclass(frozen=True, repr=False, eq=False)
class ComparisonFit:
    """What `fit_comparison` found. Every `low` and `high` bounds an interval of 95% or more.

    Attributes:
        variant: The variant that was fitted.
        method: "laplace" or "importance".
        effective_draws: The importance sample's effective size; None for "laplace".
        log_evidence: The log marginal likelihood of both tasks' responses, as a sequence.
        parameters: The shared parameters (the index), with `mean`, `sd`, `low` and `high`. Those
            of a task with no responses are left out.
        categories: A row for each `item_set` and `category`: its `mean`, `sd` and `bias`, each
            with `_low` and `_high`, and its `subordinate_prior`. The variants with two levels
            add `p_basic` and the likelier `level`, which is "unknown" without inferences.
        inference_items: A row for each `item_set`, `category` and `polarity` with responses:
            `responses`, the `observed` proportion, and the `predicted` one with `low` and `high`.
        endorsement_items: The same for the endorsements.
    """

    variant: str
    method: str
    effective_draws: float | None
    log_evidence: float
    parameters: pd.DataFrame
    categories: pd.DataFrame
    inference_items: pd.DataFrame
    endorsement_items: pd.DataFrame

    @property
    def r2(self) -> float | None:
        """The squared correlation over the inference items; None unless three or more vary."""
        return _compute_scores(self.inference_items)[0]

    @property
    def mse(self) -> float | None:
        """The mean squared error over the inference items; None if there are none."""
        return _compute_scores(self.inference_items)[1]

    @property
    def endorsement_r2(self) -> float | None:
        """As `r2`, for the endorsements."""
        return _compute_scores(self.endorsement_items)[0]

    @property
    def endorsement_mse(self) -> float | None:
        """As `mse`, for the endorsements."""
        return _compute_scores(self.endorsement_items)[1]

    def __repr__(self) -> str:
        rows = [
            [name, f"{row['mean']:z.2f}", f"[{row['low']:z.2f}, {row['high']:z.2f}]"]
            for name, row in self.parameters.iterrows()
        ]
        return (
            f"The {self.variant} variant: log evidence {self.log_evidence:,.0f}\n"
            f"inferences: {_format_scores(self.inference_items)}\n"
            f"endorsements: {_format_scores(self.endorsement_items)}\n"
        ) + align_columns([["parameter", "mean", "95% interval"], *rows])


def fit_comparison(
    inferences: pd.DataFrame,
    endorsements: pd.DataFrame,
    variant: str = "full",
    *,
    method: str = "auto",
    refine: int = 1,
    intervals: str = "robust",
) -> ComparisonFit:
    """Fit the comparison-class model to both tasks at once, and return a `ComparisonFit`.

    The same data gives the same fit.

    Args:
        inferences: A row a response, with `item_set`, `category`, `polarity` and `subordinate`.
            Add `participant` if anyone answered more than once. The variants with a slope also
            need `category_frequency` and `superordinate_frequency`.
        endorsements: A row a response, with `item_set`, `category`, `polarity` and `endorsed`.
            Either frame may have no rows.
        variant: The class prior: the paper's "flat", "frequency", "basic-level" or "full"; or
            "one-bias", "one-bias-frequency" or "graded".
        method: "auto" takes the Laplace approximation if there are over 60 categories and a trial
            sample confirms it. "laplace" and "importance" (sampling) force the choice.
        refine: From 1 to 4. It multiplies the points on each axis of the 60 by 30 grid of means
            and SDs, and the graded variant's nodes.
        intervals: "robust" ones also hold if people differ, and if the categories' means and SDs
            are not uniform. "paper" gives the plain posterior under the paper's priors.
            The estimates and the evidence are the same either way.

    >>> items = {"item_set": 1, "category": "jockey", "polarity": ["positive", "negative"] * 10}
    >>> inferences = pd.DataFrame({**items, "subordinate": [True, False] * 10})
    >>> endorsements = pd.DataFrame({**items, "endorsed": [False, True] * 10})
    >>> fit = fit_comparison(inferences, endorsements, variant="flat")
    >>> bool(fit.categories["mean_high"].item() < 0)  # jockeys are short
    True
    """
    require_choice("variant", variant, tuple(VARIANTS))
    require_choice("intervals", intervals, ("robust", "paper"))
    require_choice("method", method, METHODS)
    refine = require_integer("refine", refine, 1, 4)
    counts = count_responses(inferences, endorsements, use_frequencies="slope" in VARIANTS[variant])
    model = ClassPriorModel(variant, _compute_node_spacing(counts) / refine)
    if method == "auto" and len(counts.categories) <= MAX_CATEGORIES_TO_SAMPLE:
        method = "importance"
    # Use more starting points and a larger sample when `size` is small.
    size = len(counts.categories) * len(model.level_prior)
    starts = _list_starts(model)[: max(1, 1200 // size)]
    effective_draws = 800 if size <= 400 else 200
    with tqdm(desc=f"Fitting {variant}", unit=" steps", delay=PROGRESS_DELAY_S, leave=False) as bar:
        if len(counts.categories) > MAX_CATEGORIES_TO_SAMPLE:  # search on a cheaper grid first
            coarse = JointLikelihood(counts, model, get_grid(*COARSE_GRID_SHAPE))
            modes = PosteriorApproximator(coarse, bar.update).find_modes(starts)
            starts = np.array([mode.point for mode in modes])
        likelihood = JointLikelihood(
            counts, model, get_grid(MEAN_COUNT * refine, SD_COUNT * refine)
        )
        posterior = PosteriorApproximator(likelihood, bar.update).run(
            starts, method, effective_draws
        )
        draws = summaries.draw_categories(likelihood, posterior, bar.update)
    parameters = summaries.summarise_parameters(model, posterior)
    categories = summaries.summarise_categories(counts, draws, model)
    items = summaries.summarise_items(
        counts.categories, counts.inferences, draws.inference_log_odds
    )
    if intervals == "robust":
        settings = model.decode(posterior.weights @ posterior.draws)
        widen_for_population_prior(parameters, categories, likelihood, settings)
        widen_for_participants(
            parameters, counts.answers.merge(items[[*ITEM_COLUMNS, "predicted"]])
        )
    is_endorsement_parameter = parameters.index == "alpha_endorsement"
    has_data = np.where(
        is_endorsement_parameter, counts.endorsements.total.any(), counts.inferences.total.any()
    )
    return ComparisonFit(
        variant,
        posterior.method,
        posterior.effective_draws if posterior.method == "importance" else None,
        float(posterior.log_evidence),
        parameters[has_data],
        categories,
        items,
        summaries.summarise_items(
            counts.categories, counts.endorsements, draws.endorsement_log_odds
        ),
    )


def _compute_node_spacing(counts: ResponseCounts) -> float:
    """Return the spacing of the quadrature nodes for the bias, in SDs.

    It decreases with the largest response count.
    """
    responses = counts.inferences.total.sum(axis=1).max()
    return float(np.clip(2.5 / np.sqrt(1 + responses), 0.05, 0.7))


def _list_starts(variant: ClassPriorModel) -> Array:
    # The first two coordinates give alphas of about 2 and 5.
    default_start = np.r_[-1.3, -0.6, np.zeros(variant.dimension_count - 2)]
    random_starts = np.random.default_rng(0).normal(default_start, 0.7, (7, len(default_start)))
    return np.vstack([default_start, random_starts])


def _compute_scores(items: pd.DataFrame) -> tuple[float | None, float | None]:
    proportions = items["observed"], items["predicted"]
    r2 = (
        summaries.compute_r_squared(*proportions)
        if len(items) > 2 and proportions[0].nunique() > 1
        else None
    )
    return r2, summaries.compute_mse(*proportions) if len(items) else None


def _format_scores(items: pd.DataFrame) -> str:
    r2, mse = _compute_scores(items)
    if mse is None:
        return "no responses"
    return f"{len(items)} items, {'no r²' if r2 is None else f'r² {r2:.3f}'}, MSE {mse:.4f}"
