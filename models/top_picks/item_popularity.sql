{{ enable_if(is_module_enabled('top_picks') or is_module_enabled('evaluation')) }}
{{ config(tags='top_picks') }}

select
    item_key,
    cast(count(case when is_liked then 1 end) as int) as like_count,
    cast(count(case when is_liked and is_recent then 1 end) as int) as recent_like_count
from {{ ref('kindred', 'int_recent_history') }}
group by item_key
