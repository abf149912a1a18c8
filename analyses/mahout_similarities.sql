{{ config(enabled=is_module_enabled('item_cf')) }}

-- ItemSimilarityJob's output, each pair once: smaller id<TAB>larger id<TAB>similarity
with pairs as (
    select
        *,
        -- Mahout's ids are numbers, so 9 comes before 10.
        coalesce(
            nullif(sign(try_cast(neighbor_id as decimal(37, 0)) - try_cast(item_id as decimal(37, 0))), 0) > 0,
            item_id < neighbor_id
        ) as is_in_order
    from {{ ref('kindred', 'item_neighbors') }}
),

ordered as (
    select
        case when is_in_order then item_id else neighbor_id end as smaller_id,
        case when is_in_order then neighbor_id else item_id end as larger_id,
        similarity
    from pairs
)

select smaller_id || chr(9) || larger_id || chr(9) || cast(max(similarity) as string) as line
from ordered
group by smaller_id, larger_id
order by smaller_id, larger_id
