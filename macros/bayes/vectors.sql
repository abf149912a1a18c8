{#- Term counts are stored as one row per document, which is several times faster to write than one row per term. -#}

{#- A query of `columns`, feature and frequency. `features` is an array in the order of the column `frequencies`. -#}
{% macro select_term_rows(relation, columns, features="split(features, ',')") %}
    {{ return(adapter.dispatch('select_term_rows', 'kindred')(relation, columns | join(', '), features)) }}
{% endmacro %}

{% macro default__select_term_rows(relation, columns, features) -%}
    select {{ columns }}, unnest({{ features }}) as feature, unnest(frequencies) as frequency from {{ relation }}
{%- endmacro %}

{% macro spark__select_term_rows(relation, columns, features) -%}
    select {{ columns }}, feature, frequencies[term_index] as frequency
    from {{ relation }} lateral view posexplode({{ features }}) as term_index, feature
{%- endmacro %}

{#- A query of `columns`, feature, frequency and the weight before idf, for a relation with the columns of bayes_terms. -#}
{% macro select_vectors(relation, columns) -%}
    {%- set documents, carried = scan_in_parallel(relation), columns + ['total_frequency'] -%}
    select
        {{ columns | join(', ') }},
        feature,
        frequency,
        case {{ quote_string(get_config('bayes').weighting) }}
            when 'counts' then cast(frequency as double)
            when 'tfidf' then sqrt(frequency)
            when 'balanced' then sqrt(frequency / total_frequency)
        end as weight
    from ({{ select_term_rows(documents, carried, 'features') if is_input_configured('features') else select_term_rows(documents, carried) }}) as term_rows
{%- endmacro %}

{#-
    DuckDB gives one thread 122,880 rows at a time, however long they are, but runs the branches of a union in parallel.
    It also estimates one row per unnested array. The empty last branch raises the estimate, so that the terms are never
    the build side of a join.
-#}
{% macro scan_in_parallel(relation) %}
    {{ return(adapter.dispatch('scan_in_parallel', 'kindred')(relation)) }}
{% endmacro %}

{% macro default__scan_in_parallel(relation) -%}
    (
        {%- for branch in range(8) %}
        select * from {{ relation }} where (doc_key >> 60) = {{ branch }} union all
        {%- endfor %}
        (select first_row.* from (select * from {{ relation }} limit 1) as first_row, range(1000000000) limit (select 0))
    )
{%- endmacro %}

{% macro spark__scan_in_parallel(relation) -%}
    {{ relation }}
{%- endmacro %}

{#- In a row that holds a block of ten labels, the value of the column `<prefix>_<slot>`. 0 for a null row or a slot over 9. -#}
{% macro get_slot_value(prefix, slot) -%}
    coalesce(case {{ slot }} {%- for index in range(10) %} when {{ index }} then {{ prefix }}_{{ index }}{% endfor %} end, 0)
{%- endmacro %}

{#- The inverse: ten aggregates, `<column>_<slot>`, of rows with a label_index. -#}
{% macro pivot_slots(column) -%}
    {%- for slot in range(10) %}
    max(case when label_index % 10 = {{ slot }} then {{ column }} else 0 end) as {{ column }}_{{ slot }}{{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}
