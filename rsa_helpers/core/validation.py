"""Validates the agents' arguments, and converts each to a table."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rsa_helpers.core.arguments import require_number
from rsa_helpers.core.conversion import align_values, is_labelled
from rsa_helpers.core.distributions import Conditional, Probabilities
from rsa_helpers.core.labels import Labels, format_labels
from rsa_helpers.core.storage import ZERO
from rsa_helpers.core.tables import Table

Meaning = Callable[[Any], float] | Mapping[Any, float] | ArrayLike
WordWeights = Mapping[Any, float] | Table

MAX_ALPHA = 100
MAX_COST = 1000
# The log of a prior probability of zero. Its exp is exactly 0, yet it cancels like any number.
MIN_LOG_PRIOR = -1e6


def require_parameter(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> Any:
    """Return `value`, if it is a number from `low` to `high` or a table of such numbers."""
    if not isinstance(value, Table):
        return require_number(name, value, low, high)
    for extreme in (value.values.min(), value.values.max()):
        require_number(name, float(extreme), low, high)
    return value


def require_alpha(alpha: float | Table) -> Any:
    """Return `alpha`, if it is from 0 to MAX_ALPHA."""
    return require_parameter("alpha", alpha, 0, MAX_ALPHA)


def floor_log_prior(prior: Probabilities) -> Any:
    """Return `prior` with no exact zeros, so that a speaker is defined in every state."""
    if not _has_zeros(prior):
        return prior
    log_prior: Any = np.log(prior)
    floored = np.maximum(log_prior, MIN_LOG_PRIOR)
    return np.exp(floored)


def build_truth_table(meanings: Mapping[Any, Meaning] | Table, prior: Probabilities) -> Table:
    """Return `meanings` as a table, if each utterance is true of a state that `prior` allows."""
    _require_prior(prior)
    if "word" in prior.outcome_names:
        raise ValueError('The prior is over states, so its variable cannot be called "word".')
    if isinstance(meanings, Mapping):
        meanings = _tabulate_meanings(meanings, prior)
    required = ("word", prior.outcome_names[0])
    if not (isinstance(meanings, Table) and set(required) <= set(meanings.variables)):
        raise ValueError(
            'Give the meanings as a dict, such as {"some": lambda n: n > 0}, '
            f"or as a table with the variables {format_labels(required)}."
        )
    if not (meanings.values.min() >= 0 and meanings.values.max() <= 1):
        words = meanings.variables["word"]
        invalid = format_labels([w for w in words if abs(meanings.at(word=w) - 0.5).max() > 0.5])
        raise ValueError(f"The meaning of {invalid} must give True, False or a number from 0 to 1.")
    if empty := _format_zero_rows(meanings * prior if _has_zeros(prior) else meanings, ["word"]):
        raise ValueError(
            f"{empty} is true of no state that the prior allows. "
            "Widen its meaning or remove the word."
        )
    return meanings


def _tabulate_meanings(meanings: Mapping[Any, Meaning], prior: Probabilities) -> Table:
    words, states, rows = Labels(meanings, "word"), prior.outcomes, []
    for word, meaning in meanings.items():
        values: Any = [meaning(state) for state in states] if callable(meaning) else meaning
        values = [values] * len(states) if np.isscalar(values) else values
        rows.append(align_values(values, [states], f"The meaning of {word!r}"))
        if np.isnan(rows[-1]).any():
            raise ValueError(
                f"The meaning of {word!r} must give True, False or a number from 0 to 1."
            )
    variables = {"word": words, **{name: prior.variables[name] for name in prior.outcome_names}}
    return Table(np.reshape(rows, [*map(len, variables.values())]), **variables)


def get_utterances(listener: Conditional) -> Labels:
    """Return the utterances of `listener`, if at least one is true in every state."""
    if not isinstance(listener, Conditional) or "word" in listener.outcome_names:
        raise ValueError(
            'listener must be a Conditional over states given "word", such as '
            f"literal_listener(...), not {describe_argument(listener)}."
        )
    givens = listener.given_names
    if len(givens) > 1 and "word" not in givens:
        raise ValueError(f'Which of {format_labels(givens)} is the word? Rename it "word".')
    if uncovered := _format_zero_rows(listener, listener.outcome_names):
        raise ValueError(
            f"No word is true of {uncovered}, so the speaker would have nothing "
            "to say there. Widen the meaning of a word, or add one."
        )
    return listener.variables["word" if "word" in givens else givens[0]]


def build_cost_table(cost: WordWeights, words: Labels) -> Table:
    """Return a table of `cost` over `words`. Those left out of a dict cost nothing."""
    if isinstance(cost, Table) and words.name in cost.variables:
        return cost
    values = [0.0] * len(words)
    for word, value in _read_word_dict("cost", cost).items():
        values[words.get_index(word)] = require_parameter(
            f"The cost of {word!r}", value, -MAX_COST, MAX_COST
        )
    return Table.from_dict(dict(zip(words, values, strict=True)), words.name)


def build_salience_table(salience: WordWeights | None, words: Labels) -> Table:
    """Return a table of positive weights over `words`: uniform if `salience` is None."""
    if (
        isinstance(salience, Table)
        and (len(salience.variables) > 1 or salience.variables == {words.name: words})
        and 0 < salience.values.min() <= salience.values.max() < math.inf
    ):
        return salience
    weights = (
        dict.fromkeys(words, 1.0) if salience is None else _read_word_dict("salience", salience)
    )
    for word, value in weights.items():
        if not (isinstance(value, float | int | np.number) and 0 < value < math.inf):
            raise ValueError(
                f"The salience of {word!r} must be a number above 0, not {value!r}. "
                "To exclude an utterance, remove it from the meanings."
            )
    return Table(align_values(weights, [words], "salience"), **{words.name: words})


def align_perception(perception: Conditional, states: Sequence[Labels]) -> Conditional:
    """Return `perception` given the variable of `states`, if both its sides have those labels."""
    if isinstance(perception, Conditional) and len(states) == len(perception.outcome_names) == 1:
        givens = perception.given_names
        true_name = states[0].name if states[0].name in givens else givens[0]
        sides = perception.variables[true_name], perception.outcomes
        if all(side == states[0] or set(side) == set(states[0]) for side in sides):
            name = states[0].name
            return perception.rename(**{true_name: name, sides[1].name: f"{name} as perceived"})
    raise ValueError(
        "perception must be a Conditional whose givens and outcomes are both the listener's "
        f"states: {format_labels(states[0])}."
    )


def align_speaker(speaker: Conditional, prior: Probabilities) -> Conditional:
    """Return `speaker` given the variables of `prior`.

    Each utterance must have a non-zero probability in some state.
    """
    _require_prior(prior)
    if not isinstance(speaker, Conditional) or "word" in speaker.given_names:
        raise ValueError(
            'speaker must be a Conditional over "word" given states, such as speaker(listener), '
            f"not {describe_argument(speaker)}."
        )
    givens, states = speaker.given_names, prior.outcome_names
    if not set(givens) & set(states) and len(givens) == len(states) == 1:
        speaker, givens = speaker.rename(**{givens[0]: states[0]}), states
    shared = [(speaker.variables[name], prior.variables[name]) for name in states if name in givens]
    if not shared or any(a != b and set(a) != set(b) for a, b in shared):
        raise ValueError(
            f"The prior is over {format_labels(prior.outcomes)}, but the speaker is given "
            f"{format_labels(speaker.givens)}. Use the same states, under the same name."
        )
    if unused := _format_zero_rows(speaker, speaker.outcome_names):
        raise ValueError(f"The speaker never says {unused}. Remove the word.")
    return speaker


def _require_prior(prior: object) -> None:
    if not isinstance(prior, Probabilities):
        raise ValueError(
            f"prior must be a Distribution, not {describe_argument(prior)}. "
            "Use uniform(range(4)) or Distribution({0: 0.2, 1: 0.8})."
        )


def _has_zeros(table: Table) -> bool:
    return table._entries.includes(ZERO)


def _read_word_dict(name: str, values: WordWeights) -> dict[Any, Any]:
    if not is_labelled(values):
        raise ValueError(f'Give {name} as a dict from words to numbers, as in {{"some": 2, ...}}.')
    return dict(values.items())


def _format_zero_rows(table: Table, names: Sequence[str]) -> str:
    """Return the labels of the variables `names` under which every entry is 0, as a phrase."""
    if not table._entries.flags & ZERO:
        return ""
    others = [name for name in table.variables if name not in names]
    maxima: Any = table.max(*others) if others else table
    if not maxima._entries.zero_mask.any():
        return ""
    rows = (maxima == 0).records("is zero")
    empty = [tuple(row[name] for name in names) for row in rows if row["is zero"]]
    return format_labels([labels if len(names) > 1 else labels[0] for labels in empty])


def describe_argument(value: object) -> str:
    """Return the formula of a table of probabilities, or else the type of `value`, for an error."""
    if isinstance(value, Probabilities):
        return value._format_formula()
    return f"a {type(value).__name__}"
