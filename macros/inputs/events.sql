{#- The batch of kindred_events for this run. It follows from what `events` committed last, so a retry reads the same rows. -#}
{% macro get_event_batch() %}
    {% set events, cache = get_config('events'), get_run_cache('event_batch') %}
    {#- Rendering `from` in each model, also while parsing, is how a ref() in it orders the run. -#}
    {% do render_input_location(events) if events %}
    {% if not cache %}
        {% set parse_options = {} %}
        {% for key in ['where', 'repeats', 'time_format', 'blank_rating', 'columns'] if events %}
            {% do parse_options.update({key: events[key]}) %}
        {% endfor %}
        {% set stored = get_table_properties('events').get('batch') %}
        {% do cache.update(choose_batch(events, stored, parse_options, get_table_properties('event_batch_stats').get('batch'))) %}
        {% do cache.update(adds_columns=cache.merges and stored.parse_options.columns != parse_options.columns) %}
    {% endif %}
    {{ return(cache) }}
{% endmacro %}

{#-
    The parsed rows of this run's batch, less those of forgotten users. It is not an ephemeral model, because dbt
    leaves an error in one of those out of its summary.
-#}
{% macro select_input_events() %}
    {%- set batch = get_event_batch() -%}
    select * from ({{ select_parsed_events(batch.input, batch) }}) as parsed_events
    where not {{ is_forgotten('parsed_events.user_id') }}
{%- endmacro %}

{#- The rows of an input like kindred_events from `batch.lower_bound` on, parsed. `reason` is null where a row is usable. -#}
{% macro select_parsed_events(input, batch={'watermark_type': 'text'}) %}
    {%- set named = input.type_categories -%}
    select
        *,
        cast(user_code as string) as user_id,
        cast(item_code as string) as item_id,
        case
            when user_code is null and basket_id is null then 'no user id'
            when item_code is null then 'no item id'
            {%- if named.user_id == 'text' and named.item_id == 'text' %}
            when user_code = {{ get_header_literal(input, 'user_id') }} and item_code = {{ get_header_literal(input, 'item_id') }} then 'header row'
            {%- endif %}
            {%- for column, id in {'user_code': 'user_id', 'item_code': 'item_id', 'basket_id': 'basket_id', 'event_id': 'event_id'}.items() if named.get(id) == 'text' %}
            when length({{ column }}) > {{ get_max_id_length() }} then 'id too long'
            {%- endfor %}
            {%- for column in ['event_time', 'rating', 'loaded_at'] if column in named %}
            when {{ column }} is null then 'unreadable {{ column }}'
            {%- endfor %}
            else cast(null as string)
        end as reason
    from (
        select
            *,
            {{ null_if_future('parsed_time') }} as event_time
        from (
            select
                -- A code is an id, except that an integer column stays one, which groups and joins faster.
                {{ 'input_rows.user_id' if named.user_id == 'whole' else parse_column(input, 'user_id', 'id') }} as user_code,
                {{ 'input_rows.item_id' if named.item_id == 'whole' else parse_column(input, 'item_id', 'id') }} as item_code,
                {%- for column in get_event_detail_columns() %}
                {{ parse_column(input, column, 'id') }} as {{ column }},
                {%- endfor %}
                {%- for column in ['event_time', 'rating', 'loaded_at'] %}
                cast({{ 'input_rows.' ~ column if column in named else 'null' }} as string) as raw_{{ column }},
                {%- endfor %}
                {{ parse_column(input, 'event_time', 'timestamp') }} as parsed_time,
                {%- if 'rating' in named and input.config.blank_rating is not none %}
                case
                    when {{ trim_whitespace('input_rows.rating') }} is null then {{ format_double(input.config.blank_rating) }}
                    else {{ parse_column(input, 'rating', 'number') }}
                end as rating,
                {%- else %}
                {{ parse_column(input, 'rating', 'number') }} as rating,
                {%- endif %}
                {{ parse_loaded_at(input, batch.watermark_type) }} as loaded_at
            from {{ input.rows }} as input_rows
            where {{ is_at_or_above_lower_bound(input, batch) }}
        ) as parsed
    ) as parsed
{% endmacro %}

{#- Files that were concatenated repeat their header. -#}
{% macro get_header_literal(input, column) %}
    {{ return(quote_string(column if input.config.by_position else input.names[column] | trim)) }}
{% endmacro %}

{% macro get_max_id_length() %}
    {{ return(1000) }}
{% endmacro %}

{#- The keys of `dictionary` beside the codes that select_parsed_events() gives their ids. The id `007` is not the number 7. -#}
{% macro select_keys_by_code(role, dictionary, input) -%}
    {%- set id = role ~ '_id' -%}
    {%- if input.type_categories[id] == 'whole' -%}
        {%- set number = 'try_cast(' ~ id ~ ' as ' ~ input.types[id] ~ ')' -%}
        {#- Not a `where`: DuckDB estimates that at 1 row, and then builds later hash joins from all events. -#}
        select {{ role }}_key, case when cast({{ number }} as string) = {{ id }} then {{ number }} end as {{ role }}_code from {{ dictionary }}
    {%- else -%}
        select {{ role }}_key, {{ id }} as {{ role }}_code from {{ dictionary }}
    {%- endif -%}
{%- endmacro %}

{#- Guests' baskets are spread over negative user keys, so that a run rewrites few of them. -#}
{% macro get_guest_key(basket_id) -%}
    cast(-1 - {{ hash_text(basket_id) }} % 1000000 as int)
{%- endmacro %}
