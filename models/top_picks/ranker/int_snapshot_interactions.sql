{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(materialized='ephemeral') }}

-- One row per (user, item) up to each cutoff, for the item-level tables.
with events as (
    select
        *,
        case when is_conversion then 1 else 0 end as conversion_count,
        age_days as days_since_last,
        age_days as days_since_first,
        case when is_conversion then age_days end as days_since_conversion
    from {{ ref('kindred', 'int_snapshot_events') }}
    where is_before_cutoff
)

{{ aggregate_by_pair('events', sums=['conversion_count'], minimums=['days_since_last', 'days_since_conversion'], maximums=['days_since_first']) }}
