"""Top K by the `sum` rule, for rows with many terms.

Each candidate has a fixed slot, which saves the sparse accumulator's lookup per term, and costs one sweep per row.
"""

import numpy as np

from kindred_udfs.compiled import FloatArray, IntArray, allocate_aligned, inline_kernel, to_index
from kindred_udfs.top_k import top_k_buffer
from kindred_udfs.top_k.formulas import MAX_FINE_PART, MAX_ROUNDING_ERROR, round_score, split_summand
from kindred_udfs.top_k.intrinsics import COMPARED_WIDTH, add_floats, is_any_at_least, store_float4
from kindred_udfs.top_k.sparse import CsrMatrix, prefetch_rows

MIN_TERMS_PER_CANDIDATE = 1 / 16
BLOCK_SIZE = COMPARED_WIDTH // 2  # candidates per comparison of the sweep


def allocate_sums(candidate_count: int) -> FloatArray:
    """The coarse and the fine part of each candidate's total."""
    return allocate_aligned(np.zeros, 2 * BLOCK_SIZE * -(-candidate_count // BLOCK_SIZE), np.float64)


@inline_kernel
def has_many_terms(weights: CsrMatrix, lists: CsrMatrix, row: int, sums: FloatArray) -> bool:
    term_count = 0
    for inner_key in weights.indices[weights.indptr[row] : weights.indptr[row + 1]]:
        term_count += lists.indptr[inner_key + 1] - lists.indptr[inner_key]
        if term_count > MIN_TERMS_PER_CANDIDATE * len(sums) / 2:
            return True
    return False


@inline_kernel
def add_lists(weights: CsrMatrix, lists: CsrMatrix, row: int, sums: FloatArray) -> int:
    """Returns the number of terms."""
    term_count = 0
    for position in range(weights.indptr[row], weights.indptr[row + 1]):
        prefetch_rows(lists, weights.indices, position)
        inner_key, weight = weights.indices[position], weights.data[position]
        for entry in range(to_index(lists.indptr[inner_key]), to_index(lists.indptr[inner_key + 1])):
            term = weight * lists.data[entry] if len(lists.data) else weight
            add_floats(sums, lists.indices[entry], split_summand(term))
        term_count += lists.indptr[inner_key + 1] - lists.indptr[inner_key]
    return term_count


@inline_kernel
def select_top_k(sums: FloatArray, excluded: IntArray, term_count: int, buffers: FloatArray, k: int) -> int:
    """Push the candidates whose total is at least MAX_ROUNDING_ERROR, clear `sums`, and return the buffer's size."""
    for candidate in excluded:
        sums[2 * candidate] = sums[2 * candidate + 1] = 0.0
    size, threshold = 0, MAX_ROUNDING_ERROR
    for block in range(len(sums) // (2 * BLOCK_SIZE)):
        # The larger of a total's two parts is at least half of it, and the fine part is small.
        if is_any_at_least(sums, block, max(threshold / 2, threshold - term_count * MAX_FINE_PART)):
            for candidate in range(block * BLOCK_SIZE, (block + 1) * BLOCK_SIZE):
                total = sums[to_index(2 * candidate)] + sums[to_index(2 * candidate + 1)]
                if total >= threshold:
                    score = round_score(total)
                    size = top_k_buffer.push_entry(buffers, size, k, (score, score, -float(candidate), 0.0))
                    threshold = max(threshold, top_k_buffer.get_threshold(buffers, size, k, 0.0) - MAX_ROUNDING_ERROR)
        for group in range(block * BLOCK_SIZE // 2, (block + 1) * BLOCK_SIZE // 2):
            store_float4(sums, group, (0.0, 0.0, 0.0, 0.0))
    return size
