"""Where dbt's startup is most of the time: the demo, and many small batches."""

import shutil
from argparse import Namespace
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import partial
from pathlib import Path
from statistics import median

import duckdb

from benchmarks.increments import USER_CF
from benchmarks.measure import Kindred, Timing

HOUR = "date_trunc('hour', event_time)"


def compare_interleaved(runs: Mapping[str, Callable[[], Timing]], rounds: int = 7) -> None:
    """Print each run's median against the first's. Interleaving cancels the machine's drift."""
    timings = [[run().seconds for run in runs.values()] for _ in range(rounds)]
    medians = [median(seconds) for seconds in zip(*timings, strict=True)]
    for name, seconds in zip(runs, medians, strict=True):
        print(f"  {name:<34}{seconds:7.1f} s {seconds / medians[0]:5.2f}x")


def benchmark_demo(options: Namespace, directory: Path) -> None:
    """The whole default run on the demo data, against dbt's startup."""
    kindred = Kindred(directory)
    rerun = partial(kindred.dbt, "run")
    compare_interleaved(
        {"dbt's startup": kindred.measure_startup, "first run": kindred.run_from_scratch, "nothing new": rerun}
    )


def benchmark_batches(options: Namespace, directory: Path) -> None:
    """The last 200 hours that have events, one run each: does the database grow, or the run slow down?"""
    hours = [
        hour for (hour,) in duckdb.execute(f"select distinct {HOUR} from '{options.events}' order by 1").fetchall()
    ]
    kindred = Kindred(directory, events={"from": str(directory / "events.parquet"), "event_time": "event_time"})

    def run_until(end: datetime, state: str | None = None) -> Timing:
        if state:
            shutil.copy(directory / state, kindred.database)
        duckdb.execute(f"copy (from '{options.events}' where {HOUR} <= '{end}') to '{directory}/events.parquet'")
        return kindred.dbt("run", *USER_CF)

    for state, end in {"rebuilt": hours[-1], "fresh": hours[-2], "start": hours[-201]}.items():
        kindred.database.unlink(missing_ok=True)
        run_until(end)
        shutil.copy(kindred.database, directory / state)
    sizes = []
    for end in hours[-200:]:
        if end == hours[-1]:
            shutil.copy(kindred.database, directory / "incremental")
        run_until(end)
        sizes.append(kindred.database.stat().st_size / (directory / "rebuilt").stat().st_size)
    print(f"  the file is {sizes[-1]:.2f} times a rebuild's, and was at most {max(sizes):.2f} times")

    compare_interleaved(
        {
            "the first batch": partial(run_until, hours[-200], "start"),
            "the last, after 199 others": partial(run_until, hours[-1], "incremental"),
            "the last, after a rebuild": partial(run_until, hours[-1], "fresh"),
        }
    )
    compare_interleaved(
        {"dbt's startup": kindred.measure_startup, "nothing new": partial(kindred.dbt, "run", *USER_CF)}
    )
