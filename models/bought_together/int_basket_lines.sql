{{ enable_if(is_module_enabled('bought_together')) }}
{{ config(materialized='ephemeral', meta={'temp_tables': ['baskets', 'numbered_baskets']}) }}

with purchases as (
    select user_key, basket_id, item_key, event_time
    from {{ ref('kindred', 'event_history') }}
    where is_liked and is_target and basket_id is not null
),

-- Two users' baskets with the same basket_id are different baskets. An item on several lines counts once.
basket_contents as (
    select {{ collect_distinct('item_key') }} as item_keys, {{ to_epoch_days('max(event_time)') }} as epoch_day, user_key, basket_id
    from purchases
    group by user_key, basket_id
),

-- A basket's pairs grow with the square of its size, and a wholesale order says little about any of them.
baskets as (
    select * from basket_contents
    where {{ get_array_length('item_keys') }} <= {{ get_config('bought_together').max_items_per_basket }}
),

numbered_baskets as (
    select
        cast(row_index as int) as basket_key,
        item_keys,
        (select max(baskets.epoch_day) from baskets) - epoch_day as age
    from {{ number_rows('baskets', ['user_key', 'basket_id']) }} as numbered
),

weighted_baskets as (
    select
        basket_key,
        item_keys,
        power({{ get_array_length('item_keys') }}, -75e-2) as size_weight,
        {{ get_recency_weight('age', 120) }} as long_decay,
        {{ get_recency_weight('age', 7) }} as short_decay
    from numbered_baskets
)

select basket_key, {{ unnest_array('item_keys') }} as item_key, size_weight, long_decay, short_decay
from weighted_baskets
