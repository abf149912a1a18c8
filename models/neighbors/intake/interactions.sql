{{ enable_if(is_input_configured('events')) }}
{{ config(meta={'view': true}) }}

select
    user_key,
    item_key,
    {%- if has_event_column('event_time') and get_config('events').repeats == 'max' %}
    latest_event_time as event_time,
    {%- else %}
    {{ select_event_columns(['event_time']) }},
    {%- endif %}
    {{ select_event_columns(['rating']) }}
from {{ ref('kindred', 'events') }}
where is_latest and user_key > 0
