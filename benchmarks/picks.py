"""The quality and the cost of top_picks, friends and clusters. KINDRED_TEST_DATA names the directory of public data."""

import os
from argparse import Namespace
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb

from benchmarks.increments import EventFeed
from benchmarks.measure import PEER_PYTHON, ROOT, Kindred, Timing, measure_command, print_timing, time_run

DATA = Path(os.environ.get("KINDRED_TEST_DATA", ROOT / "benchmarks/data"))
TOP_PICKS = ("--select", "+tag:top_picks")
PEERS = ["popularity", "als", "cosine", "tfidf", "bm25"]
REPEAT_PEERS = ["user_frequency", "tifu_knn"]
# The rule of kindred_evaluation's holdout_share.
IS_HELD_OUT = """5 * row_number() over (partition by user_id order by md5(user_id || ':' || item_id))
    <= count(*) over (partition by user_id)"""


@dataclass(frozen=True)
class Split:
    """`query` returns the events with `is_test`. Task `all` counts every held-out item, and `new` the unseen ones."""

    query: str
    task: str = "new"
    event_settings: dict[str, Any] = field(default_factory=dict)


def select_last_days(day_count: int, source: str, columns: str = "user_id, item_id, event_time") -> str:
    is_test = f"event_time > max(event_time) over () - interval {day_count} day"
    return f"select distinct {columns}, {is_test} as is_test from {source}"


RETAIL = select_last_days(30, f"'{DATA}/online_retail.parquet' where event_type = 'purchase' and user_id is not null")
SPLITS = {
    "retail_all": Split(RETAIL, "all"),
    "retail_new": Split(RETAIL),
    "tafeng": Split(select_last_days(1, f"'{DATA}/tafeng.parquet'"), "all"),
    "tmall": Split(
        select_last_days(
            30, f"'{DATA}/tmall.parquet'", "user_id, item_id, event_time, event_type, event_type = 'buy' as is_target"
        ),
        "all",
        {"event_type": "event_type", "target_events": ["buy"]},
    ),
    "gowalla": Split(f"select user_id, item_id, split = 'test' as is_test from '{DATA}/gowalla.parquet'"),
    "movielens": Split(f"""
        select userId as user_id, movieId as item_id, make_timestamp(timestamp * 1000000) as event_time,
            {IS_HELD_OUT} as is_test
        from '{DATA}/movielens_small/ratings.csv'"""),
    "lastfm": Split(f"select user_id, item_id, {IS_HELD_OUT} as is_test from '{DATA}/lastfm_plays.parquet'"),
}


def write_split(name: str, directory: Path) -> dict[str, Any]:
    """Write train.parquet, test.parquet and relevant.parquet, the pairs that count. Return kindred_events."""
    split = SPLITS[name]
    directory.mkdir(exist_ok=True)
    for part, condition in {"train": "not is_test", "test": "is_test"}.items():
        duckdb.execute(f"copy (from ({split.query}) where {condition}) to '{directory}/{part}.parquet'")
    duckdb.execute(f"""
        copy (
            select distinct user_id::text as user_id, item_id::text as item_id
            from '{directory}/test.parquet'
            semi join '{directory}/train.parquet' as known_users using (user_id)
            {f"anti join '{directory}/train.parquet' as seen using (user_id, item_id)" if split.task == "new" else ""}
            {"where is_target" if "is_target" in split.query else ""}
        ) to '{directory}/relevant.parquet'""")
    time_column = {"event_time": "event_time"} if "event_time" in split.query else {}
    return {"from": f"{directory}/train.parquet"} | time_column | split.event_settings


def build_metrics_sql(lists: str, directory: Path) -> str:
    """SQL for the Recall@20 and NDCG@20 of `lists`, independent of Kindred's evaluation."""
    return f"""
        select avg(recall), avg(gain / list_sum([1 / log2(i + 2) for i in range(least(relevant_count, 20))]))
        from (
            select
                count(*) as relevant_count,
                count(rank) / relevant_count as recall,
                coalesce(sum(1 / log2(rank + 1)), 0) as gain
            from '{directory}/relevant.parquet' left join (from {lists} where rank <= 20) using (user_id, item_id)
            group by user_id
        )"""


def run_peer(model: str, events_path: str, directory: Path, *flags: str, timeout: float = 86400) -> Timing:
    command = [PEER_PYTHON, "-m", "benchmarks.picks_peers", model, events_path, directory / f"{model}.parquet", *flags]
    return measure_command(command, directory / "peer.log", {"OPENBLAS_NUM_THREADS": "1"}, timeout)


def print_quality(name: str, recall: float, ndcg: float) -> None:
    print(f"    {name:<40}{recall:.4f}  {ndcg:.4f}", flush=True)


def benchmark_quality(options: Namespace, directory: Path) -> None:
    """Recall@20 and NDCG@20 of top_picks, the baselines and the peers on public data, and Kindred's own evaluation."""
    for name in options.data or SPLITS:
        print(f"  {name}")
        split_directory, task = directory / name, SPLITS[name].task
        events = write_split(name, split_directory)
        kindred = Kindred(split_directory, events=events, top_picks={"exclude": "none" if task == "all" else "seen"})
        kindred.dbt("run", *TOP_PICKS)
        [(is_learned,)] = kindred.query("select bool_or(is_learned) from ranker_weights where ranker = 'top_picks'")
        metrics_sql = build_metrics_sql("top_picks", split_directory)
        print_quality(f"top_picks, {'learned' if is_learned else 'built-in'} weights", *kindred.query(metrics_sql)[0])

        for model in options.peers or PEERS + (REPEAT_PEERS if task == "all" else []):
            run_peer(model, events["from"], split_directory, *(["--repeats"] if task == "all" else []))
            lists = f"'{split_directory}/{model}.parquet'"
            print_quality(model, *kindred.query(build_metrics_sql(lists, split_directory))[0])

        kindred.settings["evaluation"] = {"test": events | {"from": f"{split_directory}/test.parquet"}}
        if name == "lastfm":
            kindred.settings |= {"friends": f"{DATA}/lastfm_friends.parquet", "clusters": {}}
        kindred.dbt("run", "--select", "+tag:evaluation")
        results = f"select method, recall, ndcg from evaluation_results where task = '{task}' order by ndcg desc"
        for method, recall, ndcg in kindred.query(results):
            print_quality(f"evaluation_results: {method}", recall, ndcg)


def benchmark_checkpoint(options: Namespace, directory: Path) -> None:
    """Last.fm's clusters when item2vec continues from a checkpoint that lacked 40% of the users, and retrained."""
    events = write_split("lastfm", directory)
    early, train = directory / "early.parquet", Path(events["from"])
    duckdb.execute(f"copy (from '{train}' where user_id % 5 < 3) to '{early}'")
    kindred = Kindred(directory, events=str(early), clusters={})
    kindred.dbt("run", "--select", "+tag:clusters")
    train.replace(early)
    for name, flags in {"continued": [], "retrained": ["--full-refresh"]}.items():
        kindred.dbt("run", "--select", "+tag:clusters", *flags)
        print_quality(name, *kindred.query(build_metrics_sql("cluster_recommendations", directory))[0])


def benchmark_picks_vs_als(options: Namespace, directory: Path) -> None:
    """top_picks on --events: a first run against implicit's ALS (stopped at twice that), an hour, and nothing new."""
    # Move the log's end to noon, so that its last hour lies within one period of refresh_hours.
    events_path = f"{directory}/events.parquet"
    offset = "date_trunc('day', max(event_time)) + interval 12 hour - max(event_time)"
    duckdb.execute(f"""
        copy (
            select * replace (event_time + (select {offset} from '{options.events}') as event_time)
            from '{options.events}'
        ) to '{events_path}'""")
    feed = EventFeed(events_path, directory / "events")
    kindred = Kindred(directory, events=feed.source | {"loaded_at": "event_time"})
    first = time_run(kindred, "Kindred, first run", *TOP_PICKS)
    feed.append_hour()
    hour = time_run(kindred, "Kindred, one hour", *TOP_PICKS)
    unchanged = time_run(kindred, "Kindred, nothing new", *TOP_PICKS)
    print(
        f"  above nothing new, the hour costs {(hour.seconds - unchanged.seconds) / first.seconds:.0%} of a first run"
    )
    als = print_timing("implicit ALS, 64 factors", run_peer("als", events_path, directory, timeout=2 * first.seconds))
    print(f"  a first run is {'' if als.finished else 'over '}{als.seconds / first.seconds:.2f} times as fast as ALS")


def benchmark_picks_vs_items(options: Namespace, directory: Path) -> None:
    """Building top_picks, against building item-based filtering."""
    seconds = {}
    for module in ["top_picks", "item_cf"]:
        kindred = Kindred(directory / module, events={"from": options.events, "event_time": "event_time"})
        seconds[module] = print_timing(
            module, kindred.dbt("run", "--select", f"+tag:{module}"), kindred.format_slowest_models()
        ).seconds
        kindred.database.unlink()
    print(f"  top_picks takes {seconds['top_picks'] / seconds['item_cf']:.2f} times as long")


def benchmark_clusters(options: Namespace, directory: Path) -> None:
    """The first run of the clusters module on --events, and its quality on Last.fm."""
    kindred = Kindred(directory / "timed", events=options.events, clusters={})
    print_timing("clusters", kindred.dbt("run", "--select", "+tag:clusters"), kindred.format_slowest_models())
    for seed in range(3):
        kindred = Kindred(directory / str(seed), events=write_split("lastfm", directory), clusters={"seed": seed})
        kindred.dbt("run", "--select", "+tag:clusters")
        print_quality(f"seed {seed}", *kindred.query(build_metrics_sql("cluster_recommendations", directory))[0])
