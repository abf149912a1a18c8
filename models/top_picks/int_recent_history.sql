{{ enable_if(is_module_enabled('top_picks') or is_module_enabled('evaluation')) }}
{{ config(materialized='ephemeral') }}

-- Recent means within popular_days of the latest event. Without event times, everything is recent.
with bounds as (
    select {{ subtract_seconds('max(event_time)', get_config('top_picks').popular_days * 86400) }} as recent_from
    from {{ ref('kindred', 'history') }}
)

select history.*, coalesce(history.event_time >= bounds.recent_from, true) as is_recent
from {{ ref('kindred', 'history') }} as history
cross join bounds
