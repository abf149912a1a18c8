"""The product of a matrix with its own transpose: each row's most similar candidates."""

from concurrent.futures import Executor

import numpy as np

from kindred_udfs.compiled import FloatArray, IntArray
from kindred_udfs.jobs import Job
from kindred_udfs.top_k import dense, scatter, scatter_weights, signatures, sparse, symmetric, tiles, top_k_buffer
from kindred_udfs.top_k.formulas import MEASURES
from kindred_udfs.top_k.query_rows import NOT_MIRRORED, QueryRows
from kindred_udfs.top_k.sparse import get_column

MIN_POSITIVE_SCORE = 1e-300


class Similarity:
    details = ("tiebreak", "support")

    def __init__(self, job: Job, pool: Executor) -> None:
        self.measure, self.total = MEASURES[job.options["formula"]], float(job.options["total"])
        left = job.tables.pop("left")

        candidates = sparse.sort_by_id(job.tables.pop("candidates"))
        self.candidate_keys = get_column(candidates, "candidate_key")
        norm_order = np.argsort(get_column(candidates, "norm"), kind="stable").astype(np.int32)
        inner_keys = sparse.find_distinct_keys(left["inner_key"], signatures.FREQUENT_KEY_COUNT)
        candidate_entries = sparse.build_csr(left, self.candidate_keys[norm_order], inner_keys, pool)

        rows = job.tables["rows"]
        id_rank_lookup = sparse.build_index_lookup(self.candidate_keys)
        row_keys = get_column(rows, "row_key")
        id_ranks = np.where(row_keys < len(id_rank_lookup), id_rank_lookup.take(row_keys, mode="clip"), np.int32(-1))
        order = np.lexsort((id_ranks, get_column(rows, "norm")))
        self.row_keys = row_keys[order]
        self.rows = tiles.VectorStats(get_column(rows, "norm")[order], id_ranks[order])
        self.thresholds = np.maximum(get_column(rows, "threshold")[order], MIN_POSITIVE_SCORE)
        is_all_pairs = np.array_equal(self.row_keys, self.candidate_keys[norm_order])
        self.entries = candidate_entries if is_all_pairs else sparse.build_csr(left, self.row_keys, inner_keys, pool)
        del left

        inner_key_counts = sparse.count_keys(self.entries.indices, len(inner_keys))
        vectors = tiles.VectorStats(get_column(candidates, "norm")[norm_order], norm_order)
        is_symmetric = is_all_pairs and np.array_equal(self.rows.norms, vectors.norms)
        self.tiles = tiles.build_tiles(candidate_entries, vectors, len(rows), inner_key_counts, is_symmetric, pool)

        # The last rows have the largest norms, and are the candidates of the first tiles.
        k = min(job.options["k"], len(self.candidate_keys))
        row_bytes = top_k_buffer.allocate_buffers(1, k).nbytes
        self.symmetric_tiles = symmetric.select_tiles(self.tiles, row_bytes) if is_symmetric else []
        row_count = sum(len(tile.candidates.norms) for tile in self.symmetric_tiles)
        self.symmetric_start = len(self.row_keys) - row_count
        buffers, sizes = top_k_buffer.allocate_buffers(row_count, k), np.zeros(row_count, np.int64)
        self.symmetric_rows = self._slice_rows(self.symmetric_start, buffers, sizes, k)
        if self.symmetric_tiles:
            locked_rows = self.symmetric_rows._replace(locks=np.zeros(row_count, np.int32))
            symmetric.scan_all_pairs(locked_rows, self.symmetric_tiles, pool, job.report_progress)

    def fill_buffers(self, start: int, buffers: FloatArray, sizes: IntArray, k: int) -> None:
        split = min(max(self.symmetric_start - start, 0), len(sizes))
        if split > 0:
            _scan_tiles(self._slice_rows(start, buffers[:split], sizes[:split], k), self.tiles)
        if split < len(sizes):
            scanned = slice(start + split - self.symmetric_start, start + len(sizes) - self.symmetric_start)
            buffers[split:], sizes[split:] = self.symmetric_rows.buffers[scanned], self.symmetric_rows.sizes[scanned]
            rows = self._slice_rows(start + split, buffers[split:], sizes[split:], k)
            _scan_tiles(rows, self.tiles[len(self.symmetric_tiles) :])

    def _slice_rows(self, start: int, buffers: FloatArray, sizes: IntArray, k: int) -> QueryRows:
        end = start + len(sizes)
        return QueryRows(
            indptr=self.entries.indptr[start : end + 1],
            inner_keys=self.entries.indices,
            weights=self.entries.data,
            vectors=tiles.VectorStats(self.rows.norms[start:end], self.rows.id_ranks[start:end]),
            thresholds=self.thresholds[start:end],
            buffers=buffers,
            sizes=sizes,
            locks=np.empty(0, np.int32),
            k=k,
            measure=self.measure,
            total=self.total,
        )


def _scan_tiles(rows: QueryRows, scanned_tiles: list[tiles.Tile]) -> None:
    """The order makes thresholds rise early. In dense tiles, a row's top candidates have norms near its own; in sparse
    tiles, they have the smallest norms."""
    row_norm = rows.vectors.norms[len(rows.sizes) // 2]
    dense_tiles = [tile for tile in scanned_tiles if len(tile.bitsets)]
    larger_count = sum(tile.candidates.norms[0] > row_norm for tile in dense_tiles)
    for tile in dense_tiles[larger_count:] + dense_tiles[:larger_count][::-1]:
        dense.scan_bitsets(rows, tile, 0, len(rows.sizes), NOT_MIRRORED)
    sparse_tiles = scanned_tiles[len(dense_tiles) :][::-1]
    if len(rows.weights):
        for tile in sparse_tiles:
            scatter_weights.scan_weights(rows, tile, 0, len(rows.sizes), NOT_MIRRORED)
    elif sparse_tiles:
        frequent_keys = signatures.find_frequent_keys(rows.indptr, rows.inner_keys)
        for tile in sparse_tiles:
            scatter.scan_counts(rows, tile, frequent_keys)
