"""Conversion of Arrow tables of keys to compressed sparse row (CSR) matrices."""

from concurrent.futures import Executor
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kindred_udfs.compiled import FloatArray, IntArray, inline_kernel, kernel, to_index
from kindred_udfs.top_k.intrinsics import prefetch

NO_WEIGHTS = pa.array([], pa.float64())
PARTITION_COUNT = 2
PREFETCH_DISTANCE = 4  # rows
CACHE_LINE_BYTES, MAX_PREFETCH_BYTES = 64, 4096  # the hardware prefetcher handles longer rows


class CsrMatrix(NamedTuple):
    """Row r holds `indices[indptr[r]:indptr[r + 1]]`. If `data` is empty, every entry is 1."""

    indptr: IntArray
    indices: IntArray
    data: FloatArray


@inline_kernel
def _prefetch_span(values: IntArray | FloatArray, start: int, end: int) -> None:
    address = values.ctypes.data + to_index(start) * to_index(values.itemsize)
    prefetch(address)
    prefetch(address + to_index(CACHE_LINE_BYTES))
    for offset in range(
        2 * CACHE_LINE_BYTES, min((int(end) - int(start)) * values.itemsize, MAX_PREFETCH_BYTES), CACHE_LINE_BYTES
    ):
        prefetch(address + to_index(offset))


@inline_kernel
def prefetch_rows(matrix: CsrMatrix, row_indexes: IntArray, position: int) -> None:
    """Prefetch the rows after `row_indexes[position]`. Memory latency dominates a scan's time."""
    if position + 2 * PREFETCH_DISTANCE < len(row_indexes):
        far_row, near_row = (
            to_index(row_indexes[to_index(position + 2 * PREFETCH_DISTANCE)]),
            to_index(row_indexes[to_index(position + PREFETCH_DISTANCE)]),
        )
        prefetch(matrix.indptr.ctypes.data + far_row * to_index(matrix.indptr.itemsize))
        start, end = matrix.indptr[near_row], matrix.indptr[near_row + to_index(1)]
        _prefetch_span(matrix.indices, start, end)
        if len(matrix.data):
            _prefetch_span(matrix.data, start, end)


def get_column(table: pa.Table, name: str) -> np.ndarray:
    """A writable array, since numba compiles again for a read-only one."""
    values: np.ndarray = np.require(table[name].to_numpy(), requirements=["W", "C"])
    return values


def sort_by_id(candidates: pa.Table) -> pa.Table:
    """Sort by `candidate_id` and drop it: `take` would concatenate the ids, and a string array holds at most 2 GB."""
    return candidates.drop_columns("candidate_id").take(pc.sort_indices(candidates["candidate_id"]))


def build_index_lookup(keys: IntArray) -> IntArray:
    """A lookup from a key to its position in `keys`, or -1."""
    lookup = np.full(keys.max(initial=0) + 1, -1, np.int32)
    lookup[keys] = np.arange(len(keys))
    return lookup


def find_distinct_keys(keys: pa.ChunkedArray, frequent_count: int = 0) -> IntArray:
    """In ascending order, after the `frequent_count` most frequent in descending order of frequency."""
    counts = np.zeros(pc.max(keys).as_py() + 1, np.int64)
    for chunk in keys.chunks:
        _add_counts(chunk.to_numpy(), counts)
    distinct_keys = np.flatnonzero(counts).astype(np.int32)
    if not frequent_count:
        return distinct_keys
    frequent_keys = distinct_keys[pc.top_k_unstable(counts[distinct_keys], frequent_count)]
    counts[frequent_keys] = 0
    return np.concatenate([frequent_keys, np.flatnonzero(counts).astype(np.int32)])


@inline_kernel
def _add_counts(keys: IntArray, counts: IntArray) -> None:
    for key in keys:
        counts[to_index(key)] += 1


@kernel
def count_keys(keys: IntArray, size: int) -> IntArray:
    """np.bincount, without its copy of the keys in 64 bits."""
    counts = np.zeros(size, np.int64)
    _add_counts(keys, counts)
    return counts


def build_csr(entries: pa.Table, row_keys: IntArray, column_keys: IntArray, pool: Executor) -> CsrMatrix:
    """A table of row key, column key and optional `weight`, with rows and columns numbered as listed.

    Entries whose keys are not both listed are dropped.
    """
    lookups, is_weighted = (
        (build_index_lookup(row_keys), build_index_lookup(column_keys)),
        "weight" in entries.column_names,
    )
    # A counting sort, in which each partition of the entries writes its own range of every row.
    boundaries = np.linspace(0, len(entries), PARTITION_COUNT + 1, dtype=int)
    partitions = [entries[start:end].to_batches() for start, end in pairwise(boundaries)]

    def count_partition(partition: list[pa.RecordBatch]) -> IntArray:
        counts = np.zeros(len(row_keys), np.int64)
        for batch in partition:
            _count_entries(batch[0].to_numpy(), batch[1].to_numpy(), *lookups, counts)
        return counts

    counts = np.array(list(pool.map(count_partition, partitions)))
    indptr = np.concatenate([[0], counts.sum(axis=0).cumsum()])
    result = CsrMatrix(indptr, np.empty(indptr[-1], np.uint32), np.empty(indptr[-1] if is_weighted else 0))

    def write_partition(partition: list[pa.RecordBatch], write_offsets: IntArray) -> None:
        for batch in partition:
            weights = batch["weight"] if is_weighted else NO_WEIGHTS
            _write_entries(
                batch[0].to_numpy(), batch[1].to_numpy(), weights.to_numpy(), *lookups, write_offsets, result
            )

    list(pool.map(write_partition, partitions, indptr[:-1] + counts.cumsum(axis=0) - counts))
    return result


@inline_kernel
def _lookup_index(lookup: IntArray, key: int) -> int:
    return int(lookup[to_index(key)]) if key < len(lookup) else -1


@inline_kernel
def _count_entries(
    rows: IntArray, columns: IntArray, row_lookup: IntArray, column_lookup: IntArray, counts: IntArray
) -> None:
    for entry in range(len(rows)):
        row = _lookup_index(row_lookup, rows[entry])
        if row >= 0 and _lookup_index(column_lookup, columns[entry]) >= 0:
            counts[to_index(row)] += 1


@inline_kernel
def _write_entries(
    rows: IntArray,
    columns: IntArray,
    weights: FloatArray,
    row_lookup: IntArray,
    column_lookup: IntArray,
    write_offsets: IntArray,
    result: CsrMatrix,
) -> None:
    for entry in range(len(rows)):
        row, column = _lookup_index(row_lookup, rows[entry]), _lookup_index(column_lookup, columns[entry])
        if row >= 0 and column >= 0:
            slot = to_index(write_offsets[to_index(row)])
            write_offsets[to_index(row)] += 1
            result.indices[slot] = column
            if len(weights):
                result.data[slot] = weights[entry]
