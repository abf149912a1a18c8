"""A numba type for 512 bits in vector registers, and its LLVM intrinsics.

Each function's docstring is the equivalent NumPy, in which a bit vector is eight uint64 words.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

type BitVector = Any
VECTOR_WORDS = 8
VECTOR_BITS = 64 * VECTOR_WORDS
WORD, INT32 = ir.IntType(64), ir.IntType(32)
VECTOR = ir.VectorType(WORD, VECTOR_WORDS)


class BitVectorType(types.Type):
    pass


BIT_VECTOR = BitVectorType("BitVector")
register_model(BitVectorType)(lambda manager, numba_type: models.PrimitiveModel(manager, numba_type, VECTOR))


def _build_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), VECTOR.as_pointer())


@intrinsic
def load_bits(typing_context: Any, words: Any, index: Any) -> Any:
    """words.flat[index : index + 8]"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_build_address(context, builder, signature, arguments), align=8)

    return BIT_VECTOR(words, types.int64), generate


@intrinsic
def store_bits(typing_context: Any, words: Any, index: Any, bits: Any) -> Any:
    """words.flat[index : index + 8] = bits"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _build_address(context, builder, signature, arguments), align=8)

    return types.void(words, types.int64, BIT_VECTOR), generate


@intrinsic
def fill_bits(typing_context: Any, is_set: Any) -> Any:
    """np.full(8, 2**64 - 1 if is_set else 0)"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = builder.insert_element(VECTOR(ir.Undefined), builder.sext(arguments[0], WORD), INT32(0))
        return builder.shuffle_vector(vector, vector, ir.VectorType(INT32, VECTOR_WORDS)(None))

    return BIT_VECTOR(types.boolean), generate


@intrinsic
def add_bits(typing_context: Any, first: Any, second: Any, third: Any) -> Any:
    """(x ^ y ^ z, x & y | (x | y) & z): the low and the high bit of x + y + z at each position"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        x, y, z = arguments
        # Without a shared subexpression, each result is one ternary logic instruction on AVX-512.
        carry = builder.or_(builder.and_(x, y), builder.and_(builder.or_(x, y), z))
        return context.make_tuple(builder, signature.return_type, [builder.xor(builder.xor(x, z), y), carry])

    return types.UniTuple(BIT_VECTOR, 2)(BIT_VECTOR, BIT_VECTOR, BIT_VECTOR), generate


@intrinsic
def find_nonzero_words(typing_context: Any, bits: Any) -> Any:
    """sum(1 << word for word in np.flatnonzero(bits))"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        is_nonzero = builder.icmp_unsigned("!=", arguments[0], VECTOR(None))
        return builder.zext(builder.bitcast(is_nonzero, ir.IntType(VECTOR_WORDS)), WORD)

    return types.int64(BIT_VECTOR), generate
