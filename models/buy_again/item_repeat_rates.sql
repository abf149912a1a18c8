{{ enable_if(is_module_enabled('buy_again')) }}
{{ config(tags='buy_again', meta={'key': 'item_key', 'compare': true, 'temp_tables': ['bounds']}) }}

-- Only events up to the latest midnight count. So within a day no row changes, and buy_again rescores only changed users.
with bounds as (
    select floor({{ to_epoch_days('max(event_time)') }}) as end_day
    from {{ ref('kindred', 'event_history') }}
    where user_key > 0
),

purchase_days as (
    select distinct events.user_key, events.item_key, bounds.end_day - floor({{ to_epoch_days('events.event_time') }}) as age
    from {{ ref('kindred', 'event_history') }} as events
    cross join bounds
    where events.user_key > 0 and events.is_liked and events.is_target and {{ to_epoch_days('events.event_time') }} <= bounds.end_day
),

pairs as (
    select item_key, count(*) as day_count, max(age) - min(age) as span, {{ get_recency_weight('min(age)', 14) }} as recency
    from purchase_days
    group by user_key, item_key
)

select
    item_key,
    count(*) as buyer_count,
    {{ exact_sum('recency') }} as recent_buyer_count,
    cast(sum(day_count - 1) as bigint) as repeat_count,
    cast(sum(span) as double) / nullif(sum(day_count - 1), 0) as mean_interval
from pairs
group by item_key
