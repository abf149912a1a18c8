"""Inputs on which recommenders are known to go wrong."""

import math

import pytest
from harness import Project
from logs import BOTH_FILTERS, ITEM_CF, USER_CF, assert_equals_oracle


def baskets(**items_of):
    return [(user, item) for user, items in items_of.items() for item in items]


def list_of(project, table, user, column):
    return [value for (value,) in project.query(f"select {column} from {table} where user_id = '{user}' order by rank")]


@pytest.mark.quick
def test_ids_are_text_and_repeats_count_once(project):
    items = ["1", "4294967296", str(2**63 - 1)]
    rows = [(user, item) for user in ["007", "7", "1e3"] for item in items] + [("abc", "a,%")] * 3 + [("abc", "1")]
    path = project.write_text("events.csv", "user_id,item_id\n" + "".join(f'{u},"{i}"\n' for u, i in rows))
    project.set(events={"from": path}).run("--select", "neighbors+")
    everything = ",".join(items)
    assert project.read_table("user_consumed") == [
        ("007", 3, everything),
        ("1e3", 3, everything),
        ("7", 3, everything),
        ("abc", 2, "1,a%2C%25"),
    ]
    assert_equals_oracle(project, rows, ["user_cf", "item_cf"])


def test_ranking(either_engine):
    rows = baskets(me="AB", n1="ABCDE", n2="ABCD", n3="ABC")  # filter, then cut
    rows += baskets(three="xyz", z_one="x", a_nine="xyz123456")  # equal fractions
    rows += [("solo", "hub")] + [(f"peer{n}", item) for n in range(10) for item in ["hub", f"i{9 - n}", *"PQ"[: n % 3]]]
    rated = [(*row, 1.0) for row in rows] + [("critic", "A", 1.0), ("critic", "B", 1.0), ("critic", "C", -1.0)]
    project = either_engine.set_events(rated).set(user_cf={"recommendations": 2}).run(*USER_CF)
    assert list_of(project, "recommendations", "me", "item_id") == ["C", "D"]
    assert list_of(project, "recommendations", "critic", "item_id") == ["D", "E"]
    assert set(list_of(project, "neighbors", "critic", "cnt1")) == {2}
    assert list_of(project, "neighbors", "three", "neighbor_id") == ["a_nine", "z_one"]
    assert list_of(project, "neighbors", "three", "similarity") == [math.sqrt(1 / 3)] * 2

    project.set(user_cf={"recommendations": 500}).run(*USER_CF)
    tied = [item for item in list_of(project, "recommendations", "solo", "item_id") if item.startswith("i")]
    assert tied == ["i0", "i3", "i6", "i9", "i2", "i5", "i8", "i1", "i4", "i7"]


def test_sums_that_are_equal_on_paper_tie(either_engine):
    """With cityblock, item a gets 1/3 + 1/6 and item b 1/2."""
    rows = baskets(me="x", half="xb", third="xa1", sixth="xa2345")
    project = either_engine.set_events(rows).set(user_cf={"similarity": "cityblock", "score": "sum"}).run(*USER_CF)
    assert list_of(project, "recommendations", "me", "(item_id, score)")[:2] == [("a", 0.5), ("b", 0.5)]


def test_fractional_ratings(either_engine):
    project = either_engine.set_events([(user, item, 3.7) for user in "abc" for item in "xy"])
    project.set(item_cf={"similarity": "pearson", "use_ratings": True}).run(*ITEM_CF)
    assert project.read_table("item_neighbors") == []
    assert "ratings that vary" in project.log

    project.set_events([(str(n), item, 0.1 * n + 1 / 3) for n in range(50) for item in "xy"])
    project.set(item_cf={"similarity": "euclidean"}).run(*ITEM_CF)
    assert project.read_table("item_neighbors", "similarity") == [(1.0,), (1.0,)]


def test_exactly_the_cap_counts(tmp_path):
    project = Project(tmp_path, engine="sql").set_events([(str(user), "hit") for user in range(501)])
    project.set(user_cf={"max_users_per_item": 500}).run("--select", "+neighbors.sql")
    assert project.query("select count(distinct user_id) from neighbors") == [(500,)]
    assert "neighbors joins 250,000 pairs in SQL" in project.log


def test_one_item_with_100000_users(project):
    project.set_events([(f"u{user}", "hit") for user in range(100_000)]).set(user_cf={"neighbors": 2})
    project.run("--select", "+neighbors.sql")
    assert project.query("select count(*), count(distinct neighbor_id) from neighbors") == [(100_000, 3)]


def test_filters_apply_before_the_cut_and_on_the_next_run(project):
    rows = baskets(me="AB", n1="ABCDE", n2="ABCD", n3="ABC", other="A")
    project.set_events(rows).set(user_cf={"recommendations": 1}, item_cf={"recommendations": 1})

    def run(recipients, excluded, unavailable, *selection):
        stock = [(item, "yes") for item in "ABCDE"] + [(item, "no") for item in unavailable]
        project.set(
            recipients=project.write("recipients", [(user,) for user in recipients], ["user_id"]),
            exclusions=project.write("exclusions", excluded, ["user_id", "item_id"]),
            items={"from": project.write("items", stock, ["item_id", "sold"]), "available": "sold"},
        ).run(*selection)
        filters = {"recipients": recipients, "exclusions": excluded, "unavailable": unavailable}
        assert_equals_oracle(project, rows, ["user_cf", "item_cf"], **filters)

    run(["me", "stranger"], [("me", "C")], "D", "--select", "neighbors+")
    assert project.read_table("recommendations", "user_id, item_id") == [("me", "E")]
    assert "1 user_id values in kindred_recipients match no event" in project.log
    run(["me", "other"], [("me", "C")], "", *BOTH_FILTERS)
    run(["me"], [("other", "B")], "", *BOTH_FILTERS)
