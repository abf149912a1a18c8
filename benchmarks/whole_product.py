"""Every module at once, on logs with the features that tend to break a recommender."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

from benchmarks import synthetic
from benchmarks.increments import EventFeed
from benchmarks.measure import KINDRED_PYTHON, Kindred, time_run

UUIDS = "select * replace (md5('u' || user_id)::uuid::text as user_id, md5('i' || item_id)::uuid::text as item_id)"
HOT_ITEM = "union all select user_id, -1, 5, min(event_time) from log group by user_id"
BOT = "union all select -1, item_id, 5, max(event_time) from log group by item_id"
VARIANTS = {
    "plain": "from log",
    "uuid": f"{UUIDS} from log",
    "hot_item": f"from log {HOT_ITEM}",
    "bot": f"from log {BOT}",
    "all_three": f"{UUIDS} from (from log {HOT_ITEM} {BOT})",
}
# The other inputs are made from the events so far, so they share the log's size, its variant and its new hour.
OTHER_INPUTS = {
    "friends": """
        select user_id, lag(user_id) over (partition by item_id order by event_time, user_id) as friend_id
        from log where hash(user_id, item_id) % 4 = 0
        qualify friend_id is not null""",
    "documents": """
        select
            user_id as doc_id,
            string_agg('Word' || replace(item_id::text, '-', '')[:12], ', ' order by item_id) as text,
            hash(user_id) % 20 as label,
            if(hash(user_id) % 3 = 0, 'test', 'train') as split
        from log group by user_id""",
}


def iterate_runs(log: str, directory: Path, target: str, **settings: Any) -> Iterator[tuple[str, Kindred]]:
    """A project with all modules on, with its inputs prepared for a first run, an hour, and a run with nothing new."""
    feed = EventFeed(log, directory / "events")
    paths = {name: str(directory / f"{name}.parquet") for name in OTHER_INPUTS}
    kindred = Kindred(
        directory,
        target,
        events=feed.source,
        friends=paths["friends"],
        documents={"from": paths["documents"], "label": "label", "split": "split"},
        clusters={"enabled": True},
        evaluation={"holdout_share": 0.2},
        **settings,
    )
    for name in ["first run", "one hour"]:
        if name == "one hour":
            feed.append_hour()
        for input_name, query in OTHER_INPUTS.items():
            duckdb.execute(f"copy (with log as (from '{feed.source['from']}') {query}) to '{paths[input_name]}'")
        yield name, kindred
    yield "nothing new", kindred
    kindred.database.unlink(missing_ok=True)


def benchmark_everything(options: Namespace, directory: Path) -> None:
    """`dbt run` with all modules on: first, after an hour, and with nothing new. See --variants and --target."""
    runtime = {"engine": options.engine, "spark_python": KINDRED_PYTHON}
    for variant in options.variants:
        log = str(directory / f"{variant}.parquet")
        duckdb.execute(f"copy (with log as (from '{options.events}') {VARIANTS[variant]}) to '{log}'")
        for name, kindred in iterate_runs(log, directory / variant, options.target, runtime=runtime):
            time_run(kindred, f"{variant}, {name}")
            print("    " + ", ".join(f"{name} {seconds:.1f}" for name, seconds in kindred.get_module_seconds().items()))


def benchmark_scaling(options: Namespace, directory: Path) -> None:
    """A first default run on --events SHAPE:USERS, and on ten times the users: how much longer does each table take?"""
    if not options.users:
        sys.exit("scaling generates its own logs, so it needs --events SHAPE:USERS.")
    larger = str(directory / "larger.parquet")
    synthetic.write_log(options.shape, 10 * options.users, larger, options.seed)
    seconds = []
    for name, log in {"as given": options.events, "ten times": larger}.items():
        kindred = Kindred(directory / name, events={"from": log, "event_time": "event_time"})
        time_run(kindred, name)
        seconds.append(kindred.get_model_seconds())
        kindred.database.unlink()
    before, after = seconds
    without_neighbors = [sum(times.values()) - times["neighbors"] for times in seconds]
    print(f"  without neighbors, the models take {without_neighbors[1] / without_neighbors[0]:.1f} times as long")
    for model in sorted(after, key=lambda model: -after[model])[:10]:
        print(f"  {model:<34}{before[model]:7.1f} s {after[model]:7.1f} s {after[model] / before[model]:5.0f}x")
