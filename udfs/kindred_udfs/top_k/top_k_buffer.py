"""Per-row top-K buffers.

A buffer has capacity above K. Entries are appended until it is full, and quickselect then truncates it to the top K,
with the minimum last. That is faster than a heap, in which each step depends on the previous comparison.
"""

import numpy as np

from kindred_udfs.compiled import FloatArray, IntArray, allocate_aligned, inline_kernel, kernel, to_index
from kindred_udfs.top_k.intrinsics import Float4, is_greater, load_float4, store_float4

# Entries compare as tuples. A candidate's rank in id order is negated, so that the first is the greatest.
SCORE, TIEBREAK, NEGATED_ID_RANK, EXTRA = range(4)


def allocate_buffers(row_count: int, k: int) -> FloatArray:
    capacity = k + k // 2 + 2
    return allocate_aligned(np.empty, row_count * capacity * 4, np.float64).reshape(row_count, capacity, 4)


@inline_kernel
def _partition(entries: FloatArray, start: int, end: int, pivot_slot: int) -> int:
    """Move the entries greater than the pivot before it, and return the pivot's final index."""
    pivot = load_float4(entries, pivot_slot)
    store_float4(entries, pivot_slot, load_float4(entries, end - 1))
    pivot_index = start
    for slot in range(start, end - 1):
        entry = load_float4(entries, slot)
        store_float4(entries, slot, load_float4(entries, pivot_index))
        store_float4(entries, pivot_index, entry)
        pivot_index += is_greater(entry, pivot)
    store_float4(entries, end - 1, load_float4(entries, pivot_index))
    store_float4(entries, pivot_index, pivot)
    return pivot_index


@inline_kernel
def _choose_pivot(start: int, end: int) -> int:
    """A pseudorandom index, so that sorted input does not take quadratic time."""
    return start + ((((start * 7919 + end) * 40503 & 0xFFFF) * (end - start)) >> 16)


@kernel
def _select_top_k(entries: FloatArray, size: int, k: int) -> None:
    start, end = 0, size
    while end - start > 1:
        pivot_index = _partition(entries, start, end, _choose_pivot(start, end))
        start, end = (pivot_index + 1 if pivot_index < k else start), (pivot_index if pivot_index >= k - 1 else end)


@inline_kernel
def push_entry(entries: FloatArray, size: int, k: int, entry: Float4) -> int:
    """Append the entry if it can be in the top K, and return the buffer's new size."""
    if size >= k and not is_greater(entry, load_float4(entries, k - 1)):
        return size
    store_float4(entries, size, entry)
    if size + 1 == k or size + 1 == len(entries):
        _select_top_k(entries, size + 1, k)
        return k
    return size + 1


@inline_kernel
def get_threshold(entries: FloatArray, size: int, k: int, default: float) -> float:
    """The K-th score, or `default` while the buffer has fewer than K entries."""
    return float(entries[to_index(k - 1), SCORE]) if size >= k else default


@inline_kernel
def _sort_top_k(entries: FloatArray, size: int, k: int, ends: IntArray) -> None:
    """Sort the top K in descending order. `ends` is a stack of pivot indexes."""
    start, depth, ends[0] = 0, 0, size
    while start < min(size, k):
        if ends[depth] - start > 1:
            ends[depth + 1] = _partition(entries, start, ends[depth], _choose_pivot(start, ends[depth]))
            depth += 1
        else:
            start, depth = ends[depth] + 1, depth - 1


@kernel
def convert_to_columns(
    buffers: FloatArray, sizes: IntArray, k: int, row_keys: IntArray, candidate_keys: IntArray
) -> tuple[IntArray, IntArray, IntArray, FloatArray, FloatArray, FloatArray]:
    """The buffers as columns: row, candidate, rank, score, tiebreak and extra."""
    entry_count = np.minimum(sizes, k).sum()
    keys, values = np.empty((3, entry_count), np.int32), np.empty((3, entry_count))
    ends, output_index = np.empty(buffers.shape[1] + 1, np.int64), to_index(0)
    for row in range(len(sizes)):
        entries = buffers[row]
        _sort_top_k(entries, sizes[row], k, ends)
        for slot in range(min(sizes[row], k)):
            score, tiebreak, negated_id_rank, extra = load_float4(entries, slot)
            keys[0, output_index], keys[1, output_index], keys[2, output_index] = (
                row_keys[row],
                candidate_keys[to_index(-negated_id_rank)],
                slot + 1,
            )
            values[0, output_index], values[1, output_index], values[2, output_index] = score, tiebreak, extra
            output_index += to_index(1)
    return keys[0], keys[1], keys[2], values[0], values[1], values[2]
