{{ enable_if(is_module_enabled('evaluation')) }}
{{ config(materialized='ephemeral') }}

-- The discounted gain of a list that starts with `hit_count` hits.
select hit_count, sum(1 / log2(hit_count + 1)) over (order by hit_count) as gain
from (select {{ unnest_range(get_config('evaluation').k) }} as hit_count) as hit_counts
