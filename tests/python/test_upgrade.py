"""State that an earlier release wrote opens whole. fixtures/make_state_fixtures.py describes the data."""

import json
import re
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from harness import ROOT, Project
from interrupter import Interrupter
from logs import BOTH_FILTERS, USER_CF, assert_equals_oracle
from state_fixtures import FORGOTTEN_USER, STATE_FORMATS, read_rows, restore_fixture, select_usable_events

SLOW_SPARK = pytest.param("spark", marks=[pytest.mark.spark, pytest.mark.slow])
SERVED_TABLES = ["neighbors", "recommendations", "user_consumed", "rejected_events"]
INTAKE = ["--select", "+events"]
WRITE_PATTERN = r"(?:create(?: or replace)?|alter|comment on|drop) (?:table|view)(?: if exists)? \S+|^COMMIT"


@pytest.fixture(params=STATE_FORMATS, ids="format_{}".format)
def restore(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda target, scenario="history": restore_fixture(Project(tmp_path, target), request.param, scenario)


def read_tables(project, names):
    return {name: project.read_table(name) for name in names}


def read_vectors(project):
    rows = project.read_table("item_embeddings", "item_id, dimension, value")
    return np.array([value for *_, value in rows])


def read_documents(project):
    return sorted(project.query("select doc_id, content, label, is_training from {schema}_state.bayes_documents"))


def read_events(project, columns):
    state = "{schema}_state"
    return project.query(
        f"select {columns} from {state}.event_history "
        f"join {state}.user_ids using (user_key) join {state}.item_ids using (item_key)"
    )


def list_expected_documents():
    return sorted(
        (row["doc_id"], row["text"], row["label"], row["split"] == "train") for row in read_rows("all_documents")
    )


def assert_next_increment_equals_oracle(project, selector=USER_CF, modules=("user_cf",)):
    """Adds a new user with a new item, a changed rating, and an event of the forgotten user."""
    template = read_rows("all_events")[0] | {"event_time": datetime(2026, 4, 1), "loaded_at": datetime(2026, 4, 28)}
    changes = [{"user_id": "new"}, {"user_id": "new", "item_id": "new"}, {"rating": -1.0}, {"user_id": FORGOTTEN_USER}]
    batch = [template | {"event_id": f"new-{index}"} | change for index, change in enumerate(changes)]
    pq.write_table(pa.Table.from_pylist(read_rows("events") + batch), "events.parquet")
    assert_equals_oracle(project.run(*selector), select_usable_events(read_rows("all_events") + batch), modules)
    assert 0 < project.get_last_run("users_changed") < 10


def test_each_earlier_format_has_fixtures():
    source = (ROOT / "macros" / "materialization" / "metadata.sql").read_text()
    current_format = int(re.search(r"get_state_format\(\) %}\s*{{ return\((\d+)\)", source)[1])
    assert list(range(1, current_format)) == STATE_FORMATS


@pytest.mark.parametrize(
    ("target", "flags"),
    [
        ("duckdb", []),
        pytest.param("duckdb", ["--full-refresh"], marks=pytest.mark.slow),
        pytest.param("spark", [], marks=pytest.mark.spark),
        pytest.param("spark", ["--full-refresh"], marks=[pytest.mark.spark, pytest.mark.slow]),
    ],
    ids=str,
)
def test_history_survives_the_upgrade(restore, target, flags):
    project = restore(target)
    events = select_usable_events(read_rows("all_events"))
    assert len(read_rows("events")) < len(events) / 10
    served, vectors = read_tables(project, SERVED_TABLES), read_vectors(project)
    # On Spark, every model would take minutes.
    models = ["+event_history", "+rejected_events", "+item_embeddings", "+bayes_documents"]
    selector = [] if target == "duckdb" else ["--select", *models]

    project.run(*selector, *flags)

    assert read_tables(project, SERVED_TABLES) == served
    latest_times = {event[:2]: event[3] for event in sorted(events, key=lambda event: event[3])}
    assert {(*pair, time) for pair, time in latest_times.items()} <= set(
        read_events(project, "user_id, item_id, event_time")
    )
    assert read_documents(project) == list_expected_documents()
    # Training from a random start gives vectors that are unrelated to the stored ones.
    correlation = np.corrcoef(vectors, read_vectors(project))[0, 1]
    assert correlation < 0.5 if flags else correlation > 0.9
    assert project.query("select count(*) from {schema}.run_log") == [(4,)]
    assert not [name for name in project.list_tables() if re.search("arrivals|overflow|member_ids", name)]
    if target == "duckdb":
        # Earlier releases left an erased user's bytes in the file.
        assert "without the bytes of deleted rows" in project.log
        assert_equals_oracle(project, events, ["user_cf", "item_cf"])
        assert_next_increment_equals_oracle(project, BOTH_FILTERS, ["user_cf", "item_cf"])
        assert pq.read_table("published/recommendations.parquet").num_rows == len(project.read_table("recommendations"))


@pytest.mark.parametrize("flags", [[], pytest.param(["--full-refresh"], marks=pytest.mark.slow)], ids=str)
@pytest.mark.parametrize("target", ["duckdb", SLOW_SPARK])
def test_a_mirrored_input_is_upgraded(restore, target, flags):
    project = restore(target, "mirror")
    assert_equals_oracle(project.run(*USER_CF, *flags), select_usable_events(read_rows("all_events")))
    assert_next_increment_equals_oracle(project)


@pytest.mark.parametrize("target", ["duckdb", SLOW_SPARK])
def test_naming_event_columns_fills_them_in_and_counts_nothing_twice(restore, target):
    project = restore(target).run(*INTAKE)
    project.set(events={column: column for column in ["event_type", "basket_id", "event_id"]})
    assert "Run once with --full-refresh" in project.run_expecting_failure(*INTAKE)

    selector = [*USER_CF, "event_history"]
    project.run(*selector, "--full-refresh")

    # Format 1 kept the latest event of each pair. The input supplies all of its own, with their details.
    pair, details = ["user_id", "item_id"], ["event_type", "basket_id", "event_id"]
    usable = [row for row in read_rows("all_events") if row["item_id"] and row["user_id"] != FORGOTTEN_USER]
    latest = {(row["user_id"], row["item_id"]): row for row in sorted(usable, key=lambda row: row["event_time"])}
    input_ids = {row["event_id"] for row in read_rows("events")}
    expected = [row for row in usable if row["event_id"] in input_ids]
    expected += [row | dict.fromkeys(details) for row in latest.values() if row["event_id"] not in input_ids]
    columns = [*pair, "event_time", "event_type", "basket_id"]
    expected_rows = sorted((tuple(row[column] for column in columns) for row in expected), key=str)
    assert sorted(read_events(project, ", ".join(columns)), key=str) == expected_rows
    assert_equals_oracle(project, select_usable_events(usable))
    assert_next_increment_equals_oracle(project)


@pytest.mark.parametrize(
    ("target", "stride"),
    [
        ("duckdb", 15),
        pytest.param("duckdb", 1, marks=pytest.mark.slow),
        pytest.param("spark", 1, marks=[pytest.mark.spark, pytest.mark.slow]),
    ],
)
def test_an_interrupted_migration_loses_nothing(restore, target, stride):
    project, interrupter = restore(target), Interrupter(WRITE_PATTERN, stride)
    served = read_tables(project, SERVED_TABLES)
    while interrupter.interrupt_run(project, "--select", "event_batch_stats"):
        assert read_tables(project, SERVED_TABLES) == served
        if target == "duckdb":
            comments = project.query("select comment[9:] from duckdb_tables() where comment like 'kindred {%'")
            assert len({json.loads(comment)["format"] for (comment,) in comments}) == 1
    assert len(interrupter.seen_statements) > 40

    project.run(*USER_CF, "+bayes_documents")
    assert read_tables(project, SERVED_TABLES) == served
    assert read_documents(project) == list_expected_documents()
    assert_next_increment_equals_oracle(project)
