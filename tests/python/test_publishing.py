"""What a dashboard sees on DuckDB: published files, also during and after runs that go wrong."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from harness import Project
from logs import USER_CF, assert_equals_oracle
from shop import assert_same_outputs, output_names, set_other_inputs, shop_events

DBT = str(Path(sys.executable).parent / "dbt")


def file_rows(path):
    table = pq.read_table(pa.BufferReader(path.read_bytes()))
    return sorted((tuple(row.values()) for row in table.to_pylist()), key=str)


def start_run(project, **options):
    command = [DBT, "run", *USER_CF, *project.build_arguments()]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)


@pytest.fixture
def publishing(tmp_path):
    project = Project(tmp_path, engine="sql").set_events(shop_events())
    return project.set(runtime={"publish_to": str(tmp_path / "it's for" / "bi")}), tmp_path / "it's for" / "bi"


def test_only_changed_outputs_are_published_and_erasure_reaches_all_files(publishing):
    project, directory = publishing
    project.run(*USER_CF, "+tag:item_cf")
    for name in output_names(project):
        assert file_rows(directory / f"{name}.parquet") == sorted(project.read_table(name), key=str)

    (directory / "neighbors.parquet").unlink()
    assert "published 1 files" in project.run(*USER_CF).log
    assert file_rows(directory / "neighbors.parquet")

    def files_naming(user):
        paths = project.directory.glob("*/**/*.parquet")
        return {path.stem for path in paths if any(user in row for row in file_rows(path))}

    assert files_naming("u7") >= {"neighbors", "recommendations", "item_based_recommendations"}
    project.set(item_cf={"enabled": False}, runtime={"publish_to": str(project.directory / "elsewhere")})
    project.set(forgotten_users=project.write("forgotten", [("u7",)], ["user_id"])).run(*USER_CF)
    assert not files_naming("u7")
    assert (
        file_rows(directory / "neighbors.parquet")
        == file_rows(project.directory / "elsewhere" / "neighbors.parquet")
        != []
    )


@pytest.mark.slow
def test_two_runs_at_once_and_a_polling_reader(publishing):
    project, directory = publishing
    project.run(*USER_CF)
    reads = [file_rows(directory / "recommendations.parquet")]
    rows = shop_events() + shop_events(1, 20)
    runs = [start_run(project.set_events(rows)) for _ in range(2)]
    while any(run.poll() is None for run in runs):
        reads.append(file_rows(directory / "recommendations.parquet"))
        time.sleep(0.05)

    logs = [run.communicate()[0] for run in runs]
    assert all(run.returncode == 0 or "lock" in log for run, log in zip(runs, logs, strict=True)), logs
    assert_equals_oracle(project, rows)
    after = sorted(project.read_table("recommendations"), key=str)
    assert after != reads[0] and reads[-1] == after
    assert all(read in (reads[0], after) for read in reads)


@pytest.mark.slow
def test_a_locked_file_is_waited_for_and_then_named(publishing):
    project, _ = publishing
    with duckdb.connect(str(project.database)):
        log = start_run(project).communicate()[0]
    assert "publish_to" in log and "Traceback" not in log and f"PID {os.getpid()}" in log

    with duckdb.connect(str(project.database)):
        run = start_run(project)
        next(line for line in run.stdout if "Concurrency" in line)
        time.sleep(2)
    assert "Completed successfully" in run.communicate()[0]


@pytest.mark.parametrize("mishap", ["full disk", pytest.param("interrupt", marks=pytest.mark.slow)])
def test_a_mishap_leaves_whole_outputs_and_the_next_run_recovers(publishing, mishap):
    project, directory = publishing
    before = project.run(*USER_CF).read_table("recommendations")
    published = file_rows(directory / "recommendations.parquet")
    rows = shop_events() + shop_events(1, 200)
    project.set_events(rows)
    if mishap == "interrupt":
        run = start_run(project, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler))
        next(line for line in run.stdout if "START" in line and ".neighbors" in line)
        run.send_signal(signal.SIGINT)
        run.communicate()
        assert run.returncode
    else:
        # Writes past a size limit fail as they do on a full disk.
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, limits[1]))
        try:
            log = project.run_expecting_failure(*USER_CF)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert "File too large" in log

    assert project.read_table("recommendations") == before
    assert file_rows(directory / "recommendations.parquet") == published
    assert_equals_oracle(project.run(*USER_CF), rows)
    assert file_rows(directory / "recommendations.parquet") == sorted(project.read_table("recommendations"), key=str)


@pytest.mark.slow
def test_a_copied_database_goes_on_and_holds_no_erased_id(tmp_path):
    """The purge in docs/production.md."""
    project, reference = Project(tmp_path / "a"), Project(tmp_path / "b")
    rows = [("erase-me" if user == "u3" else user, *rest) for user, *rest in shop_events()]
    set_other_inputs(project).set_events(rows).run()
    project.set(forgotten_users=project.write("forgotten", [("erase-me",), ("u3",)], ["user_id"])).run()
    with duckdb.connect() as connection:
        connection.execute(f"attach '{project.database}' as old; attach '{tmp_path}/purged.duckdb' as purged")
        connection.execute("copy from database old to purged")
    (tmp_path / "purged.duckdb").replace(project.database)
    assert b"erase-me" not in project.database.read_bytes()
    assert project.run().get_last_run("tables_written") == 0
    assert_same_outputs(project, set_other_inputs(reference).set_events(shop_events()).run())


def test_docs_before_any_run_and_freshness_after(project):
    project.dbt("docs", "generate")
    project.run(*USER_CF).dbt("source", "freshness")
    assert [result.status for result in project.result if result.node.name == "run_log"] == ["pass"]
    undescribed = "select table_name, column_name from duckdb_columns() where schema_name = 'main' and not internal"
    assert project.query(undescribed + " and coalesce(comment, '') = ''") == []
