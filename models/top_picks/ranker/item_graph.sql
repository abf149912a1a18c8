{%- set picks = get_config('top_picks') %}
{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(tags='top_picks', meta={
    'fixed_join_order': true,
    'ignore_changes': ['event_history', 'user_ids', 'item_ids'],
    'temp_tables': ['all_likes', 'sample_exclusions', 'items', 'links'],
    'streamed': ['corrected_links'],
    'hooks': {'links': 'log_missing_low_rank_term'},
}) }}

-- Links cost the square of a user's likes. In a large log, a user with n likes counts with a probability of like_limit / n.
with limits as (
    select greatest(100, 2e9 / sum(like_count)) as like_limit from {{ ref('kindred', 'ranker_users') }} where snapshot = 0
),

users as (
    select users.*
    from {{ ref('kindred', 'ranker_users') }} as users
    inner join {{ ref('kindred', 'user_ids') }} as user_ids on users.user_key = user_ids.user_key
    cross join limits
    where {{ is_sampled_user('user_ids.user_id', 'limits.like_limit / least(users.like_count, ' ~ picks.max_items_per_user ~ ')') }}
),

all_likes as (
    select snapshot, user_key, interactions.item_key, users.like_count as user_like_count
    from {{ ref('kindred', 'int_snapshot_interactions') }} as interactions
    inner join users using (snapshot, user_key)
    where interactions.is_liked
),

heavy_user_likes as (
    select * from all_likes where user_like_count > {{ picks.max_items_per_user }}
),

sample_exclusions as (
    {{ select_likes_beyond_sample(
        'heavy_user_likes', 'user_key', picks.max_items_per_user, ref('kindred', 'user_ids'), ref('kindred', 'item_ids'), group_key='snapshot'
    ) }}
),

-- A user with many likes says little about any one pair. Weights in steps of 1/1024 add up exactly.
likes as (
    select
        {{ encode_node('item_key', 'snapshot') }} as item_node,
        {{ encode_node('user_key', 'snapshot') }} as user_node,
        floor(1024 / sqrt(sqrt(least(all_likes.user_like_count, {{ picks.max_items_per_user }})))) / 1024e0 as weight
    from all_likes
    anti join sample_exclusions using (snapshot, user_key, item_key)
),

items as (
    select totals.*, {{ decode_node_snapshot('totals.item_node') }} as snapshot, item_ids.item_key, item_ids.item_id
    from (select item_node, count(*) as user_count, cast(sum(floor(1 / (weight * weight))) as double) as reach from likes group by item_node) as totals
    inner join {{ ref('kindred', 'item_ids') }} as item_ids on {{ decode_node_key('totals.item_node') }} = item_ids.item_key
),

-- Lists get shorter as the data grows, which bounds both this table and the work of scoring with it.
sizes as (
    select
        coalesce({{ picks.neighbors or 'null' }}, greatest(least(300, floor(1e7 / totals.item_count), floor(1e9 / totals.like_count)), 25)) as neighbor_count,
        5e6 / totals.like_count as low_rank_user_share,
        1000 * totals.like_count < totals.item_count * snapshots.user_count as is_sparse
    from (
        select count(*) + 1 as item_count, coalesce(sum(user_count), 0) + 1 as like_count
        from {{ ref('kindred', 'item_features') }}
        where snapshot = 0 and user_count > 0
    ) as totals
    inner join {{ ref('kindred', 'ranker_snapshots') }} as snapshots on snapshots.snapshot = 0
),

thresholds as (
    select item_node, user_count, 0 as threshold from items
),

item_norms as (
    select item_node, item_id, user_count from items
),

-- Two items are linked by their weighted shared users, over the square root of both user counts.
links as (
    select row_key as item_node, candidate_key as neighbor_node, rank, score as strength
    from {{ top_k_similar('cosine', '(select neighbor_count from sizes)', 'likes', 'thresholds', 'item_norms', is_weighted=true) }} as top_k
),

sampled_likes as (  -- noqa: ST03
    select user_node, item_node, weight
    from likes
    where {{ decode_node_key('user_node') }} in (
        select user_ids.user_key
        from {{ ref('kindred', 'user_ids') }} as user_ids
        cross join sizes
        where {{ is_sampled_user('user_ids.user_id', 'sizes.low_rank_user_share') }}
    )
),

-- A few directions, led by popularity, account for most links. The low-rank term reduces their weight.
corrected_links as (
    select * from {{ apply_low_rank_correction('links', 'sampled_likes', 'items', picks.tastes) }} as corrected
),

-- Favor items with many users, and those with more recent likes than their size predicts.
-- Adding 15 likes to both sides keeps a small count from passing for a trend.
item_factors as (
    select
        {{ encode_node('features.item_key', 'features.snapshot') }} as item_node,
        sqrt(features.user_count) * case when sizes.is_sparse then sqrt(sqrt(features.user_count)) else 1 end
        * (features.recent_user_count + 15) / (features.user_count * totals.recent_share + 15) as factor
    from {{ ref('kindred', 'item_features') }} as features
    inner join (
        select snapshot, cast(sum(recent_user_count) as double) / greatest(sum(user_count), 1) as recent_share
        from {{ ref('kindred', 'item_features') }}
        group by snapshot
    ) as totals on features.snapshot = totals.snapshot
    cross join sizes
)

select
    corrected_links.item_node,
    corrected_links.neighbor_node,
    corrected_links.strength * item_factors.factor / sqrt(sqrt(corrected_links.rank + 4)) as weight
from corrected_links
inner join item_factors on corrected_links.neighbor_node = item_factors.item_node
