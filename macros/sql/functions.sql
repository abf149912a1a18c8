{#- Scalar and table functions that DuckDB and Spark name differently. -#}

{% macro regexp_like(text, pattern) %}
    {{ return(adapter.dispatch('regexp_like', 'kindred')(text, pattern)) }}
{% endmacro %}

{% macro default__regexp_like(text, pattern) -%}
    regexp_matches({{ text }}, {{ kindred.quote_string(pattern) }})
{%- endmacro %}

{% macro spark__regexp_like(text, pattern) -%}
    regexp_like({{ text }}, {{ kindred.quote_string(pattern) }})
{%- endmacro %}

{#- Write a group as \1. -#}
{% macro regexp_replace_all(text, pattern, replacement) %}
    {{ return(adapter.dispatch('regexp_replace_all', 'kindred')(text, pattern, replacement)) }}
{% endmacro %}

{% macro default__regexp_replace_all(text, pattern, replacement) -%}
    regexp_replace({{ text }}, {{ kindred.quote_string(pattern) }}, {{ kindred.quote_string(replacement) }}, 'g')
{%- endmacro %}

{% macro spark__regexp_replace_all(text, pattern, replacement) -%}
    regexp_replace({{ text }}, {{ kindred.quote_string(pattern) }}, {{ kindred.quote_string(replacement | replace('\\', '$')) }})
{%- endmacro %}

{% macro to_epoch_microseconds(timestamp) %}
    {{ return(adapter.dispatch('to_epoch_microseconds', 'kindred')(timestamp)) }}
{% endmacro %}

{% macro default__to_epoch_microseconds(timestamp) -%}
    epoch_us({{ timestamp }})
{%- endmacro %}

{% macro spark__to_epoch_microseconds(timestamp) -%}
    unix_micros({{ timestamp }})
{%- endmacro %}

{#- In a select list: repeats the row for each integer from 1 to `last`. -#}
{% macro unnest_range(last) %}
    {{ return(adapter.dispatch('unnest_range', 'kindred')(last)) }}
{% endmacro %}

{% macro default__unnest_range(last) -%}
    unnest(generate_series(1, {{ last }}))
{%- endmacro %}

{% macro spark__unnest_range(last) -%}
    explode(sequence(1, {{ last }}))
{%- endmacro %}

{% macro subtract_seconds(timestamp, seconds) -%}
    ({{ timestamp }} - interval '{{ seconds | round | int }}' second)
{%- endmacro %}
