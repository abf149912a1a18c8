{%- set batch = choose_document_batch() %}
{{ enable_if(is_module_enabled('bayes')) }}
{{ config(tags='bayes', meta={
    'key': 'doc_key', 'inputs': ['main_documents', 'test_documents', 'features'],
    'previous_rows': 'stored_documents', 'keeps_history': batch.keeps_history,
    'temp_tables': ['scanned'], 'hooks': {'scanned': 'validate_documents', 'training_labels': 'validate_training_set'},
    'stale_keys': ['stale_documents'], 'filtered': ['kept_documents'],
}) }}

with stored_documents as (
    select
        cast(null as bigint) as doc_key,
        cast(null as string) as doc_id,
        cast(null as string) as label,
        cast(null as boolean) as is_training,
        cast(null as decimal(38, 0)) as checksum,
        cast(null as string) as content,
        cast(null as string) as loaded_at
    where false
),

incoming as (
    select *, {{ hash_text('doc_id') }} as doc_key
    from ({{ select_input_documents(batch) }}) as input_documents
),

compared as (
    select
        incoming.*,
        case
            when {{ batch.merges }} and incoming.loaded_at < try_cast(stored_documents.loaded_at as {{ get_watermark_sql_type(batch.watermark_type) }})
                then false
            else stored_documents.doc_key is null
                or incoming.checksum <> stored_documents.checksum
                or incoming.is_training <> stored_documents.is_training
                or coalesce(incoming.label, '') <> coalesce(stored_documents.label, '')
                or coalesce(cast(incoming.loaded_at as string), '') <> coalesce(stored_documents.loaded_at, '')
        end as is_changed
    from incoming
    left join stored_documents on incoming.doc_key = stored_documents.doc_key
),

-- The input is read once. Only a new or changed document keeps its content.
scanned as (
    select
        doc_key,
        doc_id,
        label,
        is_training,
        checksum,
        loaded_at,
        row_count,
        validation_error,
        doc_id is not null and not is_undated as is_usable,
        is_changed,
        case when is_changed then content end as content
    from compared
),

-- Of several versions of a document, the one with the latest loaded_at counts.
changed_documents as (
    select scanned.*
    from scanned
    {%- if batch.keeps_history %}
    anti join scanned as later on scanned.doc_key = later.doc_key and scanned.loaded_at < later.loaded_at
    {%- endif %}
    where scanned.is_usable and scanned.is_changed
),

-- Without loaded_at, the table mirrors the input.
deleted_documents as (
    select stored_documents.doc_key
    from stored_documents
    anti join scanned on stored_documents.doc_key = scanned.doc_key and scanned.is_usable
    where not {{ batch.merges }}
),

unchanged_documents as (
    select stored_documents.*
    from stored_documents
    anti join changed_documents on stored_documents.doc_key = changed_documents.doc_key
    anti join deleted_documents on stored_documents.doc_key = deleted_documents.doc_key
),

training_labels as (  -- noqa: ST03
    select label from changed_documents where is_training
    union all
    select label from unchanged_documents where is_training
),

stale_documents as (  -- noqa: ST03
    select doc_key from changed_documents
    union all
    select doc_key from deleted_documents
),

kept_documents as (  -- noqa: ST03
    select * from unchanged_documents
)

select doc_key, doc_id, label, is_training, checksum, content, cast(loaded_at as string) as loaded_at
from changed_documents
{%- if batch.keeps_history %}
union all
select doc_key, doc_id, label, is_training, checksum, cast(content as string) as content, loaded_at
from kept_documents
{%- endif %}
