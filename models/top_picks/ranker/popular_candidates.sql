{%- set picks = get_config('top_picks') %}
{%- set length = [picks.recommendations, 30] | max %}
{%- set has_catalog = is_input_configured('items') %}
{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(tags='top_picks', meta={
    'fixed_join_order': true,
    'key': 'user_key',
    'stale_keys': ['graph_candidates', 'int_stale_popular_users'] if has_catalog else ['graph_candidates'],
    'compare': has_catalog,
    'rebuild_on': ['ranker_snapshots', 'ranker_labels', 'item_features'],
    'filtered': ['users', 'full_graph_lists'],
    'temp_tables': ['skipped_items'],
}) }}

{%- if has_catalog %}
-- depends_on: {{ ref('kindred', 'int_stale_popular_users') }}
{%- endif %}
-- The pinned items, and enough popular ones to fill the list of each recipient and each labelled user.
with users as (
    select 0 as snapshot, user_key from {{ ref('kindred', 'recipients' if is_input_configured('recipients') else 'user_counts') }}
    union all
    select distinct snapshot, user_key from {{ ref('kindred', 'ranker_labels') }}
),

ranking as (
    select *, case when is_capped then {{ picks.max_per_category or length }} else {{ length }} end as quota
    from {{ ref('kindred', 'int_popular_pools') }}
),

pools as (
    select snapshot, pool, max(quota) as quota, count(*) as item_count, count(*) over (partition by snapshot) as pool_count
    from ranking
    group by snapshot, pool
),

excluded_items as (
    select excluded.snapshot, excluded.user_key, ranking.pool, ranking.rank, ranking.quota
    from {{ ref('kindred', 'int_excluded_candidates') }} as excluded
    inner join ranking on excluded.snapshot = ranking.snapshot and excluded.item_key = ranking.item_key
),

excluded_counts as (
    select snapshot, user_key, pool, count(*) as item_count from excluded_items group by snapshot, user_key, pool
),

-- A user with n excluded items in a pool needs it down to quota + n at most, so those ranked lower are irrelevant.
skipped_items as (
    select excluded_items.snapshot, excluded_items.user_key, excluded_items.pool, excluded_items.rank
    from excluded_items
    inner join excluded_counts using (snapshot, user_key, pool)
    where excluded_items.rank <= excluded_items.quota + excluded_counts.item_count
),

-- A user whose list the item graph fills gets three popular candidates for every ten of the graph's.
full_graph_lists as (
    select graph.snapshot, graph.user_key, cast(ceil(3 * sizes.candidate_count / 10e0) as int) as quota
    from {{ ref('kindred', 'graph_candidates') }} as graph
    cross join {{ ref('kindred', 'int_candidate_count') }} as sizes
    where graph.rank = {{ picks.recommendations }} and {{ picks.max_per_category is none }}
),

{%- if has_pinned_items() %}
pinned_items as (
    select snapshot, item_key from {{ ref('kindred', 'int_candidate_items') }} where pinned_rank is not null
),

excluded_pins as (
    select excluded.* from {{ ref('kindred', 'int_excluded_candidates') }} as excluded semi join pinned_items using (snapshot, item_key)
),
{%- endif %}

-- Each pool whose first item is skipped may be exhausted, so the user gets one more pool.
user_pools as (
    select users.snapshot, users.user_key, {{ unnest_range('least(' ~ length ~ ' + coalesce(skipped.pool_count, 0), sizes.pool_count)') }} as pool
    from users
    inner join (select distinct snapshot, pool_count from pools) as sizes on users.snapshot = sizes.snapshot
    left join (select snapshot, user_key, count(*) as pool_count from skipped_items where rank = 1 group by snapshot, user_key) as skipped
        on users.snapshot = skipped.snapshot and users.user_key = skipped.user_key
),

user_ranks as (
    select
        user_pools.snapshot,
        user_pools.user_key,
        user_pools.pool,
        {{ unnest_range('least(least(pools.quota, full_graph_lists.quota) + coalesce(skipped.item_count, 0), pools.item_count)') }} as rank
    from user_pools
    inner join pools on user_pools.snapshot = pools.snapshot and user_pools.pool = pools.pool
    left join full_graph_lists on user_pools.snapshot = full_graph_lists.snapshot and user_pools.user_key = full_graph_lists.user_key
    left join (select snapshot, user_key, pool, count(*) as item_count from skipped_items group by snapshot, user_key, pool) as skipped
        on user_pools.snapshot = skipped.snapshot and user_pools.user_key = skipped.user_key and user_pools.pool = skipped.pool
)

select snapshot, user_ranks.user_key, ranking.item_key
from user_ranks
inner join ranking using (snapshot, pool, rank)
anti join skipped_items using (snapshot, user_key, pool, rank)
{%- if has_pinned_items() %}
union all
select snapshot, users.user_key, pinned_items.item_key
from users
inner join pinned_items using (snapshot)
anti join excluded_pins using (snapshot, user_key, item_key)
{%- endif %}
