"""Kindred as a package in somebody else's project, installed by `dbt deps` and run by the dbt command."""

import json
import os
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import duckdb
import pytest
from harness import ROOT, Project
from logs import assert_equals_oracle
from shop import assert_same_outputs, set_other_inputs, shop_events

HOST_TABLES = {f"host_schema.{name}" for name in ["clicks", "interactions", "items", "recommendations"]}
HOST_MACROS = """
{% macro generate_schema_name(custom_schema_name, node) %}host_schema{% endmacro %}
{% macro get_config(name) %}the host's own{% endmacro %}
{% macro raise_error(message) %}the host's own{% endmacro %}
{% macro create_temp_table(name, query) %}the host's own{% endmacro %}
"""


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    directory = tmp_path_factory.mktemp("package") / "kindred"
    for name in ["macros", "models", "seeds", "analyses", "tests", "udfs"]:
        if (ROOT / name).exists():
            shutil.copytree(ROOT / name, directory / name, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
    for name in ["dbt_project.yml", "pyproject.toml"]:
        shutil.copy(ROOT / name, directory)
    git = ["git", "-C", directory, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in [["init"], ["add", "."], ["commit", "-m", "Kindred"], ["tag", "tested"]]:
        subprocess.run([*git, *command], check=True, capture_output=True)
    return directory


class Host(Project):
    def __init__(self, directory, repository):
        super().__init__(directory)
        self.profile = {"type": "duckdb", "path": str(self.database), "threads": 4}
        self.python_path, self.configs = "", {}
        (self.directory / "models").mkdir()
        (self.directory / "macros").mkdir()
        self.write_text("macros/own.sql", HOST_MACROS)
        self.write_text("packages.yml", json.dumps({"packages": [{"git": repository.as_uri(), "revision": "tested"}]}))
        self.set_events(shop_events())
        self.write_text("models/clicks.sql", f"select * from '{self.settings['events']['from']}'")
        self.set(events={"from": "{{ ref('host', 'clicks') }}"})
        for name in ["interactions", "items", "recommendations"]:
            self.write_text(f"models/{name}.sql", "select 'mine' as owner")
        self.write_text("models/own.yml", "models: [{name: interactions, description: Mine}]")
        self.dbt("deps")

    def invoke(self, *command):
        variables = {f"kindred_{name}": keys for name, keys in self.settings.items()}
        self.write_text(
            "dbt_project.yml", json.dumps({"name": "host", "profile": "host", "vars": variables} | self.configs)
        )
        self.write_text("profiles.yml", json.dumps({"host": {"target": "dev", "outputs": {"dev": self.profile}}}))
        environment = os.environ | {"PYTHONPATH": self.python_path, "DO_NOT_TRACK": "1"}
        dbt = Path(sys.executable).parent / "dbt"
        result = subprocess.run([dbt, *command], cwd=self.directory, env=environment, capture_output=True, text=True)
        self.log = result.stdout + result.stderr
        return result.returncode == 0

    def assert_untouched(self):
        for name in ["interactions", "items", "recommendations"]:
            assert self.query(f"select * from host_schema.{name}") == [("mine",)]


def test_a_package_builds_beside_the_host_with_nothing_installed(tmp_path, repository):
    host = Host(tmp_path / "host", repository)
    events = host.settings.pop("events")
    assert set(host.dbt("build").list_tables()) == HOST_TABLES
    assert "Kindred" not in host.log and "WARNING" not in host.log

    set_other_inputs(host).set(events=events, clusters=None).dbt("build")
    host.assert_untouched()
    assert "engine sql" in host.log and "depends on the root project" not in host.log
    ours = set(host.list_tables()) - HOST_TABLES
    assert {name for name in ours if not name.startswith(("host_schema.kindred_", "main_state.kindred_"))} == {
        "main.kindred_run_log"
    }
    assert not any("demo" in name for name in ours)
    host.schema = "host_schema"
    reference = set_other_inputs(Project(tmp_path / "root", engine="sql")).set(clusters=None)
    assert_same_outputs(host, reference.set_events(shop_events()).run(), prefix="kindred_")


@pytest.mark.slow
def test_history_survives_a_change_of_case_in_the_schemas_name(tmp_path, repository):
    host = Host(tmp_path / "host", repository)
    selection = ["--select", "+user_consumed"]
    host.set_events([("early", "item", 5.0, datetime(2026, 1, 1), 1)]).run(*selection)
    host.profile["schema"] = "MAIN"
    succeeded = host.set_events([("late", "item", 5.0, datetime(2026, 1, 1), 2)]).invoke("run", *selection)
    assert succeeded or "approximate match" in host.log
    host.profile["schema"] = "main"
    host.schema = "host_schema"
    assert host.run(*selection).read_table("kindred_user_consumed", "user_id") == [("early",), ("late",)]


def test_host_configs_take_effect(tmp_path, repository):
    host = Host(tmp_path / "host", repository).set_events(shop_events()).set(user_cf={"similarity": "tanimoto"})
    other_database, selection = tmp_path / "other.duckdb", ["--select", "+neighbors.sql"]
    host.profile["attach"] = [{"path": str(other_database)}]
    hook = "create or replace table hook_rows as select count(*) as row_count from {{ this }}"
    neighbors = {"+post-hook": hook, "+grants": {"select": ["analyst"]}}
    configs = {"+database": "other", "+persist_docs": {"relation": True}, "neighbors": {"neighbors": neighbors}}
    host.configs = {"models": {"kindred": configs}}
    host.configs["dispatch"] = [{"macro_namespace": "kindred", "search_order": ["host", "kindred"]}]
    host.run(*selection)
    assert "Grants for relations are not supported" in host.log
    assert host.list_tables() == ["main.hook_rows"] and host.query("from hook_rows") > [(0,)]

    override = "{% macro default__similarity(measure, shared, a, b, total) %}{{ shared }}{% endmacro %}"
    host.write_text("macros/similarity.sql", override)
    host.run(*selection)
    with duckdb.connect(other_database) as connection:
        assert connection.sql("select bool_and(similarity = cnt12) from host_schema.kindred_neighbors").fetchall()[0][0]
        assert connection.sql("select count(*) from kindred_run_log").fetchall() == [(2,)]
        [(comment,)] = connection.sql(
            "select comment from duckdb_tables() where table_name = 'kindred_events'"
        ).fetchall()
        assert "Each distinct event" in comment


def test_state_modified_sees_a_setting_and_a_run_follows_a_clone(project):
    selection = ["--select", "+tag:user_cf"]
    project.set_events(shop_events()).set(runtime={"schema": "production"})
    assert project.invoke_process("run", *selection), project.log
    state = ["--state", str(shutil.copytree(project.directory / "target", project.directory / "production"))]
    production_rows = project.query("select * from production.neighbors order by all")

    project.set(runtime={"schema": "main"}, user_cf={"neighbors": 2})
    modified = project.dbt("ls", "--select", "state:modified", "--output", "name", *state).result
    assert "neighbors" in modified and "item_neighbors" not in modified
    project.dbt("clone", *selection, *state).run(*selection)
    assert_equals_oracle(project, shop_events())
    assert project.query("select * from production.neighbors order by all") == production_rows


@pytest.mark.slow
def test_the_wheel_a_schema_a_prefix_and_a_bare_ref(tmp_path, repository):
    host = Host(tmp_path / "host", repository)
    host.python_path = str(tmp_path / "site")
    pip, wheel_directory = [sys.executable, "-m", "pip"], tmp_path / "wheels"
    url = f"git+{repository.as_uri()}@tested"
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", wheel_directory, url], check=True, capture_output=True)
    [wheel] = wheel_directory.iterdir()
    subprocess.run([*pip, "install", "--no-deps", "--no-compile", "--target", host.python_path, wheel], check=True)
    host.profile["plugins"] = [{"module": "kindred_udfs.duckdb_plugin"}]
    host.write_text("models/first_picks.sql", "select * from {{ ref('kindred', 'recommendations') }} where rank = 1")
    shop_settings = {"events": {"basket_id": "event_time"}, "audiences": {"enabled": True}}
    host.set(**shop_settings).set(events={"from": "{{ ref('clicks') }}"}, runtime={"schema": "recs", "prefix": "my_"})
    host.dbt("build")
    command = [sys.executable, "-c", "import kindred_udfs; print(kindred_udfs.__file__)"]
    assert host.python_path in subprocess.check_output(command, env={"PYTHONPATH": host.python_path}, text=True)
    host.assert_untouched()
    assert "engine udf" in host.log
    assert host.query("select * from host_schema.first_picks")

    host.schema = "recs"
    reference = Project(tmp_path / "root").set_events(shop_events()).set(**shop_settings).run()
    for name in ["top_picks", "similar_items", "bought_together", "buy_again", "trending_items", "item_audiences"]:
        assert host.read_table(f"my_{name}"), name
    assert_same_outputs(host, reference, prefix="my_")
    host.dbt("source", "freshness").dbt("docs", "generate")

    host.configs = {"models": {"+materialized": "table"}}
    assert "under the name of your own project" in host.run_expecting_failure()
