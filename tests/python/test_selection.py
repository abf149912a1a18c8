"""A successful run leaves every selected table up to date with its input and its code. Otherwise it fails."""

import random
import shutil
import textwrap

import pytest
from harness import Project
from logs import START, USER_CF, assert_equals_oracle, random_log

ROWS = [(*row, START) for row in random_log(random.Random(0))]
NEW_ROWS = [(*row, START.replace(month=2)) for row in random_log(random.Random(1), 10)]


def set_event_table(project, rows):
    path = project.set_events(rows).settings["events"]["from"]
    project.query(f"create or replace table clicks as from '{path}'")
    return project.set(events={"from": "clicks"})


def get_outcomes(project):
    return {result.node.name: result.message for result in project.result.results}


def test_retry_completes_a_run_in_which_the_event_table_failed(project):
    project.set_events(ROWS).run(*USER_CF).set_events(NEW_ROWS)
    # The patch cannot create its list of changed keys while a view has that name.
    project.query("create view main_state.events__changes as select 1")
    assert not project.invoke_process("run", *USER_CF)
    project.query("drop view main_state.events__changes")
    assert project.invoke_process("retry"), project.log
    assert_equals_oracle(project, ROWS + NEW_ROWS)


@pytest.mark.parametrize("set_input", [Project.set_events, set_event_table], ids=["file", "table"])
def test_a_selection_without_an_outdated_ancestor_fails_and_names_the_selector(project, set_input):
    set_input(project, ROWS).run("--select", "+neighbors.sql").run("--select", "tag:user_cf")
    assert_equals_oracle(project, ROWS)

    set_input(project, NEW_ROWS)
    assert "dbt run --select +recommendations" in project.run_expecting_failure("--select", "recommendations")
    assert "events is outdated and not selected" in project.run_expecting_failure(*USER_CF, "--exclude", "events.sql")
    assert_equals_oracle(project.run(*USER_CF), ROWS + NEW_ROWS)


def test_a_changed_side_input_makes_its_descendants_outdated(project):
    project.set_events(ROWS).set(exclusions=project.write("exclusions", [("u1", "1")], ["user_id", "item_id"]))
    project.run(*USER_CF).write("exclusions", [("u1", "2")], ["user_id", "item_id"])
    assert "exclusions is outdated" in project.run_expecting_failure("--select", "recommendations")


def test_an_edited_formula_rebuilds_its_dependents_and_keeps_history(project):
    project.copy_project().set(runtime={"engine": "auto"}, user_cf={"similarity": "tanimoto"})
    project.set_events(ROWS).run(*USER_CF).set_events(NEW_ROWS).run(*USER_CF)
    tanimoto = "{{ shared }} / ({{ a }} + {{ b }} - {{ shared }})"
    project.edit_file("macros/top_k/measures.sql", tanimoto, "{{ shared }}").run(*USER_CF)
    assert "neighbors runs in SQL" in project.log
    assert get_outcomes(project)["events"] == get_outcomes(project)["user_consumed"] == "UNCHANGED"
    assert_equals_oracle(project.set(user_cf={"similarity": "cooccurrence"}), ROWS + NEW_ROWS)
    assert "the kernel does not implement" in project.set(runtime={"engine": "udf"}).run_expecting_failure(*USER_CF)


def test_an_edit_of_a_kernel_models_sql_takes_effect(project):
    project.copy_project().set_events(ROWS).run(*USER_CF)
    query = "select count(*) > 0 from recommendations where abs(score - support) > 1e-9"
    assert project.query(query) == [(True,)]
    path = "models/recommendations/recommendations.sql"
    project.edit_file(path, "where {{ is_recipient('user_key') }}", "where rank = 1").run(*USER_CF)
    assert project.get_last_run("engine") == "udf"
    assert project.query(query) == [(False,)]
    project.edit_file(path, "neighbor_weights as (", "renamed as (")
    assert "which is not a CTE" in project.run_expecting_failure(*USER_CF)


def test_an_edit_of_the_tokenizer_takes_effect(project):
    documents = project.write("documents", [("1", "log_in", "a"), ("2", "refund", "b")], ["doc_id", "text", "label"])
    project.copy_project().set(documents={"from": documents, "label": "label"}).run("--select", "+bayes_terms")
    assert "kindred_count_terms" in next(r.node.compiled_code for r in project.result if r.node.name == "bayes_terms")
    project.edit_file("macros/bayes/tokenizer.sql", "[^a-z0-9 ]+", "[^a-z0-9_ ]+").run("--select", "+bayes_terms")
    assert project.query("select features from main_state.bayes_terms order by all") == [("log_in",), ("refund",)]


@pytest.mark.parametrize("flags", [[], ["--empty"]], ids=str)
def test_another_materialization_is_refused_before_it_replaces_history(project, flags):
    project.copy_project().set_events(ROWS).run("--select", "+events").set_events(NEW_ROWS)
    stored_events = project.query("from main_state.events order by all")
    project.edit_file("dbt_project.yml", "+materialized: stored", "+materialized: table")
    assert "under the name of your own project" in project.run_expecting_failure("--select", "+events", *flags)
    assert project.query("from main_state.events order by all") == stored_events


def test_deferred_state_is_refused(project):
    project.set_events(ROWS).set(runtime={"schema": "production"})
    assert project.invoke_process("run", "--select", "+neighbors.sql"), project.log
    state = shutil.copytree(project.directory / "target", project.directory / "production")
    project.set(runtime={"schema": "main"}).set_events(NEW_ROWS).run("--select", "+neighbors.sql")
    log = project.run_expecting_failure(
        "--select", "recommendations", "--defer", "--favor-state", "--state", str(state)
    )
    assert "cannot read a deferred" in log and "--select +recommendations" in log


def test_a_file_with_a_reserved_database_name_is_refused(project):
    project.database = project.directory / "main.duckdb"
    assert "reserves the database name `main`" in project.set(user_cf={"neighbors": 17}).run_expecting_failure()


def test_another_adapter_is_refused_while_parsing(project):
    package = project.directory / "site" / "dbt" / "adapters" / "other"
    package.mkdir(parents=True)
    source = """
        from dataclasses import dataclass
        from dbt.adapters import duckdb
        from dbt.adapters.base import AdapterPlugin

        @dataclass
        class Credentials(duckdb.DuckDBCredentials):
            type = property(lambda self: "other")

        class Connections(duckdb.DuckDBConnectionManager):
            TYPE = "other"

        class Adapter(duckdb.DuckDBAdapter):
            ConnectionManager = Connections

        Plugin = AdapterPlugin(Adapter, Credentials, __path__[0], dependencies=["duckdb"])
    """
    (package / "__init__.py").write_text(textwrap.dedent(source))
    (package / "dbt_project.yml").write_text("name: dbt_other")
    (package / "__version__.py").write_text('version = "1.0.0"')
    project.copy_project().edit_file("profiles.yml", "type: duckdb", "type: other")
    assert not project.invoke_process("parse", environment={"PYTHONPATH": str(project.directory / "site")})
    assert project.log.count("the adapter `other` is not supported") == 1, project.log
