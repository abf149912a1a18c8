{#-
    One row for each distinct event in `relation`, with `is_latest` on the row that represents its user and item.
    Sorting by user is faster than grouping, and stores each user's rows together.

    Rows that differ only in event_id are all kept, since each can be corrected on its own; `is_distinct` marks one.
    Under `repeats: max` the representing row has the highest rating, so `latest_event_time` carries the pair's time.
-#}
{% macro select_distinct_events(relation, extra_columns=[]) %}
    {%- set takes_max = (get_config('events') or {}).get('repeats') == 'max' -%}
    {%- set precedence = filter_event_columns(['rating', 'event_time', 'loaded_at'] if takes_max else ['event_time', 'loaded_at', 'rating']) -%}
    {%- set identity = ['item_key'] + filter_event_columns(['event_time', 'event_type', 'basket_id']) -%}
    {%- set event_order = (identity + precedence + filter_event_columns(['event_id'])) | unique | join(', ') -%}
    {%- set pair_order = (['item_key'] + precedence + filter_event_columns(get_event_detail_columns())) | join(', ') -%}
    select
        {{ ([list_event_columns()] + extra_columns) | join(', ') }},
        {%- if takes_max and has_event_column('event_time') %}
        latest_event_time,
        {%- endif %}
        {%- if has_event_column('event_id') %}
        is_distinct,
        {%- endif %}
        is_latest
    from (
        select
            *,
            {%- if takes_max and has_event_column('event_time') %}
            max(event_time) over (partition by user_key, item_key) as latest_event_time,
            {%- endif %}
            {%- for column in identity %}
            {{ 'or ' if not loop.first }}(lead({{ column }}) over (partition by user_key order by {{ event_order }}) is distinct from {{ column }})
            {%- endfor %} as is_distinct,
            {%- if has_event_column('event_id') %}
            lead(event_id) over (partition by user_key order by {{ event_order }}) as next_event_id,
            {%- endif %}
            (lead(item_key) over (partition by user_key order by {{ pair_order }}) is distinct from item_key) as is_latest
        from {{ relation }}
    ) as ordered
    where is_distinct{{ ' or next_event_id is distinct from event_id' if has_event_column('event_id') }}
{% endmacro %}

{#-
    The rows of `stored` to merge with `batch_rows`. A row that was stored before one of the detail columns was named
    is partial, and a row of the batch that agrees with its other values replaces it.
-#}
{% macro select_stored_events(stored, batch_rows, batch) -%}
    {%- set details = filter_event_columns(get_event_detail_columns()) -%}
    {%- set is_partial = 'true' if batch.adds_columns else 'stored.is_partial' -%}
    select {{ list_event_columns() }}{{ ', ' ~ is_partial ~ ' as is_partial' if details }} from {{ stored }} as stored
    {%- if details %}
    anti join (
        select *{{ ', max(rating) over (partition by user_key, item_key) as max_rating' if has_event_column('rating') }} from {{ batch_rows }}
    ) as reread
        on {{ is_partial }} and stored.user_key = reread.user_key and stored.item_key = reread.item_key
        {{ 'and stored.event_time = reread.event_time' if has_event_column('event_time') }}
        {{ 'and stored.rating <= reread.max_rating' if has_event_column('rating') and get_config('events').repeats == 'max' }}
        {%- for column in details %}
        and (stored.{{ column }} is null or stored.{{ column }} = reread.{{ column }})
        {%- endfor %}
    {%- endif %}
{%- endmacro %}
