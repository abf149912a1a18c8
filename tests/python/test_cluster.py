"""Spark as in production: a real Thrift server, partitioned Hive tables, and separate executors."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import pyarrow.parquet as pq
import pytest
from harness import EVENT_COLUMNS, ROOT, Project, assert_same_rows
from logs import START, USER_CF, assert_equals_oracle
from shop import assert_same_outputs, set_other_inputs, shop_events
from thrift_server import ClusterProject, thrift_server

pytestmark = pytest.mark.spark
ERASED_USER = "erased_user"
KEYS = {"rating": "rating", "event_time": "event_time", "loaded_at": "dt"}


class DailyLog:
    """A Hive table partitioned by day, as the project's events."""

    def __init__(self, project):
        self.project, self.rows = project, []
        self.directory, self.table = project.directory / "log", f"default.log_{project.schema}"
        project.query(
            f"create external table {self.table} (user_id string, item_id string, rating double, event_time timestamp) "
            f"partitioned by (dt string) stored as parquet location '{self.directory}'"
        )
        project.set(events={"from": self.table, **KEYS})

    def add(self, day, rows):
        (self.directory / f"dt={day}").mkdir(parents=True)
        self.project.write(f"log/dt={day}/part-0", rows, EVENT_COLUMNS[:4])
        self.project.query(f"alter table {self.table} add partition (dt = '{day}')")
        self.rows += [(*row, day) for row in rows]

    def corrupt_partition(self, day):
        """Any query that opens this partition fails from now on."""
        Path(self.directory / f"dt={day}" / "part-0.parquet").write_text("not Parquet")


def find_files_with_erased_user(directory):
    return [path for path in directory.rglob("*.parquet") if ERASED_USER in str(pq.read_table(path).to_pydict())]


@contextmanager
def polling(project, table):
    """Reads the table over and over meanwhile. Yields the list of results; a failed read is raised at the end."""
    reads, done = [], Event()

    def poll():
        while not done.wait(8):
            reads.append(project.read_table(table))

    with ThreadPoolExecutor(1) as pool:
        reader = pool.submit(poll)
        try:
            yield reads
        finally:
            done.set()
        reader.result()


def test_a_first_run_an_increment_and_an_erasure(tmp_path):
    """Unlike a local session, the server has ANSI mode on, and a session for each model."""
    with thrift_server(tmp_path / "server") as port:
        cluster = ClusterProject(tmp_path / "cluster", port).set(user_cf={"neighbors": 4, "recommendations": 5})
        assert cluster.query("set spark.sql.ansi.enabled")[0][1] == "true"
        cluster.set(forgotten_users=cluster.write("forgotten", [("nobody",)], ["user_id"]))
        log = DailyLog(cluster)
        log.add("20260101", shop_events(0, 250) + [(ERASED_USER, item, 5.0, START) for item in "012"])
        log.add("20260102", shop_events(1, 6))
        assert_equals_oracle(cluster.run(*USER_CF), log.rows)
        before = cluster.read_table("neighbors")

        log.corrupt_partition("20260101")
        log.add("20260103", shop_events(2, 4))
        cluster.log_file_level = "debug"
        with polling(cluster, "neighbors") as reads:
            cluster.run(*USER_CF)
        assert_equals_oracle(cluster, log.rows)
        after = cluster.read_table("neighbors")
        assert after != before and reads and all(rows in (before, after) for rows in reads)
        assert cluster.get_last_run("rows_read") == 10
        assert "set spark.sql" not in (cluster.directory / "logs/dbt.log").read_text()

        assert find_files_with_erased_user(tmp_path / "server")
        cluster.write("forgotten", [(ERASED_USER,)], ["user_id"])
        assert_equals_oracle(cluster.run(*USER_CF), [row for row in log.rows if row[0] != ERASED_USER])
        assert find_files_with_erased_user(tmp_path / "server") == []


def test_an_increment_fetches_only_recent_partitions_and_reports_rows_without_one(tmp_path):
    from pyspark.sql import SparkSession

    project = Project(tmp_path, "spark")
    project.dbt("show", "--inline", "select 1")
    log = DailyLog(project)
    old_partitions = " ".join(f"partition (dt = '{year}0101')" for year in range(1970, 2020))
    project.query(f"alter table {log.table} add {old_partitions}")
    log.add("20260120", shop_events(20, 2))
    project.run("--select", "+events")
    log.add("20260121", shop_events(21, 3))
    log.add("__HIVE_DEFAULT_PARTITION__", shop_events(22, 1))

    metrics = SparkSession.builder.getOrCreate()._jvm.org.apache.spark.metrics.source.HiveCatalogMetrics
    metrics.reset()
    project.run("--select", "event_batch_stats")
    # Each of a few statements fetches three partitions. One that fetched all would exceed this alone.
    assert 0 < metrics.METRIC_PARTITIONS_FETCHED().getCount() < 50
    assert (project.get_last_run("rows_read"), project.get_last_run("rows_rejected")) == (6, 1)


@pytest.mark.slow
def test_every_module_equals_duckdb(tmp_path):
    with thrift_server(tmp_path / "server") as port:
        cluster = set_other_inputs(ClusterProject(tmp_path / "cluster", port))
        local = set_other_inputs(Project(tmp_path / "local"))
        log = DailyLog(cluster)
        for day, events in enumerate([300, 5]):
            log.add(f"2026010{day + 1}", shop_events(day, events))
            assert_same_outputs(cluster.run(), local.set_events(log.rows).run())
        cluster.dbt("docs", "generate")


@pytest.mark.slow
def test_separate_executors_run_shipped_code(tmp_path):
    """The executors find the kernels only in the archive, as in docs/production.md."""
    archive = shutil.make_archive(tmp_path / "kindred", "gztar", ROOT / "udfs", "kindred_udfs")
    options = ["--archives", f"{archive}#kindred", "--conf", "spark.executorEnv.PYTHONPATH=kindred"]
    with thrift_server(tmp_path / "server", "local-cluster[2,1,1024]", options, python_path="") as port:
        cluster, local = ClusterProject(tmp_path / "cluster", port), Project(tmp_path / "local")
        cluster.set(runtime={"spark_block_entries": 100})
        for project in [cluster, local]:
            project.set_events(shop_events()).run("--select", "+recommendations.sql")
        assert cluster.get_last_run("engine") == "udf"
        for name in ["neighbors", "recommendations"]:
            assert_same_rows(cluster.read_table(name), local.read_table(name))
