"""Counts the keys that a row shares with the candidates of a sparse tile, by scatter-add over postings."""

from typing import NamedTuple

import numpy as np

from kindred_udfs.compiled import IntArray, inline_kernel, kernel, to_index
from kindred_udfs.top_k.bounds import find_min_shared_count, may_reach_threshold
from kindred_udfs.top_k.formulas import COSINE, compute_similarity
from kindred_udfs.top_k.intrinsics import count_bits, prefetch
from kindred_udfs.top_k.postings import get_posting_range, is_dense
from kindred_udfs.top_k.query_rows import QueryRows, add_candidate
from kindred_udfs.top_k.signatures import choose_skipped_keys
from kindred_udfs.top_k.tiles import Tile

BLOCK_SIZE = 256  # in a sweep, this many candidates share one minimum count
MIN_SWEEP_KEYS = 24  # a shorter row is not worth the density check
PREFETCH_DISTANCE = 12  # candidates


class Counters(NamedTuple):
    """One row's counts. They start from a `base` above all older counts, so they need no clearing."""

    counts: IntArray
    base: np.int32
    skipped: int  # the signature of the keys that are not counted


@inline_kernel
def _score_count(rows: QueryRows, row: int, tile: Tile, candidate: int, shared: float) -> None:
    norm_a, norm_b = rows.vectors.norms[row], tile.candidates.norms[candidate]
    if may_reach_threshold(rows.measure, shared, norm_a, norm_b, rows.total, rows.thresholds[row]):
        score = compute_similarity(rows.measure, shared, norm_a, norm_b, rows.total)
        if score >= rows.thresholds[row]:
            add_candidate(rows, row, tile.candidates.id_ranks[candidate], score, shared)


@inline_kernel
def _sweep_counts(rows: QueryRows, row: int, tile: Tile, counts: IntArray) -> None:
    norms, norm_a = tile.candidates.norms, rows.vectors.norms[row]
    for position in range(rows.indptr[row], rows.indptr[row + 1]):
        for entry in get_posting_range(rows, position, tile):
            counts[tile.postings.indices[entry]] += 1
    for end in range(len(norms), 0, -BLOCK_SIZE):
        start = max(0, end - BLOCK_SIZE)
        min_shared = find_min_shared_count(
            rows.measure, norm_a, norms[start], norms[end - 1], rows.total, rows.thresholds[row]
        )
        for candidate in range(to_index(start), to_index(end)):
            if counts[candidate] >= min_shared:
                _score_count(rows, row, tile, candidate, float(counts[candidate]))
    counts[:] = 0


@inline_kernel
def _bound_skipped_count(tile: Tile, counters: Counters, candidate: int) -> int:
    return int(count_bits(tile.signatures[candidate] & counters.skipped)) if counters.skipped else 0


@inline_kernel
def _count_postings(
    rows: QueryRows, row: int, tile: Tile, counters: Counters, first_key: int, min_shared: int, passed: IntArray
) -> int:
    """Count the keys from `first_key` on. Lists in `passed` the candidates that may share `min_shared`, each once."""
    counts, base, _ = counters
    passed_count, required_count = 0, np.int32(base + min_shared)
    for position in range(rows.indptr[row], rows.indptr[row + 1]):
        entries = get_posting_range(rows, position, tile)
        if rows.inner_keys[to_index(position)] >= first_key:
            for entry in entries:
                candidate = tile.postings.indices[entry]
                counts[candidate] = count = max(counts[candidate], base) + 1
                if count + _bound_skipped_count(tile, counters, candidate) == required_count:
                    passed[to_index(passed_count)] = candidate
                    passed_count += 1
    return passed_count


@inline_kernel
def _score_passed(rows: QueryRows, row: int, tile: Tile, counters: Counters, passed: IntArray) -> int:
    """Score the candidates with complete counts. Moves those to recount to the front, and returns their number."""
    (norms, id_ranks), recount_count = tile.candidates, 0
    for position in range(len(passed)):
        later_candidate = to_index(passed[to_index(min(position + PREFETCH_DISTANCE, len(passed) - 1))])
        prefetch(norms.ctypes.data + later_candidate * to_index(norms.itemsize))
        prefetch(id_ranks.ctypes.data + later_candidate * to_index(id_ranks.itemsize))
        candidate = passed[to_index(position)]
        shared, max_skipped = (
            counters.counts[candidate] - counters.base,
            _bound_skipped_count(tile, counters, candidate),
        )
        if not max_skipped:
            _score_count(rows, row, tile, candidate, float(shared))
        elif rows.measure != COSINE or may_reach_threshold(
            COSINE, float(shared + max_skipped), rows.vectors.norms[row], norms[candidate], 0.0, rows.thresholds[row]
        ):
            passed[to_index(recount_count)] = candidate
            recount_count += 1
    return recount_count


@inline_kernel
def _recount_and_score(rows: QueryRows, row: int, tile: Tile, candidates: IntArray, is_in_row: IntArray) -> None:
    (indptr, indices, _), inner_keys = tile.entries, rows.inner_keys[rows.indptr[row] : rows.indptr[row + 1]]
    for candidate in candidates:
        prefetch(indices.ctypes.data + to_index(indptr[candidate] * indices.itemsize))
    for inner_key in inner_keys:
        is_in_row[inner_key] = 1
    for candidate in candidates:
        shared = 0
        for entry in range(to_index(indptr[candidate]), to_index(indptr[candidate + 1])):
            shared += is_in_row[indices[entry]]
        _score_count(rows, row, tile, candidate, float(shared))
    for inner_key in inner_keys:
        is_in_row[inner_key] = 0


@inline_kernel
def _score_single_keys(rows: QueryRows, row: int, tile: Tile, counters: Counters) -> None:
    """Score the candidates that share one key. By cosine, postings are in their order, so the first K + 1 suffice."""
    for inner_key in rows.inner_keys[rows.indptr[row] : rows.indptr[row + 1]]:
        start, end = tile.postings.indptr[inner_key], tile.postings.indptr[inner_key + 1]
        for candidate in tile.postings.indices[start : min(end, start + rows.k + 1)]:
            if (
                max(counters.counts[candidate] - counters.base, 0) + _bound_skipped_count(tile, counters, candidate)
                == 1
            ):
                score = compute_similarity(COSINE, 1.0, rows.vectors.norms[row], tile.candidates.norms[candidate], 0.0)
                if score < rows.thresholds[row]:
                    break
                add_candidate(rows, row, tile.candidates.id_ranks[candidate], score, 1.0)


@kernel
def scan_counts(rows: QueryRows, tile: Tile, frequent_keys: IntArray) -> None:
    norms, is_in_row = tile.candidates.norms, np.zeros(len(tile.postings.indptr), np.uint8)
    counts, sweep_counts = np.zeros(len(norms), np.int32), np.zeros(len(norms), np.int32)
    passed, base, can_skip = np.empty(len(norms), np.uint32), np.int32(0), len(tile.signatures) > 0
    for row in range(len(rows.sizes)):
        norm_a, inner_keys = rows.vectors.norms[row], rows.inner_keys[rows.indptr[row] : rows.indptr[row + 1]]
        min_shared = find_min_shared_count(rows.measure, norm_a, norms[0], norms[-1], rows.total, rows.thresholds[row])
        if min_shared > min(len(inner_keys), norms[-1]):
            continue
        needs_single_keys = can_skip and min_shared == 1 and rows.measure == COSINE
        min_shared += needs_single_keys
        skipped, first_key = choose_skipped_keys(frequent_keys[row], tile.postings, can_skip * (min_shared - 1))
        if len(inner_keys) >= MIN_SWEEP_KEYS and is_dense(tile, inner_keys, first_key):
            _sweep_counts(rows, row, tile, sweep_counts)
            continue
        counters = Counters(counts, base, skipped)
        passed_count = _count_postings(rows, row, tile, counters, first_key, min_shared, passed)
        recount_count = _score_passed(rows, row, tile, counters, passed[:passed_count])
        if recount_count:
            _recount_and_score(rows, row, tile, passed[:recount_count], is_in_row)
        if needs_single_keys:
            _score_single_keys(rows, row, tile, counters)
        base = np.int32(base + len(inner_keys))
