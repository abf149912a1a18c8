"""Access to a sparse tile's postings, for the scans of counts and of weights."""

from kindred_udfs.compiled import IntArray, inline_kernel, to_index
from kindred_udfs.top_k.query_rows import QueryRows
from kindred_udfs.top_k.sparse import prefetch_rows
from kindred_udfs.top_k.tiles import Tile

# Sweeping all of a tile's counters is faster above this many increments per counter.
MIN_SWEEP_DENSITY = 0.5


@inline_kernel
def is_dense(tile: Tile, inner_keys: IntArray, first_visited_key: int) -> bool:
    indptr, visit_count = tile.postings.indptr, 0
    for inner_key in inner_keys:
        length = int(indptr[to_index(inner_key + 1)]) - int(indptr[to_index(inner_key)])
        visit_count += length if inner_key >= first_visited_key else 0
        if visit_count > MIN_SWEEP_DENSITY * len(tile.candidates.norms):
            return True
    return False


@inline_kernel
def get_posting_range(rows: QueryRows, position: int, tile: Tile) -> range:
    """The range of the tile's postings for `rows.inner_keys[position]`."""
    prefetch_rows(tile.postings, rows.inner_keys, position)
    inner_key = to_index(rows.inner_keys[to_index(position)])
    return range(to_index(tile.postings.indptr[inner_key]), to_index(tile.postings.indptr[inner_key + to_index(1)]))
