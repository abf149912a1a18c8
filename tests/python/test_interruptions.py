"""A run may stop anywhere. Every output stays whole, and the next plain run gives the right tables."""

import random
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from dbt.adapters.sql import SQLConnectionManager
from dbt_common.exceptions import DbtRuntimeError
from harness import Project
from logs import START, USER_CF, assert_equals_oracle, random_log
from oracle import Oracle

# On DuckDB, a table's write ends by stamping it, and is committed after.
WRITE = re.compile(
    r"(?:create table|alter view|drop table if exists(?=.* purge)|comment on \w+|insert into(?=.*run_log)) (\S+)"
)


class Scenario:
    """State after one batch, and a second batch waiting. The input holds only the newest batch."""

    def __init__(self, project):
        rng = random.Random(3)
        first = [(*row, START) for row in random_log(rng, 500, users=100)]
        self.second = [(*row, START.replace(month=2)) for row in random_log(rng, 8, users=110)]
        self.project, self.rows = project, first + self.second
        project.set_events(first).set(user_cf={"neighbors": 3, "max_users_per_item": 40}).run(*USER_CF)
        project.set_events(self.second)
        self.versions = [Oracle(rows, project.settings).user_cf() for rows in (first, self.rows)]

    def assert_whole(self):
        for name in self.versions[0]:
            stored = [row[:3] for row in self.project.read_table(name)]
            assert stored in [[row[:3] for row in version[name]] for version in self.versions], name

    def recover(self):
        assert_equals_oracle(self.project.run(*USER_CF), self.rows)


@contextmanager
def connection_lost_after_a_new_write(already_failed):
    """The first write that has not yet had its turn takes effect, and nothing does after it."""
    add_query, state = SQLConnectionManager.add_query, {"lost": False, "last": None}

    def failing(self, sql, *args, **kwargs):
        if state["lost"]:
            raise DbtRuntimeError("connection lost")
        result = add_query(self, sql, *args, **kwargs)
        if found := WRITE.findall(sql):
            state["last"] = write = re.sub("__[0-9a-f]{8}", "", f"{'drop ' * ('purge' in sql)}{found[-1]}")
        else:
            write = f"commit {state['last']}" if sql.strip().upper() == "COMMIT" and state["last"] else None
        if write and write not in already_failed:
            already_failed.append(write)
            state["lost"] = True
            raise DbtRuntimeError("connection lost")
        return result

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SQLConnectionManager, "add_query", failing)
        yield state


def fail_after_each_write(project, start_over):
    """With `start_over`, each failure is recovered from at once. Without, the failures pile up."""
    scenario, failed = Scenario(project), []
    if start_over:
        shutil.copy(project.database, project.directory / "before")
    while True:
        with connection_lost_after_a_new_write(failed) as state:
            project.invoke("run", *USER_CF)
        scenario.assert_whole()
        if not state["lost"]:
            break
        if start_over:
            scenario.recover()
            shutil.copy(project.directory / "before", project.database)
    scenario.recover()
    assert sum("recommendations" in write for write in failed) >= 2, failed


@pytest.mark.parametrize("start_over", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_failure_after_each_write(project, start_over):
    fail_after_each_write(project, start_over)


@pytest.mark.spark
@pytest.mark.slow
def test_a_failure_after_each_write_on_spark(tmp_path):
    fail_after_each_write(Project(tmp_path, "spark"), start_over=False)


@pytest.mark.slow
def test_kill_9(project):
    scenario, rng = Scenario(project), random.Random(6)
    shutil.copy(project.database, project.directory / "before")
    for _ in range(6):
        command = [Path(sys.executable).with_name("dbt"), "run", *USER_CF, *project.build_arguments()]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            model = f" {rng.randint(2, 11)} of "
            assert any(model in line and "START" in line for line in process.stdout)
            time.sleep(rng.random() / 5)
            process.kill()
        scenario.assert_whole()
        scenario.recover()
        shutil.copy(project.directory / "before", project.database)
