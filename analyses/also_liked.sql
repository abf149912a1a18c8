{{ config(enabled=is_module_enabled('item_cf')) }}

-- People who liked this also liked: an item's neighbors, less those that are unavailable.
-- dbt show --select also_liked --vars '{item_id: "7"}'
select
    item_id,
    neighbor_id as also_liked,
    similarity
from {{ ref('kindred', 'item_neighbors') }}
where
    {{ filter_by_var('item_id', 'item_id') }}
    and neighbor_id in (select available.item_id from {{ ref('kindred', 'int_available_items') }} as available)
order by item_id, rank
