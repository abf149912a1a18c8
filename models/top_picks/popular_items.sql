{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(schema=none, tags='top_picks', meta={'ids': {'item': 'item_ids'}}) }}

with item_counts as (
    select
        items.item_key,
        items.item_id,
        coalesce(popularity.recent_like_count, 0) as user_count,
        case when popularity.recent_like_count = 0 then popularity.like_count else 0 end as older_like_count
    from {{ ref('kindred', 'int_item_rules') }} as items
    left join {{ ref('kindred', 'item_popularity') }} as popularity on items.item_key = popularity.item_key
    where items.is_listed or popularity.item_key is not null
),

ranked as (
    {{ select_with_rank('item_counts', '4294967296 * user_count + older_like_count', ['item_id']) }}
)

-- Items with no recent like complete the list to 100, so it is never empty while an item is available.
select item_key, rank, user_count
from ranked
where user_count > 0 or rank <= 100
