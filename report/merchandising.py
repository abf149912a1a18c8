"""The merchandiser's page: each slot's list by title, for sample items and users."""

from typing import Any

from report.sections import Section, Tables

LIST_LENGTH = 8
SAMPLE_SIZE = 10
# For each heading: the table, its entry column, and a SQL expression for the note under an entry.
ITEM_SLOTS = {
    "Similar items": (
        "similar_items",
        "similar_item_id",
        """case when method = 'behavior' then shared_user_count || ' shared users'
            when score > 0 then 'similar text' else 'popular' end""",
    ),
    "Bought together": ("bought_together", "paired_item_id", "basket_count || ' baskets, lift ' || round(lift, 1)"),
}
USER_SLOTS = {
    "Top picks": (
        "top_picks",
        "item_id",
        "coalesce('because of ' || (select name from {liked_items} where item_id = because_of), method)",
    ),
    "Buy again": ("buy_again", "item_id", "'last on ' || last_event_time::date"),
}


def fetch_lists(tables: Tables, slots: dict[str, tuple[str, str, str]], owner: str, sample: str) -> dict[str, Any]:
    """The entries of each slot, for each row (id, name) of the query `sample`, in the order of its `position`."""
    owners: dict[str, Any] = {}
    for heading, (table, entry, note) in slots.items():
        rows = tables.fetch_rows(f"""
            select sample.id, sample.name, coalesce(title, {entry}), {note}
            from {{{table}}} join ({sample}) as sample on {owner} = sample.id
            where rank <= {LIST_LENGTH} order by sample.position, rank""")
        for owner_id, name, *values in rows:
            lists = owners.setdefault(owner_id, {"name": name, "lists": {}})["lists"]
            lists.setdefault(heading, []).append(values)
    return owners


def build_merchandising(tables: Tables) -> Section:
    titles = "join {catalog} using (item_key)" if "catalog" in tables.names else "cross join (select null as title)"
    # The best sellers, a random sample, and the items with the least history, whose lists differ the most.
    item_sample = f"""
        select
            item_id as id,
            coalesce(title::text, item_id) as name,
            row_number() over (order by likes desc nulls last, md5(item_id)) as position
        from {{item_ids}} {titles} left join (select item_key, likes from {{liked_items}}) using (item_key)
        qualify {SAMPLE_SIZE} >= least(
            position, count(*) over () + 1 - position, row_number() over (order by md5(item_id))
        )"""
    user_sample = f"""
        select user_id as id, user_id as name, md5(user_id) as position from {{user_ids}}
        where user_id in (select user_id from {{{"top_picks" if "top_picks" in tables.names else "buy_again"}}})
        order by position limit {SAMPLE_SIZE}"""
    trending: dict[str | None, list[list[str]]] = {}
    for category, *values in tables.fetch_rows(f"""
        select category, coalesce(title, item_id),
            recent_count || ' buyers, ' || round(expected_count, 1) || ' expected'
        from {{trending_items}} where rank <= {LIST_LENGTH}
        qualify dense_rank() over (order by category nulls first) <= {SAMPLE_SIZE}
        order by category nulls first, rank"""):
        trending.setdefault(category, []).append(values)
    section = {
        "by_item": fetch_lists(tables, ITEM_SLOTS, "item_id", item_sample),
        "by_user": fetch_lists(tables, USER_SLOTS, "user_id", user_sample),
        "trending": trending,
    }
    return section if any(section.values()) else None
