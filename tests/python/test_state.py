"""What stored state survives, what it refuses, and what it forgets."""

import random
from datetime import timedelta

import pytest
from harness import Project
from logs import BOTH_FILTERS, START, USER_CF, assert_equals_oracle, random_log

FULL_REFRESH = ["--full-refresh", *USER_CF]


@pytest.fixture
def rows():
    return random_log(random.Random(0))


def add_loaded_at(rows, days):
    return [(*row, START + timedelta(days=days)) for row in rows]


@pytest.mark.quick
def test_nothing_new_writes_nothing_and_a_change_is_logged(project, rows):
    project.set_events(rows).run(*BOTH_FILTERS).run(*BOTH_FILTERS)
    assert project.get_last_run("(rows_read, users_changed, tables_written)") == (0, 0, 0)
    project.set_events([*rows, ("u1", "new", 5.0, START), (None, "new", 5.0, START)]).run(*USER_CF)
    assert project.get_last_run("(rows_rejected, users_changed, engine, status)") == (1, 1, "udf", "success")
    assert "1 rejected, 1 users changed" in project.log


def test_loaded_at_keeps_history_that_the_input_has_dropped(project, rows):
    old, tied = add_loaded_at(rows[:200], 0), add_loaded_at(rows[200:220], 0)
    after_a_gap, committed_late = add_loaded_at(rows[220:221], 100), add_loaded_at(rows[221:], 100 - 2 / 24)
    project.set_events(old).run(*USER_CF)
    for batch in [tied, after_a_gap, committed_late]:
        project.set_events(batch).run(*USER_CF)
    assert_equals_oracle(project, old + tied + after_a_gap + committed_late)
    before = project.read_table("recommendations")
    assert project.run(*USER_CF).get_last_run("users_changed") == 0
    assert project.run(*FULL_REFRESH).read_table("recommendations") == before

    assert "discard_history" in project.set(events={"repeats": "max"}).run_expecting_failure(*FULL_REFRESH)
    assert "discard_history" in project.set(runtime={"discard_history": True}).run_expecting_failure(*USER_CF)
    assert_equals_oracle(project.run(*FULL_REFRESH), committed_late)


def test_bad_input_leaves_the_last_good_outputs(project, rows):
    project.set_events(rows).run(*USER_CF)
    assert "--full-refresh" in project.set_events(rows[:40]).run_expecting_failure(*USER_CF)
    assert "unreadable" in project.set_events([(*row[:3], "soon") for row in rows]).run_expecting_failure(*USER_CF)
    assert_equals_oracle(project, rows)
    assert project.get_last_run("status") == "failed"
    assert_equals_oracle(project.set_events(rows[:40]).run(*FULL_REFRESH), rows[:40])


def test_an_hour_of_guests_or_one_bad_row_in_fifty_is_fine(project, rows):
    project.set_events(add_loaded_at(rows[:200], 0)).run(*USER_CF)
    project.set_events(add_loaded_at([("", "1", 1.0, START)], 1)).run(*USER_CF)
    project.set_events(add_loaded_at([*rows[201:], ("u1", "1", float("nan"), START)], 2)).run(*USER_CF)
    assert_equals_oracle(project, add_loaded_at(rows[:200], 0) + add_loaded_at(rows[201:], 2))
    assert project.read_table("rejected_events", "reason, row_count") == [("no user id", 1), ("unreadable rating", 1)]


def test_dry_runs_change_nothing(project, rows):
    project.set_events(rows).run("--empty")
    assert project.read_table("neighbors") == []
    project.run(*USER_CF).set_events(rows[:200])
    project.run("--empty", "--full-refresh").run("--sample", "3 days")
    assert_equals_oracle(project, rows)


def test_real_input_replaces_the_demo_and_never_the_reverse(project, rows):
    project.run("--select", "neighbors+")
    project.set_events(rows).set(item_cf={"enabled": False}).run("--select", "neighbors+")
    assert find_tables_with_text(project, "customer-0") == find_tables_with_text(project, "camping-") == []
    assert "events.parquet" in project.set(events=None).run_expecting_failure()
    assert_equals_oracle(project.set_events(rows), rows)


def find_tables_with_text(project, text):
    as_text = "to_json(struct(*))" if project.target == "spark" else "t::text"
    query = "select count(*) from (select {1} as line from {0} as t) where contains(line, '{2}')"
    return [table for table in project.list_tables() if project.query(query.format(table, as_text, text))[0][0]]


def check_erasure(project, rows, erase):
    erased_user = [("erased_user", str(item), 5.0, START) for item in range(6)] + [("erased_user", None, 5.0, START)]
    project.set_events(rows + erased_user).run(*BOTH_FILTERS)
    assert any(table.endswith(".neighbors") for table in find_tables_with_text(project, "erased_user"))
    erase()
    project.set(item_cf={"enabled": False}).run(*USER_CF)
    assert find_tables_with_text(project, "erased_user") == []
    assert_equals_oracle(project, rows)


@pytest.mark.parametrize("target", ["duckdb", pytest.param("spark", marks=[pytest.mark.spark, pytest.mark.slow])])
def test_a_listed_user_is_erased_also_from_modules_now_off(tmp_path, target, rows):
    project = Project(tmp_path, target)
    listed = project.write("forgotten", [("erased_user",)], ["user_id"])
    check_erasure(project, rows, lambda: project.set(forgotten_users=listed))


def test_a_user_deleted_from_a_mirrored_input_is_erased(project, rows):
    check_erasure(project, rows, lambda: project.set_events(rows))


def test_state_from_a_newer_version_is_refused(project, rows):
    project.set_events(rows).run("--select", "+interactions")
    [(metadata,)] = project.query("select comment from duckdb_tables() where table_name = 'events'")
    newer = metadata.replace('"format": 2', '"format": 99')
    project.query(f"comment on table main_state.events is $text${newer}$text$")
    assert "written by a newer Kindred" in project.run_expecting_failure(*FULL_REFRESH)


def test_dbt_build_passes_on_the_demo_and_the_audit_catches_a_wrong_row(project):
    project.dbt("build")
    project.query("update main_state.neighbors set similarity = similarity + 1e-6 where rank = 3")
    assert not project.invoke("test", "--select", "audit_user_cf")
    assert next(result.failures for result in project.result if result.node.name == "audit_user_cf") >= 20


def test_neighbors_plus_selects_every_parent_that_it_needs(project, rows):
    sides = dict.fromkeys(["items", "exclusions", "recipients", "friends", "forgotten_users"], "side.csv")
    project.set_events(rows).set(**sides, evaluation={"holdout_share": 0.2})
    selected = set(project.dbt("ls", "--select", "neighbors+", "--resource-type", "model").result)
    with_parents = set(project.dbt("ls", "--select", "@neighbors", "--resource-type", "model").result)
    assert "kindred.recommendations.recommendations" in selected
    assert {name for name in with_parents - selected if ".int_" not in name} == set()
