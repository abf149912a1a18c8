{{ enable_if(is_module_enabled('similar_items')) }}
{{ config(materialized='ephemeral', meta={'temp_table': true}) }}

with like_counts as (
    select item_key, count(*) as like_count from {{ ref('kindred', 'int_similarity_likes') }} group by item_key
),

-- Adding 20 to each item's user count discounts the cosine of items with few users.
norms as (
    select item_ids.item_key, coalesce(like_counts.like_count, 0) as like_count, coalesce(like_counts.like_count, 0) + 2e1 as norm
    from {{ ref('kindred', 'item_ids') }} as item_ids
    left join like_counts on item_ids.item_key = like_counts.item_key
)

-- `single_user_score` is the highest cosine that one shared user can give: that with an item which has no other user.
select item_key, like_count, norm, sqrt(1 / (norm * 21)) as single_user_score
from norms
