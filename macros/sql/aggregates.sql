{#- Aggregates whose results do not depend on the order of the rows. -#}

{#- Changes when any row of the group does. -#}
{% macro sum_row_hashes(columns) %}
    {{ return(adapter.dispatch('sum_row_hashes', 'kindred')(columns)) }}
{% endmacro %}

{% macro default__sum_row_hashes(columns) -%}
    sum(hash(hash({{ columns | join(', ') }}) // 2))
{%- endmacro %}

{% macro spark__sum_row_hashes(columns) -%}
    {#- xxhash64 skips nulls, so their positions are hashed too. -#}
    sum(cast(xxhash64({% for column in columns %}{{ column }}, {{ column }} is null{{ ', ' if not loop.last }}{% endfor %}) as decimal(28, 0)))
{%- endmacro %}

{#- The `value` of the row that is greatest by `order`, a list of columns with nulls lowest. -#}
{% macro max_by(value, order) %}
    {{ return(adapter.dispatch('max_by', 'kindred')(value, order)) }}
{% endmacro %}

{% macro default__max_by(value, order) -%}
    arg_max({{ value }}, create_sort_key({{ order | join(", 'asc nulls first', ") }}, 'asc nulls first'))
{%- endmacro %}

{% macro spark__max_by(value, order) -%}
    max_by({{ value }}, struct({{ order | join(', ') }}))
{%- endmacro %}

{#- The first `max_count` texts in ascending `order`, a list of non-null columns, joined by commas. -#}
{% macro string_agg(text, order, max_count=2147483647) %}
    {{ return(adapter.dispatch('string_agg', 'kindred')(text, order, max_count)) }}
{% endmacro %}

{% macro default__string_agg(text, order, max_count) -%}
    array_to_string(list({{ text }} order by {{ order | join(', ') }})[1:{{ max_count }}], ',')
{%- endmacro %}

{% macro spark__string_agg(text, order, max_count) -%}
    array_join(transform(
        slice(array_sort(collect_list(struct({{ order | join(', ') }}, {{ text }} as element))), 1, cast(least({{ max_count }}, count(*)) as int)),
        entry -> entry.element
    ), ',')
{%- endmacro %}
