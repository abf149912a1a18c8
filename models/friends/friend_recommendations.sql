{{ enable_if(is_module_enabled('friend_cf')) }}
{{ config(schema=none, tags='friend_cf', meta={'ids': {'user': 'user_ids', 'item': 'item_ids'}}) }}

with friends as (
    select user_key, friend_key, trust
    from {{ ref('kindred', 'friend_links') }}
    where {{ is_recipient('user_key') }}
),

likes as (
    select user_key, item_key
    from {{ ref('kindred', 'history') }}
    where is_liked
)

-- An item scores the summed trust of the friends who like it.
select
    row_key as user_key,
    candidate_key as item_key,
    rank,
    score
from {{ top_k_scored(
    'sum', get_config('friend_cf').recommendations, weights='friends', lists='likes',
    candidates=ref('kindred', 'int_available_items'), excluded=ref('kindred', 'int_seen_or_excluded_pairs')
) }} as top_k
