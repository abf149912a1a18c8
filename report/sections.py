"""What each section of the page shows. A section is None when its module has built nothing."""

from bisect import bisect_right
from itertools import groupby
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection

from report import charts

Section = dict[str, Any] | None

LISTS = {
    "top_picks": "top_picks",
    "user_cf": "recommendations",
    "item_cf": "item_based_recommendations",
    "friend_cf": "friend_recommendations",
    "clusters": "cluster_recommendations",
}
MAX_JOIN_PAIRS = 10**9
MAX_LABELS = 30


class Tables:
    """Kindred's tables in one database. A query names them in braces: `{top_picks}`."""

    def __init__(self, connection: DuckDBPyConnection, schema: str, prefix: str) -> None:
        self.connection = connection
        # An output and its stored rows have one name, so outputs come last and take precedence.
        relations = connection.execute(
            """
            select table_name, printf('"%s"."%s"', table_schema, table_name) from information_schema.tables
            where table_schema in ($1, $1 || '_state') and starts_with(table_name, $2) order by table_schema desc
            """,
            [schema, prefix],
        ).fetchall()
        self.names = {name.removeprefix(prefix): relation for name, relation in relations}
        titles = "left join {catalog} using (item_key)" if "catalog" in self.names else ", (select null::text as title)"
        if "history" in self.names:
            self.names["liked_items"] = f"""(
                select item_key, item_id, coalesce(title, item_id) as name, likes
                from (select item_key, countif(is_liked)::bigint as likes from {{history}} group by item_key)
                join {{item_ids}} using (item_key) {titles}
            )""".format_map(self.names)

    def fetch_rows(self, sql: str) -> list[tuple[Any, ...]]:
        """No rows if a table is missing."""
        try:
            query = sql.format_map(self.names)
        except KeyError:
            return []
        return list(self.connection.execute(query).fetchall())


def build_quality(tables: Tables) -> Section:
    rows = tables.fetch_rows("""
        select method, recall, precision, ndcg, map, hit_rate, coverage, k, users
        from {recommender_metrics} order by recall desc, method""")
    if not rows:
        return None
    k, users = rows[0][-2:]
    chart = charts.plot_bars([row[:2] for row in rows], f"Recall@{k}", "{:.3f}")
    return {"chart": chart, "rows": [row[:-2] for row in rows], "k": k, "users": users}


def build_coverage(tables: Tables) -> Section:
    counts = {}
    for method, table in LISTS.items():
        shown = tables.fetch_rows(f"""
            select coalesce(shown, 0) from {{liked_items}}
            left join (select item_id, count(*) as shown from {{{table}}} where rank <= 10 group by item_id)
                using (item_id)
            order by likes desc, item_id""")
        if any(count for (count,) in shown):
            counts[method] = [count for (count,) in shown]
    if not counts:
        return None
    coverage = sorted(((method, np.mean(np.sign(shown))) for method, shown in counts.items()), key=lambda row: -row[1])
    likes = [count for (count,) in tables.fetch_rows("select likes from {liked_items} order by likes desc")]
    return {
        "chart": charts.plot_bars(coverage, "Share of items in anyone's first ten", "{:.0%}"),
        "skew": charts.plot_skew({"likes": likes, **counts}),
    }


def build_hot_items(tables: Tables) -> Section:
    items = tables.fetch_rows("select name, likes from {liked_items} where likes > 0 order by likes desc, item_id")
    if not items:
        return None
    user_counts = np.array([likes for _, likes in items], float)

    def count_pairs(cap: int) -> int:
        return int((np.minimum(user_counts, cap) ** 2).sum())

    max_user_count = items[0][1]
    cap = bisect_right(range(1, max_user_count + 1), MAX_JOIN_PAIRS, key=count_pairs)
    return {
        "chart": charts.plot_bars(items[:10], "Users who like it", "{:,.0f}"),
        "pairs": count_pairs(max_user_count),
        "cap": cap if cap < max_user_count else None,
        "capped_items": int((user_counts > cap).sum()),
    }


def build_runs(tables: Tables) -> Section:
    rows = tables.fetch_rows("""
        select strftime(started_at, '%Y-%m-%d %H:%M'), status, seconds, rows_read, rows_rejected, users_changed
        from {run_log} order by started_at desc limit 100""")
    return (
        {"chart": charts.plot_run_times([(row[2], row[1]) for row in rows[::-1]]), "rows": rows[:6]} if rows else None
    )


def build_samples(tables: Tables) -> Section:
    rows = tables.fetch_rows("""
        select picks.user_id, coalesce(picks.title, picks.item_id), reasons.name
        from {top_picks} as picks
        left join {liked_items} as reasons on picks.because_of = reasons.item_id
        where picks.rank <= 5
            and picks.user_id in (select user_id from {top_picks} where rank = 1 order by md5(user_id) limit 4)
        order by picks.user_id, picks.rank""")
    return {user: [row[1:] for row in picks] for user, picks in groupby(rows, key=lambda row: row[0])} or None


def build_bayes(tables: Tables) -> Section:
    cells = tables.fetch_rows(f"""
        with shown as (
            select label from {{bayes_confusion}} group by label order by sum(documents) desc limit {MAX_LABELS}
        )
        select
            case when label in (from shown) then label else '(other)' end,
            case when predicted_label in (from shown) then predicted_label
                when predicted_label is null then '(none)' else '(other)' end,
            documents,
            label = predicted_label,
            source
        from {{bayes_confusion}}""")
    if not cells:
        return None
    documents = sum(cell[2] for cell in cells)
    accuracy = sum(cell[2] for cell in cells if cell[3]) / documents
    deciles = tables.fetch_rows("""
        select weighted_avg(mean_probability, documents), weighted_avg(accuracy, documents), sum(documents)
        from {bayes_reliability} group by round(threshold * 100)::int // 10 order by 1""")
    thresholds = tables.fetch_rows(
        "select threshold, routed_share, routed_accuracy from {bayes_reliability} order by 1"
    )
    return {
        "confusion": charts.plot_confusion([cell[:3] for cell in cells]),
        "reliability": deciles and charts.plot_reliability(deciles),
        "routing": thresholds and charts.plot_routing(thresholds),
        "documents": documents,
        "accuracy": accuracy,
        "is_held_out": cells[0][4] == "held_out",
    }
