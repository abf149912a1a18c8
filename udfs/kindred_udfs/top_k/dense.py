"""Scans of tiles in which most pairs share some entries.

A frequent inner key is a bitset with one bit per candidate. Counts are added and compared as bit planes, and only the
few candidates that reach a minimum count have theirs read out and scored.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from kindred_udfs.compiled import IntArray, inline_kernel, kernel, to_index
from kindred_udfs.top_k import bit_planes
from kindred_udfs.top_k.bit_vectors import VECTOR_BITS, VECTOR_WORDS, find_nonzero_words, store_bits
from kindred_udfs.top_k.bounds import (
    can_reach_threshold,
    find_min_shared_count,
    has_negative_association,
    may_reach_threshold,
)
from kindred_udfs.top_k.formulas import COSINE, compute_similarity
from kindred_udfs.top_k.query_rows import NOT_MIRRORED, QueryRows, add_pair, get_pair_threshold, loses_ties
from kindred_udfs.top_k.tiles import Tile

MAX_PAIRS_PER_CANDIDATE = 4  # scored before the minimum counts of a mirrored scan are updated


def scan_bitsets(rows: QueryRows, tile: Tile, start: int, end: int, mirror_start: int) -> None:
    """Scan `tile` for the rows from `start` to `end`, which are in ascending order of norm."""
    _scan_bitsets(rows, tile, start, end, mirror_start, bit_planes.allocate_planes(), bit_planes.allocate_planes())


@inline_kernel
def _write_mirror_addends(
    rows: QueryRows, tile: Tile, start: int, end: int, mirror_start: int, depth: int, addend_planes: IntArray
) -> None:
    """Encode the count that each candidate must share with one of the rows to reach its own threshold."""
    min_norm, max_norm = rows.vectors.norms[start], rows.vectors.norms[end - 1]
    addend_planes[:] = 0
    for candidate, norm in enumerate(tile.candidates.norms):
        threshold = rows.thresholds[mirror_start + candidate]
        min_shared = find_min_shared_count(rows.measure, norm, min_norm, max_norm, rows.total, threshold)
        # Rows of equal norm are in id order, so if the first loses a tie at the threshold, all do.
        if (
            min_norm == max_norm
            and compute_similarity(rows.measure, float(min_shared), norm, min_norm, rows.total) == threshold
        ):
            min_shared += loses_ties(rows, mirror_start + candidate, rows.vectors.id_ranks[start])
        bit_planes.write_count(addend_planes, depth, candidate, max(0, (1 << depth) - min_shared))


@inline_kernel
def _find_required_count(rows: QueryRows, row: int, tile: Tile, first: int, min_shared: int) -> tuple[int, int]:
    """The count that the VECTOR_BITS candidates from `first` on need, and the new `min_shared`, which only grows."""
    measure, total, norms = rows.measure, rows.total, tile.candidates.norms
    norm_a, min_norm, max_norm = rows.vectors.norms[row], norms[first], norms[min(first + VECTOR_BITS, len(norms)) - 1]
    threshold, key_count = rows.thresholds[row], rows.indptr[row + 1] - rows.indptr[row]
    while min_shared <= key_count and not can_reach_threshold(measure, min_shared, norm_a, min_norm, total, threshold):
        min_shared += 1
    required_count = 1 if has_negative_association(measure, norm_a, max_norm, total, threshold) else min_shared
    # Candidates of equal norm are in id order, so if the first loses a tie at the threshold, all do.
    if (
        min_norm == max_norm
        and compute_similarity(measure, float(required_count), norm_a, max_norm, total) == threshold
    ):
        required_count += loses_ties(rows, row, tile.candidates.id_ranks[first])
    return required_count, min_shared


@inline_kernel
def _score_pair(rows: QueryRows, row: int, tile: Tile, candidate: int, shared: float, mirror_start: int) -> None:
    norm_a, norm_b = rows.vectors.norms[row], tile.candidates.norms[candidate]
    threshold = get_pair_threshold(rows, row, candidate, mirror_start)
    if rows.measure != COSINE or may_reach_threshold(COSINE, shared, norm_a, norm_b, rows.total, threshold):
        score = compute_similarity(rows.measure, shared, norm_a, norm_b, rows.total)
        add_pair(rows, row, tile, candidate, score, shared, mirror_start)


@kernel
def _scan_bitsets(
    rows: QueryRows, tile: Tile, start: int, end: int, mirror_start: int, planes: IntArray, addend_planes: IntArray
) -> None:
    norms, max_key_count = tile.candidates.norms, 0
    for row in range(start, end):
        max_key_count = max(max_key_count, rows.indptr[row + 1] - rows.indptr[row])
    bitset_offsets = np.empty(max_key_count + 2 * bit_planes.GROUP_SIZE, np.int64)
    sparse_keys, pass_masks = np.empty_like(bitset_offsets), np.empty(VECTOR_WORDS, np.uint64)
    depth = bit_planes.get_bit_length(max_key_count)
    addends_end, pair_count = start, 0
    for row in range(start, end):
        # Many scored pairs mean that thresholds have risen, or that many rows tie at them.
        has_many_pairs = pair_count > MAX_PAIRS_PER_CANDIDATE * len(norms)
        if mirror_start != NOT_MIRRORED and (row == addends_end or has_many_pairs):
            addends_end, pair_count = row + 1 if has_many_pairs else end, 0
            while addends_end < end and rows.vectors.norms[addends_end] == rows.vectors.norms[row]:
                addends_end += 1
            _write_mirror_addends(rows, tile, row, addends_end, mirror_start, depth, addend_planes)
        norm_a, inner_keys = rows.vectors.norms[row], rows.inner_keys[rows.indptr[row] : rows.indptr[row + 1]]
        min_shared = find_min_shared_count(rows.measure, norm_a, norms[0], norms[-1], rows.total, rows.thresholds[row])
        if mirror_start == NOT_MIRRORED:
            if min_shared > min(len(inner_keys), norms[-1]):
                continue
            depth = bit_planes.get_bit_length(len(inner_keys))
        bit_planes.count_shared(planes, depth, tile, inner_keys, bitset_offsets, sparse_keys)
        for first in range(0, len(norms), VECTOR_BITS):
            required_count, min_shared = _find_required_count(rows, row, tile, first, min_shared)
            addend = max(0, (1 << depth) - required_count)
            passed = bit_planes.mark_overflows(planes, depth, first >> 6, addend, addend_planes)
            store_bits(pass_masks, 0, passed)
            words = find_nonzero_words(passed)
            while words:
                word = trailing_zeros(words)
                words &= words - 1
                mask = pass_masks[to_index(word)]
                while mask:
                    candidate = first + word * 64 + np.int64(trailing_zeros(mask))
                    mask &= mask - to_index(1)
                    shared = float(bit_planes.read_count(planes, depth, candidate))
                    _score_pair(rows, row, tile, candidate, shared, mirror_start)
                    pair_count += 1
