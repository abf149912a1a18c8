{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(tags='top_picks', meta={'fixed_join_order': true, 'ignore_changes': ['event_history', 'user_ids'], 'temp_tables': ['user_sizes']}) }}

-- The users whose likes count in each snapshot's item-level tables: all but the crawlers.
with user_sizes as (
    select snapshot, user_key, cast(count(*) as int) as like_count
    from {{ ref('kindred', 'int_snapshot_interactions') }}
    where is_liked
    group by snapshot, user_key
),

percentiles as (
    select snapshot, percentile_disc(0.9) within group (order by like_count) as like_count from user_sizes group by snapshot
),

totals as (
    select snapshot, count(distinct item_key) as item_count
    from {{ ref('kindred', 'int_snapshot_events') }}
    where is_before_cutoff
    group by snapshot
)

-- A crawler likes a tenth of all items, or over 1,000, and four times as many as the user at the 90th percentile.
select user_sizes.*
from user_sizes
inner join percentiles on user_sizes.snapshot = percentiles.snapshot
inner join totals on user_sizes.snapshot = totals.snapshot
where user_sizes.like_count <= greatest(4 * percentiles.like_count, least(totals.item_count / 10, 1000), 20)
