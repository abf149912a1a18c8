{%- set test = get_test_events_config() %}
{%- set input_config = test or get_config('events') or {} %}
{{ enable_if(is_module_enabled('evaluation')) }}
{{ config(tags='evaluation', meta={'inputs': ['test_events'], 'compare': test is not none, 'hooks': {'test_events': 'validate_test_events'} if test else {}}) }}

with
{%- if test %}
test_events as (
    {{ select_parsed_events(open_input(test)) }}
),

-- Users and items that training has never seen still count against recall. They get keys below zero.
held_out_events as (
    select
        cast(coalesce(user_ids.user_key, -dense_rank() over (partition by user_ids.user_key order by test_events.user_id)) as int) as user_key,
        cast(coalesce(item_ids.item_key, -dense_rank() over (partition by item_ids.item_key order by test_events.item_id)) as int) as item_key,
        test_events.event_time,
        test_events.event_type,
        test_events.rating,
        test_events.loaded_at
    from test_events
    left join {{ ref('kindred', 'user_ids') }} as user_ids on test_events.user_id = user_ids.user_id
    left join {{ ref('kindred', 'item_ids') }} as item_ids on test_events.item_id = item_ids.item_id
    where test_events.reason is null and test_events.user_id is not null and not {{ is_forgotten('test_events.user_id') }}
),
{%- else %}
-- These come from all stored events: history_days narrows training only.
held_out_events as (
    select user_key, item_key, {{ select_event_columns(['event_time', 'event_type', 'rating', 'loaded_at']) }}
    from {{ ref('kindred', 'events') }}
    {%- if get_config('evaluation').holdout_after is none %}
    inner join {{ ref('kindred', 'int_sampled_holdout') }} using (user_key, item_key)
    {%- else %}
    where user_key > 0 and event_time > {{ get_holdout_time() }}
    {%- endif %}
),
{%- endif %}

-- A pair's rating comes from its held-out events alone.
pairs as (
    select
        user_key,
        item_key,
        min(event_time) as first_event_time,
        max({{ is_target_type(input_config) }}) as has_target_event,
        {{ 'max(rating)' if input_config.repeats == 'max' else max_by('rating', ['event_time', 'loaded_at', 'rating']) }} as rating
    from held_out_events
    group by user_key, item_key
)

select
    user_key,
    item_key,
    first_event_time,
    has_target_event and {{ is_liked_rating(input_config) }} as is_relevant
from pairs
