"""Whole processes on a local Spark, with MLlib as the peer."""

import sys
from argparse import Namespace
from pathlib import Path

import pyspark

from benchmarks import synthetic
from benchmarks.increments import USER_CF, EventFeed
from benchmarks.measure import KINDRED_PYTHON, Kindred, measure_command, print_timing, time_run
from benchmarks.spark_events import trace_run
from benchmarks.whole_product import iterate_runs

RUNTIME = {"spark_python": KINDRED_PYTHON}
TIMEOUT_FACTOR = 16  # the self-join is stopped once it has taken this many times the kernel's time


def benchmark_spark_engines(options: Namespace, directory: Path) -> None:
    """`neighbors` on Spark, by the kernel and by the plain self-join."""
    udf, sql = (
        Kindred(
            directory / engine,
            "spark",
            events=options.events,
            runtime={"engine": engine, "spark_python": KINDRED_PYTHON},
        )
        for engine in ["udf", "sql"]
    )
    udf_seconds = time_run(udf, "udf engine", "--select", "+neighbors.sql").seconds
    kernel_seconds = udf.get_model_seconds()["neighbors"]
    sql_timing = print_timing(
        "sql engine",
        sql.dbt("run", "--select", "+neighbors.sql", timeout=udf_seconds + (TIMEOUT_FACTOR - 1) * kernel_seconds),
    )
    ratio = (
        f"{sql.get_model_seconds()['neighbors'] / kernel_seconds:.1f}"
        if sql_timing.finished
        else f"over {TIMEOUT_FACTOR}"
    )
    print(f"  neighbors: udf is {ratio}x sql")


def benchmark_spark_hourly(options: Namespace, directory: Path) -> None:
    """The user-based tables on Spark, with loaded_at: a first run, the last hour, and a run with nothing new."""
    feed = EventFeed(options.events, directory / "events")
    kindred = Kindred(directory, "spark", events=feed.source | {"loaded_at": "event_time"}, runtime=RUNTIME)
    first = time_run(kindred, "first run", *USER_CF).seconds
    feed.append_hour()
    hour, idle = (time_run(kindred, name, *USER_CF).seconds for name in ["one hour", "nothing new"])
    print(f"  the hour takes {hour / first:.0%} of the first run, and {(hour - idle) / (first - idle):.0%} above idle")


def benchmark_spark_picks(options: Namespace, directory: Path) -> None:
    """A first run of `+tag:top_picks` on Spark, against MLlib's ALS."""
    kindred = Kindred(directory, "spark", events={"from": options.events, "event_time": "event_time"}, runtime=RUNTIME)
    timing = time_run(kindred, "Kindred", "--select", "+tag:top_picks")
    command = [sys.executable, "-m", "benchmarks.als_peer", options.events, directory / "als"]
    peer_timing = print_timing("MLlib's ALS", measure_command(command, directory / "als.log"))
    print(f"  top_picks: {peer_timing.seconds / timing.seconds:.2f}x MLlib")


def benchmark_spark_statements(options: Namespace, directory: Path) -> None:
    """Statements and Spark jobs of a run of filtering, top picks, friends, clusters, evaluation and Bayes."""
    shop_modules = {name: {"enabled": False} for name in ["similar_items", "buy_again", "trending"]}
    for name, kindred in iterate_runs(options.events, directory, "spark", runtime=RUNTIME, **shop_modules):
        run = trace_run(kindred)
        print_timing(name, run.timing, f"{run.statement_count} statements, {run.job_count} jobs")


def benchmark_spark_stages(options: Namespace, directory: Path) -> None:
    """The longest stages of `+tag:user_cf` on two executors, on --events SHAPE:USERS and ten times the users."""
    larger = str(directory / "larger.parquet")
    synthetic.write_log(options.shape, 10 * options.users, larger, options.seed)
    # Executors write under SPARK_HOME, so they get one of their own.
    spark_home, installation = directory / "spark", Path(pyspark.__file__).parent
    spark_home.mkdir()
    (spark_home / "RELEASE").touch()
    for name in ["bin", "jars", "python"]:
        (spark_home / name).symlink_to(installation / name)
    scala_version = next(installation.glob("jars/spark-core_*")).name.split("_")[1].split("-")[0]

    for name, log in {"as given": options.events, "ten times": larger}.items():
        kindred = Kindred(directory / name.replace(" ", "_"), "spark", events=log, runtime=RUNTIME)
        kindred.environment |= {"SPARK_HOME": str(spark_home), "SPARK_SCALA_VERSION": scala_version}
        run = trace_run(
            kindred, *USER_CF, spark_settings={"master": "local-cluster[2,1,4096]", "executor.memory": "4g"}
        )
        task_seconds = sum(stage.task_seconds for stage in run.stages)
        shuffled_megabytes = sum(stage.shuffled_bytes for stage in run.stages) / 1e6
        print_timing(
            name,
            run.timing,
            f"{len(run.stages)} stages, {task_seconds:.0f} task-s, {shuffled_megabytes:.0f} MB shuffled",
        )
        for stage in sorted(run.stages, key=lambda stage: -stage.task_seconds)[:12]:
            print(
                f"    {stage.model:<24}{stage.task_count:4} tasks {stage.task_seconds:6.1f} task-s, largest input"
                f" {stage.max_task_input_bytes / 1e6:6.1f} MB, {stage.shuffled_bytes / 1e6:6.1f} MB shuffled"
            )
