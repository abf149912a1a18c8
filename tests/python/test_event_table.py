"""State keeps each distinct event, through replays, corrections and newly named columns."""

import random
from datetime import timedelta

import pytest
from harness import Project
from logs import START
from oracle import Oracle

SELECTION = ["--select", "+event_history", "+user_consumed"]
COLUMNS = ["user_id", "item_id", "rating", "event_time", "loaded_at", "event_type", "basket_id", "event_id"]


def set_events(project, rows, columns=COLUMNS):
    path = project.write("events", rows, COLUMNS)
    return project.set(events={"from": path, **{column: column for column in columns[2:]}})


def read_events(project):
    state = "{schema}_state"
    rows = project.query(f"""
        select user_id, item_id, cast(event_time as string), event_type, basket_id from {state}.event_history
        left join {state}.user_ids using (user_key) join {state}.item_ids using (item_key)""")
    return sorted(rows, key=str)


def get_distinct_events(rows):
    return sorted({(row[0], row[1], str(row[3]), row[5], row[6]) for row in rows if row[0] or row[6]}, key=str)


def draw_event(rng, loaded_at, event_id):
    """Few values, so that rows often differ in one column only."""
    user, basket = rng.choice([None, *"abcdef"]), rng.choice(["b1", "b2", "b3"])
    event_time, rating = START + timedelta(days=rng.randrange(2)), rng.choice([-1.0, 2.0])
    return user, rng.choice("xyz"), rating, event_time, loaded_at, rng.choice(["view", "buy", None]), basket, event_id


@pytest.mark.parametrize(
    ("target", "columns", "batch_count"),
    [
        ("duckdb", COLUMNS, 5),
        ("duckdb", COLUMNS[:-1], 3),
        ("duckdb", [*COLUMNS[:4], *COLUMNS[5:7]], 3),
        pytest.param("spark", COLUMNS, 2, marks=[pytest.mark.spark, pytest.mark.slow]),
    ],
    ids=["corrections", "loaded_at", "mirrored", "corrections on spark"],
)
def test_batches_equal_the_distinct_current_events(tmp_path, target, columns, batch_count):
    project, rng, rows = Project(tmp_path, target), random.Random(len(columns)), []
    for day in range(batch_count):
        loaded_at = START + timedelta(days=day)
        event_ids = [None, *map(str, rng.sample(range(200), 8 if day else 150))]
        batch = [draw_event(rng, loaded_at, event_id) for event_id in event_ids]
        rows += batch
        # Older rows are read again, outdated versions of corrected events included.
        input_rows = batch + rng.sample(rows, 10) if "loaded_at" in columns else rows
        set_events(project, input_rows, columns).run(*SELECTION)

        latest = {row[7]: row[4] for row in rows if row[7] and "event_id" in columns}
        current = [row for row in rows if latest.get(row[7], row[4]) == row[4]]
        assert read_events(project) == get_distinct_events(current)
        oracle = Oracle([row[: 5 if "loaded_at" in columns else 4] for row in current if row[0]], project.settings)
        assert project.read_table("user_consumed") == oracle.user_consumed()
        likes = project.query("select count(*) from {schema}_state.history where is_liked")
        assert likes == [(sum(map(len, oracle.liked.values())),)]


def test_naming_a_new_column_keeps_history_and_counts_nothing_twice(project):
    dropped = ("a", "x", 1.0, START, START, "buy", "b1", "1")
    kept = [("a", "y", 1.0, START, START, event_type, "b2", event_type) for event_type in ["view", "buy"]]
    set_events(project, [dropped, *kept], COLUMNS[:5]).run(*SELECTION)
    assert "--full-refresh" in set_events(project, kept).run_expecting_failure(*SELECTION)
    project.run(*SELECTION, "--full-refresh")
    assert read_events(project) == get_distinct_events([(*dropped[:5], None, None), *kept])
    assert read_events(set_events(project, [dropped]).run(*SELECTION)) == get_distinct_events([dropped, *kept])


def test_target_events_that_match_nothing_stop_the_run(project):
    set_events(project, [("a", "x", 1.0, START, START, "buy", "b1", "1")]).set(events={"target_events": ["Buy"]})
    assert "target_events matches no event_type" in project.run_expecting_failure(*SELECTION)
