{#- Arrays and text. -#}

{#- In a select list: repeats the row for each element. -#}
{% macro unnest_array(array) %}
    {{ return(adapter.dispatch('unnest_array', 'kindred')(array)) }}
{% endmacro %}

{% macro default__unnest_array(array) -%}
    unnest({{ array }})
{%- endmacro %}

{% macro spark__unnest_array(array) -%}
    explode({{ array }})
{%- endmacro %}

{% macro regexp_extract_all(text, pattern, group=0) -%}
    regexp_extract_all({{ text }}, {{ quote_string(pattern) }}, {{ group }})
{%- endmacro %}

{% macro join_array(array, separator) %}
    {{ return(adapter.dispatch('join_array', 'kindred')(array, quote_string(separator))) }}
{% endmacro %}

{% macro default__join_array(array, separator) -%}
    array_to_string({{ array }}, {{ separator }})
{%- endmacro %}

{% macro spark__join_array(array, separator) -%}
    array_join({{ array }}, {{ separator }})
{%- endmacro %}

{% macro is_ascii(text) %}
    {{ return(adapter.dispatch('is_ascii', 'kindred')(text)) }}
{% endmacro %}

{% macro default__is_ascii(text) -%}
    strlen({{ text }}) = length({{ text }})
{%- endmacro %}

{% macro spark__is_ascii(text) -%}
    octet_length({{ text }}) = length({{ text }})
{%- endmacro %}

{% macro build_struct(columns) %}
    {{ return(adapter.dispatch('build_struct', 'kindred')(columns)) }}
{% endmacro %}

{% macro default__build_struct(columns) -%}
    struct_pack({{ columns | join(', ') }})
{%- endmacro %}

{% macro spark__build_struct(columns) -%}
    struct({{ columns | join(', ') }})
{%- endmacro %}

{#- A 63-bit hash. DuckDB's own hash() is too weak to distinguish edited texts. -#}
{% macro hash_text(text) %}
    {{ return(adapter.dispatch('hash_text', 'kindred')(text)) }}
{% endmacro %}

{% macro default__hash_text(text) -%}
    cast(md5_number({{ text }}) >> 65 as bigint)
{%- endmacro %}

{% macro spark__hash_text(text) -%}
    shiftrightunsigned(xxhash64({{ text }}), 1)
{%- endmacro %}
