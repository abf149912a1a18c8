"""The top K of each row of a sparse matrix product. macros/top_k/top_k.sql is its definition.

Rows are split into chunks. Threads fill each chunk's top-K buffers, and chunks are yielded as they
finish, so memory holds the matrices and a few chunks but never the whole result.
"""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pyarrow as pa

from kindred_udfs.jobs import Job
from kindred_udfs.top_k import top_k_buffer
from kindred_udfs.top_k.scoring import RULES, Scoring
from kindred_udfs.top_k.similarity import Similarity

RESULTS_PER_CHUNK = 500_000


def run(job: Job) -> Iterator[pa.RecordBatch]:
    is_scoring = job.options["formula"] in RULES
    if any(len(job.tables[name]) == 0 for name in ["candidates", "left", *([] if is_scoring else ["rows"])]):
        return
    with ThreadPoolExecutor(job.threads) as pool:
        yield from compute_chunks((Scoring if is_scoring else Similarity)(job, pool), job, pool)


def compute_chunks(product: Scoring | Similarity, job: Job, pool: Executor) -> Iterator[pa.RecordBatch]:
    row_count = len(product.row_keys)
    k = min(job.options["k"], len(product.candidate_keys))
    # A chunk is bounded by RESULTS_PER_CHUNK and by its fraction of the nonzeros, which determine the cost.
    indptr = product.entries.indptr
    work_boundaries = np.searchsorted(indptr, np.linspace(0, indptr[-1], 8 * job.threads, endpoint=False))
    boundaries = np.unique([*range(0, row_count, max(1, RESULTS_PER_CHUNK // k)), *work_boundaries, row_count]).tolist()

    def compute_chunk(start: int, end: int) -> pa.RecordBatch:
        buffers, sizes = top_k_buffer.allocate_buffers(end - start, k), np.zeros(end - start, np.int64)
        product.fill_buffers(start, buffers, sizes, k)
        columns = top_k_buffer.convert_to_columns(buffers, sizes, k, product.row_keys[start:], product.candidate_keys)
        return pa.record_batch(list(columns), ["row_key", "candidate_key", "rank", "score", *product.details])

    pending: deque[Future[pa.RecordBatch]] = deque()
    for start, end in pairwise(boundaries):
        pending.append(pool.submit(compute_chunk, start, end))
        if len(pending) > 2 * job.threads:
            yield pending.popleft().result()
        job.report_progress(f"{start:,} of {row_count:,} rows")
    while pending:
        yield pending.popleft().result()
