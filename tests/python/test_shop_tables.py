"""The tables for a shop's slots, against an oracle and on the cases that mislead simple counts."""

import random
import re
from datetime import datetime, timedelta

import pytest
import yaml
from harness import ROOT, Project, assert_same_rows
from shop_oracle import Event, Item, ShopOracle

START = datetime(2025, 1, 1)
MODULES = ["similar_items", "bought_together", "buy_again", "trending", "audiences"]
WORDS = ["red", "blue", "Mug", "lamp", "tea", "bag", "café", "small", "tin", "box", "oak", "wool"]


def generate_shop(rng):
    """Items 24 and up have no events, and the last shares no term with another. Items 12 to 17 trend."""
    items = [
        Item(
            f"{number:02}",
            " ".join(rng.sample(WORDS, 2)),
            rng.choice(["", *WORDS]),
            rng.choice(["a", "b", "c", None]),
            number % 7 != 1,
            rng.choice([1.0, 1.0, 0.5, 3.0]),
        )
        for number in range(27)
    ]
    events = []
    for basket in range(170):
        user = rng.choice([None, *(f"u{rng.randrange(40)}" for _ in range(5))])
        event_time = START + timedelta(minutes=basket * 380 + rng.randrange(300))
        weights = [(2 if basket > 145 and 12 <= number < 18 else 1 / (1 + number) ** 1.5) for number in range(24)]
        for item in rng.choices(items[:24], weights, k=rng.randint(1, 5)):
            line_time = event_time + timedelta(seconds=rng.randrange(2))
            # Users number their own baskets, so their basket ids collide.
            basket_id = f"b{basket % 9 if user else basket}"
            events.append(Event(user, item.item_id, line_time, basket_id, rng.choice(["buy", "buy", "buy", "view"])))
    return events, [*items, Item("27", "unique", "", None, True, 1.0)]


def set_events(project, events):
    columns = {name: name for name in Event._fields[2:]}
    project.set(events={"from": project.write("events", events, Event._fields), **columns, "target_events": ["buy"]})


def set_items(project, items):
    project.set(items={"from": project.write("items", items, Item._fields), **{n: n for n in Item._fields[1:]}})


def assert_table(project, name, expected, tolerance=None):
    assert expected, name
    expected = sorted(expected, key=lambda row: [(value is None, value) for value in row])
    if tolerance:
        expected = [(*row[:4], pytest.approx(row[4], abs=tolerance), *row[5:]) for row in expected]
    assert_same_rows(project.read_table(name), expected)


def run_oracle_scenario(project, cap, step_count):
    events, items = generate_shop(random.Random(3))
    exclusions = [(f"u{user}", item) for user in range(0, 40, 3) for item in ["00", "02"]]
    recipients, named_items = [f"u{user}" for user in range(36)], ["00", "01", "02", "13", "25", "27", "unknown"]
    rules = {"recommendations": 5, "max_per_category": cap}
    project.set(
        exclusions=project.write("exclusions", exclusions, ["user_id", "item_id"]),
        recipients=project.write("recipients", [(user,) for user in recipients], ["user_id"]),
        forgotten_users=project.write("forgotten", [("nobody",)], ["user_id"]),
        audiences={"recommendations": 5, "items": project.write("named", [(i,) for i in named_items], ["item_id"])},
        **dict.fromkeys(MODULES[:4], rules),
    )

    def run_and_compare(current_events, erased_user="nobody"):
        set_events(project, current_events)
        set_items(project, items)
        project.run("--select", *(f"+tag:{module}" for module in MODULES))
        kept_events = [event for event in current_events if event.user_id != erased_user]
        oracle = ShopOracle(kept_events, items, exclusions, recipients, 5, cap)
        assert_table(project, "similar_items", oracle.compute_similar_items())
        assert_table(project, "bought_together", oracle.compute_bought_together(), tolerance=1e-6)
        assert_table(project, "buy_again", oracle.compute_buy_again())
        assert_table(project, "trending_items", oracle.compute_trending_items())
        assert_table(project, "item_audiences", oracle.compute_item_audiences(named_items))

    run_and_compare(events[:-10])
    assert {method for (method,) in project.read_table("similar_items", "method")} == {"behavior", "content"}
    if step_count == 1:
        return

    # A new day, an erasure and an item out of stock.
    events.append(Event("u1", "03", events[-1].event_time + timedelta(days=1), "late", "buy"))
    items[4] = items[4]._replace(available=False)
    project.write("forgotten", [("u5",)], ["user_id"])
    run_and_compare(events, "u5")

    if step_count == 3:
        events.append(events[-1]._replace(user_id="u2", item_id="00"))
        exclusions.append(("u4", "00"))
        project.write("exclusions", exclusions, ["user_id", "item_id"])
        run_and_compare(events, "u5")
        assert next(r.message for r in project.result if r.node.name == "buy_again") == "PATCHED 2"


@pytest.mark.parametrize(
    ("target", "step_count"),
    [
        ("duckdb", 3),
        pytest.param("spark", 1, marks=pytest.mark.spark),
        pytest.param("spark", 3, marks=[pytest.mark.spark, pytest.mark.slow]),
    ],
)
def test_tables_match_the_oracle_after_increments_and_an_erasure(tmp_path, target, step_count):
    run_oracle_scenario(Project(tmp_path, target), cap=2, step_count=step_count)


def test_tables_match_the_oracle_on_the_sql_engine_with_loaded_at_and_no_cap(project):
    project.engine = "sql"
    project.set(events={"loaded_at": "event_time"})
    run_oracle_scenario(project, cap=None, step_count=2)


def test_outliers_neither_pair_nor_trend(project):
    end_time = START + timedelta(days=35)

    def buy(user, item, days_ago=0.0, basket=None):
        return Event(user, item, end_time - timedelta(days=days_ago), basket, "buy")

    events = [buy("wholesaler", str(item), basket="pallet") for item in range(5000)]
    events += [buy("a", "1", basket="small"), buy("a", "1", 1e-3, "small"), buy("a", "2", basket="small")]
    events += [buy("bot", "spam", index / 1000) for index in range(1000)]
    events += [buy(f"u{user}", "noise") for user in range(3)] + [buy("a", "noise", 7 * week) for week in range(1, 6)]
    events += [buy(f"u{user}", "steady", 7 * week) for user in range(100) for week in range(5)]
    events += [buy(None, "rising", basket=f"guest{basket}") for basket in range(8)]
    set_events(project, events)
    project.run("--select", "+bought_together", "+trending_items")
    assert project.read_table("bought_together", "item_id, paired_item_id, basket_count") == [
        ("1", "2", 1),
        ("2", "1", 1),
    ]
    assert project.read_table("trending_items", "item_id, recent_count, expected_count") == [("rising", 8, 0)]


def test_visitors_get_available_items_and_their_ids_stay_text(project):
    quoted = "o'neil\\ --"
    events = [(user, item, 1, START) for user in "abc" for item in ["007", quoted]]
    events += [(user, item, 1, START) for user in "de" for item in ["7", "x"]]
    events += [("f", "sold_out", 1, START + timedelta(days=60))]
    items = [(item, f"Title {item}", item != "sold_out") for item in ["007", quoted, "7", "x", "new", "sold_out"]]
    path = project.write("items", items, ["item_id", "title", "available"])
    project.set_events(events).set(items={"from": path, "available": "available"})
    project.run("--select", "+popular_items", "+similar_items")
    popular = project.query("select item_id, user_count from popular_items order by rank")
    assert popular == [(item, 0) for item in ["007", quoted, "7", "x", "new"]]

    def recommend(item_ids, limit):
        project.dbt("show", "--inline", f"{{{{ kindred.recommend_for_items({item_ids!r}, {limit}) }}}}")
        return [row["item_id"] for row in project.result[0].agate_table]

    assert recommend(["7"], 2) == ["x", "007"]
    assert recommend([quoted, "unknown"], 9) == ["007", "7", "x", "new"]
    assert recommend([], 1) == ["007"]
    assert not project.invoke("show", "--inline", "{{ kindred.recommend_for_items([1.5], 3) }}")
    assert "item_ids must be a list" in project.log


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bought_together": {"recommendations": 3}}, "name it in kindred_events.basket_id"),
        ({"audiences": {}, "similar_items": {"enabled": False}}, "kindred_similar_items.enabled must be true"),
    ],
)
def test_a_module_without_its_input_is_refused(project, settings, message):
    assert message in project.set_events([("a", "x")]).set(**settings).run_expecting_failure()


def test_a_later_dislike_removes_a_pair_and_exclude_removes_buyers(project):
    events = [(user, item, 5, START) for user in "abc" for item in "xy"]
    events += [("a", "x", 0, START + timedelta(days=1)), ("d", "y", 5, START)]
    project.set_events(events).set(audiences={"exclude": "seen"}).run("--select", "+buy_again", "+item_audiences")
    assert [item for user, item in project.read_table("buy_again", "user_id, item_id") if user == "a"] == ["y"]
    assert project.read_table("item_audiences", "item_id, user_id") == [("x", "d")]


def test_the_guide_runs_as_written(project):
    guide = (ROOT / "docs/shop.md").read_text()
    orders, products = re.findall(r"(?s)```csv\n(.*?)```", guide)
    project.write_text("orders.csv", orders + "1001,c17,0107,2026-03-01 09:30:00,purchase\n")
    project.write_text("products.csv", products + "0107,Cake tin,Baking,,true\n")
    variables = yaml.safe_load(re.search(r"(?s)```yaml\n(.*?)```", guide)[1])["vars"]
    for keys in variables.values():
        keys |= {"from": str(project.directory / keys["from"])} if "from" in keys else {}
    project.set(**{name.removeprefix("kindred_"): keys for name, keys in variables.items()})
    project.run("--select", "+tag:top_picks", *(f"+tag:{module}" for module in MODULES))
    results = {}
    for slot, query in re.findall(r"\| (.*) \| `(select .*)` \|", guide):
        query = query.replace("user_id = ?", "user_id = 'c17'").replace("?", "'0042'")
        results[slot] = project.query(f"{query} order by rank")
    assert len(results) == 9
    assert results["Cart"] == results["Product page"] == [("0107", "Cake tin")]
    assert results["Campaign"] == [("c17",)]
