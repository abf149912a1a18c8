"""DuckDB's cache gives way to a kernel, and gets its limit back."""

import duckdb
import pyarrow as pa
import pytest

from kindred_udfs.duckdb_jobs import run_kernel
from kindred_udfs.memory_limit import query_memory_limit

SCHEMA = pa.schema({"row_key": pa.int32(), "candidate_key": pa.int32()})
ENTRY_COUNT = 1_000_000
REQUEST = {
    "kernel": "top_k",
    "options": {"formula": "sum", "k": 1},
    "inputs": {
        "left": f"select (i % 100)::int as row_key, i::int as inner_key, 1e0 as weight from range({ENTRY_COUNT}) t(i)",
        "right": "select range::int as inner_key, 7 as candidate_key from range(100)",
        "candidates": "select 7 as candidate_key, '7' as candidate_id",
        "excluded": "select 0 as row_key, 0 as candidate_key where false",
    },
}


@pytest.fixture
def database(tmp_path):
    with duckdb.connect(tmp_path / "cached.duckdb", config={"memory_limit": "100MiB"}) as connection:
        connection.execute("create table filler as select hash(range) as value from range(6000000); checkpoint")
        connection.execute("select sum(value) from filler").fetchall()
        yield connection


def query_cached_bytes(database):
    return database.execute("select memory_usage_bytes from duckdb_memory() where tag = 'BASE_TABLE'").fetchone()[0]


@pytest.mark.parametrize("is_read", [True, False])
def test_the_limit_is_lower_only_while_a_kernel_runs(database, is_read):
    limit = query_memory_limit(database)
    assert query_cached_bytes(database) > limit / 3
    batches = run_kernel(database, REQUEST, SCHEMA, print)
    first_batch = next(batches)
    assert query_cached_bytes(database) <= limit / 8
    assert limit / 2 <= query_memory_limit(database) <= limit - 16 * ENTRY_COUNT
    if is_read:
        assert sum(map(len, [first_batch, *batches])) == 100
    del batches
    assert query_memory_limit(database) == limit


def test_a_database_without_a_limit(database):
    database.execute("set memory_limit = 'none'")
    for _ in range(2):
        assert sum(map(len, run_kernel(database, REQUEST, SCHEMA, print))) == 100
    assert query_memory_limit(database) >= 1 << 60
