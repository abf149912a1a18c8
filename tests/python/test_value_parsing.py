"""The rules for reading ids, times, ratings and load marks, which both targets must share."""

from datetime import date, datetime
from decimal import Decimal

import pytest
from harness import Project, assert_same_rows
from intake import INTAKE, interactions, read
from logs import assert_equals_oracle

NOON = "2026-01-05 12:00:00"
IDS = {
    **{same: same for same in ["007", "7", "1e3", "7.5", "07.0", "NULL", "\\N", "a b", str(2**63 - 1)]},
    **{" \tpadded\r\n\u00a0": "padded", "17850.0": "17850", " -3.00 ": "-3", " ": None, None: None},
}
TIMES = {
    **dict.fromkeys([NOON, "2026-01-05T12:00", " 2026-01-05T12:00:00Z ", "2026-01-05 12:00:00 UTC"], NOON),
    **dict.fromkeys(["2026-01-05T14:00:00+02:00", "2026-01-05 06:30-0530", "2026-01-05 13:00:00.000 +01"], NOON),
    **dict.fromkeys(["1767614400", "1767614400.0", "1767614400000", "1767614400000000", "1767614400000000000"], NOON),
    **{"2026-01-05": "2026-01-05 00:00:00", "2026-01-05 9:05": "2026-01-05 09:05:00"},
    **dict.fromkeys(["05/01/2026", "2026", "20260105", "2026-02-30", "infinity", "now", "20260105120000", "", None]),
}
RATINGS = {
    **{"4": 4, " 3.5 ": 3.5, "-1": -1, "+.5": 0.5, "1e1": 10},
    **dict.fromkeys(["NaN", "inf", "4d", "1_000", "3,5", "0x10", "", None]),
}
ODD_TEXT = [
    "it's",
    '"q"',
    "a,b",
    "a\tb",
    "a\nb",
    "a\\",
    "\\N",
    "{{ 1 }}",
    "{% x",
    "😀",
    "select",
    "${x}",
    "%s",
    "*/;--",
]


def test_text_values(either_target):
    rows = [(value, "id", "1", NOON) for value in IDS]
    rows += [(f"time {number}", "time", "1", value) for number, value in enumerate(TIMES)]
    rows += [(f"rating {number}", "rating", value, NOON) for number, value in enumerate(RATINGS)]
    expected = [(user, "id", 1, NOON) for user in IDS.values() if user]
    expected += [(f"time {number}", "time", 1, time) for number, time in enumerate(TIMES.values()) if time]
    expected += [(f"rating {n}", "rating", rating, NOON) for n, rating in enumerate(RATINGS.values()) if rating]

    project = either_target.set_events([*rows, ("someone", None, "1", NOON)], max_rejected_share=1)
    assert read(project) == sorted(expected)
    reasons = project.query("select reason, sum(row_count) from {schema}.rejected_events group by reason")
    assert dict(reasons) == {"no user id": 2, "no item id": 1, "unreadable event_time": 9, "unreadable rating": 8}
    assert "20 rejected" in project.log


@pytest.mark.parametrize("target", ["duckdb", pytest.param("spark", marks=[pytest.mark.spark, pytest.mark.slow])])
@pytest.mark.parametrize(
    ("row", "time_format", "expected"),
    [
        ((12345678.0, 2**63 - 1, Decimal("3.5"), 1767614400), None, ("12345678", str(2**63 - 1), 3.5, NOON)),
        ((7.5, Decimal("7.00"), 2, datetime.fromisoformat("2026-01-05 14:00+02")), None, ("7.5", "7", 2, NOON)),
        (("u", "i", 1, date(2026, 1, 5)), None, ("u", "i", 1, "2026-01-05 00:00:00")),
        (("u", "i", 1, 2026010512), "%Y%m%d%H", ("u", "i", 1, NOON)),
        (("u", "i", 1, "5/1/2026 9:05"), "%d/%m/%Y %H:%M", ("u", "i", 1, "2026-01-05 09:05:00")),
        (("u", "i", 1, "Jan 5 '99 1:00 PM +0100"), "%b %d '%y %I:%M %p %z", ("u", "i", 1, "1999-01-05 12:00:00")),
    ],
)
def test_typed_values_and_time_formats(tmp_path, target, row, time_format, expected):
    assert read(Project(tmp_path, target).set_events([row], time_format=time_format)) == [expected]


def test_bad_events_stop_the_run_with_a_short_message(project):
    good = [(f"u{number}", "i", "1", NOON) for number in range(50)]
    for rows, words in [
        ([*good, ("u", "i", "1", "05/01/2026")], ["more than one date order", "time_format", "`05/01/2026`"]),
        ([*good, ("u", "i", "1", "noon")], ["1 of 51", "time_format", "`noon`"]),
        ([*good, ("u", "i", "3,500", NOON)], ["decimal_separator", "`3,500`"]),
        ([("u", "i", "1", "2026010512")], ["yyyyMMddHH", "time_format"]),
        ([*good, ("u" * 1001, "i", "1", NOON)], ["over 1000 characters"]),
        ([(None, "i", "1", NOON)], ["no usable row"]),
    ]:
        log = project.set_events(rows).run_expecting_failure(*INTAKE)
        assert all(word in log for word in words) and "called by" not in log, log
    assert project.list_tables() == ["main.run_log"]

    project.set_events([*good, ("u" * 1000, "i", "1", NOON)]).run(*INTAKE)
    project.set_events([*good, *[(f"new{number}", "i", "bad", NOON) for number in range(10)]]).run(*INTAKE)
    assert "11 of 11" in project.set_events([*good, *[("other", "i", "bad", NOON)] * 11]).run_expecting_failure(*INTAKE)
    assert "--full-refresh" in project.set_events(good[:20]).run_expecting_failure(*INTAKE)
    assert len(interactions(project)) == 50


@pytest.mark.parametrize(
    ("target", "engine"),
    [
        ("duckdb", "udf"),
        ("duckdb", "sql"),
        pytest.param("spark", "udf", marks=[pytest.mark.spark, pytest.mark.slow]),
        pytest.param("spark", "sql", marks=[pytest.mark.spark, pytest.mark.slow]),
    ],
)
def test_text_stays_text(tmp_path, target, engine):
    project = Project(tmp_path, target, engine)
    rows = [
        (user, item, 1.0, datetime(2026, 1, 1))
        for row, user in enumerate(ODD_TEXT)
        for column, item in enumerate(ODD_TEXT)
        if (row * column + row) % 5 < 2
    ]
    columns = {"user_id": "it's \"a`, b\\", "item_id": "select", "rating": "{{ r }} 😀", "event_time": "a.b\t${c}; %s"}
    # Spark takes braces and backslashes in a path for a glob.
    name = 'it\'s a "$file"; 100% 😀' + (" {{ x }} [1]" if target == "duckdb" else "")
    project.set(events={"from": project.write(name, rows, list(columns.values())), **columns})
    project.run("--select", "+tag:user_cf")
    assert_equals_oracle(project, rows)
    assert_same_rows(project.read_table("user_consumed", "user_id"), [(user,) for user in sorted(ODD_TEXT)])
