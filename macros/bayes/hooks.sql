{#- The macros that the Bayes models name in `meta`. Each gets a CTE as a relation. -#}

{% macro get_document_input_label() %}
    {{ return('kindred_features' if is_input_configured('features') else 'kindred_documents') }}
{% endmacro %}

{#- Stops the run on an invalid document, logs the row counts and advances the watermark. -#}
{% macro validate_documents(scanned, plan) %}
    {% set label, batch = get_document_input_label(), choose_document_batch() %}
    {% set summary %}
        select
            coalesce(sum(row_count), 0),
            coalesce(sum(case when not is_usable then row_count end), 0),
            min(case when is_usable and message is not null then concat('document `', doc_id, '` ', message) end)
        from (
            select
                is_usable,
                sum(row_count) as row_count,
                left(min(doc_id), 200) as doc_id,
                case
                    when count(*) > greatest(count(distinct loaded_at), 1) then concat('appears ', count(*), ' times. Each doc_id must be unique')
                    when max(greatest(length(doc_id), length(label))) > {{ get_max_id_length() }}
                        then 'has a doc_id or label of over {{ get_max_id_length() }} characters. Check the column keys'
                    else left(max(validation_error), 300)
                end as message
            from {{ scanned }} as scanned
            group by doc_key, is_usable
        ) as documents
    {% endset %}
    {% set row = run_query(summary)[0] %}
    {% set row_count, skipped_count, error = row[0] | int, row[1] | int, row[2] %}
    {% do raise_error(label ~ ': ' ~ error ~ '.') if error %}
    {% do log('Kindred: ' ~ row_count ~ ' rows read from ' ~ label ~ '.', info=true) %}
    {% do log('Kindred: ' ~ skipped_count ~ ' rows of ' ~ label ~ ' are skipped: `doc_id` is null or `loaded_at` is unreadable.', info=true) if skipped_count %}
    {% do log('Kindred: kindred_documents has no doc_id column, so ids are generated.', info=true) if 'row_id' in batch.input.type_categories %}

    {% set file_count = (open_input('features') if is_input_configured('features') else batch.input).file_count %}
    {% set stored_file_count = plan.properties.get('file_count') %}
    {% if not (plan.is_rebuild or batch.merges) and (file_count or 0) < (stored_file_count or 0) %}
        {% do raise_error(
            label ~ ' now matches ' ~ file_count ~ ' files where it matched ' ~ stored_file_count
            ~ '. Restore the files, or run with --full-refresh to delete their documents.'
        ) %}
    {% endif %}
    {% do plan.properties.update(file_count=file_count) %}
    {% do advance_watermark('main_documents', batch, '(select loaded_at from ' ~ scanned ~ ' as scanned where is_usable and loaded_at is not null)', plan) %}
{% endmacro %}

{% macro validate_training_set(training_labels, plan) %}
    {% set label = get_document_input_label() %}
    {% set label_count, document_count = run_query('select count(distinct label), count(*) from ' ~ training_labels ~ ' as labels')[0] | map('int') %}
    {% if label_count < 2 %}
        {% do raise_error(
            label ~ ' needs at least two labels to train on, and has ' ~ label_count ~ '. Name the column in its `label` key. '
            ~ 'If `split` is named, only the rows where it is `train` count.'
        ) %}
    {% elif not plan.is_rebuild and 2 * document_count < plan.properties.training %}
        {% do raise_error(
            label ~ ' now yields ' ~ document_count ~ ' training documents, under half of the ' ~ plan.properties.training ~ ' stored. '
            ~ 'If the input is right, run with --full-refresh.'
        ) %}
    {% endif %}
    {% do plan.properties.update(training=document_count) %}
{% endmacro %}

{% macro validate_vocabulary(vocabulary, plan) %}
    {% if not query_row_count(vocabulary) %}
        {% do raise_error('the training documents leave no feature. Check their text or values, and min_count, min_df and max_df_share in kindred_bayes.') %}
    {% endif %}
{% endmacro %}

{% macro log_labels_without_features(labels, plan) %}
    {% for row in run_query('select label from ' ~ labels ~ ' as labels where weight = 0 order by label limit 10') %}
        {% do log('Kindred: the training documents of the label `' ~ row[0] ~ '` have no feature.', info=true) %}
    {% endfor %}
{% endmacro %}

{% macro count_tokenizer_slices(documents) %}
    {{ return([query_row_count(documents) / 1000, 16] | min) }}
{% endmacro %}

{#- A slice has at most 4 million scores, one per document and label. -#}
{% macro count_scoring_slices(vectors) %}
    {% set document_count = query_row_count('(select 1 from ' ~ get_state_table('bayes_terms') ~ ' where not is_training)') %}
    {{ return(document_count * query_row_count(get_state_table('bayes_labels')) / 4000000) }}
{% endmacro %}
