"""Counts what a run asks of Spark, from dbt's debug log and Spark's event log."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from benchmarks.measure import Kindred, Timing


@dataclass(frozen=True)
class Stage:
    model: str
    task_count: int
    max_task_input_bytes: int
    shuffled_bytes: int
    task_seconds: float


@dataclass(frozen=True)
class SparkRun:
    timing: Timing
    statement_count: int
    job_count: int
    stages: list[Stage]


def trace_run(kindred: Kindred, *arguments: str, spark_settings: Mapping[str, str] = {}) -> SparkRun:
    """Run dbt with Spark's event log on, which makes it slower."""
    directory = kindred.directory / "trace"
    directory.mkdir(exist_ok=True)
    dbt_log = kindred.directory / "logs/dbt.log"
    dbt_log.unlink(missing_ok=True)
    settings = {"eventLog.enabled": "true", "eventLog.dir": directory, "eventLog.compress": "false"}
    settings |= {"eventLog.rolling.enabled": "false", "sql.maxPlanStringLength": 0, **spark_settings}
    (directory / "spark-defaults.conf").write_text("".join(f"spark.{key} {value}\n" for key, value in settings.items()))
    kindred.environment["SPARK_CONF_DIR"] = str(directory)
    timing = kindred.dbt("run", *arguments, "--log-file-max-bytes", str(10**9))
    del kindred.environment["SPARK_CONF_DIR"]

    [event_log] = [path for path in directory.iterdir() if path.name.startswith(("local-", "app-"))]
    events = [json.loads(line) for line in event_log.read_text().splitlines() if line.endswith("}")]
    event_log.unlink()
    return SparkRun(
        timing,
        statement_count=len(re.findall(r"Using spark connection", dbt_log.read_text())),
        job_count=sum(event["Event"] == "SparkListenerJobStart" for event in events),
        stages=summarize_stages(events, read_model_end_times(kindred)),
    )


def read_model_end_times(kindred: Kindred) -> dict[str, float]:
    """In milliseconds since the epoch. Models run one at a time."""
    results = json.loads((kindred.directory / "target/run_results.json").read_text())["results"]
    return {
        result["unique_id"].split(".")[2]: 1000
        * datetime.fromisoformat(result["timing"][-1]["completed_at"]).timestamp()
        for result in results
    }


def summarize_stages(events: list[dict[str, Any]], end_times: dict[str, float]) -> list[Stage]:
    tasks_by_stage = defaultdict(list)
    for event in events:
        if event["Event"] == "SparkListenerTaskEnd" and "Task Metrics" in event:
            tasks_by_stage[event["Stage ID"]].append(event)
    stages = []
    for tasks in tasks_by_stage.values():
        metrics = [task["Task Metrics"] for task in tasks]
        start = tasks[0]["Task Info"]["Launch Time"]
        stages.append(
            Stage(
                model=min(
                    (name for name in end_times if end_times[name] >= start), key=end_times.__getitem__, default=""
                ),
                task_count=len(tasks),
                max_task_input_bytes=max(map(get_input_bytes, metrics)),
                shuffled_bytes=sum(task["Shuffle Write Metrics"]["Shuffle Bytes Written"] for task in metrics),
                task_seconds=sum(task["Executor Run Time"] for task in metrics) / 1000,
            )
        )
    return stages


def get_input_bytes(metrics: dict[str, Any]) -> int:
    shuffle = metrics["Shuffle Read Metrics"]
    return int(metrics["Input Metrics"]["Bytes Read"] + shuffle["Remote Bytes Read"] + shuffle["Local Bytes Read"])
