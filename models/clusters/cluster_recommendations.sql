{%- set length = get_config('clusters').recommendations %}
{{ enable_if(is_module_enabled('clusters')) }}
{{ config(schema=none, tags='clusters', meta={'ids': {'user': 'user_ids', 'item': 'item_ids'}}) }}

with members as (
    select user_key, cluster_id from {{ get_state_relation('user_clusters') }}
),

excluded_counts as (
    select user_key, count(*) as excluded_count
    from {{ ref('kindred', 'int_seen_or_excluded_pairs') }}
    group by user_key
),

cluster_sizes as (
    select
        members.cluster_id,
        cast(count(*) as double) as member_count,
        coalesce(max(excluded_counts.excluded_count), 0) as max_excluded_count
    from members
    left join excluded_counts on members.user_key = excluded_counts.user_key
    group by members.cluster_id
),

like_counts as (
    select
        members.cluster_id,
        history.item_key,
        count(*) as like_count,
        row_number() over (partition by members.cluster_id order by count(*) desc, items.item_id asc) as rank
    from {{ ref('kindred', 'history') }} as history
    inner join members on history.user_key = members.user_key
    inner join {{ ref('kindred', 'int_available_items') }} as items on history.item_key = items.item_key
    where history.is_liked
    group by members.cluster_id, history.item_key, items.item_id
),

-- The share of each cluster that likes each item, down to the lowest rank that a member's filters can reach.
like_shares as (
    select like_counts.cluster_id, like_counts.item_key, like_counts.like_count / cluster_sizes.member_count as share
    from like_counts
    inner join cluster_sizes on like_counts.cluster_id = cluster_sizes.cluster_id
    where like_counts.rank <= {{ length }} + cluster_sizes.max_excluded_count
),

memberships as (
    select user_key, cluster_id, 1 as weight
    from members
    where {{ is_recipient('user_key') }}
)

select
    row_key as user_key,
    candidate_key as item_key,
    rank,
    score
from {{ top_k_scored(
    'sum', length, weights='memberships', lists='like_shares', is_weighted=true,
    candidates=ref('kindred', 'int_available_items'), excluded=ref('kindred', 'int_seen_or_excluded_pairs')
) }} as top_k
