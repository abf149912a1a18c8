"""Progress messages for the steps that take longer than LOG_INTERVAL_SECONDS on DuckDB."""

import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress

import duckdb

LOG_INTERVAL_SECONDS = 10.0


class ProgressMonitor:
    """Logs the progress of a cursor's statements until it is closed. dbt opens one cursor per model."""

    def __init__(self, cursor: duckdb.DuckDBPyConnection, log: Callable[[str], None]) -> None:
        cursor.execute("set enable_progress_bar = true; set enable_progress_bar_print = false")
        self.get_cursor, self.log = weakref.ref(cursor), log
        # Set while a kernel runs, because DuckDB cannot estimate the length of its stream.
        self.kernel_status: str | None = None
        threading.Thread(target=self._log_until_closed, daemon=True).start()

    def _log_until_closed(self) -> None:
        start_time = time.monotonic()
        with suppress(duckdb.ConnectionException):
            while self.get_cursor():
                time.sleep(LOG_INTERVAL_SECONDS)
                if status := self._get_status():
                    self.log(f"{time.monotonic() - start_time:.0f} s into this step, {status}")

    def _get_status(self) -> str | None:
        percentage = cursor.query_progress() if (cursor := self.get_cursor()) else -1
        if self.kernel_status or percentage < 0:
            return self.kernel_status
        # DuckDB reports 0 for a statement whose length it cannot estimate.
        return f"the current statement is {f'{percentage:.0f}% done' if percentage >= 1 else 'running'}"
