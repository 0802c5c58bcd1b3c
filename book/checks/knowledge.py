"""Checks for the chapter on reference games and the speaker's knowledge."""

import operator
from collections.abc import Callable
from math import comb
from typing import Any

import numpy as np

from rsa_helpers import Distribution, Table, uniform, variable
from rsa_helpers.exercises import Function, Number, Written

PASSED = variable(range(4), name="passed")
TRUE = Table.from_dict({"none": PASSED == 0, "some": PASSED > 0, "all": PASSED == 3}, "word")
UNIFORM = uniform(range(4), name="passed")
COIN_TOSSES = Distribution(range(4), [1, 3, 3, 1], name="passed")
OBSERVATION = Table.of(
    lambda passed, opened, seen: (
        seen <= opened and comb(passed, seen) * comb(3 - passed, opened - seen)
    ),
    passed=range(4),
    opened=[1, 2, 3],
    seen=range(4),
).normalise("seen")

one_envelope = Number(
    "One envelope, and she says “some”. What is the probability that she passed all three?",
    answer=lambda: (PASSED * COIN_TOSSES).normalise()[3],
    mistakes={
        "That is the answer with a uniform prior. Multiply by the new one before you normalise.": (
            lambda: PASSED.normalise()[3]
        ),
        "That is the literal listener. With more passes, the envelope is likelier to hold one.": (
            lambda: ((PASSED > 0) * COIN_TOSSES).normalise()[3]
        ),
        "That is the prior, or a weight that has not been normalised yet.": lambda: COIN_TOSSES[3],
    },
)


def _compute_listener(contains: Table, literal_prior: Any, prior: Any) -> Any:
    customer = (contains * literal_prior).normalise("sandwich").normalise("word")
    return (customer * prior).normalise("sandwich")


def _build_case(fillings: list[str], *sales_counts: int) -> tuple[Table, Distribution]:
    """Use the chapter's own sandwiches, so that an answer may use its uniform prior."""
    sales = dict(zip(["cheese", "cheese and tomato", "tomato and egg"], sales_counts, strict=True))
    contains = Table.of(lambda word, sandwich: word in sandwich, word=fillings, sandwich=sales)
    return contains, Distribution(sales, name="sandwich")


popular_sandwich = Function(
    answer=lambda contains, popularity: _compute_listener(contains, 1, popularity),
    cases=[
        _build_case(["cheese", "tomato", "egg"], 1, 4, 2),
        _build_case(["cheese", "tomato"], 5, 1, 3),
    ],
    mistakes={
        "The customer does not know what sells. Keep popularity out of the literal listener.": (
            lambda contains, popularity: _compute_listener(contains, popularity, popularity)
        ),
        "Popularity has dropped out. Multiply by it in the last step.": (
            lambda contains, popularity: _compute_listener(contains, 1, 1)
        ),
        "Popularity is in the wrong listener. It belongs to the pragmatic one.": (
            lambda contains, popularity: _compute_listener(contains, popularity, 1)
        ),
        "The speaker has no literal listener. Normalise over the sandwiches first.": (
            lambda contains, popularity: (contains.normalise("word") * popularity).normalise(
                "sandwich"
            )
        ),
        "That is a literal listener. Multiply the prior by the speaker instead.": (
            lambda contains, popularity: (contains * popularity).normalise("sandwich")
        ),
    },
)


def _compute_speaker(true: Table, alpha: float) -> Any:
    utility = OBSERVATION.normalise("passed").average(np.log(true.normalise("passed")))
    return OBSERVATION.average(np.exp(alpha * utility).normalise("word"))


def _compute_number_listener(
    alpha: float, compare: Callable[[Table, Table], Any] = operator.ge
) -> Any:
    number = Table.from_dict({"one": 1, "two": 2, "three": 3}, "word")
    return _compute_speaker(compare(PASSED, number), alpha).normalise("passed")


number_words = Function(
    answer=_compute_number_listener,
    cases=[(3,), (1,)],
    mistakes={
        "Your utterances mean “exactly”. Let “two” be true of 3 as well.": (
            lambda alpha: _compute_number_listener(alpha, operator.eq)
        ),
        "Your utterances mean “more than”. Use >= so that “two” is true of 2.": (
            lambda alpha: _compute_number_listener(alpha, operator.gt)
        ),
        "Alpha has dropped out. Pass it on to the speaker.": lambda alpha: _compute_number_listener(
            1
        ),
    },
)

how_much_seen = Function(
    answer=lambda speaker, prior, opened_prior: (speaker * prior * opened_prior).normalise(
        "passed", "opened"
    ),
    cases=[
        (_compute_speaker(TRUE, 1), COIN_TOSSES, Distribution({1: 1, 2: 2, 3: 5}, name="opened")),
        (_compute_speaker(TRUE, 3), UNIFORM, Distribution({1: 3, 2: 1, 3: 1}, name="opened")),
    ],
    mistakes={
        "`opened` is still a given. To infer it, normalise over both variables at once.": (
            lambda speaker, prior, opened_prior: (speaker * prior).normalise("passed")
        ),
        "The prior over envelopes has dropped out. Multiply by `opened_prior` too.": (
            lambda speaker, prior, opened_prior: (speaker * prior).normalise("passed", "opened")
        ),
        "The prior over passes has dropped out. Multiply by `prior` too.": (
            lambda speaker, prior, opened_prior: (speaker * opened_prior).normalise(
                "passed", "opened"
            )
        ),
    },
)


def _compute_soft_speaker(true: Table, belief: Distribution, slack: float) -> Any:
    L0 = (true + slack * (1 - true)).normalise("passed")
    return np.exp(belief.average(np.log(L0))).normalise("word")


def _add_slack_after_normalising(true: Table, belief: Distribution, slack: float) -> Any:
    L0: Any = np.maximum(true.normalise("passed"), slack)
    return np.exp(belief.average(np.log(L0))).normalise("word")


small_risk = Function(
    answer=_compute_soft_speaker,
    cases=[
        (TRUE, Distribution(range(4), [0, 0, 1, 3], name="passed"), 0.3),
        (TRUE, COIN_TOSSES, 0.01),
    ],
    mistakes={
        "You have added slack to the true entries too. Those stay at 1.": (
            lambda true, belief, slack: _compute_soft_speaker(true, belief, slack / (1 + slack))
        ),
        "That is the joint speaker. Take the logarithm before the average, and np.exp after.": (
            lambda true, belief, slack: belief.average(
                (true + slack * (1 - true)).normalise("passed")
            ).normalise("word")
        ),
        "The slack goes into the meanings, before they are normalised.": (
            _add_slack_after_normalising
        ),
        "That speaker averages the meanings. Normalise them into a literal listener first.": (
            lambda true, belief, slack: np.exp(
                belief.average(np.log(true + slack * (1 - true)))
            ).normalise("word")
        ),
    },
)

essay = Written(
    "Assess this claim in about 150 words. Say how each account derives the effect, and give one "
    "further prediction of the RSA model, with a result that would count against it.",
    title="What does the knowledge effect show?",
)
