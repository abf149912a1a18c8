{{ enable_if(is_module_enabled('bayes')) }}
{{ config(tags='bayes', meta={
    'key': 'doc_key', 'stale_keys': ['bayes_documents'], 'filtered': ['documents'],
    'sliced': ['documents'], 'slice_count': 'count_tokenizer_slices',
}) }}

with documents as (
    select doc_key, label, is_training, content from {{ ref('kindred', 'bayes_documents') }}
),

{% if is_input_configured('features') -%}

entries as (
    select doc_key, {{ unnest_array('content') }} as entry from documents
),

term_rows as (
    select doc_key, entry.feature, {{ exact_sum('entry.value') }} as frequency
    from entries
    where entry.value > 0
    group by doc_key, entry.feature
),

-- A feature's name may have a comma, so these stay an array.
term_counts as (
    select doc_key, array_agg(feature) as features, {{ aggregate_frequencies() }}
    from term_rows
    group by doc_key
)

{%- else -%}

term_counts as (
    {{ select_term_counts('documents', 'doc_key', get_config('bayes').ngrams) }}
)

{%- endif %}

select term_counts.*, documents.label, documents.is_training
from term_counts
inner join documents on term_counts.doc_key = documents.doc_key
