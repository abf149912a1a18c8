"""The DuckDB adapter: a dbt-duckdb plugin that registers Kindred's functions.

`select kindred_udf(connection, request)` reads the request's input queries, and the view
`kindred_udf_result` then streams the kernel's rows. Both directions go through Arrow without a
copy, which is over twice as fast as passing lists to a function and unnesting what it returns.
"""

import atexit
import gc
import json
import time
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import chain, count, islice
from pathlib import Path
from threading import Thread
from typing import Any
from weakref import WeakValueDictionary

import duckdb
import pyarrow as pa
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.adapters.events.logging import AdapterLogger
from dbt_common.invocation import get_invocation_id
from duckdb import DuckDBPyConnection
from duckdb.func import PythonUDFType

from kindred_udfs.database_copy import register_copy_functions
from kindred_udfs.duckdb_jobs import run_kernel
from kindred_udfs.files import FileFunctions
from kindred_udfs.macro_cache import enable_macro_cache
from kindred_udfs.progress import ProgressMonitor
from kindred_udfs.sources import hash_package_sources

log = AdapterLogger("Kindred")
LOCK_TIMEOUT_SECONDS = 15

# dbt's modules live until exit. Freezing them excludes them from every garbage collection pass.
gc.freeze()
atexit.register(gc.freeze)  # skips the full collections at interpreter shutdown
gc.set_threshold(50_000)  # importing numba and compiling macros allocate many objects, and free few
enable_macro_cache()


@cache
def get_lock_deadline(invocation_id: str) -> float:
    """One per command: dbt connects several times before it fails, which would multiply a per-connection timeout."""
    return time.monotonic() + LOCK_TIMEOUT_SECONDS


def connect_with_retry(path: str, config: dict[str, Any]) -> DuckDBPyConnection:
    while True:
        try:
            return duckdb.connect(path, config=config)
        except duckdb.IOException as error:
            if "Could not set lock" not in str(error):
                raise
            if time.monotonic() > get_lock_deadline(get_invocation_id()):
                raise RuntimeError(
                    f"Kindred: another process has had {path} open for {LOCK_TIMEOUT_SECONDS} seconds. Close it, "
                    f"and point dashboards at the files that kindred_runtime.publish_to writes. {error}"
                ) from None
            time.sleep(0.2)


class KernelResult:
    """The rows of the kernel that one dbt connection called last."""

    schema = pa.schema([("placeholder", pa.int32())])
    batches: Iterator[pa.RecordBatch] | None = None

    def __init__(self, monitor: ProgressMonitor) -> None:
        self.monitor = monitor

    def __arrow_c_schema__(self) -> object:
        return self.schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.RecordBatchReader.from_batches(self.schema, self._consume_batches()).__arrow_c_stream__()

    def _consume_batches(self) -> Iterator[pa.RecordBatch]:
        # A generator, because DuckDB also opens streams that it does not read, to bind a query.
        batches, self.batches = self.batches, None
        if batches is None:
            raise RuntimeError("Kindred: kindred_udf_result can be read only once after each call of kindred_udf().")
        try:
            yield from batches
        finally:
            self.monitor.kernel_status = None


@cache
def start_warm_up() -> Thread:
    """Load numba while the first statements run. Join it before importing a kernel: numba's imports are circular."""
    thread = Thread(target=import_module, args=["kindred_udfs.warm_up"])
    thread.start()
    return thread


def count_terms(texts: pa.ChunkedArray) -> pa.Array:
    start_warm_up().join()
    from kindred_udfs import term_counts  # imports numba, which a run with nothing to tokenize does not need

    return term_counts.count_terms(texts)


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        self.results: WeakValueDictionary[int, KernelResult] = WeakValueDictionary()
        self.connection_ids = count()

    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        # This connection holds the file's lock until dbt's connection replaces it.
        if Path(creds.path).is_file():
            self.database = connect_with_retry(creds.path, config)

    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        self.database = conn
        term_counts = (
            "struct(features text, frequencies int[], feature_count bigint, total_frequency double, terms_hash bigint)"
        )
        # With side_effects, DuckDB does not call the function again for a filter on its result.
        conn.create_function(
            "kindred_count_terms", count_terms, ["text"], term_counts, type=PythonUDFType.ARROW, side_effects=True
        )
        FileFunctions(conn).register()
        register_copy_functions(conn)
        conn.create_function("kindred_warm_up", lambda: bool(start_warm_up()), [], "boolean", side_effects=True)
        conn.create_function("kindred_udf", self.start_kernel, side_effects=True)

    def configure_cursor(self, cursor: DuckDBPyConnection) -> None:
        connection_id = next(self.connection_ids)
        self.results[connection_id] = result = KernelResult(ProgressMonitor(cursor, log.info))
        cursor.register("kindred_udf_result", result)
        cursor.execute(f"set variable kindred_connection = {connection_id}")
        cursor.execute(f"set variable kindred_kernel_version = '{hash_package_sources()}'")

    def start_kernel(self, connection_id: int, request_json: str) -> bool:
        request, result = json.loads(request_json), self.results[connection_id]

        def report_progress(progress: str) -> None:
            result.monitor.kernel_status = f"the {request['kernel']} kernel has finished {progress}"

        result.monitor.kernel_status = f"the {request['kernel']} kernel is running"
        result.schema = pa.schema([(name, pa.type_for_alias(type_name)) for name, type_name in request["returns"]])
        start_warm_up().join()
        result.batches = None  # ends a kernel whose result was not read
        batches = run_kernel(self.database, request, result.schema, report_progress)
        # The inputs are read now, while no statement that waits for the result occupies DuckDB's threads.
        result.batches = chain(list(islice(batches, 1)), batches)
        return True
