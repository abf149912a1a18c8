"""Runs a kernel on the results of DuckDB queries."""

from collections import UserDict
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from kindred_udfs import jobs
from kindred_udfs.memory_limit import evict_cached_blocks, query_memory_limit, reserve_memory

MAX_RESERVED_SHARE = 1 / 2  # of DuckDB's limit


class KernelInputs(UserDict[str, pa.Table]):
    """Each is read on first use, so a kernel can convert and free one before the next."""

    def __init__(self, cursor: DuckDBPyConnection, queries: dict[str, str]) -> None:
        super().__init__()
        self.cursor, self.queries, self.byte_count = cursor, queries, 0

    def __missing__(self, name: str) -> pa.Table:
        pa.default_memory_pool().release_unused()
        evict_cached_blocks(self.cursor)
        self[name] = table = self.cursor.sql(self.queries[name]).to_arrow_table()
        evict_cached_blocks(self.cursor)
        self.byte_count += table.get_total_buffer_size()
        return table


def run_kernel(
    database: DuckDBPyConnection, request: dict[str, Any], schema: pa.Schema, report_progress: Callable[[str], None]
) -> Iterator[pa.RecordBatch]:
    with database.cursor() as cursor:
        [(threads,)] = cursor.execute("select current_setting('threads')").fetchall()
        inputs = KernelInputs(cursor, request["inputs"])
        batches = jobs.run(request["kernel"], jobs.Job(request["options"], inputs, threads, report_progress))
        # By its first batch, a kernel has read its inputs. Its matrices are about as large.
        first_batches = list(islice(batches, 1))
        with reserve_memory(cursor, min(inputs.byte_count, MAX_RESERVED_SHARE * query_memory_limit(cursor))):
            for batch in chain(first_batches, batches):
                yield batch.select(schema.names).cast(schema)
