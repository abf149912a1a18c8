{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(materialized='ephemeral') }}

-- The items that can be candidates, with their rules. Training ignores kindred_items, so the weights do not depend on it.
with unrestricted_items as (
    select
        snapshots.snapshot,
        item_ids.item_key,
        item_ids.item_id,
        cast(null as string) as title,
        cast(null as string) as category,
        1e0 as boost,
        cast(null as int) as pinned_rank
    from {{ ref('kindred', 'item_ids') }} as item_ids
    cross join {{ ref('kindred', 'ranker_snapshots') }} as snapshots
)

select * from unrestricted_items
{%- if is_input_configured('items') %}
where snapshot > 0
union all
select
    0 as snapshot,
    item_ids.item_key,
    item_ids.item_id,
    catalog.title,
    case when {{ get_config('top_picks').max_per_category is not none }} then catalog.category end as category,
    catalog.boost,
    case when catalog.pinned_rank <= {{ get_config('top_picks').recommendations }} then catalog.pinned_rank end as pinned_rank
from {{ ref('kindred', 'catalog') }} as catalog
inner join {{ ref('kindred', 'item_ids') }} as item_ids on catalog.item_key = item_ids.item_key
where catalog.available
{%- endif %}
