"""Eight numbers that compiled code treats as one, so that eight starts run side by side.

A forward–backward pass is a chain of tiny dependent sums, which no compiler can vectorise. The
same pass for eight starts is the same chain on vectors. LLVM maps them to whatever the processor
has. Nothing here can be called from plain Python.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from heatdash.core.compiling import INNER

WIDTH = 8

Lanes = Any  # in annotations: eight numbers, or an array of such

inner: Any = njit(error_model="numpy", **INNER)
# Copied into each caller, so that the loops over a constant argument are unrolled.
unrolled: Any = njit(error_model="numpy", forceinline=True, **INNER)
_instructions: Any = intrinsic

_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(64), WIDTH)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        super().__init__(manager, lanes, _DOUBLES)


def _widen(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if kind == _LANES:
        return value
    number = context.cast(builder, value, kind, types.float64)
    first = builder.insert_element(_DOUBLES(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _define(function: Callable[..., Any], build: Callable[[Any, Any, Any], Any]) -> None:
    """Give a binary function its meaning for lanes, and for lanes with a plain number."""

    def result_type(left: Any, right: Any) -> Any:
        return _LANES if _LANES in (left, right) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = zip(signature.args, values, strict=True)
        return build(builder, *(_widen(context, builder, *operand) for operand in operands))

    type_callable(function)(lambda _: result_type)
    for kinds in (_LANES, _LANES), (_LANES, types.Number), (types.Number, _LANES):
        lower_builtin(function, *kinds)(lower)


def _arithmetic(instruction: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"])


_OPERATORS = {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}
for _name, _instruction in _OPERATORS.items():
    _define(getattr(operator, _name), _arithmetic(_instruction))
    _define(getattr(operator, f"i{_name}"), _arithmetic(_instruction))


def larger(a: Lanes, b: Lanes) -> Lanes:
    """The larger number in each lane; `a` where either is NaN."""
    raise TypeError("only for compiled code")


def smaller(a: Lanes, b: Lanes) -> Lanes:
    """The smaller number in each lane; `a` where either is NaN."""
    raise TypeError("only for compiled code")


_define(larger, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), b, a))
_define(smaller, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), b, a))


@_instructions
def spread(_: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _LANES(number), lambda context, builder, _, values: _widen(
        context, builder, number, values[0]
    )


@_instructions
def in_lane(_: Any, lanes: Any, lane: Any) -> Any:
    """The number in one lane."""
    return types.float64(lanes, lane), lambda _, builder, __, values: builder.extract_element(
        *values
    )


@_instructions
def view(_: Any, numbers: Any, shape: Any) -> Any:
    """The first rows of a `buffer`, seen as an array of lanes."""
    result = types.Array(_LANES, len(shape), "C")

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        source = context.make_array(numbers)(context, builder, values[0])
        target = context.make_array(result)(context, builder)
        sizes = cgutils.unpack_tuple(builder, values[1])
        strides = [context.get_constant(types.intp, 8 * WIDTH)]
        for size in sizes[:0:-1]:
            strides.insert(0, builder.mul(strides[0], size))
        data = builder.bitcast(source.data, target.data.type)
        context.populate_array(
            target,
            data=data,
            shape=sizes,
            strides=strides,
            itemsize=strides[-1],
            meminfo=source.meminfo,
        )
        context.nrt.incref(builder, numbers, values[0])
        return target._getvalue()

    return result(numbers, shape), lower


@inner
def buffer(size: int) -> Any:
    """Zeros for `size` rows of lanes, flat, starting at an address that suits vector loads."""
    numbers = np.zeros((size + 1) * WIDTH)
    return numbers[(-np.int64(numbers.ctypes.data) // 8) % WIDTH :]


@inner
def zeros(shape: tuple[int, ...]) -> Lanes:
    size = 1
    for length in shape:
        size *= length
    return view(buffer(size), shape)


@_instructions
def _power_of_two(_: Any, rounded: Any) -> Any:
    """2ⁿ from a number whose lowest bits hold n."""

    def lower(_: Any, builder: Any, __: Any, values: Any) -> Any:
        biased = builder.add(builder.bitcast(values[0], _INTEGERS), _INTEGERS([1023] * WIDTH))
        return builder.bitcast(builder.shl(biased, _INTEGERS([52] * WIDTH)), _DOUBLES)

    return _LANES(rounded), lower


@_instructions
def _exponent(_: Any, positive: Any) -> Any:
    """The whole part of log₂."""

    def lower(_: Any, builder: Any, __: Any, values: Any) -> Any:
        biased = builder.lshr(builder.bitcast(values[0], _INTEGERS), _INTEGERS([52] * WIDTH))
        whole = builder.trunc(biased, ir.VectorType(ir.IntType(32), WIDTH))
        return builder.fsub(builder.sitofp(whole, _DOUBLES), _DOUBLES([1023.0] * WIDTH))

    return _LANES(positive), lower


_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest whole number in the lowest bits
_LN2 = math.log(2)
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(11, -1, -1))
_LOG_SERIES = tuple(2 / power for power in range(17, 0, -2))
_BERNOULLI = (-691 / 2730, 5 / 66, -1 / 30, 1 / 42, -1 / 30, 1 / 6)


@inner
def exp(x: Lanes) -> Lanes:
    """eˣ for x below 700. It stops falling at 10⁻¹⁵⁰, so that a product of two stays positive."""
    x = larger(x, -345.0)
    rounded = x * (1 / _LN2) + _ROUNDER
    rest = x - (rounded - _ROUNDER) * _LN2
    total = spread(1 / 479001600)
    for coefficient in _EXP_SERIES:
        total = total * rest + coefficient
    return total * _power_of_two(rounded)


@inner
def log(x: Lanes) -> Lanes:
    """ln x for positive x."""
    exponent = _exponent(x * math.sqrt(2.0))
    power = _power_of_two(exponent + _ROUNDER)
    ratio = (x - power) / (x + power)
    square = ratio * ratio
    total = spread(2 / 19)
    for coefficient in _LOG_SERIES:
        total = total * square + coefficient
    return total * ratio + exponent * _LN2


@inner
def split_power(x: Lanes) -> tuple[Lanes, Lanes]:
    """Positive x as a number from 1 to 2, and the natural logarithm of the rest."""
    exponent = _exponent(x)
    return x * _power_of_two(_ROUNDER - exponent), exponent * _LN2


@inner
def gammas(x: Lanes) -> tuple[Lanes, Lanes]:
    """ln Γ(x) and ψ(x), by Stirling's series at x + 8."""
    product, slope = spread(1.0), spread(0.0)
    for _ in range(8):
        slope = slope * x + product
        product *= x
        x += 1.0
    inverse = 1.0 / x
    square = inverse * inverse
    series, slope_series = spread(0.0), spread(0.0)
    order = 12.0
    for number in _BERNOULLI:
        series = series * square + number / (order * (order - 1.0))
        slope_series = slope_series * square + number / order
        order -= 2.0
    log_x = log(x)
    log_gamma = (x - 0.5) * log_x - x + 0.5 * math.log(2 * math.pi) + series * inverse
    return log_gamma - log(product), log_x - 0.5 * inverse - slope_series * square - slope / product


@inner
def invert(matrix: Lanes) -> Lanes:
    """Invert a positive definite matrix in place. Returns the log determinant that it had."""
    size = len(matrix)
    determinant = spread(1.0)
    for pivot in range(size):
        determinant *= matrix[pivot, pivot]
        scale = 1.0 / matrix[pivot, pivot]
        matrix[pivot, pivot] = spread(1.0)
        for column in range(size):
            matrix[pivot, column] *= scale
        for row in range(size):
            if row != pivot:
                factor = matrix[row, pivot]
                matrix[row, pivot] = spread(0.0)
                for column in range(size):
                    matrix[row, column] -= factor * matrix[pivot, column]
    return log(determinant)


@inner
def take_turns(
    numbers: Any, starts: Any, scores: Any, score: Lanes, limits: Any, tolerance: float, queue: Any
) -> bool:
    """After one iteration: hand back each start that is done, and give its lane to the next.

    `numbers` is the buffer that holds a row of `starts` in each lane. `queue` holds each lane's
    start and its iterations so far, then how many starts have begun; it begins as zeros.
    Returns whether any lane is still at work.
    """
    busy = False
    fresh = queue[2 * WIDTH] == 0
    for lane in range(WIDTH):
        start = queue[lane]
        if start < 0:
            continue
        if not fresh:
            queue[WIDTH + lane] += 1
            change = abs(in_lane(score, lane) - scores[start])
            scores[start] = in_lane(score, lane)
            if change > tolerance and queue[WIDTH + lane] < limits[start]:
                busy = True
                continue
            for place in range(starts.shape[1]):
                starts[start, place] = numbers[place * WIDTH + lane]
        start = queue[2 * WIDTH]
        if start < len(starts):
            busy = True
            queue[lane], queue[WIDTH + lane] = start, 0
            queue[2 * WIDTH] += 1
            scores[start] = -np.inf
        else:
            queue[lane], start = -1, 0  # an idle lane still needs sound numbers
        for place in range(starts.shape[1]):
            numbers[place * WIDTH + lane] = starts[start, place]
    return busy
