"""Query rows of one chunk, with their top-K buffers and score thresholds."""

from typing import NamedTuple

from kindred_udfs.compiled import FloatArray, IntArray, inline_kernel
from kindred_udfs.top_k import top_k_buffer
from kindred_udfs.top_k.intrinsics import exchange_atomically
from kindred_udfs.top_k.tiles import Tile, VectorStats

# Otherwise `mirror_start` is the index from which the rows are a tile's candidates, and a pair goes to both its lists.
NOT_MIRRORED = -1


class QueryRows(NamedTuple):
    indptr: IntArray
    inner_keys: IntArray
    weights: FloatArray
    vectors: VectorStats
    thresholds: FloatArray  # each increases as its row's buffer fills
    buffers: FloatArray
    sizes: IntArray
    locks: IntArray  # a spinlock per row; empty where only one thread writes these rows
    k: int
    measure: int
    total: float


@inline_kernel
def _lock_row(rows: QueryRows, row: int) -> None:
    while len(rows.locks) and exchange_atomically(rows.locks, row, 1):
        pass


@inline_kernel
def _unlock_row(rows: QueryRows, row: int) -> None:
    if len(rows.locks):
        exchange_atomically(rows.locks, row, 0)


@inline_kernel
def add_candidate(rows: QueryRows, row: int, id_rank: int, score: float, shared: float) -> None:
    """Push a candidate whose score has reached the row's threshold, unless it is the row itself."""
    if id_rank != rows.vectors.id_ranks[row]:
        _lock_row(rows, row)
        buffers = rows.buffers[row]
        rows.sizes[row] = top_k_buffer.push_entry(
            buffers, rows.sizes[row], rows.k, (score, 0.0, -float(id_rank), shared)
        )
        rows.thresholds[row] = top_k_buffer.get_threshold(buffers, rows.sizes[row], rows.k, rows.thresholds[row])
        _unlock_row(rows, row)


@inline_kernel
def get_pair_threshold(rows: QueryRows, row: int, candidate: int, mirror_start: int) -> float:
    threshold = rows.thresholds[row]
    return float(
        threshold if mirror_start == NOT_MIRRORED else min(threshold, rows.thresholds[mirror_start + candidate])
    )


@inline_kernel
def add_pair(
    rows: QueryRows, row: int, tile: Tile, candidate: int, score: float, shared: float, mirror_start: int
) -> None:
    if score >= rows.thresholds[row]:
        add_candidate(rows, row, tile.candidates.id_ranks[candidate], score, shared)
    if mirror_start != NOT_MIRRORED and score >= rows.thresholds[mirror_start + candidate]:
        add_candidate(rows, mirror_start + candidate, rows.vectors.id_ranks[row], score, shared)


@inline_kernel
def loses_ties(rows: QueryRows, row: int, id_rank: int) -> bool:
    """Whether the row's K-th entry precedes `id_rank` in id order."""
    _lock_row(rows, row)
    is_later = rows.sizes[row] >= rows.k and id_rank > -rows.buffers[row, rows.k - 1, top_k_buffer.NEGATED_ID_RANK]
    _unlock_row(rows, row)
    return bool(is_later)
