"""Seeded random event logs, and the comparison of a project's tables with the oracle's."""

from datetime import datetime, timedelta

from harness import assert_same_rows
from oracle import Oracle

START = datetime(2026, 1, 1)
USER_CF, ITEM_CF = ["--select", "+tag:user_cf"], ["--select", "+tag:item_cf"]
BOTH_FILTERS = [*USER_CF, "+tag:item_cf"]


def random_event(rng, users=40, items=25, days=30):
    """Few ids, ratings and times, so that repeats and ties are common. Ids sort differently as text and as numbers."""
    item = int(items * rng.random() ** 1.7)
    time = START + timedelta(hours=12 * rng.randrange(2 * days))
    return f"u{rng.randrange(users)}", str(item), rng.choice([-1.0, 1.0, 2.5, 3.0, 4.0, 5.0]), time


def random_log(rng, events=250, **shape):
    return [random_event(rng, **shape) for _ in range(events)]


def assert_equals_oracle(project, rows, modules=("user_cf",), **filters):
    oracle = Oracle(rows, project.settings, **filters)
    for module in modules:
        for name, expected in getattr(oracle, module)().items():
            assert_same_rows(project.read_table(name), expected)
