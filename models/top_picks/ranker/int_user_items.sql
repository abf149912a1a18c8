{%- set sums = ['event_count', 'conversion_count', 'events_30d', 'events_90d'] + list_decayed_own_counts() %}
{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(materialized='ephemeral') }}

-- One row per (user, item) that the ranker knows of: all of a recipient's events, and a labelled user's up to the cutoff.
with visible_events as (
    select *
    from {{ ref('kindred', 'int_snapshot_events') }}
    where snapshot = 0 and {{ is_recipient('user_key') }}
    union all
    select events.*
    from {{ ref('kindred', 'int_snapshot_events') }} as events
    semi join {{ ref('kindred', 'ranker_labels') }} as labels on events.snapshot = labels.snapshot and events.user_key = labels.user_key
    where events.snapshot > 0 and events.is_before_cutoff
),

events as (
    select
        *,
        1 as event_count,
        case when is_conversion then 1 else 0 end as conversion_count,
        age_days as days_since_last,
        age_days as days_since_first,
        {%- for days in [7, 120] %}
        case when is_conversion then {{ decay_by_age('age_days', days) }} else 0 end as conversions_{{ days }}d,
        {%- endfor %}
        {%- for days in [2, 30] %}
        case when not is_target then {{ decay_by_age('age_days', days) }} else 0 end as other_events_{{ days }}d,
        {%- endfor %}
        {%- for type_rank in list_event_type_ranks() %}
        case when is_type_{{ type_rank }} then {{ decay_by_age('age_days', 7) }} else 0 end as type_{{ type_rank }}_events,
        {%- endfor %}
        {{ decay_by_age('age_days', 30) }} as events_30d,
        {{ decay_by_age('age_days', 90) }} as events_90d
    from visible_events
),

pairs as (
    {{ aggregate_by_pair('events', sums=sums, minimums=['days_since_last'], maximums=['days_since_first', 'is_target']) }}
)

select *, {{ {'seen': 'true', 'liked': 'is_liked', 'converted': 'is_target', 'none': 'false'}[get_config('top_picks').exclude] }} as is_excluded
from pairs
