"""The hourly run of the user-based tables, on DuckDB."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import duckdb

from benchmarks.measure import Kindred, Timing, time_run

USER_CF = ("--select", "+tag:user_cf")


class EventFeed:
    """A directory of Parquet files with a log except its last `hours`, which are appended one at a time."""

    def __init__(self, events: str, directory: Path, hours: int = 1) -> None:
        directory.mkdir(parents=True)
        self.events, self.directory, self.remaining_hours = events, directory, hours
        self.source = {"from": f"{directory}/*.parquet", "event_time": "event_time"}
        self._write_events("history", f"event_time <= {self._build_cutoff_sql(hours)}")

    def append_hour(self) -> None:
        start, end = self._build_cutoff_sql(self.remaining_hours), self._build_cutoff_sql(self.remaining_hours - 1)
        self._write_events(f"hour_{self.remaining_hours}", f"event_time > {start} and event_time <= {end}")
        self.remaining_hours -= 1

    def _build_cutoff_sql(self, hours: int) -> str:
        return f"(select max(event_time) - interval {hours} hour from '{self.events}')"

    def _write_events(self, name: str, condition: str) -> None:
        duckdb.execute(f"copy (from '{self.events}' where {condition}) to '{self.directory}/{name}.parquet'")


def iterate_modes(options: Namespace, directory: Path, hours: int) -> Iterator[tuple[str, EventFeed, Kindred]]:
    for mode in options.modes:
        feed = EventFeed(options.events, directory / mode / "events", hours)
        kindred = Kindred(
            directory / mode, events=feed.source | ({"loaded_at": "event_time"} if mode == "loaded_at" else {})
        )
        yield mode, feed, kindred
        kindred.database.unlink()


def benchmark_hourly(options: Namespace, directory: Path) -> dict[str, Timing]:
    """The user-based tables: a first run, the last hour, a run with nothing new, and --full-refresh."""
    hours = {}
    for mode, feed, kindred in iterate_modes(options, directory, 1):
        first = time_run(kindred, f"Kindred, {mode}, first run", *USER_CF)
        feed.append_hour()
        hours[f"hour, {mode}"] = hour = time_run(kindred, f"Kindred, {mode}, one hour", *USER_CF)
        time_run(kindred, f"Kindred, {mode}, nothing new", *USER_CF)
        refresh = time_run(kindred, f"Kindred, {mode}, full refresh", "--full-refresh", *USER_CF)
        print(f"  the hour takes {hour.seconds / first.seconds:.0%} of the first run", end="")
        print(f" and {hour.seconds / refresh.seconds:.0%} of the full refresh")
    return hours


def benchmark_six_hours(options: Namespace, directory: Path) -> None:
    """The last six hours in turn, with the file's size after each."""
    for mode, feed, kindred in iterate_modes(options, directory, 6):
        time_run(kindred, f"{mode}, first run", *USER_CF)
        first_size = kindred.database.stat().st_size
        for hour in range(1, 7):
            feed.append_hour()
            time_run(kindred, f"{mode}, hour {hour}", *USER_CF)
            print(f"  the file is {kindred.database.stat().st_size / first_size:.2f} times the first run's")
