"""The tables for a shop's slots: their quality on public data, and their cost."""

import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import duckdb

from benchmarks.measure import ROOT, Kindred, measure_command, print_timing

DATA = Path(os.environ.get("KINDRED_TEST_DATA", ROOT / "benchmarks/data"))
PURCHASES = f"(from '{DATA}/online_retail.parquet' where event_type = 'purchase')"
CUSTOMER_PURCHASES = f"(from {PURCHASES} where user_id is not null)"
HOLDOUT_START = f"(select max(event_time) - interval 30 day from {CUSTOMER_PURCHASES})"
DEFAULT_MODULES = ["similar_items", "buy_again", "trending"]

# The expected result of showing one random known item of each held-out basket.
BASKET_COMPLETION = """
    with lines as (
        select *, count(*) over (partition by invoice_no) as basket_size
        from (select distinct invoice_no, item_id from test where item_id in (select item_id from train))
        qualify basket_size > 1
    )
    select sum(1 / least(10, lines.basket_size - 1) / lines.basket_size)
        / (select count(distinct invoice_no) from lines)
    from lines
    join ({lists}) as lists(item_id, paired_item_id, rank) using (item_id)
    join lines as others on lines.invoice_no = others.invoice_no and lists.paired_item_id = others.item_id
    where rank <= 10"""
PLAIN_COUNTS = """
    with lines as materialized (select distinct {basket} as basket_id, item_id from {events})
    select a.item_id, b.item_id as paired_item_id,
        row_number() over (partition by a.item_id order by count(*) desc, b.item_id) as rank
    from lines as a join lines as b on a.basket_id = b.basket_id and a.item_id != b.item_id
    group by a.item_id, b.item_id
    qualify rank <= 20"""
AUDIENCE_RECALL = """
    with known as (select distinct item_id, user_id from train where {new_only}),
    buyers as (
        select distinct item_id, user_id from test anti join known using (item_id, user_id)
        where user_id in (select user_id from train) and item_id in (select item_id from train)
    ),
    shown as (
        select item_id, user_id, true as is_shown from ({lists}) anti join known using (item_id, user_id)
        qualify row_number() over (partition by item_id order by rank) <= 100
    )
    select avg(recall) from (
        select count(is_shown) / count(*) as recall
        from buyers left join shown using (item_id, user_id) group by item_id
    )"""
MOST_ACTIVE = """
    from (select distinct item_id from train), (
        select user_id, row_number() over (order by count(*) desc, user_id) as rank
        from train where user_id is not null group by user_id qualify rank <= 1000
    )"""


def write_events(query: str, directory: Path, **columns: str) -> dict[str, Any]:
    """Write the rows of `query`, and return kindred_events for them."""
    directory.mkdir(parents=True, exist_ok=True)
    duckdb.execute(f"copy ({query}) to '{directory}/events.parquet'")
    return {"from": f"{directory}/events.parquet", "event_time": "event_time", **columns}


def query_holdout(kindred: Kindred, query: str) -> float:
    """The value of `query`, in which `train` is the input of `kindred` and `test` is Online Retail's last 30 days."""
    views = f"""
        create temp view train as from '{kindred.settings["events"]["from"]}';
        create temp view test as from {CUSTOMER_PURCHASES} where event_time > {HOLDOUT_START};"""
    return float(kindred.query(views + query)[0][0])


def benchmark_shop_holdout(options: Namespace, directory: Path) -> None:
    """bought_together and item_audiences against their baselines, on the last 30 days of Online Retail."""
    for name, source in {"with guests": PURCHASES, "customers": CUSTOMER_PURCHASES}.items():
        events = write_events(f"from {source} where event_time <= {HOLDOUT_START}", directory, basket_id="invoice_no")
        kindred = Kindred(directory, events=events, audiences={"enabled": True})
        kindred.run_from_scratch("--select", "+bought_together", "+item_audiences")
        for method, lists in {
            "plain counts": PLAIN_COUNTS.format(basket="invoice_no", events="train"),
            "bought_together": "select item_id, paired_item_id, rank from bought_together",
        }.items():
            completion = query_holdout(kindred, BASKET_COMPLETION.format(lists=lists))
            print(f"  basket completion, {name}, {method}: {completion:.4f}", flush=True)
    for method, lists in {"most active customers": MOST_ACTIVE, "item_audiences": "from item_audiences"}.items():
        recalls = [query_holdout(kindred, AUDIENCE_RECALL.format(lists=lists, new_only=flag)) for flag in (False, True)]
        print(f"  recall@100 of {method}: {recalls[0]:.4f} of all buyers, {recalls[1]:.4f} of first-time buyers")


def benchmark_buy_again(options: Namespace, directory: Path) -> None:
    """NDCG@20 of buy_again in the task `repeat`, on Online Retail and Ta-Feng."""
    for name, source, days in [("online_retail", CUSTOMER_PURCHASES, 30), ("tafeng", f"'{DATA}/tafeng.parquet'", 1)]:
        query = f"select max(event_time) - interval {days} day from {source}"
        ((holdout_start,),) = duckdb.execute(query).fetchall()
        kindred = Kindred(
            directory / name,
            events=write_events(f"from {source}", directory / name),
            evaluation={"holdout_after": str(holdout_start)},
            user_cf={"enabled": False},
            item_cf={"enabled": False},
            top_picks={"enabled": False},
        )
        kindred.dbt("run", "--select", "+evaluation_results")
        query = "select method, ndcg, ndcg_gain_low, ndcg_gain_high from evaluation_results where task = 'repeat'"
        for method, ndcg, low, high in sorted(kindred.query(query)):
            print(f"  {name}, {method}: {ndcg:.4f}, gain {low:+.4f} to {high:+.4f}", flush=True)


def benchmark_new_items(options: Namespace, directory: Path) -> None:
    """Without the events of 5% of Online Retail's items, how many of their behavioral neighbors does content find?"""
    items = {"from": f"{DATA}/online_retail_products.csv", "title": "title"}
    is_hidden = f"md5_number(item_id || ':{options.seed}') % 20 = 0"
    for name, condition in {"all": "true", "hidden": f"not {is_hidden}"}.items():
        events = write_events(f"from {CUSTOMER_PURCHASES} where {condition}", directory / name)
        kindred = Kindred(directory / name, events=events, items=items)
        kindred.dbt("run", "--select", "+similar_items", "+popular_items")
    setup = f"""
        attach '{directory}/all/kindred.duckdb' as complete (read_only);
        create temp view expected as from complete.similar_items where method = 'behavior' and {is_hidden};
        create temp view titles as from '{items["from"]}';"""
    for method, lists in {
        "content": "similar_items where method = 'content'",
        "popular items": "(select item_id as similar_item_id from popular_items where rank <= 20), titles",
    }.items():
        query = f"""
            select count(lists.item_id) / count(*), count(distinct expected.item_id)
            from expected left join (from {lists}) as lists using (item_id, similar_item_id)"""
        ((recall, item_count),) = kindred.query(setup + query)
        print(f"  {method}: {recall:.4f} of the 20 behavioral neighbors of {item_count} items")
    samples = f"""
        select titles.title, string_agg(lists.title, ' | ' order by rank)
        from similar_items as lists join titles using (item_id)
        where rank <= 4 and {is_hidden} group by item_id, titles.title order by md5(item_id) limit 10"""
    for title, similar_titles in kindred.query(setup + samples):
        print(f"  {title}: {similar_titles}")


def benchmark_baskets(options: Namespace, directory: Path) -> None:
    """bought_together against the plain self-join. Each user's events form baskets of 20 lines on average, or fewer."""
    basket = "user_id || '-' || hash(item_id) % (count(*) over (partition by user_id) // 20 + 1)"
    query = f"""
        select user_id, item_id, basket_id, min(event_time) over (partition by basket_id) as event_time
        from (select *, {basket} as basket_id from '{options.events}')"""
    kindred = Kindred(directory, events=write_events(query, directory, basket_id="basket_id"))
    path = f"'{directory}/events.parquet'"
    sizes = f"select sum(size), avg(size), max(size) from (select count(*) as size from {path} group by basket_id)"
    print("  {:,} lines; a basket has {:.1f} on average and {} at most".format(*duckdb.execute(sizes).fetchall()[0]))

    print_timing("intake, not compared", kindred.dbt("run", "--select", "+event_history"))
    timing = print_timing("bought_together", kindred.dbt("run", "--select", "bought_together"))
    print(f"  of which {kindred.get_model_seconds()['bought_together']:.1f} s in the model", flush=True)
    statement = "create table pairs as " + PLAIN_COUNTS.format(basket="basket_id", events=path)
    script = "import duckdb, sys; duckdb.connect(sys.argv[1]).execute(sys.argv[2])"
    command = [sys.executable, "-c", script, directory / "plain.duckdb", statement]
    plain = print_timing("plain self-join", measure_command(command, directory / "out", timeout=2.5 * timing.seconds))
    print(f"  ratio: {'' if plain.finished else 'over '}{plain.seconds / timing.seconds:.1f}")


def benchmark_shop_cost(options: Namespace, directory: Path) -> None:
    """What similar_items, buy_again and trending_items add to a default run."""
    kindred = Kindred(directory, events={"from": options.events, "event_time": "event_time"})
    timing = print_timing("default run", kindred.dbt("run"), kindred.format_slowest_models())
    seconds = {name: value for name, value in kindred.get_module_seconds().items() if name in DEFAULT_MODULES}
    added = sum(seconds.values())
    print("  " + ", ".join(f"{name} {value:.1f} s" for name, value in seconds.items()))
    print(f"  they add {added / (timing.seconds - added):.0%}")
