{#- `events` stores only the columns that the input has. These macros follow that column list. -#}

{% macro get_event_detail_columns() %}
    {{ return(['event_type', 'basket_id', 'event_id']) }}
{% endmacro %}

{% macro has_event_column(name) %}
    {{ return(name in (get_config('events') or {'columns': {}}).columns) }}
{% endmacro %}

{#- Those of `names` that the input has. -#}
{% macro filter_event_columns(names) %}
    {{ return(names | select('in', (get_config('events') or {'columns': {}}).columns) | list) }}
{% endmacro %}

{% macro list_event_attributes() %}
    {{ return(filter_event_columns(['event_time', 'rating', 'loaded_at'] + get_event_detail_columns())) }}
{% endmacro %}

{% macro list_event_columns() %}
    {{ return((['user_key', 'item_key'] + list_event_attributes()) | join(', ')) }}
{% endmacro %}

{% macro get_event_column_type(name, batch={}) %}
    {{ return({'event_time': 'timestamp', 'rating': 'double', 'loaded_at': get_watermark_sql_type(batch.get('watermark_type'))}.get(name, 'string')) }}
{% endmacro %}

{#- Columns of `events` as a select list. One that the input lacks is null. -#}
{% macro select_event_columns(names) -%}
    {%- for name in names -%}
        {{ 'cast(null as ' ~ get_event_column_type(name) ~ ') as ' if not has_event_column(name) }}{{ name }}{{ ', ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}

{% macro is_liked_rating(events_config) -%}
    {%- if not events_config or 'rating' not in events_config.columns -%}
        true
    {%- else -%}
        rating {{ '> 0' if events_config.min_rating is none else '>= ' ~ format_double(events_config.min_rating) }}
    {%- endif -%}
{%- endmacro %}

{% macro is_target_type(events_config) -%}
    {%- if events_config and events_config.target_events -%}
        coalesce(event_type in ({% for name in events_config.target_events %}{{ quote_string(name) }}{{ ', ' if not loop.last }}{% endfor %}), false)
    {%- else -%}
        true
    {%- endif -%}
{%- endmacro %}

{#- Whether event_time is within history_days of the latest one in `interactions`. -#}
{% macro is_in_history_window(interactions) -%}
    {%- set days = (get_config('events') or {}).get('history_days') -%}
    {{ 'event_time >= (select ' ~ subtract_seconds('max(event_time)', days * 86400) ~ ' from ' ~ interactions ~ ')' if days else 'true' }}
{%- endmacro %}
