{{ enable_if(is_module_enabled('top_picks') or is_module_enabled('evaluation')) }}
{{ config(materialized='ephemeral') }}

-- The available items that have events, by recent likes and then by all likes.
with items as (
    select popularity.*, available.item_id
    from {{ ref('kindred', 'item_popularity') }} as popularity
    inner join {{ ref('kindred', 'int_available_items') }} as available on popularity.item_key = available.item_key
)

select item_key, rank
from ({{ select_with_rank('items', '4294967296 * recent_like_count + like_count', ['item_id']) }}) as ranked
