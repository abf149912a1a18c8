{{ enable_if(is_module_enabled('user_cf')) }}
{{ config(materialized='ephemeral', meta={'hooks': {'totals': 'abort_if_item_count_changed'}}) }}

-- Only loglikelihood uses this count, so it is not computed for other measures.
with totals as (
    select count(distinct item_key) as item_count
    from {{ ref('kindred', 'history') }}
    where is_liked and {{ get_config('user_cf').similarity == 'loglikelihood' }}
)

select item_count from totals
