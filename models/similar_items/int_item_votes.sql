{{ enable_if(is_input_configured('events')) }}
{{ config(materialized='ephemeral') }}

-- What recommend_for_items() reads. It is a model because a macro that a host's model calls cannot read Kindred's settings.
with list_entries as (
    select cast(null as string) as source_id, cast(null as string) as item_id, cast(null as string) as title, 0 as rank where false
    {%- for name, column in {'similar_items': 'similar_item_id', 'bought_together': 'paired_item_id'}.items() if is_module_enabled(name) %}
    union all
    select item_id as source_id, {{ column }} as item_id, title, rank from {{ ref('kindred', name) }} where score > 0
    {%- endfor %}
)

-- Reciprocal rank fusion: the lists' scores have different scales, and their ranks do not.
select source_id, item_id, title, 1e0 / (rank + 5) as vote, 0 as popularity_rank
from list_entries
{%- if is_module_enabled('top_picks') %}
union all
select cast(null as string) as source_id, popular.item_id, items.title, 0e0 as vote, popular.rank as popularity_rank
from {{ ref('kindred', 'popular_items') }} as popular
inner join {{ ref('kindred', 'int_item_rules') }} as items on popular.item_id = items.item_id
{%- endif %}
