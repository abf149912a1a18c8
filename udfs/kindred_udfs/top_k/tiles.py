"""Candidates, partitioned into tiles whose counters fit in the CPU cache."""

from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from kindred_udfs.compiled import FloatArray, IntArray, allocate_aligned, inline_kernel, to_index
from kindred_udfs.top_k.bit_vectors import VECTOR_BITS
from kindred_udfs.top_k.signatures import compute_signatures, is_skewed
from kindred_udfs.top_k.sparse import CsrMatrix, count_keys

MIN_DENSE_WIDTH, MAX_DENSE_WIDTH = 1024, 8192
SPARSE_WIDTH = 65536
MAX_SPARSE_TILES = 48  # every tile has an index over all inner keys
MIN_VISITS_PER_LOOKUP = 6  # with shorter postings, finding them costs more than a tile's cache locality saves
MIN_NARROW_LENGTH = 200
MIN_BITSET_POSTINGS = 24  # per tile of MAX_DENSE_WIDTH; it also bounds the bitsets' memory, at 43 bytes an entry
# Measured costs at MAX_DENSE_WIDTH, in counter increments: adding a bitset, setting one bit, reading the counts.
BITSET_COST, BIT_COST, READ_COST = 60, 3, 1000


class VectorStats(NamedTuple):
    """Per-vector values of a scan's query rows or candidates."""

    norms: FloatArray
    id_ranks: IntArray  # rank in the candidates' id order; -1 for a row that is not a candidate


class Tile(NamedTuple):
    candidates: VectorStats
    postings: CsrMatrix  # for each inner key, the tile's candidates that have it
    bitset_rows: IntArray  # for each inner key, its row of `bitsets`, or 0
    bitsets: IntArray  # row 0 is empty; a sparse tile has no rows
    entries: CsrMatrix  # for each candidate, its inner keys
    signatures: IntArray  # of each candidate; empty unless the scan skips postings


def build_tiles(
    entries: CsrMatrix,
    candidates: VectorStats,
    row_count: int,
    inner_key_counts: IntArray,
    is_symmetric: bool,
    pool: Executor,
) -> list[Tile]:
    """Build tiles in descending order of norm, each dense or sparse according to its estimated cost."""
    end, inner_key_count, pending = len(candidates.norms), len(inner_key_counts), []
    # Every entry of a row is looked up in every tile, so there are few tiles where an entry has few postings.
    mean_length = inner_key_counts @ count_keys(entries.indices, inner_key_count) / (inner_key_counts.sum() + 1)
    sparse_width = max(SPARSE_WIDTH, -(-end // int(np.clip(mean_length / MIN_VISITS_PER_LOOKUP, 1, MAX_SPARSE_TILES))))
    # Pairs across tiles are counted once, which pays for more lookups where postings are long.
    has_narrow_tiles = is_symmetric and len(entries.data) and end <= SPARSE_WIDTH and mean_length > MIN_NARROW_LENGTH
    # A scan is bound by memory bandwidth, so a tile uses the narrowest lossless dtypes.
    index_dtype = np.uint16 if sparse_width <= 1 << 16 else np.uint32
    weight_dtype = next(
        (dtype for dtype in (np.int8, np.float32) if _is_representable(entries.data, np.empty(1, dtype))), np.float64
    )
    is_dense = len(entries.data) == 0
    while end > 0:
        width = _choose_dense_width(entries.indptr, end, is_symmetric)
        start, scale = max(0, end - width), max(width, MIN_DENSE_WIDTH) / MAX_DENSE_WIDTH
        bitset_rows = np.zeros(inner_key_count if is_dense else 0, np.int32)
        if is_dense:
            counts = _count_postings(entries, start, end, inner_key_count)
            frequent_keys = np.flatnonzero(counts >= MIN_BITSET_POSTINGS * scale)
            frequent_keys = frequent_keys[np.argsort(-counts[frequent_keys], kind="stable")]
            bitset_rows[frequent_keys] = np.arange(1, len(frequent_keys) + 1)
            dense_cost = (
                inner_key_counts @ np.where(bitset_rows, round(BITSET_COST * scale), BIT_COST * counts)
                + READ_COST * scale * row_count
            )
            is_dense = bool(dense_cost < inner_key_counts @ counts)
        if not is_dense:
            start = max(0, end - (width if has_narrow_tiles else sparse_width))
            counts = _count_postings(entries, start, end, inner_key_count)
        indptr = np.concatenate([[0], np.cumsum(counts)]).astype(np.uint32)
        postings = CsrMatrix(
            indptr, np.empty(indptr[-1], index_dtype), np.empty(indptr[-1] if len(entries.data) else 0, weight_dtype)
        )
        bitsets = allocate_aligned(
            np.zeros, (len(frequent_keys) + 1) * width // 64 if is_dense else 0, np.uint64
        ).reshape(-1, width // 64)
        tile_candidates = VectorStats(candidates.norms[start:end], candidates.id_ranks[start:end])
        tile_entries = entries._replace(indptr=entries.indptr[start : end + 1])
        uses_signatures = not (is_dense or len(entries.data)) and is_skewed(inner_key_counts, counts)
        signatures = compute_signatures(tile_entries) if uses_signatures else np.empty(0, np.uint64)
        tile = Tile(tile_candidates, postings, bitset_rows, bitsets, tile_entries, signatures)
        pending.append((tile, pool.submit(_fill_tile, tile, indptr.copy())))
        end = start
    return [tile for tile, future in pending if future.result() is None]


def _choose_dense_width(indptr: IntArray, end: int, is_symmetric: bool) -> int:
    """With `is_symmetric`, a tile ends at a quarter of all entries, because pairs within a tile are counted twice."""
    width = end - int(np.searchsorted(indptr, indptr[end] - indptr[-1] // 4)) if is_symmetric else end
    width = min(end, max(width, MIN_DENSE_WIDTH), MAX_DENSE_WIDTH)
    return -(-width // VECTOR_BITS) * VECTOR_BITS


def _count_postings(entries: CsrMatrix, start: int, end: int, inner_key_count: int) -> IntArray:
    return count_keys(entries.indices[entries.indptr[start] : entries.indptr[end]], inner_key_count)


@inline_kernel
def _is_representable(weights: FloatArray, narrow: FloatArray) -> bool:
    for weight in weights:
        narrow[0] = weight
        if not (abs(weight) < 128 and narrow[0] == weight):
            return False
    return True


@inline_kernel
def _fill_tile(tile: Tile, write_offsets: IntArray) -> None:
    entries = tile.entries
    for candidate in range(len(tile.candidates.norms)):
        for entry in range(entries.indptr[candidate], entries.indptr[candidate + 1]):
            inner_key = to_index(entries.indices[entry])
            tile.postings.indices[write_offsets[inner_key]] = candidate
            if len(entries.data):
                tile.postings.data[write_offsets[inner_key]] = entries.data[entry]
            write_offsets[inner_key] += 1
            if len(tile.bitsets) and tile.bitset_rows[inner_key]:
                tile.bitsets[tile.bitset_rows[inner_key], candidate >> 6] |= to_index(1) << to_index(candidate & 63)
