{{ enable_if(is_module_enabled('evaluation')) }}
{{ config(tags='evaluation') }}

-- The events as they would be stored without the held-out ones.
with kept_events as (
    select events.*
    from {{ ref('kindred', 'events') }} as events
    {%- if get_config('evaluation').holdout_after is not none %}
    where events.user_key > 0 and events.event_time <= {{ get_holdout_time() }}
    {%- else %}
    left join {{ ref('kindred', 'held_out') }} as held_out on events.user_key = held_out.user_key and events.item_key = held_out.item_key
    -- An event from before a pair's first held-out one belongs in training.
    where events.user_key > 0
        and (held_out.user_key is null{{ ' or events.event_time < held_out.first_event_time' if has_event_column('event_time') }})
    {%- endif %}
),

event_columns as (
    select {{ list_event_columns() }} from kept_events
)

{{ select_distinct_events('event_columns') }}
