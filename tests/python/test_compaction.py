"""The DuckDB file does not grow with the number of runs, and keeping it small changes no row."""

import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from harness import Project
from logs import USER_CF, random_log


class GrowingLog:
    """A project in which each user has a full list of neighbors, so a batch replaces many recommendations."""

    def __init__(self, project, users, items):
        self.project, self.rng, self.shape = project, random.Random(0), {"users": users, "items": items}
        self.rows = []
        project.set(user_cf={"min_similarity": 0})

    def append_events(self, events):
        """The file's size afterwards."""
        self.rows += random_log(self.rng, events, **self.shape)
        return self.project.set_events(self.rows).run(*USER_CF).database.stat().st_size

    def size_of_equal_rebuild(self):
        rebuilt = Project(self.project.directory / "rebuilt").set(**self.project.settings).run(*USER_CF)
        assert contents(self.project) == contents(rebuilt)
        return rebuilt.database.stat().st_size


def contents(project):
    tables = ["neighbors", "recommendations", "user_consumed"]
    return [project.query(f"select count(*), sum(hash(t)) from {table} as t") for table in tables]


def add_free_blocks(project):
    """About 40 MB, before a table that keeps DuckDB from truncating the file."""
    project.query("create table dropped as select hash(range) as number from range(5000000)")
    project.query("create or replace table own as select hash(range) as number from range(200000)")
    project.query("drop table dropped")


def test_a_file_is_replaced_only_when_much_of_it_is_free(project):
    log = GrowingLog(project, users=1000, items=500)
    log.append_events(10_000)
    inode = project.database.stat().st_ino
    log.append_events(10)
    assert project.database.stat().st_ino == inode

    add_free_blocks(project)
    link = project.directory / "link.duckdb"
    link.hardlink_to(project.database)
    assert log.append_events(10) > 40e6
    assert link.samefile(project.database)

    link.unlink()
    assert log.append_events(10) < 1.5 * log.size_of_equal_rebuild() + 2e6
    assert project.query("select count(*) from own") == [(200_000,)]
    assert project.query("select count(*) from run_log") == [(4,)]


@pytest.mark.slow
def test_a_large_file_levels_off_under_large_batches_and_shrinks_after_a_small_one(project):
    log = GrowingLog(project, users=80_000, items=4000)
    assert log.append_events(2_800_000) > 300e6
    sizes = [log.append_events(1000) for _ in range(7)]
    shrunk, rebuilt = log.append_events(10), log.size_of_equal_rebuild()
    assert 1.5 * rebuilt < sizes[-1] < 1.1 * sizes[3] < 3 * rebuilt
    assert shrunk < 1.5 * rebuilt


@pytest.mark.slow
def test_kill_9_while_the_file_is_compacted(project):
    log = GrowingLog(project, users=1000, items=500)
    log.append_events(10_000)
    add_free_blocks(project)
    shutil.copy(project.database, project.directory / "before")
    log.append_events(10)
    expected = contents(project)
    for statement in ["copy from database", "select kindred_commit_copy"]:
        shutil.copy(project.directory / "before", project.database)
        command = [Path(sys.executable).with_name("dbt"), "run", "--debug", *USER_CF, *project.build_arguments()]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert any(statement in line for line in process.stdout)
            time.sleep(log.rng.random() / 20)
            process.kill()
        assert contents(project) == expected
        assert contents(project.run(*USER_CF)) == expected
