{%- set cf = get_config('item_cf') %}
{{ enable_if(is_module_enabled('item_cf')) }}
{{ config(schema=none, tags='item_cf', meta={'ids': {'user': 'user_ids', 'item': 'item_ids'}}) }}

with likes as (
    select user_key, item_key, weight
    from {{ ref('kindred', 'int_scored_likes') }}
    where {{ is_recipient('user_key') }}
),

similarities as (
    select item_key, neighbor_key, similarity
    from {{ get_state_relation('item_neighbors') }}
)

-- An item scores the sum of its similarities to what the user likes. With ratings, it scores their mean,
-- weighted by similarity, where at least two contribute.
select
    row_key as user_key,
    candidate_key as item_key,
    rank,
    score
from {{ top_k_scored(
    'mean' if cf.use_ratings else 'sum', cf.recommendations, weights='likes', lists='similarities', is_weighted=true,
    candidates=ref('kindred', 'int_available_items'), excluded=ref('kindred', 'int_seen_or_excluded_pairs')
) }} as top_k
