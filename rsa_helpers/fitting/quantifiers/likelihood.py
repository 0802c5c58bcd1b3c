"""The competing speakers of quantifiers, on arrays, since a search evaluates thousands of them.

Above MAX_EXACT_TOTAL circles the counts are pooled into bins, so time and memory stay bounded.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from rsa_helpers import ans
from rsa_helpers.core.logspace import Array

MAX_EXACT_TOTAL, BIN_COUNT = 500, 300
# Smaller probabilities are negligible beside lapses, and slow to multiply.
MIN_LOG_PROBABILITY = -230


class SpeakerVariant(NamedTuple):
    """The arguments of `fit_quantifiers` that select a model."""

    meaning: str
    speaker: str
    noise: str
    total: int


class SpeakerParameters(NamedTuple):
    """`lexicon` has a row for each word: (lower, upper) bin indices, or (centre, width)."""

    alpha: float
    weber: float
    lapse: float
    salience: Array
    lexicon: Array


def prototype_meanings(
    prototypes: Mapping[str, tuple[Any, Any]], total: int, floor: float = -600
) -> dict[str, Array]:
    """Return a dict from each word to an array of its degrees of truth, for counts 0 to `total`.

    The degree is exp(-((count - centre) / width)²).

    `prototypes` maps a word to its (centre, width). The exponent is at least `floor`, so that no
    degree underflows to 0.

    >>> prototype_meanings({"half": (2, 1)}, total=4)["half"].round(2).tolist()
    [0.02, 0.37, 1.0, 0.37, 0.02]
    """
    lexicon = np.array(list(prototypes.values()), dtype=float)
    for word, (centre, width) in prototypes.items():
        if not (np.isfinite(centre) and width > 0):
            raise ValueError(
                f"prototypes[{word!r}] must be a finite centre and a width above 0, "
                f"not ({centre:g}, {width:g})."
            )
    degrees = _compute_degrees(np.arange(total + 1.0), lexicon, floor)
    return dict(zip(prototypes, degrees.T, strict=True))


def _compute_degrees(counts: Array, lexicon: Array, floor: float) -> Array:
    centre, width = lexicon.T
    distances = (counts[:, None] - centre) / width
    log_degrees: Array = np.maximum(-(distances**2), floor)
    return np.exp(log_degrees)


def compute_truth(bounds: Array, bin_count: int) -> Array:
    """Truth by bin and word. A fractional bound covers part of a bin, so truth is continuous."""
    bins = np.arange(bin_count)[:, None]
    return np.asarray(np.minimum(bins - bounds[:, 0] + 1, bounds[:, 1] + 1 - bins).clip(0, 1))


class BinnedSpeaker:
    """One variant's P(word | bin). With `exact`, or a small total, each count is its own bin."""

    def __init__(self, variant: SpeakerVariant, exact: bool = False) -> None:
        self.variant, size = variant, variant.total + 1
        self.edges = np.arange(size + 1)
        if variant.total > MAX_EXACT_TOTAL and not exact:
            # Like the ANS, the bins are narrowest at the ends. 0 and the total have their own.
            spaced = size * np.sin(np.linspace(0, np.pi / 2, BIN_COUNT + 1)) ** 2
            self.edges = np.union1d(spaced.round().astype(int), [1, size - 1])
        self.sizes = np.diff(self.edges).astype(float)
        self.centres = self.edges[:-1] + (self.sizes - 1) / 2
        self._unit_sd = np.interp(self.centres, range(size), ans.compute_moments(size - 1, True)[1])
        self._get_confusion = lru_cache(maxsize=2)(self._compute_confusion)

    def predict(self, parameters: SpeakerParameters) -> Array:
        """P(word | bin), with lapses."""
        alpha, weber, lapse, salience, lexicon = parameters
        is_pragmatic = self.variant.speaker == "pragmatic"
        alpha = alpha if is_pragmatic else 1
        if self.variant.meaning == "prototype":
            truth = _compute_degrees(self.centres, lexicon, floor=-60 / max(alpha, 0.1))
            weights = salience * truth**alpha
        else:
            truth = compute_truth(lexicon, len(self.sizes))
            weights = salience * truth
        if is_pragmatic:  # L0 is truth divided by its sum over counts
            weights /= (self.sizes @ truth) ** alpha
        if self.variant.noise == "two-stage":
            weights /= weights.sum(axis=1, keepdims=True)
        if self.variant.noise != "none":
            weights = self._get_confusion(weber) @ weights
        return np.asarray((1 - lapse) * weights / weights.sum(axis=1)[:, None] + lapse * salience)

    def _compute_confusion(self, weber: float) -> Array:
        """The symmetric ANS, by true and perceived bin. In place, since it may be 200 MB."""
        matrix: Array = np.subtract.outer(self.centres, self.centres)
        matrix *= matrix
        matrix /= -2 * (weber * self._unit_sd[:, None]) ** 2
        np.exp(np.maximum(matrix, MIN_LOG_PROBABILITY, out=matrix), out=matrix)
        matrix *= self.sizes
        matrix /= matrix.sum(axis=1, keepdims=True)
        return matrix
