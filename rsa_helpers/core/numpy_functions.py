"""NumPy's other functions on tables. Each is exact and matches by label, or is refused."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rsa_helpers.core.labels import format_labels
from rsa_helpers.core.operators import (
    LabelledArray,
    align_operands,
    apply_ufunc,
    create_range_error,
    is_number,
)
from rsa_helpers.core.storage import (
    MAX_LOG_MAGNITUDE,
    NEGATIVE,
    ExtendedArray,
    all_fit_float,
    store_values,
)

REDUCTIONS: dict[Any, Callable[[Any], Any]] = {
    np.sum: lambda table: table.sum(),
    np.mean: lambda table: table.sum() / math.prod(table._space.shape),
    np.max: lambda table: table.max(),
    np.amax: lambda table: table.max(),
    np.min: lambda table: 0 - (-table).max(),
    np.amin: lambda table: 0 - (-table).max(),
}
CLOSENESS_TESTS = {np.allclose, np.isclose, np.array_equal}
# These need only the shape, the zeros, or the values to a fixed number of decimals.
SCALE_FREE_FUNCTIONS = {
    *(np.shape, np.ndim, np.size, np.ones_like, np.zeros_like, np.round, np.around),
    *(np.any, np.all, np.nonzero, np.flatnonzero, np.count_nonzero, np.argwhere),
}
# Entries below the float range cannot change a result of these that is well within it.
SUM_FUNCTIONS = {np.sum, np.mean, np.cumsum, np.max, np.min}
ORDER_FUNCTIONS = {np.argmax, np.argmin, np.argsort}
# These pair each axis of one argument with the same axis of another.
AXISWISE_FUNCTIONS = {np.stack, np.average, np.select, *CLOSENESS_TESTS}


def call_function(function: Any, arguments: Any, options: dict[str, Any]) -> Any:
    """Return `function(*arguments, **options)`, where some of those are tables."""
    if function is np.where and len(arguments) == 3:
        return apply_ufunc(np.where, *arguments)
    if function is np.clip:
        return _clip(*arguments, **options)
    if len(arguments) == 1 and not options:
        if function in REDUCTIONS:
            return REDUCTIONS[function](*arguments)
        if function is np.prod and not arguments[0]._entries.includes(NEGATIVE):
            return arguments[0].product()
    tables = _find_tables([*arguments, *options.values()])
    if not tables:
        raise ValueError(f"Give np.{function.__name__} its tables in a list or a tuple.")
    first, name = tables[0], f"np.{function.__name__}"
    if any(set(table._space.names) != set(first._space.names) for table in tables) or (
        len(tables) > 1 and len(first._space.names) > 1 and function not in AXISWISE_FUNCTIONS
    ):
        variables = " and ".join(f"({format_labels(table._space.names)})" for table in tables[:2])
        raise ValueError(
            f"{name} would pair tables over {variables} by position. To match by label, use "
            'arithmetic, as in (a * b).sum("state"), after .rename if the names differ.'
        )
    if function in CLOSENESS_TESTS and not all_fit_float(*[table._entries for table in tables]):
        return _compare_closeness(function, *arguments, **options)

    def convert(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(convert, value))
        if not isinstance(value, LabelledArray):
            return value
        return first._to_array_layout(
            _read_floats(function, align_operands(first, value)[1][1].entries)
        )

    try:
        with np.errstate(under="raise", over="raise"):
            result = function(*convert(arguments), **{k: convert(v) for k, v in options.items()})
    except FloatingPointError:
        raise create_range_error(name) from None
    if function in SUM_FUNCTIONS and store_values(result).low < -MAX_LOG_MAGNITUDE:
        raise create_range_error(name)
    return result


def _find_tables(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return [table for item in value for table in _find_tables(item)]
    return [value] if isinstance(value, LabelledArray) else []


def _read_floats(function: Any, entries: ExtendedArray) -> Any:
    """Return an array on which `function` gives the exact result, or raise ValueError."""
    if function in ORDER_FUNCTIONS and not all_fit_float(entries) and not entries.flags & NEGATIVE:
        return entries.logs
    if function in SCALE_FREE_FUNCTIONS or (
        function in SUM_FUNCTIONS
        and not entries.includes(NEGATIVE)
        and entries.high < MAX_LOG_MAGNITUDE
    ):
        return entries.clamped_values
    # Other functions may multiply two entries, and products multiply them all.
    is_product = "prod" in function.__name__ or getattr(function, "__self__", None) is np.multiply
    factor_count = math.prod(entries.shape) if is_product else 2
    magnitude = max(-entries.tighten_bounds().low, entries.high)
    if magnitude * factor_count > MAX_LOG_MAGNITUDE and not (
        entries.fits_float and function in CLOSENESS_TESTS | ORDER_FUNCTIONS
    ):
        raise create_range_error(f"np.{function.__name__}")
    return entries.values


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    for ufunc, bound in zip([np.maximum, np.minimum] * 2, [a_min, a_max, min, max], strict=True):
        a = a if bound is None else apply_ufunc(ufunc, a, bound)
    return a


def _compare_closeness(
    function: Any, a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Any:
    """np.isclose, np.allclose or np.array_equal, in the tables' own arithmetic."""
    first: Any = a if isinstance(a, LabelledArray) else b
    a, b = (_convert_to_matching_table(first, value) for value in (a, b))
    is_close = a == b if function is np.array_equal else abs(a - b) <= atol + rtol * abs(b)
    mask = first._to_array_layout(align_operands(first, is_close)[1][1].entries.values) > 0
    return mask if function is np.isclose else bool(mask.all())


def _convert_to_matching_table(table: Any, value: Any) -> Any:
    if isinstance(value, LabelledArray) or is_number(value):
        return value
    array = np.broadcast_to(value, table._to_array_layout(table._entries.values).shape)
    return table._table_type(array.reshape(table.values.shape), **table.variables)
