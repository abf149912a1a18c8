"""The recipes in docs/inputs.md, as they stand there."""

import re
import shutil

import duckdb
import pytest
import yaml
from harness import ROOT, get_public_data_path

pytestmark = pytest.mark.slow
PAGE = (ROOT / "docs" / "inputs.md").read_text()
LIKES = "select count(*) from main_state.history where is_liked"


def follow(project, word):
    [recipe] = [block for block in re.findall(r"```yaml\n(.*?)```", PAGE, re.S) if word in block]
    return project.set(**{name.removeprefix("kindred_"): keys for name, keys in yaml.safe_load(recipe)["vars"].items()})


def test_movielens(project, monkeypatch):
    monkeypatch.chdir(shutil.copytree(get_public_data_path("movielens_small"), project.directory / "data"))
    follow(project, "ratings.csv").run("--select", "+tag:top_picks")
    assert project.query(LIKES) == project.query("select count(*) from 'ratings.csv' where rating >= 3.5")
    assert project.query("select count(*), count(title) from top_picks") == [(610 * 20, 610 * 20)]


def test_orders_with_returns(project, monkeypatch):
    monkeypatch.chdir(project.directory)
    orders = f"'{get_public_data_path('online_retail.parquet')}'"
    duckdb.connect().execute(f"copy (from {orders}) to 'orders.csv'")
    follow(project, "orders.csv").run("--select", "+tag:top_picks")
    lines = f"{orders} where user_id is not null"
    latest = f"select last(quantity order by event_time, quantity) as kept from {lines} group by user_id, item_id"
    assert project.query(LIKES) == project.query(f"select count(*) from ({latest}) where kept > 0")


def test_views_carts_and_purchases(project):
    clicks = "('a', 'tea', 1, 'buy'), ('a', 'tea', 2, 'view'), ('a', 'pot', 3, 'view'), "
    clicks += "('b', 'tea', 1, 'cart'), ('b', 'pot', 1, 'buy')"
    project.query(f"create table clicks as from (values {clicks}) as clicks (user_id, item_id, day, kind)")
    project.query("create view clickstream as select *, date '2026-01-01' + day as event_time from clicks")
    project.query("create view weighted_events as " + re.search(r"```sql\n(.*?)```", PAGE, re.S)[1])
    follow(project, "weighted_events").set(events={"from": "weighted_events"}).run("--select", "+tag:top_picks")
    assert project.query(LIKES) == [(3,)]
    assert project.read_table("top_picks", "user_id, item_id") == [("a", "pot")]
