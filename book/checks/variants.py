"""Checks for the chapter that compares the variants of the class prior."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rsa_helpers import Table, comparison, variable
from rsa_helpers.core.logspace import Array, log_sum
from rsa_helpers.exercises import Choice, Function, Number, Written

RARITY = 1 / 500


def _compute_log_odds(shared: Mapping[str, float], ratio: float, bias: str = "bias_basic") -> float:
    """The prior log-odds from the estimates as printed, which a reader calculates with."""
    return float(round(shared[bias], 2) + round(shared["slope"], 2) * np.log(ratio))


def _compute_prior(shared: Mapping[str, float], ratio: float, bias: str = "bias_basic") -> float:
    return float(comparison.logistic(_compute_log_odds(shared, ratio, bias)))


rare_noun = Number(
    "What is the prior probability of the subordinate class? Give two decimals.",
    answer=lambda shared: _compute_prior(shared, RARITY),
    mistakes={
        "Those are the log-odds. Turn them into a probability.": (
            lambda shared: _compute_log_odds(shared, RARITY)
        ),
        "The ratio is upside down. The category's own frequency goes on top.": (
            lambda shared: _compute_prior(shared, 1 / RARITY)
        ),
        "That uses the logarithm to base 10. The model uses the natural one, np.log.": (
            lambda shared: _compute_prior(shared, np.exp(np.log10(RARITY)))
        ),
        "Frequency has dropped out. Add the slope times the logarithm of the ratio.": (
            lambda shared: _compute_prior(shared, 1)
        ),
        "That is for a finer category. This one has the other bias.": (
            lambda shared: _compute_prior(shared, RARITY, "bias_subordinate")
        ),
    },
)


def _compute_log_mean(logs: Array, axis: int = -1) -> Array:
    return np.asarray(log_sum(logs, axis) - np.log(logs.shape[axis]))


write_sum = Function(
    answer=lambda likelihood: _compute_log_mean(np.log(likelihood)).sum(),
    cases=[
        (np.array([[0.5, 0.1, 0.3], [0.02, 0.4, 0.06]]),),
        (np.array([[0.9, 0.1], [0.2, 0.6], [0.05, 0.25]]),),
    ],
    mistakes={
        "The prior is missing. It is uniform, so average over the cells.": (
            lambda likelihood: np.log(likelihood.sum(axis=1)).sum()
        ),
        "That makes all the categories share one cell. Average within each, then combine them.": (
            lambda likelihood: np.log(likelihood.prod(axis=0).mean())
        ),
        "You have averaged the logarithms. Average the likelihoods, then take the logarithm.": (
            lambda likelihood: np.log(likelihood).mean(axis=1).sum()
        ),
        "That keeps only each category's best cell. Average over all of them.": (
            lambda likelihood: np.log(likelihood.max(axis=1)).sum()
        ),
        "That averages down the columns. A category's cells lie along its row, which is axis 1.": (
            lambda likelihood: np.log(likelihood.mean(axis=0)).sum()
        ),
        "That averages over the categories too. Their likelihoods multiply, so their logs add.": (
            lambda likelihood: np.log(likelihood.mean())
        ),
        "That is a number for each category. Add them up.": (
            lambda likelihood: np.log(likelihood.mean(axis=1))
        ),
        "That is the likelihood. Return its logarithm.": (
            lambda likelihood: likelihood.mean(axis=1).prod()
        ),
    },
)


def _compute_loss(widening: float) -> float:
    """The likelihood is 0 in the added range, so only the prior's density changes."""
    return float(np.log(widening))


wider_prior = Number(
    "How many nats does the frequency variant's log marginal likelihood lose? Give one decimal.",
    answer=lambda: _compute_loss(300 / 3),
    mistakes={
        "That is the ratio of the marginal likelihoods. Take its logarithm.": lambda: 300 / 3,
        "That uses the logarithm to base 10. Nats use the natural one, np.log.": (
            lambda: np.log10(300 / 3)
        ),
        "That is the log of the new width. Compare it with the old width, which was 6.": (
            lambda: _compute_loss(600)
        ),
        "That is the signed change. Give the loss as a positive number.": (
            lambda: -_compute_loss(300 / 3)
        ),
    },
    tolerance=0.051,
    unit="nats",
)


def _compute_correlation(observed: Array, predicted: Array) -> float:
    return float(np.corrcoef(observed, predicted)[0, 1])


def _compute_mse(observed: Array, predicted: Array) -> float:
    return float(np.mean((observed - predicted) ** 2))


write_scores = Function(
    answer=lambda observed, predicted: (
        _compute_correlation(observed, predicted) ** 2,
        _compute_mse(observed, predicted),
    ),
    cases=[
        (np.array([0.1, 0.5, 0.9]), np.array([0.3, 0.4, 0.8])),
        (np.array([0.2, 0.4, 0.7, 1.0]), np.array([0.5, 0.3, 0.6, 0.7])),
    ],
    mistakes={
        "The first is the correlation itself. Square it.": (
            lambda observed, predicted: (
                _compute_correlation(observed, predicted),
                _compute_mse(observed, predicted),
            )
        ),
        "The second is the sum of the squared errors. Take their mean.": (
            lambda observed, predicted: (
                _compute_correlation(observed, predicted) ** 2,
                len(observed) * _compute_mse(observed, predicted),
            )
        ),
        "The second squares the mean error. Square each error first, then take the mean.": (
            lambda observed, predicted: (
                _compute_correlation(observed, predicted) ** 2,
                np.mean(observed - predicted) ** 2,
            )
        ),
        "The first is another statistic called r². Here it is the squared correlation.": (
            lambda observed, predicted: (
                1 - _compute_mse(observed, predicted) / observed.var(),
                _compute_mse(observed, predicted),
            )
        ),
        "Both are right, but in the wrong order. Return r² first.": (
            lambda observed, predicted: (
                _compute_mse(observed, predicted),
                _compute_correlation(observed, predicted) ** 2,
            )
        ),
    },
)


def _find_higher_r2() -> str:
    proportions = np.array([[0.05, 0.7, 0.85], [0.15, 0.4, 0.95]])
    # The effects account for the rest of the variance.
    from_baselines = proportions.mean(axis=0).var() / proportions.var()
    if np.isclose(from_baselines, 0.5, atol=0.1):
        return "they are about level"
    return f"the one that knows the {'baselines' if from_baselines > 0.5 else 'effects'}"


deaf_model = Choice(
    "Which model has the higher r² over the six items?",
    answer=_find_higher_r2,
    options={
        "the one that knows the baselines": "The columns differ far more than the rows do.",
        "the one that knows the effects": "It has the theory. But what varies most in the table?",
        "they are about level": "Compare the gaps within a column with those between columns.",
    },
)


_CLASSES: dict[str, Any] = {"class": ["finer", "basic", "broader"]}

write_class_prior = Function(
    answer=lambda bias, frequency, slope: np.exp(bias + slope * np.log(frequency)).normalise(
        "class"
    ),
    cases=[
        (Table([0.5, 2, 1], **_CLASSES), Table([10, 300, 40], **_CLASSES), slope)
        for slope in (0.2, 0.6)
    ],
    mistakes={
        "The bias is a logarithm. Use np.exp(bias).": (
            lambda bias, frequency, slope: (bias * frequency**slope).normalise("class")
        ),
        "The slope is the frequency's exponent. As a factor it would cancel.": (
            lambda bias, frequency, slope: (np.exp(bias) * frequency).normalise("class")
        ),
        "Those are unnormalised weights. Normalise over class.": (
            lambda bias, frequency, slope: np.exp(bias) * frequency**slope
        ),
    },
)


def _compute_level_posterior(log_odds: Any, named: int, others: int) -> Any:
    probability = comparison.logistic(log_odds)
    return (probability**named * (1 - probability) ** others).normalise("level")


write_level_posterior = Function(
    answer=lambda bias, ratio, named, total: _compute_level_posterior(
        bias + ratio, named, total - named
    ),
    cases=[
        (Table([0, 1.5], level=["finer", "basic"]), ratio, named, total)
        for ratio, named, total in [(-0.8, 3, 5), (0.5, 6, 9)]
    ],
    mistakes={
        "The log likelihood ratio is missing. Add it to the bias.": (
            lambda bias, ratio, named, total: _compute_level_posterior(bias, named, total - named)
        ),
        "The other total - named answers are missing. Each has probability 1 - p.": (
            lambda bias, ratio, named, total: _compute_level_posterior(bias + ratio, named, 0)
        ),
    },
)

_BIAS = variable([-2, 0, 3], name="bias")

write_graded_prediction = Function(
    answer=lambda prior, bias, ratio: (prior * comparison.logistic(bias + ratio)).sum("bias"),
    cases=[
        (
            Table(weights, bias=[-2, 0, 3]).normalise("bias"),
            _BIAS,
            Table(ratios, word=["positive", "negative"]),
        )
        for weights, ratios in [([1, 2, 5], [-1, 0.5]), ([3, 1, 1], [0.8, -0.3])]
    ],
    mistakes={
        "That is the prediction at the mean bias. Apply the logistic function, then average.": (
            lambda prior, bias, ratio: comparison.logistic(prior.average(bias) + ratio)
        ),
        "Those are the mean log-odds. Apply the logistic function before you average.": (
            lambda prior, bias, ratio: prior.average(bias + ratio)
        ),
    },
)

essay = Written(
    "Write a referee's comment of about 150 words. Say where the variance comes from, which "
    "comparison tests the pragmatics, and what the authors may claim.",
    title="Referee a claim",
)
