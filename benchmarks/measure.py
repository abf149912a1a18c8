"""Wall time and peak memory of whole processes."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import duckdb

ROOT = Path(__file__).parent.parent
# Another checkout, installed in its own .venv, can be timed in place of this one.
CHECKOUT = Path(os.environ.get("KINDRED_BENCHMARK_ROOT", ROOT)).resolve()
KINDRED_PYTHON = sys.executable if ROOT.resolve() == CHECKOUT else str(CHECKOUT / ".venv/bin/python")
# The peers are installed apart from Kindred, by `make benchmark`.
PEER_PYTHON = os.environ.get("KINDRED_PEER_PYTHON", str(ROOT / ".venv-benchmarks/bin/python"))


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_gb: float
    finished: bool = True

    def __str__(self) -> str:
        return f"{self.seconds:7.1f} s {self.peak_gb:5.1f} GB" + ("" if self.finished else "  (timed out)")


def measure_command(
    command: Sequence[object], log: Path, env: Mapping[str, str] = {}, timeout: float = 86400, cwd: Path = ROOT
) -> Timing:
    """Run a command until it exits. After `timeout` seconds, kill it and its descendants."""
    # A child's peak memory starts at its parent's, and this process may have generated a large log.
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        return executor.submit(_measure_command, command, log, env, timeout, cwd).result()


def _measure_command(command: Sequence[object], log: Path, env: Mapping[str, str], timeout: float, cwd: Path) -> Timing:
    with log.open("w") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=cwd, env=os.environ | env, stdout=output, stderr=output, process_group=0
        )
        timer = threading.Timer(timeout, kill_process_group, [process.pid])
        timer.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        finally:
            timer.cancel()
            # Ctrl-C does not reach a separate process group, and Spark's JVM can outlive dbt.
            kill_process_group(process.pid)
    if status and seconds < timeout:
        sys.exit(f"{command} failed:\n{log.read_text()[-3000:]}")
    return Timing(seconds, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6), status == 0)


def kill_process_group(group_id: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(group_id, signal.SIGKILL)


class Kindred:
    """The dbt project, with its database and dbt's files in `directory`. Settings are vars without their prefix."""

    def __init__(self, directory: Path, target: str = "duckdb", **settings: Any) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self.directory, self.target, self.settings = directory, target, settings
        self.database = directory / "kindred.duckdb"
        self.environment = {
            "KINDRED_DATABASE": str(self.database),
            "KINDRED_WAREHOUSE": str(directory / "warehouse"),
            "PYTHONPATH": str(CHECKOUT / "udfs"),
        }
        # A scheduled job has its project parsed already.
        self.dbt("parse")

    def dbt(self, *command: str, timeout: float = 86400) -> Timing:
        variables = json.dumps({f"kindred_{name}": keys for name, keys in self.settings.items()})
        path_arguments = ["--target-path", self.directory / "target", "--log-path", self.directory / "logs"]
        dbt = Path(KINDRED_PYTHON).with_name("dbt")
        return measure_command(
            [dbt, *command, "--target", self.target, "--vars", variables, *path_arguments],
            self.directory / "out",
            self.environment,
            timeout,
            CHECKOUT,
        )

    def run_from_scratch(self, *arguments: str) -> Timing:
        self.database.unlink(missing_ok=True)
        return self.dbt("run", *arguments)

    def measure_startup(self) -> Timing:
        """dbt's startup time, before any model runs."""
        return self.dbt("run", "--select", "tag:nothing")

    def get_model_seconds(self) -> dict[str, float]:
        results = json.loads((self.directory / "target/run_results.json").read_text())["results"]
        return {result["unique_id"].split(".")[2]: result["execution_time"] for result in results}

    def get_module_seconds(self) -> dict[str, float]:
        """The last run's time in each directory of models."""
        nodes = json.loads((self.directory / "target/manifest.json").read_text())["nodes"]
        totals: dict[str, float] = defaultdict(float)
        for name, seconds in self.get_model_seconds().items():
            if node := nodes.get(f"model.kindred.{name}"):
                totals[node["fqn"][-2]] += seconds
        return dict(sorted(totals.items()))

    def format_slowest_models(self) -> str:
        """The last run's slowest models."""
        slowest = sorted(self.get_model_seconds().items(), key=lambda model: -model[1])[:7]
        return ", ".join(f"{name} {seconds:.1f}" for name, seconds in slowest)

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        with duckdb.connect(self.database, read_only=True) as connection:
            return list(connection.execute(sql).fetchall())


def print_timing(name: str, timing: Timing, detail: str = "") -> Timing:
    print(f"  {name:<34}{timing}  {detail}", flush=True)
    return timing


def time_run(kindred: Kindred, name: str, *arguments: str) -> Timing:
    return print_timing(name, kindred.dbt("run", *arguments), kindred.format_slowest_models())


def find_fastest_peer(commands: Mapping[str, Sequence[object]], directory: Path) -> tuple[str, Timing]:
    """Run each peer in turn, with the fastest time so far as its timeout."""
    best = ("", Timing(86400, 0))
    for name, command in commands.items():
        timing = print_timing(
            name, measure_command([PEER_PYTHON, *command], directory / f"{name}.log", timeout=best[1].seconds)
        )
        best = (name, timing) if timing.finished and timing.seconds < best[1].seconds else best
    return best
