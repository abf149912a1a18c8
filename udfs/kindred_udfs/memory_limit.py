"""DuckDB fills its `memory_limit` with cached blocks, and a kernel's memory cannot spill. So the cache gives way."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import duckdb

MAX_CACHED_SHARE = 1 / 8  # of the limit, while a kernel reads and converts its inputs
UNLIMITED_BYTES = 1 << 60  # DuckDB shows no limit in a unit that it cannot parse


def query_memory_limit(cursor: duckdb.DuckDBPyConnection) -> int:
    # The setting's text is rounded down. The added bytes keep it from dropping each time that it is restored.
    [(limit,)] = cursor.execute("select try(parse_formatted_bytes(current_setting('memory_limit'))) + 1024").fetchall()
    return int(limit or UNLIMITED_BYTES)


@contextmanager
def reserve_memory(cursor: duckdb.DuckDBPyConnection, byte_count: float) -> Iterator[None]:
    limit = query_memory_limit(cursor)
    # DuckDB refuses a limit below what it cannot evict.
    with suppress(duckdb.OutOfMemoryException):
        cursor.execute(f"set memory_limit = '{limit - int(byte_count)} bytes'")
    try:
        yield
    finally:
        cursor.execute(f"set memory_limit = '{limit} bytes'")


def evict_cached_blocks(cursor: duckdb.DuckDBPyConnection) -> None:
    limit = query_memory_limit(cursor)
    [(used_bytes, cached_bytes)] = cursor.execute(
        "select sum(memory_usage_bytes), sum(memory_usage_bytes) filter (tag = 'BASE_TABLE') from duckdb_memory()"
    ).fetchall()
    if cached_bytes > MAX_CACHED_SHARE * limit:
        with reserve_memory(cursor, limit - (used_bytes - cached_bytes) - MAX_CACHED_SHARE * limit):
            pass
