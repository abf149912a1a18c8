{#-
    The tokenizer, as a query with one row for each `key` whose `content` has a term: `features`, the distinct terms
    joined by commas; `frequencies`, an array in the same order; feature_count; total_frequency; and `terms_hash`,
    which is equal for equal counts. `key` is an integer column.
-#}
{% macro select_term_counts(relation, key, ngrams=1) -%}
    {#- The kernel implements extract_words() as released, so an edited one runs in SQL. -#}
    {%- set uses_kernel = get_engine() == 'udf' and hash_macro_sources(['extract_words']) == 'e8b63da7' -%}
    with normalized as (
        {{ select_normalized_text(relation, key, 'content') }}
    ),

    extracted as (
        {#- The kernel finds the words of ASCII text itself. #}
        select {{ key }}, case when {{ uses_kernel and ngrams == 1 }} and {{ is_ascii('content') }} then content else {{ extract_words('content') }} end as words
        from normalized
    ),

    spaced_terms as (
        select {{ key }}, {{ append_word_pairs(split_unspaced_scripts('words'), 'words') if ngrams == 2 else split_unspaced_scripts('words') }} as terms
        from extracted
    ),

    counted as (
        {{ count_terms_in_kernel('spaced_terms', key) if uses_kernel else count_terms_in_sql('spaced_terms', key) }}
    )

    select {{ key }}, {{ "replace(features, '·', ' ') as " if ngrams == 2 }}features, frequencies, feature_count, total_frequency, terms_hash
    from counted
    where feature_count > 0
{%- endmacro %}

{% macro count_terms_in_sql(relation, key) -%}
    select {{ key }}, {{ join_array('array_agg(feature)', ',') }} as features, {{ aggregate_frequencies() }}
    from (
        select {{ key }}, feature, cast(count(*) as int) as frequency
        from (select {{ key }}, {{ unnest_array("split(terms, ' ')") }} as feature from {{ relation }}) as occurrences
        where feature <> ''
        group by {{ key }}, feature
    ) as term_rows
    group by {{ key }}
{%- endmacro %}

{#- The columns after `features`, as aggregates of rows with a feature and a frequency. -#}
{% macro aggregate_frequencies() -%}
    array_agg(frequency) as frequencies,
    count(*) as feature_count,
    {{ exact_sum('frequency') }} as total_frequency,
    cast({{ sum_row_hashes(['feature', 'frequency']) }} % 9223372036854775807 as bigint) as terms_hash
{%- endmacro %}

{#- udfs/kindred_udfs/term_counts.py -#}
{% macro count_terms_in_kernel(relation, key) %}
    {{ return(adapter.dispatch('count_terms_in_kernel', 'kindred')(relation, key)) }}
{% endmacro %}

{% macro default__count_terms_in_kernel(relation, key) -%}
    select {{ key }}, counts.* from (select {{ key }}, kindred_count_terms(terms) as counts from {{ relation }})
{%- endmacro %}

{% macro spark__count_terms_in_kernel(relation, key) -%}
    select {{ key }}, features, cast(split(nullif(frequencies, ''), ',') as array<int>) as frequencies, feature_count, total_frequency, terms_hash
    from (
        select transform({{ key }}, replace(terms, '\n', ' '))
        row format delimited fields terminated by '\t'
        using {{ kindred.quote_python_command(['kindred_udfs.spark_text', 'count']) }}
        as ({{ key }} bigint, features string, frequencies string, feature_count bigint, total_frequency double, terms_hash bigint)
        row format delimited fields terminated by '\t'
        from {{ relation }}
    ) as transformed
{%- endmacro %}

{#- A query of (`key`, `text`), with the text in Unicode NFC. -#}
{% macro select_normalized_text(relation, key, text) %}
    {{ return(adapter.dispatch('select_normalized_text', 'kindred')(relation, key, text)) }}
{% endmacro %}

{#- nfc_normalize() drops what follows a NUL character. -#}
{% macro default__select_normalized_text(relation, key, text) -%}
    select {{ key }}, case when {{ kindred.is_ascii(text) }} then {{ text }} else nfc_normalize(replace({{ text }}, chr(0), ' ')) end as {{ text }}
    from {{ relation }}
{%- endmacro %}

{#- Spark has no such function. Only texts with a character that normalization could change are sent to Python. -#}
{% macro spark__select_normalized_text(relation, key, text) -%}
    select {{ key }}, {{ text }} from {{ relation }}
    {%- if kindred.get_engine() == 'udf' %}
    {%- set pattern = '[^\\x00-\\x{2FF}\\x{2010}-\\x{205F}\\x{4E00}-\\x{9FFF}\\x{FF00}-\\x{FFEF}]' %}
    {%- set may_change = 'not (' ~ kindred.is_ascii(text) ~ ') and ' ~ kindred.regexp_like(text, pattern) %}
    where not coalesce({{ may_change }}, false)
    union all
    select {{ key }}, cast(unhex(encoded) as string) as {{ text }}
    from (
        select transform({{ key }}, hex({{ text }}))
        row format delimited fields terminated by '\t'
        using {{ kindred.quote_python_command(['kindred_udfs.spark_text', 'normalize']) }}
        as ({{ key }} bigint, encoded string)
        row format delimited fields terminated by '\t'
        from {{ relation }}
        where {{ may_change }}
    ) as transformed
    {%- endif -%}
{%- endmacro %}
