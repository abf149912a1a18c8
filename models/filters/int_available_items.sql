{{ enable_if(is_input_configured('events')) }}
{{ config(materialized='ephemeral') }}

-- The items that can be recommended. Without kindred_items, all items.
select item_key, item_id
from {{ ref('kindred', 'item_ids') }}
{%- if is_input_configured('items') %}
where item_key in (select catalog.item_key from {{ ref('kindred', 'catalog') }} as catalog where catalog.available)
{%- endif %}
