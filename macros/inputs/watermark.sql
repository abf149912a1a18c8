{#-
    loaded_at, and the watermark over it. A `watermark_type` says how values compare: time, date, number,
    digits (as text, such as 20260105) or text.
-#}

{#- Text is judged by its first values, since a CSV file has no other type. -#}
{% macro get_watermark_type(input) %}
    {% set types = {'time': 'time', 'zoned': 'time', 'date': 'date', 'whole': 'number', 'fraction': 'number'} %}
    {% if input.type_categories.loaded_at in types or not is_running() %}
        {{ return(types.get(input.type_categories.loaded_at, 'text')) }}
    {% endif %}
    {% set day = '^(19|20)[0-9]{2}(0[1-9]|1[0-2])(0[1-9]|[12][0-9]|3[01])' %}
    {% set query %}
        select case
            when 2 * count({{ parse_load_time(input) }}) > count(*)
                and (2 * count(case when contains(loaded_at, ':') then 1 end) > count(*) or count({{ parse_loaded_at(input, 'digits') }}) = 0) then 'time'
            {#- Partition names such as 20260105 sort as text, and prune best that way. #}
            when 2 * count(case when {{ regexp_like('loaded_at', day ~ '([0-9]{2}){0,3}$') }} then 1 end) > count(*) then 'digits'
            when 2 * count({{ parse_number('loaded_at', 'text') }}) > count(*) then 'number'
            when 2 * count(case when {{ regexp_like('loaded_at', '^[0-9][-0-9/.:T _]*$') }} then 1 end) > count(*) then 'digits'
            else 'text'
        end
        from (select loaded_at from {{ input.rows }} as input_rows where loaded_at is not null limit 10000) as input_rows
    {% endset %}
    {{ return(query_scalar(query)) }}
{% endmacro %}

{% macro parse_load_time(input) -%}
    {%- set plain = parse_timestamp('input_rows.loaded_at', input.type_categories.loaded_at) -%}
    {%- set parsed = parse_column(input, 'loaded_at', 'timestamp') if input.type_categories.loaded_at == 'text' else plain -%}
    {{ plain if parsed | trim == plain | trim else 'coalesce(' ~ parsed ~ ', ' ~ plain ~ ')' }}
{%- endmacro %}

{#- `input_rows.loaded_at` as it is compared. Null for a time over a day ahead, and for a day-first date, which does not sort. -#}
{% macro parse_loaded_at(input, watermark_type) -%}
    {%- set text = 'cast(input_rows.loaded_at as string)' -%}
    {%- if 'loaded_at' not in input.type_categories -%}
        cast(null as {{ get_watermark_sql_type(watermark_type) }})
    {%- elif watermark_type in ['time', 'date'] -%}
        {{ null_if_future(parse_load_time(input)) }}
    {%- elif watermark_type == 'number' -%}
        try_cast(input_rows.loaded_at as decimal(38, 9))
    {%- else -%}
        case
            when {{ regexp_like(text, '^\\s*($|[0-9]{1,2}[-/. ])') }} then null
            {%- if watermark_type == 'digits' %}
            when not {{ regexp_like(text, '^[0-9]') }} then null
            when {{ regexp_like(text, '^[0-9]{4}-[0-9]{2}-[0-9]{2}') }} and left({{ text }}, 10) > '{{ get_run_start_time(24, "%Y-%m-%d") }}' then null
            {%- endif %}
            else {{ text }}
        end
    {%- endif -%}
{%- endmacro %}

{% macro null_if_future(timestamp) -%}
    case when {{ timestamp }} <= timestamp '{{ get_run_start_time(24) }}' then {{ timestamp }} end
{%- endmacro %}

{% macro get_watermark_sql_type(watermark_type) %}
    {{ return({'time': 'timestamp', 'date': 'timestamp', 'number': 'decimal(38, 9)'}.get(watermark_type, 'string')) }}
{% endmacro %}

{% macro format_watermark(text, watermark_type) -%}
    cast({{ quote_string(text) }} as {{ get_watermark_sql_type(watermark_type) }})
{%- endmacro %}

{#- Filters `input_rows` by `batch.lower_bound`. The bare column is compared with a literal of its own type, so that partitions prune. -#}
{% macro is_at_or_above_lower_bound(input, batch) -%}
    {%- set type_category, bound = input.type_categories.get('loaded_at'), batch.get('lower_bound') -%}
    {%- if not bound or not type_category -%}
        true
    {%- elif is_compared_after_parsing(input, batch) -%}
        coalesce({{ parse_loaded_at(input, batch.watermark_type) }} >= {{ format_watermark(bound, batch.watermark_type) }}, true)
    {%- else -%}
        {%- set literals = {'whole': bound.split('.')[0], 'date': "date '" ~ bound[:10] ~ "'", 'zoned': "timestamptz '" ~ bound ~ "+00'"} -%}
        (input_rows.loaded_at >= {{ literals.get(type_category) or format_watermark(bound, batch.watermark_type) }} or input_rows.loaded_at is null)
    {%- endif -%}
{%- endmacro %}

{% macro is_compared_after_parsing(input, batch) %}
    {{ return(input.type_categories.loaded_at == 'text' and batch.watermark_type not in ['text', 'digits']) }}
{% endmacro %}
