"""LLVM intrinsics for vector, atomic and prefetch instructions that numba does not generate.

A `Float4` is four doubles, moved and compared as one vector. An array of them is any contiguous array of doubles,
and `group` indexes groups of four. Each function's docstring is the plain Python equivalent.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

Float4 = tuple[float, float, float, float]
FLOAT4, INT32 = types.UniTuple(types.float64, 4), ir.IntType(32)
COMPARED_WIDTH = 32


def _build_vector(builder: Any, floats: Any) -> Any:
    vector = ir.VectorType(ir.DoubleType(), len(floats.type))(ir.Undefined)
    for lane in range(len(floats.type)):
        vector = builder.insert_element(vector, builder.extract_value(floats, lane), INT32(lane))
    return vector


def _build_address(context: Any, builder: Any, signature: Any, arguments: Any, width: int = 4) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, ir.VectorType(ir.DoubleType(), width).as_pointer()), [arguments[1]])


@intrinsic
def load_float4(typing_context: Any, values: Any, group: Any) -> Any:
    """tuple(values.flat[4 * group : 4 * group + 4])"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = builder.load(_build_address(context, builder, signature, arguments), align=8)
        return context.make_tuple(builder, FLOAT4, [builder.extract_element(vector, INT32(lane)) for lane in range(4)])

    return FLOAT4(values, types.int64), generate


@intrinsic
def store_float4(typing_context: Any, values: Any, group: Any, float4: Any) -> Any:
    """values.flat[4 * group : 4 * group + 4] = float4"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(
            _build_vector(builder, arguments[2]), _build_address(context, builder, signature, arguments), align=8
        )

    return types.void(values, types.int64, FLOAT4), generate


@intrinsic
def add_floats(typing_context: Any, values: Any, group: Any, floats: Any) -> Any:
    """values.reshape(-1, len(floats))[group] += floats"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _build_address(context, builder, signature, arguments, len(floats))
        builder.store(
            builder.fadd(builder.load(address, align=8), _build_vector(builder, arguments[2])), address, align=8
        )

    return types.void(values, types.int64, floats), generate


@intrinsic
def is_any_at_least(typing_context: Any, values: Any, group: Any, minimum: Any) -> Any:
    """(values.reshape(-1, COMPARED_WIDTH)[group] >= minimum).any()"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = builder.load(_build_address(context, builder, signature, arguments, COMPARED_WIDTH), align=8)
        minimums = builder.insert_element(vector, arguments[2], INT32(0))
        minimums = builder.shuffle_vector(minimums, minimums, ir.VectorType(INT32, COMPARED_WIDTH)(None))
        mask = builder.bitcast(builder.fcmp_ordered(">=", vector, minimums), ir.IntType(COMPARED_WIDTH))
        return builder.icmp_unsigned("!=", mask, mask.type(0))

    return types.boolean(values, types.int64, types.float64), generate


@intrinsic
def exchange_atomically(typing_context: Any, values: Any, index: Any, value: Any) -> Any:
    """previous, values[index] = values[index], value, as one step that also orders the memory accesses around it"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        return builder.atomic_rmw("xchg", builder.gep(data, [arguments[1]]), arguments[2], "acq_rel")

    return values.dtype(values, types.int64, values.dtype), generate


@intrinsic
def is_greater(typing_context: Any, first: Any, second: Any) -> Any:
    """first > second, as tuples compare, but without a branch"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # One bit for each lane, with the first lane highest.
        left, right = (_build_vector(builder, float4) for float4 in arguments)
        reversed_lanes = ir.VectorType(INT32, 4)([3, 2, 1, 0])
        lanes = (builder.fcmp_ordered(operator, left, right) for operator in "><")
        greater_mask, less_mask = (
            builder.bitcast(builder.shuffle_vector(bits, bits, reversed_lanes), ir.IntType(4)) for bits in lanes
        )
        return builder.icmp_unsigned(">", greater_mask, less_mask)

    return types.boolean(FLOAT4, FLOAT4), generate


@intrinsic
def count_bits(typing_context: Any, word: Any) -> Any:
    """word.bit_count()"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


@intrinsic
def prefetch(typing_context: Any, address: Any) -> Any:
    """No observable effect: a cache hint for `address`, which never faults."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = ir.IntType(8).as_pointer()
        function_type = ir.FunctionType(ir.VoidType(), [pointer, INT32, INT32, INT32])
        read_access, max_locality, data_cache = INT32(0), INT32(3), INT32(1)
        call = builder.module.declare_intrinsic("llvm.prefetch", [pointer], function_type)
        builder.call(call, [builder.inttoptr(arguments[0], pointer), read_access, max_locality, data_cache])

    return types.void(types.uint64), generate
