"""Python's operators and NumPy's elementwise functions, on numbers that are aligned by label."""

import math
import reprlib
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from rsa_helpers.core import arithmetic, zeros
from rsa_helpers.core.errors import UndefinedEntryError
from rsa_helpers.core.spaces import Space, join_spaces
from rsa_helpers.core.storage import ExtendedArray, all_fit_float, store_number, store_values
from rsa_helpers.core.zeros import NO_ORIGIN, Operand, Origin

EMPTY_SPACE = Space([])
BINARY_OPERATIONS: dict[Any, Callable[[Operand, Operand, Space], zeros.Result]] = {
    np.add: zeros.add,
    np.subtract: zeros.subtract,
    np.multiply: zeros.multiply,
    np.divide: zeros.divide,
    **dict.fromkeys([np.power, np.float_power], zeros.power),
}
OPERATIONS: dict[Any, Callable[..., ExtendedArray]] = {
    np.log: arithmetic.logarithm,
    np.exp: arithmetic.exponential,
    np.negative: arithmetic.negate,
    np.where: arithmetic.where,
    **dict.fromkeys([np.absolute, np.fabs], arithmetic.absolute),
    **dict.fromkeys([np.maximum, np.fmax], partial(arithmetic.choose_extreme, np.greater)),
    **dict.fromkeys([np.minimum, np.fmin], partial(arithmetic.choose_extreme, np.less)),
}
COMPARISONS = {np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal}
# These depend only on whether a number is positive, negative, zero or infinite.
STEP_FUNCTIONS = {
    *(np.sign, np.signbit, np.isnan, np.isinf, np.isfinite),
    *(np.logical_and, np.logical_or, np.logical_xor, np.logical_not),
}
ROUNDING_FUNCTIONS = {np.floor, np.ceil, np.rint, np.trunc, np.logaddexp, np.logaddexp2}
# These can underflow on ordinary floats.
UFUNC_REWRITES: dict[Any, Callable[..., Any]] = {
    np.square: lambda x: x**2,
    np.sqrt: lambda x: x**0.5,
    np.reciprocal: lambda x: 1 / x,
    np.exp2: lambda x: 2**x,
    np.ldexp: lambda x, exponent: x * 2**exponent,
    np.positive: lambda x: x,
}


def _compute_log1p(x: Any) -> Any:
    is_tiny = abs(x) < 1e-20  # so log1p(x) is x, to within rounding
    in_range: Any = np.where(is_tiny, 0, x)
    logarithm = np.log1p(in_range)
    return np.where(is_tiny, x, logarithm)


# Used instead of the NumPy ufunc when an operand is outside the float range.
OUT_OF_RANGE_REWRITES: dict[Any, Callable[..., Any]] = {
    np.log2: lambda x: np.log(x) / math.log(2),
    np.log10: lambda x: np.log(x) / math.log(10),
    np.cbrt: lambda x: np.sign(x) * abs(x) ** (1 / 3),
    np.hypot: lambda x, y: (x**2 + y**2) ** 0.5,
    np.log1p: _compute_log1p,
}


def is_number(value: Any) -> bool:
    """Return whether `value` is one real number, of Python's or NumPy's."""
    return isinstance(value, (float, int, Real, np.bool_)) or (
        isinstance(value, np.ndarray) and not value.ndim
    )


def _define_operator(ufunc: Any) -> tuple[Any, Any]:
    """Return the method for an operator, and the one for its reflection."""
    return (lambda a, b: apply_ufunc(ufunc, a, b)), (lambda b, a: apply_ufunc(ufunc, a, b))


class LabelledArray:
    """The base of `Table`: its storage and its operators."""

    __slots__ = ("_entries", "_origin", "_space")
    _entries: ExtendedArray
    _origin: Origin
    _space: Space
    _table_type: ClassVar[Any]  # the class of results, which `tables` registers

    __add__, __radd__ = _define_operator(np.add)
    __sub__, __rsub__ = _define_operator(np.subtract)
    __mul__, __rmul__ = _define_operator(np.multiply)
    __truediv__, __rtruediv__ = _define_operator(np.divide)
    __pow__, __rpow__ = _define_operator(np.power)
    __floordiv__, __rfloordiv__ = _define_operator(np.floor_divide)
    __mod__, __rmod__ = _define_operator(np.remainder)
    __and__, __rand__ = _define_operator(np.logical_and)
    __or__, __ror__ = _define_operator(np.logical_or)
    __lt__, __le__ = _define_operator(np.less)[0], _define_operator(np.less_equal)[0]
    __gt__, __ge__ = _define_operator(np.greater)[0], _define_operator(np.greater_equal)[0]
    __hash__ = object.__hash__

    def __eq__(self, other: object) -> Any:
        is_comparable = isinstance(other, LabelledArray) or is_number(other)
        return apply_ufunc(np.equal, self, other) if is_comparable else NotImplemented

    def __ne__(self, other: object) -> Any:
        is_equal = self.__eq__(other)
        return is_equal if is_equal is NotImplemented else 1 - is_equal

    def __neg__(self) -> Any:
        return apply_ufunc(np.negative, self)

    def __abs__(self) -> Any:
        return apply_ufunc(np.absolute, self)

    def __invert__(self) -> Any:
        return apply_ufunc(np.logical_not, self)


def create_table(space: Space, entries: ExtendedArray, origin: Origin = NO_ORIGIN) -> Any:
    """Return a Table with these parts."""
    table = object.__new__(LabelledArray._table_type)
    table._space, table._entries, table._origin = space, entries, origin
    return table


def create_result(space: Space, entries: ExtendedArray, origin: Origin = NO_ORIGIN) -> Any:
    """Return a Table, or a float if no variable is left and a float can hold the number."""
    if space.names or (not entries.fits_float and 700 < abs(entries.logs) < math.inf):
        return create_table(space, entries, origin)
    return float(entries.values)


def convert_operand(value: Any) -> Any:
    """Return a table as it is, and a number as a table with no variables."""
    if isinstance(value, LabelledArray):
        return value
    if not is_number(value) or value != value:
        raise ValueError(
            f"A table combines with a number or a table, not with this {type(value).__name__}: "
            f"{reprlib.repr(value)}. Give the numbers a variable, as in "
            'Table.from_dict(costs, "word"), or take the table\'s own array with np.asarray.'
        )
    return create_table(EMPTY_SPACE, store_number(float(value)))


def align_operands(*values: Any) -> tuple[Space, list[Operand]]:
    """Return the space of all the tables and numbers in `values`, and each aligned to it."""
    tables = [convert_operand(value) for value in values]
    space, selectors = join_spaces(*[table._space for table in tables])
    return space, list(map(Operand, tables, selectors, strict=True))


def _apply_binary_operation(ufunc: Any, first: Any, second: Any) -> Any:
    """Apply one of BINARY_OPERATIONS. This is the hot path, so it skips `align_operands`."""
    first, second = convert_operand(first), convert_operand(second)
    space, (first_selector, second_selector) = join_spaces(first._space, second._space)
    try:
        entries, origin = BINARY_OPERATIONS[ufunc](
            Operand(first, first_selector), Operand(second, second_selector), space
        )
    except UndefinedEntryError as error:
        raise create_undefined_error(ufunc.__name__, space, error) from None
    return create_result(space, entries, origin)


def apply_ufunc(ufunc: Any, *values: Any) -> Any:
    """Apply an elementwise function to tables and numbers, exactly, or raise ValueError."""
    if ufunc in BINARY_OPERATIONS:
        return _apply_binary_operation(ufunc, *values)
    if ufunc in COMPARISONS:
        values = _snap_to_label(*values), _snap_to_label(*values[::-1])
    space, operands = align_operands(*values)
    try:
        entries = [operand.entries for operand in operands]
        if operation := OPERATIONS.get(ufunc):
            origin = NO_ORIGIN.union(*[each.origin for each in operands[ufunc is np.where :]])
            return create_result(space, operation(*entries), origin)
        if ufunc in COMPARISONS:
            return create_result(space, arithmetic.compare(ufunc, entries[0], entries[1]))
        if ufunc in UFUNC_REWRITES or (
            ufunc in OUT_OF_RANGE_REWRITES and not all_fit_float(*entries)
        ):
            return (UFUNC_REWRITES | OUT_OF_RANGE_REWRITES)[ufunc](*values)
        origin = operands[0].origin if ufunc in OUT_OF_RANGE_REWRITES else NO_ORIGIN
        return create_result(space, _apply_to_floats(ufunc, entries), origin)
    except UndefinedEntryError as error:
        raise create_undefined_error(ufunc.__name__, space, error) from None


def create_undefined_error(name: str, space: Space, error: UndefinedEntryError) -> ValueError:
    """Return the error for a NaN that the operation `name` produced, with its labels."""
    location = f" at {space.format_first_true(error.args[0])}" if space.names else ""
    return ValueError(
        f"{name} is undefined{location}. Look for the logarithm or the root of a negative number, "
        "for 0 / 0, or for infinities that cancel: np.log of 0 is -infinity."
    )


def create_range_error(name: str) -> ValueError:
    """Return the ValueError for the function `name`, whose result would underflow or overflow."""
    return ValueError(
        f"{name} would be inexact here: these numbers are too small or too large for floats. "
        "Normalise the table or take np.log of it first, or use its own .sum, .product, .max or "
        ".average. For the nearest floats, use table.values."
    )


def _apply_to_floats(ufunc: Any, operands: list[ExtendedArray]) -> ExtendedArray:
    is_rounding = ufunc in ROUNDING_FUNCTIONS
    if not (all_fit_float(*operands) or ufunc in STEP_FUNCTIONS) and not (
        is_rounding and all(entries.high < 700 for entries in operands)
    ):
        raise create_range_error(f"np.{ufunc.__name__}")
    try:
        with np.errstate(all="ignore", over="raise", under="ignore" if is_rounding else "raise"):
            return store_values(ufunc(*[entries.clamped_values for entries in operands]))
    except FloatingPointError:
        raise create_range_error(f"np.{ufunc.__name__}") from None


def _snap_to_label(value: Any, other: Any) -> Any:
    """Return the label that `.at` would find for a number that is compared with a `variable`."""
    if isinstance(other, LabelledArray) and len(other._space.names) == 1 and is_number(value):
        (labels,) = other._space.labels.values()
        index = labels.find_index(value) if labels.numeric else None
        if index is not None and other._entries.values[index] == labels[index] != 0:
            return labels[index]
    return value
