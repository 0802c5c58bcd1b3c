"""Pools a class's responses to the two tasks with dot displays."""

from collections import Counter
from typing import Any

import numpy as np

from rsa_helpers import charts, quantifiers
from rsa_helpers.estimation import weber_posteriors
from rsa_helpers.live import Message
from rsa_helpers.participant import Trials, convert_estimates_to_counts
from rsa_helpers.quantifiers import SALIENCE, TOTAL, WORDS
from rsa_helpers.quantifiers.coding import word_for
from rsa_helpers.scoring import mean_log_likelihood, with_lapses
from rsa_helpers.showing import table
from rsa_helpers.showing.markup import Tree, create_element

BIN_WIDTH = 36
LAPSE_RATE = 0.02


def estimate_weber_fractions(_kernel: Any, students: list[Trials]) -> list[Message]:
    """Return each student's trials as counts, and the Weber fraction that chapter 3 gives them."""
    converted = list(map(convert_estimates_to_counts, students))
    columns = [([n for n, _ in trials], [k for _, k in trials]) for trials in converted]
    posteriors = weber_posteriors(dict(enumerate(columns))).values()
    return [
        {"trials": trials, "inPercent": trials != typed, "weber": [w.mean(), *w.interval()]}
        for trials, typed, w in zip(converted, students, posteriors, strict=True)
    ]


def summarise_production(_kernel: Any, trials: Trials) -> list[Tree]:
    """Return the class's focal ranges beside the model's, and three speakers' likelihoods."""
    tallies, uncoded = np.zeros((TOTAL + 1, len(WORDS))), Counter[str]()
    for count, answer in trials:
        if word := word_for(answer):
            tallies[count, WORDS.index(word)] += 1
        else:
            uncoded[answer.casefold()] += 1
    coverage = f"Answers that are among the sixteen words: {tallies.sum():.0f} of {len(trials)}."
    if uncoded:
        examples = ", ".join(f"“{text}” ({count})" for text, count in uncoded.most_common(8))
        coverage += f" Most often left out: {examples}."
    if not tallies.any():
        return [create_element("p", coverage)]
    noisy = quantifiers.model(weber=0.4).speaker
    speakers = {
        "ignores the display": with_lapses(noisy, 1, SALIENCE),
        "counts exactly": with_lapses(quantifiers.model().speaker, LAPSE_RATE, SALIENCE),
        "estimates with w = 0.4": with_lapses(noisy, LAPSE_RATE, SALIENCE),
    }
    rows = [(name, mean_log_likelihood(speaker, tallies)) for name, speaker in speakers.items()]
    bin_starts = np.arange(0, TOTAL, BIN_WIDTH)
    used_words = [word for word, column in zip(WORDS, tallies.T, strict=True) if column.any()]
    predicted = np.transpose([noisy.column(word) for word in WORDS])
    panels = []
    for title, counts in {"The class": tallies, "The model (w = 0.4)": predicted}.items():
        binned = np.add.reduceat(counts, bin_starts)
        totals = binned.sum(axis=1, keepdims=True)
        proportions = binned / totals.clip(1)
        series = {word: proportions[:, WORDS.index(word)] for word in used_words}
        panels.append(charts.ridges(series, title, "red circles", x=bin_starts + BIN_WIDTH // 2))
    likelihoods = table(["a speaker who", "mean log-likelihood"], rows, digits=2)
    return [
        create_element("p", coverage),
        charts.row(*panels).build_tree(),
        likelihoods.build_tree(),
    ]
