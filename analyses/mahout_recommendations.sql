{{ config(enabled=is_module_enabled('item_cf')) }}

-- RecommenderJob's output, one line per user: user<TAB>[item:score,...]
select
    user_id || chr(9) || '['
    || {{ string_agg("item_id || ':' || cast(score as string)", ['rank']) }}
    || ']' as line
from {{ ref('kindred', 'item_based_recommendations') }}
group by user_id
order by user_id
