"""No loaded_at value hides later rows, and no run that stops moves the watermark."""

from datetime import UTC, date, datetime, timedelta

import pytest
from harness import Project
from intake import INTAKE, read

COLUMNS = ["user_id", "item_id", "at"]
EPOCH = 1767225600
DAY = 86400
# Three ascending values, and an outlier above all of them.
LOAD_VALUES = {
    "timestamp": [*(datetime(2026, 1, day) for day in [1, 2, 3]), datetime(2999, 1, 1)],
    "timestamp before now": [datetime(2026, month, 1) for month in [1, 2, 3, 12]],
    "zoned": [*(datetime(2026, 1, day, tzinfo=UTC) for day in [1, 2, 3]), None],
    "date": [*(date(2026, 1, day) for day in [1, 2, 3]), date(2999, 1, 1)],
    "counter": [8, 9, 10, 999],
    "fraction": [0.5, 1.5, 10.0, None],
    "epoch seconds": [EPOCH, EPOCH + DAY, EPOCH + 2 * DAY, EPOCH * 1000],
    "epoch milliseconds": [EPOCH * 1000, (EPOCH + DAY) * 1000, (EPOCH + 2 * DAY) * 1000, EPOCH * 10**6],
    "integer day": [20260101, 20260102, 20260103, 99991231],
    "text hour": ["2026010105", "2026010106", "2026010107", "2062010107"],
    "text time": ["2026-01-01T00:00:00Z", "2026-01-02 00:00:00", "2026-01-03T00:00+02:00", "soon"],
    "text date": ["2026-01-01", "2026-01-02", "2026-01-03", "2999-01-01"],
    "text day": ["20260101", "20260102", "20260103", "N/A"],
    "text number": ["99999998", "99999999", "100000000", "N/A"],
    "text": ["batch-a", "batch-b", "batch-c", "unknown"],
}
DEFAULT_FORMS = ["timestamp before now", "epoch seconds", "text hour", "counter", "zoned", "text time"]


def load_table(project, rows):
    """Replace the input table, run, and return the users in state."""
    path = project.write("events", rows, COLUMNS)
    table = f"input_{project.schema}"
    project.query(f"drop table if exists {table}")
    source = f"as from '{path}'" if project.target == "duckdb" else f"using parquet as select * from parquet.`{path}`"
    project.query(f"create table {table} {source}")
    project.set(events={"from": table, "loaded_at": "at", "max_rejected_share": 1})
    return {user for (user,) in read(project, "user_id")}


@pytest.mark.parametrize(
    ("form", "target"),
    [
        pytest.param(form, target, marks=marks if form in default_forms else [*marks, pytest.mark.slow])
        for target, marks, default_forms in [
            ("duckdb", [], DEFAULT_FORMS),
            ("spark", [pytest.mark.spark], ["epoch seconds"]),
        ]
        for form in LOAD_VALUES
    ],
)
def test_the_watermark_of_a_table_advances_and_ignores_outliers(tmp_path, target, form):
    project, (first, second, third, outlier) = Project(tmp_path, target), LOAD_VALUES[form]
    # Values past the run's start are ignored however many there are. Of other outliers, one is.
    outliers = [("outlier", str(item), outlier) for item in range(2 if "epoch" in form or "hour" in form else 1)]
    rows = [("a", "x", first), *(("b", item, second) for item in "xyz"), *outliers]
    assert load_table(project, rows) - {"outlier"} == {"a", "b"}
    rows = [("below", "x", first), ("c", "x", second), ("d", "x", third), *outliers]
    assert load_table(project, rows) - {"outlier"} == {"a", "b", "c", "d"}


def test_a_changed_file_is_read_whole_and_an_unchanged_one_is_not_read(project):
    (project.directory / "log").mkdir()
    header, first_part = "user_id,item_id,at\n", "a,x,2026-01-01 20:00:00\na,y,2026-01-01 20:00:00\n"
    project.write_text("log/1.csv", header + first_part)
    project.set(events={"from": str(project.directory / "log"), "loaded_at": "at"}).run(*INTAKE)
    project.write_text("log/1.csv", header + first_part + "b,x,2026-01-01 08:00:00\n")
    assert ("b",) in read(project, "user_id")

    project.write_text("log/2.csv", "user_id,product,at\nc,x,2026-01-02 08:00:00\n")
    assert "2.csv" in project.run_expecting_failure(*INTAKE)
    project.write_text("log/2.csv", header + "c,x,2025-06-01 08:00:00\n")
    assert read(project, "user_id") == [("a",), ("a",), ("b",), ("c",)]
    assert project.get_last_run("rows_read") == 1


def test_a_stopped_run_and_rejected_rows_leave_the_watermark(project):
    old_rows = [("a", item, 20260101) for item in "xy"]
    load_table(project, old_rows)
    assert load_table(project, [*old_rows, (None, "x", 20260109), (None, "y", 20260109)]) == {"a"}
    project.query(
        "insert into input_main values (repeat('u', 1001), 'x', 20260108), ('b', 'x', 20260108), ('b', 'y', 20260108)"
    )
    assert "over 1000 characters" in project.run_expecting_failure(*INTAKE)
    assert load_table(project, [("c", "x", 20260102)]) == {"a", "c"}


def test_an_event_time_over_a_day_ahead_is_unreadable(project):
    now = datetime.now(UTC).replace(tzinfo=None)
    rows = [(f"u{day}", f"i{day}", 1.0, now - timedelta(days=day)) for day in range(5)]
    rows += [("early", "i0", 1.0, now + timedelta(hours=12)), ("typo", "i0", 1.0, now + timedelta(days=400))]
    project.set_events(rows, max_rejected_share=0.2, history_days=30)
    assert [user for (user,) in read(project, "user_id")] == ["early", "u0", "u1", "u2", "u3", "u4"]
    assert project.read_table("rejected_events", "reason, user_id") == [("unreadable event_time", "typo")]


def test_a_mirrored_glob_that_loses_a_file_stops_the_run(project):
    (project.directory / "log").mkdir()
    for name in "abc":
        project.write_text(f"log/{name}.csv", f"user_id,item_id\n{name},x\n")
    project.set(events=f"{project.directory}/log/*.csv").run(*INTAKE)
    (project.directory / "log/b.csv").unlink()
    assert "matches 2 files where it matched 3" in project.run_expecting_failure(*INTAKE)
    project.write_text("log/a.csv", "user_id,item_id\na,x\nb,x\n")
    assert read(project, "user_id") == [("a",), ("b",), ("c",)]


def test_a_side_input_that_loses_half_of_its_rows_stops_the_run(project):
    selection = ["--select", "+catalog"]
    project.set_events([("a", "0")]).set(items=project.write("items", [(item,) for item in range(10)], ["item_id"]))
    assert "10 rows read from kindred_items" in project.run(*selection).log
    project.write("items", [(item,) for item in range(4)], ["item_id"])
    assert "kindred_items now has 4 rows" in project.run_expecting_failure(*selection)
    assert "4 rows read" in project.run(*selection, "--full-refresh").log


def test_results_and_logs_do_not_depend_on_the_time_zone(project):
    rows = [
        ("a", item, 1.0, datetime(2026, 1, 5, 12, tzinfo=UTC), datetime(2026, 1, 5, 13, tzinfo=UTC)) for item in "xy"
    ]
    project.set_events(rows, where="event_time = '2026-01-05 12:00:00'")
    before = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
    assert project.invoke_process("run", *INTAKE, environment={"TZ": "Asia/Tokyo"}), project.log
    assert project.query("select distinct event_time from main_state.history") == [(datetime(2026, 1, 5, 12),)]
    [(built_at, watermark)] = project.query("select built_at, watermark from table_status")
    assert watermark == "2026-01-05 13:00:00"
    assert before <= built_at <= project.get_last_run("started_at") <= datetime.now(UTC).replace(tzinfo=None)
