{#- Functions that DuckDB and Spark name differently. -#}

{#- An aggregate: the distinct values as an array, in any order. -#}
{% macro collect_distinct(value) %}
    {{ return(adapter.dispatch('collect_distinct', 'kindred')(value)) }}
{% endmacro %}

{% macro default__collect_distinct(value) -%}
    list_distinct(list({{ value }}))
{%- endmacro %}

{% macro spark__collect_distinct(value) -%}
    collect_set({{ value }})
{%- endmacro %}

{% macro get_array_length(array) %}
    {{ return(adapter.dispatch('get_array_length', 'kindred')(array)) }}
{% endmacro %}

{% macro default__get_array_length(array) -%}
    len({{ array }})
{%- endmacro %}

{% macro spark__get_array_length(array) -%}
    size({{ array }})
{%- endmacro %}
