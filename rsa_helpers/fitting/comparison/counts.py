"""Responses to the two tasks, counted by category and polarity."""

import re
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rsa_helpers.core.logspace import Array
from rsa_helpers.fitting.comparison.grid import POLARITIES
from rsa_helpers.fitting.parsing.columns import find_participant_column, normalise_heading
from rsa_helpers.fitting.parsing.responses import (
    CATEGORY_COLUMNS,
    ITEM_COLUMNS,
    clean_endorsements,
    clean_inferences,
)

FREQUENCY_COLUMNS = ("category_frequency", "superordinate_frequency")
MIN_RESPONSE_COUNT = 5  # with this many responses in one task, 0 in the other is unlikely by chance


class BinomialCounts(NamedTuple):
    """One task's counts: a row for each category and a column for each polarity."""

    yes: Array
    total: Array


class ResponseCounts(NamedTuple):
    """The response counts, and each category's frequency ratio."""

    categories: pd.DataFrame
    inferences: BinomialCounts
    endorsements: BinomialCounts
    frequency_ratio: Array
    answers: pd.DataFrame  # the cleaned inferences, with `participant` if that was given


def count_responses(
    inferences: pd.DataFrame, endorsements: pd.DataFrame, use_frequencies: bool
) -> ResponseCounts:
    """Clean and count the responses. Without `use_frequencies`, every ratio is 1."""
    headings = set(map(normalise_heading, getattr(inferences, "columns", ())))
    if use_frequencies and "subordinate" in headings and headings.isdisjoint(FREQUENCY_COLUMNS):
        raise ValueError(
            f"A variant with a slope needs the columns {' and '.join(FREQUENCY_COLUMNS)}. Add "
            "them to the inferences, or ask for one that does without, such as 'basic-level'."
        )
    extra_columns = [
        *(FREQUENCY_COLUMNS if use_frequencies else ()),
        *find_participant_column(inferences),
    ]
    blank = pd.DataFrame(columns=[*ITEM_COLUMNS, *FREQUENCY_COLUMNS, "subordinate", "endorsed"])
    inferences = blank if _is_blank(inferences) else clean_inferences(inferences, extra_columns)
    endorsements = blank if _is_blank(endorsements) else clean_endorsements(endorsements)
    category_frames = [
        frame[CATEGORY_COLUMNS] for frame in (inferences, endorsements) if len(frame)
    ]
    if not category_frames:
        raise ValueError(
            "inferences and endorsements are both empty. "
            "Give responses to at least one of the two tasks."
        )
    categories = (
        pd.concat(category_frames)
        .drop_duplicates()
        .sort_values(CATEGORY_COLUMNS, ignore_index=True)
    )
    counts = ResponseCounts(
        categories,
        _count_task(inferences, "subordinate", categories),
        _count_task(endorsements, "endorsed", categories),
        _compute_frequency_ratios(inferences, categories)
        if use_frequencies
        else np.ones(len(categories)),
        inferences,
    )
    sizes = np.array([counts.inferences.total.sum(axis=1), counts.endorsements.total.sum(axis=1)]).T
    _require_matching_names(categories, sizes)
    if len(category_frames) == 2:
        if not sizes.all(axis=1).any():
            raise ValueError(
                "No category is in both tasks. Give each the same name and item set in both."
            )
        _require_no_isolated_categories(categories, sizes)
    return counts


def _stem_noun(noun: str) -> str:
    """Return the stem of `noun`, without an article, punctuation or a plural suffix.

    >>> _stem_noun("country lanes") == _stem_noun("country-lane")
    True
    >>> _stem_noun("a baby") == _stem_noun("babies")
    True
    """
    return re.sub(r"^(an?|the) |\W|(?<=\w\w)(ies|ys?|ie|es?|(?<!s)s)$", "", noun)


def _require_matching_names(categories: pd.DataFrame, sizes: Array) -> None:
    """Raise ValueError if two rows of `categories` appear to be one category.

    That would inflate the fit.
    """
    names = categories.to_numpy()
    for column in CATEGORY_COLUMNS:
        for rows in categories.groupby(column).indices.values():
            for a, b in combinations(rows, 2):
                are_disjoint = (
                    not sizes[a] @ sizes[b] and min(sizes[[a, b]].sum(axis=1)) >= MIN_RESPONSE_COUNT
                )
                if are_disjoint or (
                    column == "item_set" and _stem_noun(names[a, 1]) == _stem_noun(names[b, 1])
                ):
                    raise ValueError(
                        f"Are {names[a, 1]!r} in item set {names[a, 0]} and {names[b, 1]!r} in "
                        f"item set {names[b, 0]} one category? If so, give it the same name and "
                        "item set in every row of both tasks. If not, put them in different item "
                        "sets, under different names."
                    )


def _require_no_isolated_categories(categories: pd.DataFrame, sizes: Array) -> None:
    """Raise ValueError for a category that is rare in one task and absent from the other.

    That indicates a typo.
    """
    typical = np.array([np.median(task[task > 0]) for task in sizes.T])
    is_unexpectedly_absent = (sizes == 0) & (typical >= MIN_RESPONSE_COUNT + 2 * np.log(len(sizes)))
    rare = sizes <= np.maximum(0.75 * typical, MIN_RESPONSE_COUNT)
    if (is_isolated := is_unexpectedly_absent.any(axis=1) & rare.all(axis=1)).any():
        item_set, name = categories.iloc[is_isolated.argmax()]
        raise ValueError(
            f"{name!r} in item set {item_set} has a few responses in one task and none in the "
            "other. If its name or its item set is a typo, correct it. Otherwise remove its rows."
        )


def _is_blank(frame: object) -> bool:
    return isinstance(frame, pd.DataFrame) and bool((frame.isna() | frame.eq("")).all(axis=None))


def _get_category_indices(frame: pd.DataFrame, categories: pd.DataFrame) -> NDArray[np.intp]:
    known = pd.MultiIndex.from_frame(categories)
    return np.asarray(known.get_indexer(pd.MultiIndex.from_frame(frame[CATEGORY_COLUMNS])))


def _count_task(frame: pd.DataFrame, answer: str, categories: pd.DataFrame) -> BinomialCounts:
    yes, total = np.zeros((2, len(categories), len(POLARITIES)))
    items = (
        _get_category_indices(frame, categories),
        pd.Index(POLARITIES).get_indexer(frame["polarity"]),
    )
    np.add.at(yes, items, frame[answer].to_numpy(dtype=float))
    np.add.at(total, items, 1)
    return BinomialCounts(yes, total)


def _compute_frequency_ratios(inferences: pd.DataFrame, categories: pd.DataFrame) -> Array:
    category_frequency, superordinate = (
        inferences[name].to_numpy(dtype=float) for name in FREQUENCY_COLUMNS
    )
    rows, ratios = _get_category_indices(inferences, categories), np.ones(len(categories))
    # A category with no inferences never uses its ratio.
    ratios[rows] = category_frequency / superordinate
    differs = ~np.isclose(ratios[rows], category_frequency / superordinate, atol=0)
    if differs.any():
        item_set, category = inferences[CATEGORY_COLUMNS].iloc[differs.argmax()]
        raise ValueError(
            f"The rows for {category!r} in item set {item_set} disagree about its frequencies. "
            f"Give all of them the same {' and '.join(FREQUENCY_COLUMNS)}."
        )
    return ratios
