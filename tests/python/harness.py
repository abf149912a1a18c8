"""Runs the real dbt project, in this process, on a database of the test's own."""

import json
import math
import os
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner
from dbt_caches import install_caches

ROOT = Path(__file__).parents[2]
PUBLIC_DATA = Path(os.environ.get("KINDRED_TEST_DATA", ROOT / "benchmarks" / "data"))
EVENT_COLUMNS = ["user_id", "item_id", "rating", "event_time", "loaded_at"]

install_caches()
# Runs with the same settings share a manifest, which does not depend on the directory of a test's files.
manifests = {}


def get_public_data_path(name):
    if not (PUBLIC_DATA / name).exists():
        pytest.skip(f"{name} is public data that is not bundled; put it in the directory KINDRED_TEST_DATA names")
    return str(PUBLIC_DATA / name)


class Project:
    """`set` takes vars without their prefix: `project.set(user_cf={"neighbors": 3})`."""

    def __init__(self, directory, target="duckdb", engine="udf"):
        self.directory, self.target, self.engine = Path(directory), target, engine
        self.directory.mkdir(parents=True, exist_ok=True)
        self.database = self.directory / "kindred.duckdb"
        self.schema = "main" if target == "duckdb" else f"test_{uuid.uuid4().hex[:8]}"
        self.settings = {}
        self.log = ""
        self.log_file_level = "none"
        self.root = ROOT

    def copy_project(self):
        """Run a private copy of the dbt project from now on, for tests that edit it."""
        self.root = self.directory / "project"
        for name in ["macros", "models", "seeds", "analyses"]:
            shutil.copytree(ROOT / name, self.root / name)
        shutil.copytree(ROOT / "tests", self.root / "tests", ignore=shutil.ignore_patterns("python"))
        for name in ["dbt_project.yml", "profiles.yml"]:
            shutil.copy(ROOT / name, self.root)
        return self

    def edit_file(self, name, old, new):
        assert self.root != ROOT and old in (self.root / name).read_text()
        (self.root / name).write_text((self.root / name).read_text().replace(old, new))
        manifests.clear()
        return self

    def set(self, **settings):
        """Merge keys into vars. None removes a var."""
        for name, keys in settings.items():
            known = self.settings.pop(name, None)
            if keys is not None:
                self.settings[name] = known | keys if isinstance(known, dict) and isinstance(keys, dict) else keys
        return self

    def write(self, name, rows, columns):
        path = self.directory / f"{name}.parquet"
        table = pa.table({column: [row[position] for row in rows] for position, column in enumerate(columns)})
        types = [field.with_type(pa.string()) if field.type == pa.null() else field for field in table.schema]
        pq.write_table(table.cast(pa.schema(types)), path)
        return str(path)

    def write_text(self, name, text):
        (self.directory / name).write_text(text, newline="")
        return str(self.directory / name)

    def set_events(self, rows, **keys):
        """Make these rows the input. They have as many of EVENT_COLUMNS as they are long."""
        columns = EVENT_COLUMNS[: len(rows[0])]
        named = {column: column for column in columns[2:]}
        return self.set(events={"from": self.write("events", rows, columns), **named, **keys})

    def build_vars(self):
        runtime = {"engine": self.engine}
        if self.target != "duckdb":
            runtime |= {"schema": self.schema, "spark_python": sys.executable}
        settings = self.settings | {"runtime": runtime | self.settings.get("runtime", {})}
        return json.dumps({f"kindred_{name}": keys for name, keys in settings.items()}, ensure_ascii=False)

    def build_arguments(self):
        """What follows a dbt command, here or in a process of its own."""
        os.environ["KINDRED_DATABASE"] = str(self.database)
        paths = ["--project-dir", self.root, "--profiles-dir", self.root]
        paths += ["--target-path", self.directory / "target", "--log-path", self.directory / "logs"]
        return [*map(str, paths), "--target", self.target, "--vars", self.build_vars()]

    def invoke(self, *command):
        """Whether the command succeeded. Its messages are then in `log`."""
        messages = []
        arguments = [*self.build_arguments(), "--log-level", "none", "--no-write-json"]
        arguments += ["--log-level-file", self.log_file_level]
        callbacks = [lambda event: event.info.level != "debug" and messages.append(event.info.msg)]
        key = (self.root, self.target, self.build_vars().replace(str(self.directory), ""))
        try:
            if key not in manifests:
                result = dbtRunner(callbacks=callbacks).invoke(["parse", *arguments, "--no-partial-parse"])
                if result.success:
                    manifests[key] = result.result.to_msgpack(), type(result.result)
            if key in manifests:
                packed, manifest_type = manifests[key]
                result = dbtRunner(manifest_type.from_msgpack(packed), callbacks).invoke([*command, *arguments])
        finally:
            DuckDBConnectionManager.close_all_connections()
        self.log = "\n".join([*messages, str(result.exception or "")])
        self.result = result.result
        return result.success

    def invoke_process(self, *command, environment=None):
        """Like invoke(), but in a process of its own, which writes dbt's artifacts."""
        arguments = [Path(sys.executable).with_name("dbt"), *command, *self.build_arguments()]
        result = subprocess.run(arguments, env=os.environ | (environment or {}), capture_output=True, text=True)
        self.log = result.stdout + result.stderr
        return result.returncode == 0

    def dbt(self, *command):
        assert self.invoke(*command), self.log
        return self

    def run(self, *arguments):
        return self.dbt("run", *arguments)

    def run_expecting_failure(self, *arguments):
        """The log of a run that must fail."""
        assert not self.invoke("run", *arguments), self.log
        return self.log

    def query(self, sql):
        """Rows as tuples. Write `{schema}` for the outputs' schema."""
        sql = sql.replace("{schema}", self.schema)
        if self.target == "duckdb":
            with duckdb.connect(str(self.database)) as connection:
                return connection.execute(sql).fetchall()
        from pyspark.sql import SparkSession

        return [tuple(row) for row in SparkSession.builder.getOrCreate().sql(sql).collect()]

    def read_table(self, name, columns="*"):
        rows = self.query(f"select {columns} from {{schema}}.{name}")
        return sorted(rows, key=lambda row: [(value is None, value) for value in row])

    def get_last_run(self, column):
        return self.query(f"select {column} from {{schema}}.run_log order by started_at desc limit 1")[0][0]

    def list_tables(self):
        """Every table and view in the output and state schemas."""
        if self.target == "duckdb":
            return [
                name
                for (name,) in self.query("select table_schema || '.' || table_name from information_schema.tables")
            ]
        schemas = [self.schema, f"{self.schema}_state"]
        return [f"{row[0]}.{row[1]}" for schema in schemas for row in self.query(f"show tables in {schema}") if row[0]]


def is_close(actual, expected):
    """pytest.approx would take minutes on the public logs."""
    if isinstance(expected, float) and isinstance(actual, float):
        return math.isclose(actual, expected, rel_tol=1e-9, abs_tol=1e-9)
    return actual == expected


def assert_same_rows(actual, expected):
    """Equal rows in equal order, with floats to 1e-9."""
    for actual_row, expected_row in zip(actual, expected, strict=False):
        if len(actual_row) != len(expected_row) or not all(map(is_close, actual_row, expected_row, strict=True)):
            assert actual_row == expected_row
    assert len(actual) == len(expected)
