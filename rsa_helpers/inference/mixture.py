"""The proposal distribution: a mixture of Student-t components, fitted to weighted points."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from rsa_helpers.core.logspace import Array

EM_ITERATIONS = 2
WIDE_WEIGHT = 0.1


class Component(NamedTuple):
    """A cluster's total weight, its mean, and the Cholesky factor of its covariance."""

    weight: float
    mean: Array
    cholesky: Array


class Mixture:
    """Student-t components, whose tails are heavier than those of the clusters they describe."""

    def __init__(self, components: list[Component]) -> None:
        weights, self._means, self._choleskys = map(np.array, zip(*components, strict=True))
        self._inverses = np.linalg.inv(self._choleskys)
        self._weights = weights / weights.sum()
        self._dimension = dimension = self._means.shape[1]
        self._degrees_of_freedom = dof = dimension + 2
        self._log_constants = (
            np.log(self._weights)
            - np.log(self._choleskys.diagonal(axis1=1, axis2=2)).sum(axis=1)
            + math.lgamma((dof + dimension) / 2)
            - math.lgamma(dof / 2)
            - dimension / 2 * math.log(dof * math.pi)
        )

    def _compute_log_terms(self, points: Array) -> tuple[Array, Array]:
        """Each component's weighted log density and squared Mahalanobis distance at each point."""
        whitened = self._inverses @ (points.T.copy() - self._means[:, :, None])
        distances, dof = (whitened**2).sum(axis=1), self._degrees_of_freedom
        log_kernels = -(dof + self._dimension) / 2 * np.log1p(distances / dof)
        return self._log_constants[:, None] + log_kernels, distances

    def compute_log_pdf(self, points: Array) -> Array:
        log_terms = self._compute_log_terms(points)[0]
        highest = log_terms.max(axis=0)
        totals: Array = np.exp(log_terms - highest).sum(axis=0)
        log_totals = np.log(totals)
        return np.asarray(highest + log_totals)

    def compute_memberships(self, points: Array) -> Array:
        """Return the probability of each component (a row) given each point (a column)."""
        return _normalise_columns(self._compute_log_terms(points)[0])

    def propose(self, rng: Generator, points: Array, step_sizes: Array) -> Array:
        """Return a proposal for each point, by a kernel that is reversible for this mixture.

        A step size of 1 draws from the mixture independently of the point. A smaller one takes a
        preconditioned Crank-Nicolson step inside a component that the point may belong to.
        """
        log_terms, distances = self._compute_log_terms(points)
        is_local, dof = step_sizes < 1, self._degrees_of_freedom
        weights = np.where(is_local, _normalise_columns(log_terms), self._weights[:, None])
        cumulative = weights.cumsum(axis=0)
        chosen = (cumulative < rng.random(len(points)) * cumulative[-1]).sum(axis=0)
        distance = distances[chosen, np.arange(len(points))]
        variances = (dof + is_local * distance) / rng.chisquare(dof + is_local * self._dimension)
        noise = rng.standard_normal(points.shape) * (step_sizes * np.sqrt(variances))[:, None]
        for index, cholesky in enumerate(self._choleskys):
            noise[chosen == index] = noise[chosen == index] @ cholesky.T
        means = self._means[chosen]
        return np.asarray(means + np.sqrt(1 - step_sizes**2)[:, None] * (points - means) + noise)


def _normalise_columns(log_terms: Array) -> Array:
    terms = np.exp(log_terms - log_terms.max(axis=0))
    return np.asarray(terms / terms.sum(axis=0))


def compute_effective_size(weights: Array) -> Any:
    """Return the effective sample size of the weights along the last axis."""
    return weights.sum(axis=-1) ** 2 / ((weights**2).sum(axis=-1) + 1e-300)


def fit_components(points: Array, weights: Array, max_depth: int) -> list[Component]:
    """Return components for weighted points, and a wide defensive component.

    The points are split in two up to `max_depth` times, and expectation maximisation then lets
    the clusters overlap. The components' weights add up to about 1.
    """
    is_kept = weights > weights.mean() / 20  # the rest hold at most 5% of the weight
    points, weights = np.asfortranarray(points[is_kept]), weights[is_kept] / weights[is_kept].sum()
    root = _fit_component(points, weights)
    sizes = weights * compute_effective_size(weights)
    _, components = _split_cluster(points, sizes, max_depth)
    for _ in range(EM_ITERATIONS if len(components) > 1 else 0):
        memberships = Mixture(components).compute_memberships(points)
        components = [_fit_component(points, sizes * row) for row in memberships]
    components = [c._replace(weight=c.weight / sizes.sum()) for c in components]
    widening = 1 + 2 / math.sqrt(points.shape[1])
    return [*components, Component(WIDE_WEIGHT, root.mean, root.cholesky * widening)]


def _split_cluster(points: Array, weights: Array, depth: int) -> tuple[float, list[Component]]:
    """Split at the best coordinate's mean if the loss falls; return the loss and the leaves."""
    points = np.asfortranarray(points)  # so that NumPy's inner loops run along the long axis
    parent = _fit_component(points, weights)
    log_determinant = 2 * np.log(parent.cholesky.diagonal()).sum()
    unsplit = _compute_loss(parent.weight, log_determinant) + parent.cholesky.size, [parent]
    min_size = 6 + points.shape[1] ** 2 / 3
    if not depth or compute_effective_size(weights) < 2 * min_size:
        return unsplit
    is_above = (points > parent.mean).T
    sides = np.stack([is_above, ~is_above]) * weights  # side, coordinate, point
    is_large = (compute_effective_size(sides) >= min_size).all(axis=0)
    if not is_large.any():
        return unsplit
    # The moments of [1, x] have the determinant of x's covariance.
    whitened = np.linalg.inv(parent.cholesky) @ (points - parent.mean).T
    features = np.vstack([np.ones(len(points)), whitened])
    upper_moments = (sides[0, is_large, None] * features) @ features.T
    moments = np.stack([upper_moments, features * weights @ features.T - upper_moments])
    totals = moments[..., 0, 0]
    losses = _compute_loss(totals, np.linalg.slogdet(moments / totals[..., None, None])[1])
    best = is_above[is_large][losses.sum(axis=0).argmin()]
    upper, lower = (_split_cluster(points[m], weights[m], depth - 1) for m in (best, ~best))
    return min(unsplit, (upper[0] + lower[0], upper[1] + lower[1]), key=lambda option: option[0])


def _fit_component(points: Array, weights: Array) -> Component:
    total = weights.sum()
    mean = weights @ points / total
    centred = (points - mean).T
    covariance = centred * weights @ centred.T / total
    jitter = np.diag(1e-11 * covariance.diagonal() + 1e-24)  # keeps it positive definite
    return Component(total, mean, np.linalg.cholesky(covariance + jitter))


def _compute_loss(size: Any, log_determinant: Any) -> Any:
    """A Gaussian cluster's negative log-likelihood, up to a constant per point.

    The factor 0.73 makes the loss of a Gaussian equal to that of its two halves.
    """
    return size * (log_determinant / 2 - 0.73 * np.log(size))
