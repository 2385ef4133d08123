"""Vector operations that Numba does not emit by itself, for use inside kernels.

`benchmarks/machinery.py` measures each against the plain loop that it stands for.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic

LANES = 8
BATCH = 32
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_WORD = ir.IntType(32)


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


def aligned_zeros(*shape: int) -> np.ndarray:
    """A float array that starts on a cache line."""
    size = math.prod(shape)
    block = np.zeros(size + LANES)
    skip = -block.ctypes.data % (8 * LANES) // 8
    return block[skip : skip + size].reshape(shape)


def _fields(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    return cgutils.create_struct_proxy(kind)(context, builder, value=array)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return builder.gep(_fields(context, builder, kind, array).data, [index])


def _vector_at(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return builder.bitcast(_address(context, builder, kind, array, index), _VECTOR.as_pointer())


def _splat(builder: Any, value: Any) -> Any:
    vector = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
    for lane in range(LANES):
        vector = builder.insert_element(vector, value, _WORD(lane))
    return vector


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    shape = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(builder.module.declare_intrinsic(name, fnty=shape), args)


def _fold(
    builder: Any, span: tuple[Any, Any, int], sums: list[Any], step: Callable[..., list[Any]]
) -> list[Any]:
    """``for at in range(*span): sums = step(at, *sums)``"""
    (start, stop, stride), before = span, builder.block
    test, body, after = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    at, *running = state = [builder.phi(value.type) for value in (start, *sums)]
    builder.cbranch(builder.icmp_signed("<", at, stop), body, after)
    builder.position_at_end(body)
    stepped = builder.add(at, at.type(stride)), *step(at, *running)
    for phi, first, later in zip(state, (start, *sums), stepped, strict=True):
        phi.add_incoming(first, before)
        phi.add_incoming(later, builder.block)
    builder.branch(test)
    builder.position_at_end(after)
    return running


@dataclass(frozen=True)
class _Operand:
    builder: Any
    value: Any

    def __add__(self, other: "_Operand") -> "_Operand":
        return _Operand(self.builder, self.builder.fadd(self.value, other.value))

    def __sub__(self, other: "_Operand") -> "_Operand":
        return _Operand(self.builder, self.builder.fsub(self.value, other.value))

    def __mul__(self, other: "_Operand") -> "_Operand":
        return _Operand(self.builder, self.builder.fmul(self.value, other.value))


def lane_sum(term: Callable[..., Any]) -> Callable[[tuple[Any, ...]], float]:
    """Make ``term``, a formula in +, − and ×, a sum over a tuple of float vectors and floats.

    The sum is as long as the first vector. Its order is fixed, so that every processor gives the
    same bits, which ``fastmath`` would not.
    """

    @intrinsic
    def total(_typing: Any, operands: Any) -> Any:
        def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            given = [(kind, builder.extract_value(args[0], i)) for i, kind in enumerate(operands)]
            size = _fields(context, builder, *given[0]).nitems
            whole = builder.and_(size, size.type(-LANES))

            def step(at: Any, running: Any) -> list[Any]:
                wide, values = running.type == _VECTOR, []
                for kind, value in given:
                    if isinstance(kind, types.Array):
                        place = (_vector_at if wide else _address)(
                            context, builder, kind, value, at
                        )
                        value = builder.load(place, align=8, typ=running.type)
                    elif wide:
                        value = _splat(builder, value)
                    values.append(_Operand(builder, value))
                return [builder.fadd(running, term(*values).value)]

            zeros = _VECTOR([0.0] * LANES)
            (lanes,) = _fold(builder, (size.type(0), whole, LANES), [zeros], step)
            parts = [builder.extract_element(lanes, _WORD(i)) for i in range(LANES)]
            while half := len(parts) // 2:
                parts = [builder.fadd(parts[i], parts[half + i]) for i in range(half)]
            return _fold(builder, (whole, size, 1), parts, step)[0]

        usable = all(o == types.float64 or getattr(o, "layout", "") == "C" for o in operands)
        return (types.float64(operands), emit) if usable else None

    return total


@intrinsic
def add_lanes(_typing: Any, target: Any, at: Any, source: Any, start: Any, factor: Any) -> Any:
    """``target.flat[at:at+8] += factor * source.flat[start:start+8]``, for contiguous floats."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        to, origin = (
            _vector_at(context, builder, signature.args[i], *args[i : i + 2]) for i in (0, 2)
        )
        term = builder.fmul(_splat(builder, args[4]), builder.load(origin, align=8, typ=_VECTOR))
        builder.store(builder.fadd(builder.load(to, align=8, typ=_VECTOR), term), to, align=8)

    return types.void(target, types.intp, source, types.intp, types.float64), emit


@intrinsic
def standardise_lanes(
    _typing: Any, target: Any, at: Any, source: Any, start: Any, recipe: Any, step: Any
) -> Any:
    """``target.flat[at:at+8] = (source.flat[start:start+8] - origin) * scale``, or else a filler.

    ``recipe.flat[step:step+24]`` holds eight origins, scales and fillers. The filler replaces NaN,
    and a lane whose scale is 0, which is not even read and so may lie outside ``source``.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        to, values, steps = (
            _vector_at(context, builder, signature.args[i], *args[i : i + 2]) for i in (0, 2, 4)
        )
        origin, scale, filler = (
            builder.load(builder.gep(steps, [_WORD(i)]), align=8, typ=_VECTOR) for i in range(3)
        )
        wanted = builder.fcmp_ordered("!=", scale, _VECTOR([0.0] * LANES))
        unread = _VECTOR([float("nan")] * LANES)
        x = _call(builder, "llvm.masked.load.v8f64.p0", _VECTOR, values, _WORD(8), wanted, unread)
        z = builder.fmul(builder.fsub(x, origin), scale)
        builder.store(builder.select(builder.fcmp_ordered("ord", z, z), z, filler), to, align=8)

    return types.void(target, types.intp, source, types.intp, recipe, types.intp), emit


@intrinsic
def distance_lanes(_typing: Any, out: Any, matrix: Any, start: Any, point: Any) -> Any:
    """``out[:32]`` = squared distances from ``point`` to ``matrix[:, start:start+32]``."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        shape = _fields(context, builder, matrix, args[1]).shape
        lines, stride = (builder.extract_value(shape, axis) for axis in range(2))

        def step(j: Any, *sums: Any) -> list[Any]:
            at = builder.add(builder.mul(j, stride), args[2])
            line = _vector_at(context, builder, matrix, args[1], at)
            own = _splat(builder, builder.load(_address(context, builder, point, args[3], j)))
            stepped = []
            for i, running in enumerate(sums):
                values = builder.load(builder.gep(line, [_WORD(i)]), align=8, typ=_VECTOR)
                apart = builder.fsub(values, own)
                square = builder.fmul(apart, apart, flags=["contract"])
                stepped.append(builder.fadd(running, square, flags=["contract"]))
            return stepped

        first, zeros = stride.type(0), [_VECTOR([0.0] * LANES)] * (BATCH // LANES)
        target = _vector_at(context, builder, out, args[0], first)
        for i, total in enumerate(_fold(builder, (first, lines, 1), zeros, step)):
            builder.store(total, builder.gep(target, [_WORD(i)]), align=8)

    return types.void(out, matrix, types.intp, point), emit


@intrinsic
def product_lanes(
    _typing: Any, out: Any, at: Any, table: Any, lane: Any, z: Any, levels: Any, i: Any, base: Any
) -> Any:
    """``out.flat[at:at+8] = base + x @ table[:, lane:lane+8]``, for contiguous arrays.

    The point ``x`` is ``z[i]``, then the indicators of ``levels[i]``, then a 1. That last term is
    added first, and the others in order.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def size(place: int, axis: int) -> Any:
            shape = _fields(context, builder, signature.args[place], args[place]).shape
            return builder.extract_value(shape, axis)

        def line(j: Any) -> Any:
            start = builder.add(builder.mul(j, size(2, 1)), args[3])
            place = _vector_at(context, builder, table, args[2], start)
            return builder.load(place, align=8, typ=_VECTOR)

        def cell(place: int, j: Any) -> Any:
            index = builder.add(builder.mul(args[6], size(place, 1)), j)
            return builder.load(
                _address(context, builder, signature.args[place], args[place], index)
            )

        def add_number(j: Any, running: Any) -> list[Any]:
            return [builder.fadd(running, builder.fmul(_splat(builder, cell(4, j)), line(j)))]

        def add_level(j: Any, running: Any) -> list[Any]:
            level = context.cast(builder, cell(5, j), levels.dtype, types.intp)
            return [builder.fadd(running, line(builder.add(size(4, 1), level)))]

        zero, one = args[6].type(0), args[6].type(1)
        sums = [builder.fadd(line(builder.sub(size(2, 0), one)), _splat(builder, args[7]))]
        sums = _fold(builder, (zero, size(4, 1), 1), sums, add_number)
        (total,) = _fold(builder, (zero, size(5, 1), 1), sums, add_level)
        builder.store(total, _vector_at(context, builder, out, *args[:2]), align=8)

    index = types.intp
    usable = all(array.layout == "C" for array in (out, table, z, levels))
    signature = types.void(out, index, table, index, z, levels, index, types.float64)
    return (signature, emit) if usable else None


@intrinsic
def prefetch(_typing: Any, array: Any, at: Any) -> Any:
    """Start loading ``array.flat[at]``, which need not exist."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature.args[0], *args)
        byte = builder.bitcast(address, ir.IntType(8).as_pointer())
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), byte, _WORD(0), _WORD(3), _WORD(1))

    return types.void(array, types.intp), emit
