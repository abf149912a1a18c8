"""The lists of top_picks: scores against a brute-force oracle, filters, rules and crawlers."""

import random
from collections import Counter, defaultdict
from datetime import timedelta
from math import exp

import pytest
from harness import Project
from logs import START, random_log
from picks_oracle import PicksOracle

TOP_PICKS = ["--select", "+tag:top_picks"]
LIST_COLUMNS = "user_id, rank, item_id, score, method, because_of, is_repeat"
EXCLUSIONS = [("u1", "0"), ("u1", "7"), ("u2", "3"), ("isolated_user", "1"), ("user_without_events", "0")]
UNAVAILABLE = {"2", "11"}


def set_typed_events(project, rows, **keys):
    columns = ["user_id", "item_id", "rating", "event_time", "event_type"]
    named = {column: column for column in columns[2:]}
    return project.set(events={"from": project.write("events", rows, columns), **named, **keys})


def set_up_shop(project, **settings):
    """A log with users who share nothing, like nothing and have seen nearly everything, and events after the cutoff."""
    rng = random.Random(6)
    rows = [(*row, rng.choices(["view", "cart", "buy"], [6, 1, 3])[0]) for row in random_log(rng, events=500, items=26)]
    rows += [("isolated_user", "rare", 5.0, START, "buy"), ("user_without_likes", "0", -1.0, START, "view")]
    rows += [("heavy_user", str(item), 4.0, START, "view") for item in range(23)]
    rows += [("u3", item, 5.0, START + timedelta(days=30, hours=5), "buy") for item in ("4", "new_item")]
    items = [(item, item not in UNAVAILABLE) for item in {row[1] for row in rows}]
    users = sorted({row[0] for row in rows} - {"u5"} | {"user_without_events"})
    set_typed_events(project, rows, target_events=["buy"]).set(
        items={"from": project.write("items", items, ["item_id", "available"]), "available": "available"},
        exclusions=project.write("exclusions", EXCLUSIONS, ["user_id", "item_id"]),
        recipients=project.write("recipients", [(user,) for user in users], ["user_id"]),
        top_picks={"recommendations": 8, "popular_days": 5, "neighbors": 6, **settings},
    )
    return PicksOracle(rows, project.settings["top_picks"], {"buy"}), users


def read_served_graph(project):
    graph = defaultdict(dict)
    for item, neighbor, weight in project.query("""
        select items.item_id, neighbors.item_id, weight from {schema}_state.item_graph
        join {schema}_state.item_ids as items on item_node = 4 * items.item_key
        join {schema}_state.item_ids as neighbors on neighbor_node = 4 * neighbors.item_key"""):
        graph[item][neighbor] = weight
    return graph


def assert_lists_equal_oracle(project, oracle, users, graph):
    weights = dict(project.read_table("ranker_weights", "feature, weight"))
    expected = []
    for user in users:
        blocked_items = UNAVAILABLE | {item for excluded_user, item in EXCLUSIONS if excluded_user == user}
        expected += oracle.rank_items(user, graph, weights, blocked_items)
    actual = project.read_table("top_picks", LIST_COLUMNS)
    assert [row[:3] + row[4:] for row in actual] == [row[:3] + row[4:] for row in expected]
    assert [row[3] for row in actual] == pytest.approx([row[3] for row in expected], rel=1e-6)


@pytest.mark.parametrize("target", ["duckdb", pytest.param("spark", marks=[pytest.mark.spark, pytest.mark.slow])])
def test_sql_engine_equals_the_definition(tmp_path, target):
    project = Project(tmp_path, target, "sql")
    oracle, users = set_up_shop(project, exclude="converted")
    project.run(*TOP_PICKS)
    assert_lists_equal_oracle(project, oracle, users, oracle.build_sql_graph())
    assert "without the low-rank term" in project.log
    assert "built-in weights, because learning needs the udf engine" in project.log


@pytest.mark.parametrize("exclude", [pytest.param("seen", marks=pytest.mark.quick), "liked"])
def test_udf_engine_scores_filters_and_explains(project, exclude):
    oracle, users = set_up_shop(project, exclude=exclude)
    project.run(*TOP_PICKS)
    assert_lists_equal_oracle(project, oracle, users, read_served_graph(project))
    assert "built-in weights, because under 100 returning users" in project.log
    assert set(project.read_table("ranker_weights", "is_learned")) == {(False,)}


def test_every_feature_equals_its_definition_and_the_analysis_adds_up(project):
    project.copy_project()
    # Many built-in weights are 0, which would hide an error in their features.
    project.edit_file("macros/top_picks/features.sql", ': [0, "', ': [0.17, "')
    project.edit_file("macros/top_picks/slices.sql", "/ 1e6", "/ 60")
    for name in ("int_snapshot_events", "int_ranker_candidates"):
        project.edit_file(f"models/top_picks/ranker/{name}.sql", "// 1024", "// 2")
    oracle, users = set_up_shop(project, exclude="none")
    project.run(*TOP_PICKS)
    assert all(weight for (weight,) in project.read_table("ranker_weights", "weight"))
    assert_lists_equal_oracle(project, oracle, users, read_served_graph(project))

    sums = Counter()
    for user, item, *_, contribution in (
        project.dbt("show", "--select", "why_top_pick", "--limit", "-1").result[0].agate_table
    ):
        sums[user, item] += float(contribution)
    scores = {(user, item): score for user, item, score in project.read_table("top_picks", "user_id, item_id, score")}
    assert {pair: exp(total) for pair, total in sums.items()} == pytest.approx(scores)


def test_users_with_one_event_each_get_popular_items(project):
    project.set_events([("a", "x"), ("b", "y")]).run(*TOP_PICKS)
    expected = [("a", "y", "popularity"), ("b", "x", "popularity")]
    assert project.read_table("top_picks", "user_id, item_id, method") == expected
    assert "learning needs kindred_events.event_time" in project.log


def test_a_crawler_changes_no_other_list(project):
    rows = random_log(random.Random(1), events=900, users=150, items=60)
    project.set_events(rows).run(*TOP_PICKS)
    expected = project.read_table("top_picks", "user_id, rank, item_id")
    crawled = [("crawler", str(item), 5.0, START + timedelta(days=28)) for item in range(200)]
    project.set_events(rows + crawled).run(*TOP_PICKS)
    assert [row for row in project.read_table("top_picks", "user_id, rank, item_id") if row[0] != "crawler"] == expected


@pytest.mark.parametrize("category_count", [4, 90])
def test_boost_pins_and_category_limit_keep_lists_full(project, category_count):
    rows = random_log(random.Random(2), events=900, users=60, items=90)
    rows += [("heavy_user", str(item), 5.0, START) for item in range(55)]
    categories = {str(item): f"category_{item % category_count}" for item in range(90)} | {"launch": "category_0"}
    pins, boosts = {"launch": 3, "1": 1, "2": 99}, {"5": 2.5, "80": 1e6}
    items = [(item, name, boosts.get(item), pins.get(item)) for item, name in categories.items()]
    catalog = project.write("items", items, ["item_id", "category", "boost", "pinned_rank"])
    project.set_events(rows).set(top_picks={"recommendations": 8}).run(*TOP_PICKS)
    plain_scores = {row[:2]: row[2] for row in project.read_table("top_picks", "user_id, item_id, score")}

    project.set(items={"from": catalog, "category": "category", "boost": "boost", "pinned_rank": "pinned_rank"})
    project.set(top_picks={"max_per_category": 2}).run(*TOP_PICKS).dbt("test", "--select", "top_picks")
    lists, seen = defaultdict(list), {row[:2] for row in rows}
    for user, _, item, score, method in project.read_table("top_picks", "user_id, rank, item_id, score, method"):
        lists[user].append(item)
        assert (method == "pinned") == (item in ("launch", "1"))
        if (user, item) in plain_scores:
            assert score == pytest.approx(plain_scores[user, item] * boosts.get(item, 1))
    assert set(lists) == {row[0] for row in rows}
    for user, listed in lists.items():
        assert len(listed) == 8 and listed[2] == "launch"
        assert (listed[0] == "1") == ((user, "1") not in seen) and ("80" in listed) == ((user, "80") not in seen)
        assert max(Counter(categories[item] for item in listed).values()) <= 2
        assert not seen.intersection((user, item) for item in listed)
