"""A tile's counts as bit planes: plane p has bit p of every candidate's count.

Adding bitsets to planes, and comparing planes with minimum counts, take a few logic operations per 512 candidates.
"""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from kindred_udfs.compiled import IntArray, allocate_aligned, inline_kernel, to_index
from kindred_udfs.top_k.bit_vectors import VECTOR_WORDS, BitVector, add_bits, fill_bits, load_bits, store_bits
from kindred_udfs.top_k.intrinsics import prefetch
from kindred_udfs.top_k.sparse import prefetch_rows
from kindred_udfs.top_k.tiles import MAX_DENSE_WIDTH, Tile

PLANE_COUNT, PLANE_WORDS = 32, MAX_DENSE_WIDTH // 64
GROUP_SIZE = 16  # bitsets per pass over the planes


def allocate_planes() -> IntArray:
    return allocate_aligned(np.zeros, PLANE_COUNT * PLANE_WORDS, np.uint64)


@inline_kernel
def get_bit_length(number: int) -> int:
    return 64 - int(leading_zeros(number))


@inline_kernel
def _add4(
    ones: BitVector, twos: BitVector, bitsets: IntArray, offsets: IntArray, first: int, word: int
) -> tuple[BitVector, BitVector, BitVector]:
    """Add the four bitsets from `offsets[first]` on, and return the two low planes and the carry into the third."""
    a, b = load_bits(bitsets, offsets[first] + word), load_bits(bitsets, offsets[first + 1] + word)
    c, d = load_bits(bitsets, offsets[first + 2] + word), load_bits(bitsets, offsets[first + 3] + word)
    for index in range(first + GROUP_SIZE, first + GROUP_SIZE + 4):
        prefetch(bitsets.ctypes.data + to_index(8 * (offsets[index] + word)))
    ones, first_carry = add_bits(ones, a, b)
    ones, second_carry = add_bits(ones, c, d)
    twos, carry = add_bits(twos, first_carry, second_carry)
    return ones, twos, carry


@inline_kernel
def _add_group(planes: IntArray, bitsets: IntArray, offsets: IntArray, depth: int) -> None:
    """Add the GROUP_SIZE bitsets that start at `offsets`, with a tree of carry-save adders."""
    for word in range(0, bitsets.shape[1], VECTOR_WORDS):
        ones, twos = load_bits(planes, word), load_bits(planes, PLANE_WORDS + word)
        ones, twos, first = _add4(ones, twos, bitsets, offsets, 0, word)
        ones, twos, second = _add4(ones, twos, bitsets, offsets, 4, word)
        fours, first_eights = add_bits(load_bits(planes, 2 * PLANE_WORDS + word), first, second)
        ones, twos, first = _add4(ones, twos, bitsets, offsets, 8, word)
        ones, twos, second = _add4(ones, twos, bitsets, offsets, 12, word)
        fours, second_eights = add_bits(fours, first, second)
        eights, carry = add_bits(load_bits(planes, 3 * PLANE_WORDS + word), first_eights, second_eights)
        store_bits(planes, word, ones)
        store_bits(planes, PLANE_WORDS + word, twos)
        store_bits(planes, 2 * PLANE_WORDS + word, fours)
        store_bits(planes, 3 * PLANE_WORDS + word, eights)
        for index in range(4 * PLANE_WORDS + word, depth * PLANE_WORDS, PLANE_WORDS):
            plane_bits, carry = add_bits(load_bits(planes, index), carry, fill_bits(False))
            store_bits(planes, index, plane_bits)


@inline_kernel
def count_shared(
    planes: IntArray, depth: int, tile: Tile, inner_keys: IntArray, bitset_offsets: IntArray, sparse_keys: IntArray
) -> None:
    """Set `depth` planes to each candidate's count of `inner_keys`. The last two arguments are scratch space."""
    word_count, bitset_count, sparse_count = tile.bitsets.shape[1], 0, 0
    for plane in range(depth):
        for word in range(0, word_count, VECTOR_WORDS):
            store_bits(planes, plane * PLANE_WORDS + word, fill_bits(False))
    for inner_key in inner_keys:
        bitset = tile.bitset_rows[to_index(inner_key)]
        bitset_offsets[to_index(bitset_count)], sparse_keys[to_index(sparse_count)] = bitset * word_count, inner_key
        bitset_count += bitset > 0
        sparse_count += bitset == 0
    # Keys without a bitset are added first: the planes are still nearly zero, so carries are rare.
    sparse_keys, indptr = sparse_keys[:sparse_count], tile.postings.indptr
    for position in range(sparse_count):
        prefetch_rows(tile.postings, sparse_keys, position)
        inner_key = sparse_keys[to_index(position)]
        for entry in range(indptr[to_index(inner_key)], indptr[to_index(inner_key + 1)]):
            candidate = tile.postings.indices[entry]
            index, bit = to_index(candidate >> 6), to_index(1) << to_index(candidate & 63)
            while planes[index] & bit:
                planes[index] ^= bit
                index += to_index(PLANE_WORDS)
            planes[index] |= bit
    bitset_offsets[bitset_count : bitset_count + 2 * GROUP_SIZE] = 0
    for first in range(0, bitset_count, GROUP_SIZE):
        used_depth = min(depth, get_bit_length(sparse_count + first + GROUP_SIZE))
        _add_group(planes, tile.bitsets, bitset_offsets[first:], used_depth)


@inline_kernel
def read_count(planes: IntArray, depth: int, candidate: int) -> int:
    count = to_index(0)
    for plane in range(depth):
        word = planes[to_index(plane * PLANE_WORDS + (candidate >> 6))]
        count |= ((word >> to_index(candidate & 63)) & to_index(1)) << to_index(plane)
    return np.int64(count)  # type: ignore[return-value]


@inline_kernel
def write_count(planes: IntArray, depth: int, candidate: int, count: int) -> None:
    """The candidate's count must be 0 before."""
    for plane in range(depth):
        bit = to_index((count >> plane) & 1) << to_index(candidate & 63)
        planes[to_index(plane * PLANE_WORDS + (candidate >> 6))] |= bit


@inline_kernel
def mark_overflows(planes: IntArray, depth: int, word: int, addend: int, addend_planes: IntArray) -> BitVector:
    """The candidates from `word` on whose count overflows `depth` bits when `addend` or their own addend is added.

    A count is at least `minimum` exactly if it overflows with the addend `2**depth - minimum`.
    """
    shared_carry = own_carry = fill_bits(False)
    for plane in range(depth):
        plane_bits = load_bits(planes, plane * PLANE_WORDS + word)
        shared_carry = add_bits(plane_bits, fill_bits((addend >> plane) & 1 == 1), shared_carry)[1]
        own_carry = add_bits(plane_bits, load_bits(addend_planes, plane * PLANE_WORDS + word), own_carry)[1]
    return add_bits(shared_carry, own_carry, fill_bits(True))[1]
