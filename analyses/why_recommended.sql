{{ config(enabled=is_module_enabled('item_cf')) }}

-- Which of a user's items led to an item-based recommendation, and each one's share of its score.
-- dbt show --select why_recommended --vars '{user_id: "42", item_id: "7"}'
with contributions as (
    select
        picked.user_id,
        picked.item_id,
        similar_items.item_id as because_of,
        similar_items.similarity,
        similar_items.similarity * liked.weight as contribution
    from {{ ref('kindred', 'item_based_recommendations') }} as picked
    inner join {{ ref('kindred', 'user_ids') }} as user_ids on picked.user_id = user_ids.user_id
    inner join {{ ref('kindred', 'int_scored_likes') }} as liked on user_ids.user_key = liked.user_key
    inner join {{ ref('kindred', 'item_ids') }} as item_ids on liked.item_key = item_ids.item_key
    inner join {{ ref('kindred', 'item_neighbors') }} as similar_items
        on item_ids.item_id = similar_items.item_id and picked.item_id = similar_items.neighbor_id
    where {{ filter_by_var('picked.user_id', 'user_id') }} and {{ filter_by_var('picked.item_id', 'item_id') }}
)

select
    user_id,
    item_id,
    because_of,
    similarity,
    contribution / nullif(sum(contribution) over (partition by user_id, item_id), 0) as share
from contributions
order by user_id asc, item_id asc, share desc, because_of asc
