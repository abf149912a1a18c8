"""Operations on rows of C-contiguous float32 matrices, as LLVM vector instructions.

`width` is the matrices' column count, and must be a compile-time constant: numba would unroll such a loop without
vectorizing it. Each function's docstring is the equivalent NumPy.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

FLOAT, INT32 = ir.FloatType(), ir.IntType(32)


def _build_row_address(context: Any, builder: Any, signature: Any, arguments: Any, position: int) -> Any:
    """The address of the row that the arguments at `position` (matrix) and `position + 1` (row) name."""
    row_type = ir.VectorType(FLOAT, signature.args[0].literal_value)
    data = context.make_array(signature.args[position])(context, builder, arguments[position]).data
    offset = builder.mul(arguments[position + 1], ir.IntType(64)(row_type.count))
    return builder.bitcast(builder.gep(data, [offset]), row_type.as_pointer())


@intrinsic(prefer_literal=True)
def dot_rows(typing_context: Any, width: Any, left: Any, left_row: Any, right: Any, right_row: Any) -> Any:
    """left[left_row] @ right[right_row]"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows = (builder.load(_build_row_address(context, builder, signature, arguments, i), align=4) for i in (1, 3))
        products = builder.fmul(*rows, flags=["fast"])
        function_type = ir.FunctionType(FLOAT, [FLOAT, products.type])
        name = f"llvm.vector.reduce.fadd.v{products.type.count}f32"
        reduce = cgutils.get_or_insert_function(builder.module, function_type, name)
        return builder.call(reduce, [FLOAT(0), products], fastmath=["fast"])

    return types.float32(width, left, types.int64, right, types.int64), generate


@intrinsic(prefer_literal=True)
def add_scaled_row(
    typing_context: Any, width: Any, target: Any, target_row: Any, source: Any, source_row: Any, scale: Any
) -> Any:
    """target[target_row] += source[source_row] * scale"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        addresses = [_build_row_address(context, builder, signature, arguments, i) for i in (1, 3)]
        total, term = (builder.load(address, align=4) for address in addresses)
        scales = builder.insert_element(term.type(ir.Undefined), arguments[5], INT32(0))
        scales = builder.shuffle_vector(scales, scales, ir.VectorType(INT32, term.type.count)(None))
        total = builder.fadd(total, builder.fmul(term, scales, flags=["fast"]), flags=["fast"])
        builder.store(total, addresses[0], align=4)

    return types.void(width, target, types.int64, source, types.int64, types.float32), generate
