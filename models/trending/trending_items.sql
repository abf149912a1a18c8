{%- set trending = get_config('trending') %}
{{ enable_if(is_module_enabled('trending')) }}
{{ config(schema=none, tags='trending', meta={'ids': {'item': 'item_ids'}, 'temp_tables': ['bounds', 'rising_items']}) }}

-- Period 0 is the last `days` up to the latest event. The baseline is the 4 periods before it, or as much of them as the log covers.
{%- set period = format_double((trending.days * 864e8) | round) %}
with bounds as (
    select
        {{ to_epoch_microseconds('max(event_time)') }} as end_time,
        ({{ to_epoch_microseconds('max(event_time)') }} - {{ to_epoch_microseconds('min(event_time)') }}) / {{ period }} - 1 as covered_periods
    from {{ ref('kindred', 'event_history') }}
),

events as (
    select events.*, floor((bounds.end_time - {{ to_epoch_microseconds('events.event_time') }}) / {{ period }}) as period
    from {{ ref('kindred', 'event_history') }} as events
    cross join bounds
    where events.is_liked and events.is_target
),

-- A user counts once per item and period, however many events they have. So does a guest's basket.
buyers as (
    select distinct item_key, period, user_key{{ ', case when user_key < 0 then basket_id end as guest_basket_id' if has_event_column('basket_id') }}
    from events
    where period <= 4
),

item_counts as (
    select
        buyers.item_key,
        cast(count(case when buyers.period = 0 then 1 end) as int) as recent_count,
        count(case when buyers.period > 0 then 1 end) / least(greatest(bounds.covered_periods, 1e-1), 4) as expected_count
    from buyers
    cross join bounds
    group by buyers.item_key, bounds.covered_periods
),

-- A trend has at least 5 buyers, and is two Poisson standard deviations above its baseline.
-- Adding 5 to both sides of the ratio keeps small counts from having the largest ratios.
rising_items as (
    select item_key, recent_count, expected_count, (recent_count + 5) / (expected_count + 5) as base_score, 0 as list_key
    from item_counts
    where recent_count >= 5 and recent_count - expected_count >= 2 * sqrt(expected_count + 1)
),

overall_list as (
    {{ select_ranked_items('rising_items', 'list_key', ref('kindred', 'int_item_rules'), trending.recommendations, trending.max_per_category) }}
),

category_lists as (
    {{ select_ranked_items('rising_items', 'category', ref('kindred', 'int_item_rules'), trending.recommendations) }}
)

select cast(null as string) as category, item_key, title, rank, score, recent_count, expected_count
from overall_list
union all
select category, item_key, title, rank, score, recent_count, expected_count
from category_lists
where category is not null
