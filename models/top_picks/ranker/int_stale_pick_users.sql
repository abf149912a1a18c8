{{ enable_if(is_module_enabled('top_picks') and is_input_configured('items')) }}
{{ config(materialized='ephemeral', meta={'incremental_only': true, 'changed_keys': {'changed_items': ['catalog']}}) }}

-- A new title or boost changes a list even where its popular candidates are the same.
with changed_items as (
    select item_key from {{ ref('kindred', 'catalog') }}
)

select candidates.user_key from {{ ref('kindred', 'popular_candidates') }} as candidates semi join changed_items using (item_key)
