{%- set cf = get_config('user_cf') %}
{{ enable_if(is_module_enabled('user_cf')) }}
{{ config(schema=none, tags='user_cf', meta={
    'key': 'user_key',
    'ids': {'user': 'user_ids', 'item': 'item_ids'},
    'stale_keys': ['int_stale_recipients'],
    'rebuild_above': {'share': 0.7, 'of': 'user_counts'},
    'filtered': ['neighbor_weights', 'excluded_pairs'],
}) }}

-- depends_on: {{ ref('kindred', 'int_stale_recipients') }}
with neighbor_weights as (
    select user_key, neighbor_key, similarity
    from {{ get_state_relation('neighbors') }}
    where {{ is_recipient('user_key') }}
),

-- Each user's latest likes, at most recent_items. Only the likes of the few users above that limit are sorted.
heavy_users as (
    select user_key from {{ ref('kindred', 'user_counts') }} where liked_count > {{ cf.recent_items }}
),

heavy_user_likes as (
    select
        history.user_key,
        history.item_key,
        row_number() over (partition by history.user_key order by history.event_time desc, item_ids.item_id asc) as recency_rank
    from {{ ref('kindred', 'history') }} as history
    inner join {{ ref('kindred', 'item_ids') }} as item_ids on history.item_key = item_ids.item_key
    where history.is_liked and history.user_key in (select heavy_users.user_key from heavy_users)
),

recent_likes as (
    select user_key, history.item_key
    from {{ ref('kindred', 'history') }} as history
    anti join heavy_users using (user_key)
    where history.is_liked
    union all
    select user_key, item_key
    from heavy_user_likes
    where recency_rank <= {{ cf.recent_items }}
),

excluded_pairs as (
    select user_key, item_key from {{ ref('kindred', 'int_seen_or_excluded_pairs') }}
)

-- Each neighbor votes for its recent likes with its similarity. `support` sums the votes for an item, and `score` is the
-- largest of them, or under `score: sum` the sum. Seen, excluded and unavailable items are removed before the cut.
select
    row_key as user_key,
    candidate_key as item_key,
    rank,
    score,
    support
from {{ top_k_scored(
    cf.score, cf.recommendations, weights='neighbor_weights', lists='recent_likes',
    candidates=ref('kindred', 'int_available_items'), excluded='excluded_pairs'
) }} as top_k
