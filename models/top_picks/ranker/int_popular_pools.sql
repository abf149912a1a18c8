{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(materialized='ephemeral', meta={'temp_table': true}) }}

-- The items in order of popularity, in numbered pools. Under max_per_category each category is a pool, and otherwise there is one.
with items as (
    select
        items.snapshot,
        items.item_key,
        items.item_id,
        items.category,
        features.user_count,
        ln(items.boost) + features.item_converters_7d as popularity
    from {{ ref('kindred', 'int_candidate_items') }} as items
    inner join {{ ref('kindred', 'item_features') }} as features on items.snapshot = features.snapshot and items.item_key = features.item_key
    where items.pinned_rank is null
),

ranked_items as (
    {{ select_with_rank('items', 'floor(16 * popularity)', ['popularity desc', 'user_count desc', 'item_id'], groups=['snapshot', 'category']) }}
),

pools as (
    select snapshot, category, row_number() over (partition by snapshot order by popularity desc, user_count desc, item_id asc) as pool
    from ranked_items
    where rank = 1
)

select ranked_items.snapshot, ranked_items.item_key, pools.pool, ranked_items.rank, ranked_items.category is not null as is_capped
from ranked_items
inner join pools on ranked_items.snapshot = pools.snapshot and ranked_items.category is not distinct from pools.category
