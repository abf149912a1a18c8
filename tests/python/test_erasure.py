"""After a run that erases a user, no file holds their id. Each test first proves that the search finds it."""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from harness import ROOT, Project
from interrupter import Interrupter
from logs import START, USER_CF, assert_equals_oracle, random_log
from shop import set_other_inputs
from state_fixtures import get_schema_directory

from kindred_udfs.duckdb_plugin import Plugin

# It sorts last, so min/max statistics hold it. Those may keep only 8 bytes.
USER = "~Q7ZK9WX"
INTAKE = ["--select", "+events"]
PURGE_MESSAGE = "without the bytes of deleted rows"


@pytest.fixture
def uncompressed(monkeypatch):
    """DuckDB's string compression would hide most copies of an id from a byte search."""
    configure_cursor = Plugin.configure_cursor

    def configure_uncompressed_cursor(plugin, cursor):
        configure_cursor(plugin, cursor)
        cursor.execute("set force_compression = 'uncompressed'")

    monkeypatch.setattr(Plugin, "configure_cursor", configure_uncompressed_cursor)


def generate_events(event_count=300, **shape):
    rows = random_log(random.Random(0), event_count, **shape)
    return [(USER if user == "u5" else user, *rest) for user, *rest in rows]


def exclude_user(rows):
    return [row for row in rows if row[0] != USER]


def forget_user(project):
    return project.set(forgotten_users=project.write("forgotten", [(USER,)], ["user_id"]))


def contains_user(path):
    content = path.read_bytes()
    is_parquet = content.startswith(b"PAR1") and content.endswith(b"PAR1")
    return USER.encode() in content or (is_parquet and USER in str(pq.read_table(path).to_pydict()))


def find_traces(project):
    """The files with the id, among the database, its WAL and temporary files, the published files and the warehouse."""
    if project.target == "spark":
        paths = get_schema_directory(project).parent.glob(f"{project.schema}*/**")
    else:
        paths = [*project.directory.glob("kindred.duckdb*"), *project.directory.glob("kindred.duckdb.tmp/*")]
        paths += project.directory.glob("published*/*")
    return sorted(path for path in paths if path.is_file() and contains_user(path))


def start_run(project, *arguments):
    command = [Path(sys.executable).with_name("dbt"), "run", *project.build_arguments(), *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True)


@pytest.mark.usefixtures("uncompressed")
def test_erasure_reaches_every_module_and_file_although_bayes_fails(project):
    rows = [(*row, START) for row in [*generate_events(), (USER, None, 1.0, START)]]
    set_other_inputs(project.set_events(rows)).set(forgotten_users=None)
    project.set(runtime={"publish_to": str(project.directory / "published")}).run()
    assert PURGE_MESSAGE not in project.log
    names = {path.stem for path in find_traces(project)}
    assert {"kindred", "neighbors", "top_picks", "user_clusters", "rejected_events"} <= names
    [(user_key,)] = project.query(f"select user_key from main_state.user_ids where user_id = '{USER}'")
    event_count = f"select count(*) from main_state.events where user_key = {user_key}"
    assert project.query(event_count) != [(0,)]

    # The input no longer has the user's events, and the clusters module is disabled.
    project.set_events(exclude_user(rows)[:5]).set(clusters={"enabled": False})
    project.write("documents", [("1", "apple", "fruit", "train")], ["doc_id", "text", "label", "split"])
    forget_user(project).run_expecting_failure()

    assert [result.node.name for result in project.result if result.status == "error"] == ["bayes_documents"]
    assert find_traces(project) == []
    assert project.query(event_count) == [(0,)]
    assert pq.read_table(project.directory / "published" / "neighbors.parquet").num_rows


@pytest.mark.usefixtures("uncompressed")
def test_a_table_that_catches_up_later_is_purged_then(project):
    rows = generate_events()
    project.set_events(rows).run(*USER_CF)
    assert find_traces(project.set_events(exclude_user(rows)).run(*INTAKE))
    assert not find_traces(project.run(*USER_CF))

    rows = [*exclude_user(rows), ("new", "1", 5.0, START)]
    inode = project.database.stat().st_ino
    assert_equals_oracle(project.set_events(rows).run(*USER_CF), rows)
    assert PURGE_MESSAGE not in project.log
    assert project.database.stat().st_ino == inode


def test_a_purge_keeps_the_hosts_objects_and_the_files_properties(project):
    target_path = project.directory / "volume" / project.database.name
    target_path.parent.mkdir()
    with duckdb.connect() as connection:
        connection.execute(f"attach '{target_path}' as host (storage_version 'v1.2.0', block_size 65536); use host")
        connection.execute(
            """
            create sequence order_ids;
            create type size as enum ('small', 'large');
            create table orders (id int primary key default nextval('order_ids'), size size, note text);
            insert into orders (size, note) select 'small', md5(range::text) from range(300000);
            create table lines (order_id int references orders (id));
            insert into lines values (7);
            create macro double_it(x) as 2 * x;
            create view doubled as select double_it(order_id) from lines;
            comment on table orders is 'the host''s';
            """
        )
    target_path.chmod(0o640)
    project.database.symlink_to(target_path)
    queries = [
        "select sum(hash(rowid, orders)) from orders",
        "from doubled",
        "select sql, comment from duckdb_tables() where table_name in ('orders', 'lines') order by sql",
        "select tags from duckdb_databases() where path is not null",
        "select block_size from pragma_database_size()",
    ]
    expected = [project.query(query) for query in queries]
    assert find_traces(project.set_events(generate_events()).run(*INTAKE))

    assert not find_traces(forget_user(project).run(*INTAKE))

    assert [project.query(query) for query in queries] == expected
    assert project.query("select nextval('order_ids')") == [(300001,)]
    assert project.database.is_symlink()
    assert target_path.stat().st_mode & 0o777 == 0o640


@pytest.mark.usefixtures("uncompressed")
def test_an_interrupted_purge_is_completed_by_the_next_run(project):
    rows = generate_events()
    assert find_traces(project.set_events(rows).run(*INTAKE))
    spill_path = Path(f"{project.database}.tmp") / "duckdb_temp_storage_DEFAULT-0.tmp"
    spill_path.parent.mkdir()
    spill_path.write_text(USER)
    os.utime(spill_path, (0, 0))
    user_count = len({row[0] for row in exclude_user(rows)})

    interrupter = Interrupter(
        "kindred_prepare_copy|copy from database|last_purge. as|checkpoint kindred_copy|kindred_commit_copy"
    )
    while interrupter.interrupt_run(forget_user(project), *INTAKE):
        assert project.query("select count(distinct user_key) from main_state.events") == [(user_count,)]

    assert len(interrupter.seen_statements) == 5
    assert not find_traces(project)
    assert not list(project.directory.glob("*.purge*"))


@pytest.mark.slow
@pytest.mark.usefixtures("uncompressed")
def test_kill_9_during_the_purge_of_a_large_file(project):
    rows = generate_events(600_000, users=30_000, items=3000)
    assert find_traces(project.set_events(rows).run(*USER_CF))
    assert project.database.stat().st_size > 100e6
    forget_user(project)
    for statement in ["copy from database", "checkpoint kindred_copy", "kindred_commit_copy"]:
        with start_run(project, "--debug", *USER_CF) as process:
            assert any(statement in line for line in process.stdout)
            process.kill()
        assert project.query("select count(distinct user_id) from neighbors") == [(len({row[0] for row in rows}) - 1,)]
    assert not find_traces(project.run(*USER_CF))


@pytest.mark.slow
def test_without_the_plugin_the_log_says_what_remains(tmp_path):
    project = Project(tmp_path, engine="sql").set_events(generate_events()).run(*INTAKE)
    profiles = yaml.safe_load((ROOT / "profiles.yml").read_text())
    del profiles["kindred"]["outputs"]["duckdb"]["plugins"]
    project.write_text("profiles.yml", yaml.safe_dump(profiles))
    with start_run(forget_user(project), *INTAKE, "--profiles-dir", tmp_path) as process:
        log = process.stdout.read()
    assert process.returncode == 0, log
    assert "remain in deleted rows and free blocks" in log
    assert "does not load the plugin" in log
    assert find_traces(project)
    assert not find_traces(project.run(*INTAKE))


@pytest.mark.slow
def test_a_database_that_cannot_be_copied_is_reported_once(project):
    project.query("create table staff (id int primary key, manager int references staff (id))")
    forget_user(project.set_events(generate_events()))
    assert "DuckDB cannot copy staff" in project.run(*INTAKE).log
    assert "DuckDB cannot copy" not in project.run(*INTAKE).log


@pytest.mark.spark
def test_erasure_deletes_the_directories_of_killed_spark_writes(tmp_path):
    project = Project(tmp_path, "spark").set_events(generate_events()).run(*INTAKE)
    state_directory = get_schema_directory(project)
    # What a kill leaves during a task, after its commit, and after the job's commit.
    orphans = {
        "user_ids__base__0123abcd": "_temporary/0/_temporary/attempt_1",
        "arrivals__scan__0123abcd": "_temporary/0/task_1",
        "user_clusters__base__0123abcd": ".",
    }
    for name, subdirectory in (orphans | {"notes": "."}).items():
        (state_directory / name / subdirectory).mkdir(parents=True)
        table = pa.table({"user_id": ["other" if name == "notes" else USER]})
        pq.write_table(table, state_directory / name / subdirectory / "part-00000.parquet")
    assert len(find_traces(project)) > len(orphans)

    assert find_traces(forget_user(project).run(*INTAKE)) == []

    tables = {name.split(".")[1] for name in project.list_tables()}
    assert {path.name for path in state_directory.iterdir()} - tables == {"notes"}


@pytest.mark.spark
@pytest.mark.slow
def test_kill_9_during_a_spark_write(tmp_path, monkeypatch):
    warehouse = tmp_path / "warehouse"
    monkeypatch.setenv("KINDRED_WAREHOUSE", str(warehouse))
    project = Project(tmp_path, "spark").set_events(generate_events())
    with start_run(project, *INTAKE) as process:
        # Once a task has committed its file, the job still has to commit and to register the table.
        while not [*warehouse.glob("tables/*/*/_temporary/*/task_*"), *warehouse.glob("tables/*/*/part-*")]:
            assert process.poll() is None
            time.sleep(0.005)
        os.killpg(process.pid, signal.SIGKILL)
    assert any(contains_user(path) for path in warehouse.rglob("*.parquet"))

    with start_run(forget_user(project), *INTAKE) as process:
        assert "deleted 1 directories" in process.stdout.read()
    assert process.returncode == 0
    assert not [path for path in warehouse.rglob("*") if path.is_file() and contains_user(path)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (f"{USER},1,5,yesterday", "unreadable"),
        (f"{USER}{'x' * 1000},1,5,2026-01-01", "id of over"),
        (f"{USER},1,5,2026-01-01,extra", "line"),
    ],
    ids=["time", "long_id", "extra_field"],
)
def test_a_run_that_stops_on_bad_events_logs_no_user_id(project, row, message):
    path = project.write_text("events.csv", f"user_id,item_id,rating,event_time\nu1,1,5,2026-01-01\n{row}\n")
    project.set(events={"from": path, "rating": "rating", "event_time": "event_time"})
    project.log_file_level = "debug"
    project.run_expecting_failure(*INTAKE)
    log = (project.directory / "logs" / "dbt.log").read_text()
    assert message in log
    assert USER not in log
