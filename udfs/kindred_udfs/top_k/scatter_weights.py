"""Scatter-add over postings, for weighted entries."""

import numpy as np

from kindred_udfs.compiled import FloatArray, inline_kernel, kernel, to_index
from kindred_udfs.top_k.bounds import may_reach_threshold
from kindred_udfs.top_k.formulas import compute_similarity, round_score
from kindred_udfs.top_k.postings import get_posting_range, is_dense
from kindred_udfs.top_k.query_rows import QueryRows, add_pair, get_pair_threshold
from kindred_udfs.top_k.tiles import Tile

UNVISITED = -0.0  # the initial dot product: adding any product, plus 0.0, clears the sign bit


@inline_kernel
def _score_dot(rows: QueryRows, row: int, tile: Tile, candidate: int, dots: FloatArray, mirror_start: int) -> None:
    dot, dots[to_index(candidate)] = dots[to_index(candidate)], UNVISITED
    norm_a, norm_b = rows.vectors.norms[row], tile.candidates.norms[to_index(candidate)]
    threshold = get_pair_threshold(rows, row, candidate, mirror_start)
    if may_reach_threshold(rows.measure, dot, norm_a, norm_b, rows.total, threshold) and not _is_unvisited(dot):
        score = round_score(compute_similarity(rows.measure, dot, norm_a, norm_b, rows.total))
        add_pair(rows, row, tile, candidate, score, dot, mirror_start)


@inline_kernel
def _is_unvisited(dot: float) -> bool:
    return bool(np.float64(dot).view(np.int64) == np.float64(UNVISITED).view(np.int64))


@kernel
def scan_weights(rows: QueryRows, tile: Tile, first_row: int, end_row: int, mirror_start: int) -> None:
    _, postings, weights = tile.postings
    dots, visited = np.full(len(tile.candidates.norms), UNVISITED), np.empty(len(tile.candidates.norms) + 1, np.uint32)
    for row in range(first_row, end_row):
        start, end, found_count = rows.indptr[row], rows.indptr[row + 1], 0
        is_swept = is_dense(tile, rows.inner_keys[start:end], 0)
        for position in range(start, end):
            weight, entries = rows.weights[position], get_posting_range(rows, position, tile)
            if not is_swept:
                for entry in entries:
                    visited[to_index(found_count)] = postings[entry]
                    found_count += _is_unvisited(dots[postings[entry]])
            for entry in entries:
                dots[postings[entry]] += weight * weights[entry] + 0.0
        for candidate in visited[:found_count]:
            _score_dot(rows, row, tile, int(candidate), dots, mirror_start)
        for candidate in range(len(dots) * is_swept - 1, -1, -1):
            _score_dot(rows, row, tile, candidate, dots, mirror_start)
