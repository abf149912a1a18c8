{{ enable_if(is_input_configured('events')) }}
{{ config(materialized='ephemeral') }}

-- The available items, with what select_ranked_items() needs of each.
{%- if is_input_configured('items') %}
select item_ids.item_key, item_ids.item_id, catalog.title, catalog.category, catalog.boost, catalog.pinned_rank, catalog.is_listed
from {{ ref('kindred', 'item_ids') }} as item_ids
inner join {{ ref('kindred', 'catalog') }} as catalog on item_ids.item_key = catalog.item_key
where catalog.available
{%- else %}
select
    item_key,
    item_id,
    cast(null as string) as title,
    cast(null as string) as category,
    1e0 as boost,
    cast(null as int) as pinned_rank,
    false as is_listed
from {{ ref('kindred', 'item_ids') }}
{%- endif %}
