{#- kindred_documents as it is opened. Unless `doc_id` is named, that column may be missing. -#}
{% macro get_main_documents_config() %}
    {% set documents = get_config('documents') %}
    {% if not documents %}
        {{ return(none) }}
    {% endif %}
    {% set columns = dict(documents.columns, label='label') if documents.folders else dict(documents.columns) %}
    {#- In a file with no header, doc_id defaults to position 1 only if no other key has that position. -#}
    {% do columns.pop('doc_id') if documents.doc_id is none and columns.values() | select('eq', 1) | list | length > 1 %}
    {{ return(dict(documents, columns=columns, may_lack=['doc_id'] if documents.doc_id is none else [])) }}
{% endmacro %}

{% macro get_test_documents_config() %}
    {% set documents = get_main_documents_config() %}
    {% if not (documents and documents.test_from) %}
        {{ return(none) }}
    {% endif %}
    {% set test = dict(documents, label='kindred_documents.test_from', may_lack=documents.may_lack + ['label']) %}
    {% do test.update({'from': documents.test_from}) %}
    {% do test.columns.pop('split', none) %}
    {% do test.columns.pop('loaded_at', none) %}
    {{ return(test) }}
{% endmacro %}

{#- `input_config`, with generated ids in place of doc_id unless `has_ids`. By default, the input is inspected for that. -#}
{% macro resolve_document_ids(input_config, prefix, has_ids=none) %}
    {% set columns = dict(input_config.columns) %}
    {% if 'doc_id' not in input_config.may_lack or has_ids or (has_ids is none and 'doc_id' in open_input(input_config).names) %}
        {{ return(dict(input_config, may_lack=input_config.may_lack | reject('eq', 'doc_id') | list)) }}
    {% endif %}
    {% do columns.pop('doc_id', none) %}
    {{ return(dict(input_config, columns=columns, row_id_prefix=prefix)) }}
{% endmacro %}

{#- What this run reads of kindred_documents: see choose_batch(). -#}
{% macro choose_document_batch() %}
    {% set stored, documents = get_table_properties('bayes_documents').get('batch'), get_main_documents_config() %}
    {% if not documents %}
        {{ return(choose_batch(none, stored, [none, {}])) }}
    {% endif %}
    {#- With stored history, a doc_id column that disappears is an error. -#}
    {% set has_ids = 'doc_id' in stored.parse_options[1] if stored and stored.keeps_history and not flags.FULL_REFRESH else none %}
    {% set documents, columns = resolve_document_ids(documents, '', has_ids), dict(get_config('documents').columns) %}
    {% do columns.pop('doc_id') if 'row_id_prefix' in documents %}
    {{ return(choose_batch(documents, stored, [documents.where, columns])) }}
{% endmacro %}

{#-
    Either input as one row per document. `content` is a text or an array of features, and `validation_error` is null
    unless the document must stop the run.
-#}
{% macro select_input_documents(batch) -%}
    {%- if is_input_configured('features') -%}
        {{ select_feature_documents(open_input('features')) }}
    {%- else -%}
        {{ select_text_documents(batch.input, batch, may_train=true) }}
        {%- if get_test_documents_config() %}
    union all
    {{ select_text_documents(open_input(resolve_document_ids(get_test_documents_config(), 'test-')), batch, may_train=false) }}
        {%- endif -%}
    {%- endif -%}
{%- endmacro %}

{% macro is_training_row(input) -%}
    ({{ parse_column(input, 'label', 'id') }}) is not null
    {%- if 'split' in input.type_categories %} and coalesce(lower({{ trim_whitespace('input_rows.split') }}) = 'train', false){% endif %}
{%- endmacro %}

{% macro select_text_documents(input, batch, may_train) -%}
    select
        *,
        cast({{ hash_text('content') }} as decimal(38, 0)) as checksum,
        1 as row_count,
        {{ 'loaded_at is null' if 'loaded_at' in input.type_categories else 'false' }} as is_undated,
        case when length(content) > 10000000 then 'is over 10,000,000 characters long' end as validation_error
    from (
        select
            {{ parse_column(input, 'row_id' if 'row_id' in input.type_categories else 'doc_id', 'id') }} as doc_id,
            {{ parse_column(input, 'label', 'id') }} as label,
            {{ is_training_row(input) if may_train else 'false' }} as is_training,
            coalesce({{ parse_column(input, 'text', 'text') }}, '') as content,
            {{ parse_loaded_at(input, batch.watermark_type) }} as loaded_at
        from {{ input.rows }} as input_rows
        where {{ is_at_or_above_lower_bound(input, batch) }}
    ) as parsed
{%- endmacro %}

{% macro select_feature_documents(input) -%}
    select
        doc_id,
        max(label) as label,
        max(is_training) as is_training,
        array_agg({{ build_struct(['feature', 'value']) }}) as content,
        cast(null as string) as loaded_at,
        cast({{ sum_row_hashes(['doc_id', 'feature', 'value']) }} as decimal(38, 0)) as checksum,
        count(*) as row_count,
        false as is_undated,
        coalesce(
            min(case
                when feature is null then 'has a row with no feature'
                when value is null then concat('has the value `', raw_value, '` for ', feature, ', which is not a finite number')
                when value < 0 then concat('has the negative value ', raw_value, ' for ', feature, '. Values must be zero or more')
                when value > 1e100 then concat('has the value ', raw_value, ' for ', feature, '. Values must be at most 1e100')
            end),
            case
                when min(label) <> max(label) then concat('has two labels, ', min(label), ' and ', max(label))
                when max(is_training) and max(label is not null and not is_training) then 'is in two splits'
            end
        ) as validation_error
    from (
        select
            {{ parse_column(input, 'doc_id', 'id') }} as doc_id,
            {{ parse_column(input, 'label', 'id') }} as label,
            {{ is_training_row(input) }} as is_training,
            {{ parse_column(input, 'feature', 'id') }} as feature,
            {{ parse_column(input, 'value', 'number') }} as value,
            coalesce(cast(input_rows.value as string), '') as raw_value
        from {{ input.rows }} as input_rows
    ) as parsed
    group by doc_id
{%- endmacro %}
