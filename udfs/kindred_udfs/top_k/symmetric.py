"""All pairs among the candidates of the first narrow tiles, each counted once.

A scan costs the row's entry count, whatever the candidates' sizes. So the smaller side of each pair does the scan.
"""

from collections.abc import Callable
from concurrent.futures import Executor
from itertools import pairwise, takewhile

import numpy as np

from kindred_udfs.top_k import dense, scatter_weights
from kindred_udfs.top_k.query_rows import NOT_MIRRORED, QueryRows
from kindred_udfs.top_k.tiles import MAX_DENSE_WIDTH, Tile

MAX_BUFFER_BYTES = 512 << 20  # these rows' buffers stay in memory together
MAX_NORM_RATIO = 1.05  # the rows of one scan share the candidates' minimum counts, which depend on the row's norm


def select_tiles(tiles: list[Tile], row_bytes: int) -> list[Tile]:
    """The first narrow tiles whose rows' buffers fit MAX_BUFFER_BYTES, if there are at least two."""
    buffer_bytes = np.cumsum([len(tile.candidates.norms) * row_bytes for tile in tiles])
    selected = list(takewhile(_is_narrow, tiles[: np.sum(buffer_bytes <= MAX_BUFFER_BYTES)]))
    return selected if len(selected) > 1 else []


def _is_narrow(tile: Tile) -> bool:
    return bool(tile.bitsets.size or (tile.postings.data.size and len(tile.candidates.norms) <= MAX_DENSE_WIDTH))


def scan_all_pairs(rows: QueryRows, tiles: list[Tile], pool: Executor, report_progress: Callable[[str], None]) -> None:
    """`rows` are the candidates of `tiles`, in ascending order of norm. `tiles` are in descending order."""
    tile_starts = (len(rows.sizes) - np.cumsum([len(tile.candidates.norms) for tile in tiles])).tolist()
    row_ranges = [list(pairwise(_split_by_norm(tile, start))) for tile, start in zip(tiles, tile_starts, strict=True)]
    scan_tile = scatter_weights.scan_weights if len(rows.weights) else dense.scan_bitsets
    # Nearest tiles first, so that thresholds rise early.
    scans = [
        pool.submit(scan_tile, rows, tile, start, end, tile_start if distance else NOT_MIRRORED)
        for distance in range(len(tiles))
        for tile, tile_start, ranges in zip(tiles, tile_starts, row_ranges[distance:], strict=False)
        for start, end in reversed(ranges)
    ]
    try:
        for index, scan in enumerate(scans):
            report_progress(f"{index:,} of {len(scans):,} scans of tiles")
            scan.result()
    finally:
        for scan in scans:
            scan.cancel()


def _split_by_norm(tile: Tile, offset: int) -> list[int]:
    norms, boundaries = tile.candidates.norms, [0]
    while boundaries[-1] < len(norms):
        boundaries.append(int(np.searchsorted(norms, norms[boundaries[-1]] * MAX_NORM_RATIO, side="right")))
    return [offset + boundary for boundary in boundaries]
